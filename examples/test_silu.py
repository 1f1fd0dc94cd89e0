import torch

import everyfloat as ef


def test_silu() -> None:
    ef.check("bf16_silu", torch.nn.SiLU(), framework="torch", max_ulp=1).assert_ok()
