"""NumPy's own time to generate all 2^32 floats and cast them, with a process on each core."""

import os
import sys
from multiprocessing import Pool

import ml_dtypes
import numpy as np

BLOCK = 1 << 16
CHUNK = 1 << 24


def cast(first: int) -> None:
    dtype = np.float16 if sys.argv[1] == "f16" else ml_dtypes.bfloat16
    np.seterr(all="ignore")
    bits = np.arange(first, first + BLOCK, dtype=np.uint32)
    for _ in range(CHUNK // BLOCK):
        bits.view(np.float32).astype(dtype)
        bits += np.uint32(BLOCK)


if __name__ == "__main__":
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(cast, range(0, 1 << 32, CHUNK), chunksize=1)
