"""Shows the survey's faults of blocks, sums and stochastic rounding, without everyfloat.

Each line has what a library gives for one small input, beside what it should give.
"""

from typing import Any

import gguf
import ml_dtypes
import numpy as np
import quantisers
import torch
from torchao.optim.quant_utils import _fp32_to_bf16_sr

E2M1 = [0, 0.5, 1, 1.5, 2, 3, 4, 6]


def block(first: float) -> Any:
    return np.array([first] + [0] * 31, np.float32)


def through_torchao(first: float, rule: str) -> float:
    codes, scales = (
        part.view(torch.uint8) for part in quantisers.torchao_mx(block(first), rule=rule)
    )
    return float(E2M1[int(codes.flatten()[0]) & 7] * 2.0 ** (int(scales.flatten()[0]) - 127))


def through_gguf(first: float, name: str) -> float:
    kind = gguf.GGMLQuantizationType[name]
    with np.errstate(all="ignore"):
        return float(gguf.dequantize(gguf.quantize(block(first), kind), kind)[0])


def main() -> None:
    torch.set_num_threads(4)
    nan = torch.tensor([0x7FFFFFFF] * 64, dtype=torch.int32).view(torch.float32)
    terms = torch.zeros(1 << 18, dtype=torch.bfloat16)
    terms[0], terms[1], terms[-1] = 16, 0.0625, -16
    three = np.array([0.0625, 16, -16], ml_dtypes.bfloat16)
    for name, got, want in [
        ("torchao MXFP4, FLOOR", through_torchao(2**-125, "FLOOR"), 2**-125),
        ("torchao MXFP4, RCEIL", through_torchao(2**-125, "RCEIL"), 2**-125),
        ("torchao stochastic bf16", _fp32_to_bf16_sr(nan)[0].item(), "a NaN"),
        ("gguf MXFP4's scale byte", quantisers.gguf_mxfp4(block(2**-126))[1].item(), 0),
        ("gguf Q8_0", through_gguf(2**23, "Q8_0"), "a finite value"),
        ("ml_dtypes bf16 sum", three.sum(), 0.0625),
        ("PyTorch bf16 sum", terms.sum().item(), 0.0625),
    ]:
        print(f"{name}: got {got}, want {want}")


if __name__ == "__main__":
    main()
