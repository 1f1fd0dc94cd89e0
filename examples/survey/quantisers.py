"""torchao's and gguf's block quantisers, each as a function that gives (out, scales).

everyfloat check f32_to_mxfp4 --import 'examples.survey.quantisers as q' --python 'q.torchao_mx(x)'
"""

from typing import Any

import numpy as np


def torchao_mx(x: Any, element: str = "float4_e2m1fn_x2", rule: str = "FLOOR") -> tuple[Any, Any]:
    import torch
    from torchao.prototype.mx_formats.mx_tensor import ScaleCalculationMode, to_mx

    dtype = getattr(torch, element)
    scales, out = to_mx(torch.as_tensor(x).reshape(-1, 32), dtype, 32, ScaleCalculationMode[rule])
    return out, scales


def torchao_nvfp4(x: Any, scale: float) -> tuple[Any, Any]:
    import torch
    from torchao.prototype.mx_formats.nvfp4_tensor import nvfp4_quantize

    scales, out = nvfp4_quantize(torch.as_tensor(x).reshape(-1, 16), 16, torch.tensor(scale))
    return out, scales


def gguf_blocks(x: Any, kind: str, scale_dtype: str, code_dtype: str) -> tuple[Any, Any]:
    """gguf stores each block as its scale, and then its codes."""
    import gguf

    blocks = gguf.quantize(x.reshape(-1, 32), gguf.GGMLQuantizationType[kind])
    scales, out = np.hsplit(blocks, [np.dtype(scale_dtype).itemsize])
    return out.copy().view(code_dtype), scales.copy().view(scale_dtype)


def gguf_mxfp4(x: Any) -> tuple[Any, Any]:
    return gguf_blocks(x, "MXFP4", "u1", "u1")


def gguf_q8_0(x: Any) -> tuple[Any, Any]:
    return gguf_blocks(x, "Q8_0", "f2", "i1")


def gguf_q4_0(x: Any) -> tuple[Any, Any]:
    return gguf_blocks(x, "Q4_0", "f2", "u1")
