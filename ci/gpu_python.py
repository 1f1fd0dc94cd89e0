"""ci/gpu's checks of Python functions that take tensors on the GPU."""

from typing import Any

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit  # type: ignore[untyped-decorator]
def widen_kernel(out, x, n, block: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + at, tl.load(x + at, mask=at < n).to(tl.float32), mask=at < n)


def widen(x: torch.Tensor, whole_groups_of: int = 1) -> torch.Tensor:
    out = torch.zeros(len(x), dtype=torch.float32, device=x.device)
    n = len(x) // whole_groups_of * whole_groups_of
    widen_kernel[(n // BLOCK + 1,)](out, x, n, BLOCK)
    return out


# operation, function, options, what it must find
CASES: list[tuple[str, Any, dict[str, Any], str]] = [
    ("f32_to_bf16", torch.Tensor.bfloat16, {"name": "torch-cuda", "quick": True}, "pass"),
    ("f16_to_f32", widen, {"name": "triton"}, "pass"),
    ("f16_to_f32", lambda x: widen(x, 8), {"name": "planted-triton-tail"}, "shape"),
]
