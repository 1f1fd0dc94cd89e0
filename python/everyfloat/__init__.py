"""Checks low-precision floating-point code on every input, against MPFR.

    import everyfloat as ef

    ef.check("bf16_silu", torch.nn.SiLU(), framework="torch", max_ulp=1).assert_ok()

The function runs in this process. The `everyfloat` program makes the inputs and judges the results.
"""

from ._checks import check, command, explain, run, verify
from ._result import Result

__all__ = ["Result", "check", "command", "explain", "run", "verify"]
