"""Times everyfloat.check, once the framework is loaded, beside the function's own calls.

Run it with PYTHONPATH=python and EVERYFLOAT=build/everyfloat, or with the package installed.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import everyfloat as ef

SMALL: list[tuple[str, str, Callable[..., Any]]] = [
    ("bf16_silu", "torch", torch.nn.SiLU()),
    ("bf16_gelu", "torch", torch.nn.GELU()),
    ("f16_sqrt", "torch", torch.sqrt),
    ("f16_to_f32", "torch", torch.Tensor.float),
    ("f16_tanh", "numpy", np.tanh),
]
LARGE: list[tuple[str, str, Callable[..., Any]]] = [
    ("f32_to_bf16", "torch", torch.Tensor.bfloat16),
    ("f32_to_e5m2", "torch", lambda x: x.to(torch.float8_e5m2)),
    ("f32_silu", "torch", torch.nn.SiLU()),
    ("f32_exp", "numpy", np.exp),
]


def checked(operation: str, framework: str, function: Callable[..., Any]) -> float:
    bound: Any = {} if "_to_" in operation else {"max_ulp": 4, "max_abs": 1e-6, "ignore": "inf"}
    began = time.perf_counter()
    result = ef.check(operation, function, framework=framework, **bound)
    assert result.checks[0]["exhaustive"]
    return time.perf_counter() - began


def alone(operation: str, framework: str, function: Callable[..., Any]) -> float:
    """The time inside the function, for all 2^32 inputs."""
    seconds = 0.0
    batch = 1 << 18 if "_to_" in operation else 1 << 16  # As in the program's own calls.
    bits = np.arange(batch, dtype=np.uint32)
    x = torch.from_numpy(bits.view(np.float32)) if framework == "torch" else bits.view(np.float32)
    with np.errstate(all="ignore"):
        for _ in range((1 << 32) // batch):
            began = time.perf_counter()
            function(x)
            seconds += time.perf_counter() - began
            bits += batch
    return seconds


def main() -> None:
    torch.set_num_threads(1)
    print("| Function | Check, in seconds | The function alone | Ratio |\n|---|--:|--:|--:|")
    for row in SMALL:
        seconds = statistics.median(checked(*row) for _ in range(5))
        print(f"| `{row[0]}`, {row[1]} | {seconds:.2f} | | |", flush=True)
    for row in LARGE:
        ours, own = checked(*row), alone(*row)
        print(f"| `{row[0]}`, {row[1]} | {ours:.1f} | {own:.1f} | {ours / own:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
