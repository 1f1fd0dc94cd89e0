"""The same team's NumPy code."""

from typing import Any

import numpy as np


def to_half(x: Any) -> Any:
    return x.astype(np.float16)


def relu(x: Any) -> Any:
    return np.maximum(x, x.dtype.type(0))


def sigmoid(x: Any) -> Any:
    return (1 / (1 + np.exp(-x.astype(np.float32)))).astype(x.dtype)


def square_root(x: Any) -> Any:
    return np.sqrt(np.abs(x))
