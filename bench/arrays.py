"""Times the library's array conversions and arithmetic beside PyTorch's, on one thread.

Run `ci/build test` first. The inputs are normally distributed, as weights are. At 64 elements, both
sides mostly pay for a call from Python.
"""

import ctypes
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

LIBRARY = ctypes.CDLL(str(Path(__file__).parent.parent / "build/bench/libbench_subject.so"))
FORMATS = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
}
SIZES = (64, 1 << 16, 1 << 26)


def rates(n: int, *calls: Callable[[], object]) -> list[float]:
    """Billions of elements a second for each call: medians of turns that alternate."""
    repeats = min(max(1, (1 << 23) // n), 10000)
    turns: list[list[float]] = [[] for _ in calls]
    for _ in range(7):
        for call, seconds in zip(calls, turns):
            began = time.perf_counter()
            for _ in range(repeats):
                call()
            seconds.append(time.perf_counter() - began)
    return [n * repeats / statistics.median(seconds) / 1e9 for seconds in turns]


def ours(name: str, *arrays: torch.Tensor) -> Callable[[], object]:
    pointers = [ctypes.c_void_p(array.data_ptr()) for array in arrays]
    length = ctypes.c_size_t(len(arrays[0]))
    return partial(getattr(LIBRARY, f"ef_{name}_array"), *pointers, length)


def conversion(name: str, source: torch.dtype, result: torch.dtype, n: int) -> list[float]:
    x = torch.randn(n).to(source)
    out, theirs = torch.zeros(n).to(result), torch.zeros(n).to(result)
    found = rates(n, ours(name, out, x), partial(theirs.copy_, x))
    assert torch.equal(out.view(torch.uint8), theirs.view(torch.uint8))
    return found


def saturating(name: str, result: torch.dtype, n: int) -> list[float]:
    x, out = torch.randn(n), torch.zeros(n).to(result)
    return rates(n, ours(f"{name}_sat", out, x), ours(name, out, x))


def arithmetic(narrow: str, name: str, n: int) -> list[float]:
    x, y, z, out, theirs = (torch.randn(n).to(FORMATS[narrow]) for _ in range(5))
    if name == "fma":  # PyTorch's rounds twice, so the results may differ.
        peer = partial(torch.addcmul, z, x, y, out=theirs)
        return rates(n, ours(f"{narrow}_fma", out, x, y, z), peer)
    peer = partial(getattr(torch, name), x, y, out=theirs)
    found = rates(n, ours(f"{narrow}_{name}", out, x, y), peer)
    assert torch.equal(out, theirs)
    return found


def row(name: str, peer: str, measure: Callable[[int], list[float]]) -> None:
    cells = (f"{rate:.1f} | {rate / other:.2f}x" for rate, other in map(measure, SIZES))
    print(f"| `{name}` | {peer} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    torch.set_num_threads(1)
    print("| Array | Peer | 64: G/s | vs peer | 64 Ki: G/s | vs peer | 64 Mi: G/s | vs peer |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for narrow, dtype in FORMATS.items():
        down, up = f"f32_to_{narrow}", f"{narrow}_to_f32"
        row(down, "PyTorch", partial(conversion, down, torch.float32, dtype))
        row(f"{down}_sat", "the row above", partial(saturating, down, dtype))
        row(up, "PyTorch", partial(conversion, up, dtype, torch.float32))
    for narrow in ("f16", "bf16"):
        for name in ("add", "sub", "mul", "fma"):
            row(f"{narrow}_{name}", "PyTorch", partial(arithmetic, narrow, name))


if __name__ == "__main__":
    main()
