"""pytest --everyfloat-baseline pytest.baseline.json --everyfloat-html report.html"""

import kernels
import numpy as np

import everyfloat as ef


def test_to_half() -> None:
    ef.check("f32_to_f16", kernels.to_half, quick=True).assert_ok()


def test_relu() -> None:
    def plain(x: np.ndarray) -> np.ndarray:
        return np.where(x < 0, np.float16(0), x)

    ef.check("f16:f16", kernels.relu, against=plain, ignore="zero-sign,nan").assert_ok()


def test_sigmoid() -> None:
    ef.check("bf16_sigmoid", kernels.sigmoid, max_ulp=1, note="the tail is 0").assert_ok()


def test_square_root() -> None:
    ef.check("f16_sqrt", kernels.square_root, note="callers never pass a negative x").assert_ok()
