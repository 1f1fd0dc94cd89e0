"""Times the library's block quantisers beside torchao's, on one thread.

Run `ci/build test` first. The inputs are normally distributed, as weights are.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from arrays import LIBRARY, rates
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import nvfp4_quantize

SIZES = (1 << 12, 1 << 18, 1 << 24)
FP4, FP8 = torch.float4_e2m1fn_x2, torch.float8_e4m3fn
FLOOR = ctypes.c_int(0)


def ours(name: str, arrays: list[torch.Tensor], blocks: int, *more: Any) -> Callable[[], object]:
    pointers = [ctypes.c_void_p(array.data_ptr()) for array in arrays]
    return partial(getattr(LIBRARY, f"ef_{name}_array"), *pointers, ctypes.c_size_t(blocks), *more)


def quantising(name: str, size: int, peer: Callable[..., Any], last: Any, n: int) -> list[float]:
    x = torch.randn(n // size, size)
    their_scales, their_out = (each.view(torch.uint8) for each in peer(x))
    out, scales = torch.zeros_like(their_out), torch.zeros_like(their_scales)
    found = rates(n, ours(name, [out, scales, x], n // size, last), partial(peer, x))
    assert torch.equal(scales, their_scales) and torch.equal(out, their_out)
    return found


def dequantising(name: str, element: torch.dtype, n: int) -> list[float]:
    scales, codes = to_mx(torch.randn(n // 32, 32), element, 32)
    peer = partial(to_dtype, codes, scales, element, 32, torch.float32)
    out = torch.zeros(n // 32, 32)
    found = rates(n, ours(name, [out, scales, codes], n // 32), peer)
    assert torch.equal(out, peer())
    return found


ROWS: dict[str, Callable[[str, int], list[float]]] = {
    "f32_to_mxfp8": lambda name, n: quantising(name, 32, lambda x: to_mx(x, FP8, 32), FLOOR, n),
    "f32_to_mxfp4": lambda name, n: quantising(name, 32, lambda x: to_mx(x, FP4, 32), FLOOR, n),
    "f32_to_nvfp4": lambda name, n: quantising(name, 16, nvfp4_quantize, ctypes.c_float(1), n),
    "mxfp8_to_f32": lambda name, n: dequantising(name, FP8, n),
    "mxfp4_to_f32": lambda name, n: dequantising(name, FP4, n),
}


def main() -> None:
    torch.set_num_threads(1)
    print(
        "| Function | 4 Ki: G/s | vs torchao | 256 Ki: G/s | vs torchao | 16 Mi: G/s | vs torchao |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, measure in ROWS.items():
        cells = (
            f"{rate:.1f} | {rate / peer:.0f}x" for rate, peer in map(partial(measure, name), SIZES)
        )
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
