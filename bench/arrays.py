"""Times the library's array conversions beside PyTorch's, on one thread.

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


def measure(name: str, source: torch.dtype, result: torch.dtype, n: int) -> str:
    x = torch.randn(n).to(source)
    ours, theirs = torch.zeros(n).to(result), torch.zeros(n).to(result)
    pointers = (ctypes.c_void_p(ours.data_ptr()), ctypes.c_void_p(x.data_ptr()))
    convert = partial(getattr(LIBRARY, f"ef_{name}_array"), *pointers, ctypes.c_size_t(n))
    rate, peer = rates(n, convert, partial(theirs.copy_, x))
    assert torch.equal(ours.view(torch.uint8), theirs.view(torch.uint8))
    return f"{rate:.1f} | {rate / peer:.1f}x"


def main() -> None:
    torch.set_num_threads(1)
    print("| Function | 64: G/s | vs PyTorch | 64 Ki: G/s | vs PyTorch | 64 Mi: G/s | vs PyTorch |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for narrow, dtype in FORMATS.items():
        for name, source, result in (
            (f"f32_to_{narrow}", torch.float32, dtype),
            (f"{narrow}_to_f32", dtype, torch.float32),
        ):
            cells = (measure(name, source, result, n) for n in SIZES)
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
