"""NumPy's time to make all 2^32 floats and cast them to bf16, with a process on each core."""

import os
from multiprocessing import Pool

import ml_dtypes
import numpy as np

BLOCK = 1 << 16
CHUNK = 1 << 24


def cast(first: int) -> None:
    np.seterr(all="ignore")
    bits = np.arange(first, first + BLOCK, dtype=np.uint32)
    for _ in range(CHUNK // BLOCK):
        bits.view(np.float32).astype(ml_dtypes.bfloat16)
        bits += np.uint32(BLOCK)


if __name__ == "__main__":
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(cast, range(0, 1 << 32, CHUNK), chunksize=1)
