"""A NumPy conversion that rounds ties the wrong way. To have that named:

everyfloat check f32_to_bf16 --import 'examples.quantize as q' --python 'q.to_bf16(x)'
"""

import numpy as np
from numpy.typing import NDArray


def to_bf16(x: NDArray[np.float32]) -> NDArray[np.uint16]:
    rounded = ((x.view(np.uint32) + np.uint32(0x8000)) >> np.uint32(16)).astype(np.uint16)
    return np.where(np.isnan(x), np.uint16(0x7FC0), rounded)
