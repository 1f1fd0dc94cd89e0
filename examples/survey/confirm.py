"""Confirms a wrong result with neither everyfloat nor MPFR: by exact fractions, or by mpmath."""

import importlib
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

# Exponent and mantissa bits, and the largest finite value's code.
FORMATS = {
    "f64": (11, 52, 0x7FEFFFFFFFFFFFFF),
    "f32": (8, 23, 0x7F7FFFFF),
    "f16": (5, 10, 0x7BFF),
    "bf16": (8, 7, 0x7F7F),
    "e5m2": (5, 2, 0x7B),
    "e4m3": (4, 3, 0x7E),
    "e2m1": (2, 1, 0x7),
}


def decode(name: str, text: str) -> Fraction:
    """The value of some bits, as if the exponent had no special codes."""
    bits = int(text, 16)
    if name == "i32":
        return Fraction(bits - (bits >> 31 << 32))
    exponent, mantissa, _ = FORMATS[name]
    field, fraction = divmod(bits % 2 ** (exponent + mantissa), 2**mantissa)
    unit = Fraction(2) ** (max(field, 1) - 2 ** (exponent - 1) + 1 - mantissa)
    size: Fraction = (fraction + 2**mantissa * (field > 0)) * unit
    return -size if bits >> (exponent + mantissa) else size


def exact(function: str, x: list[Fraction]) -> Fraction:
    rational: dict[str, Callable[[], Fraction]] = {
        "to": lambda: x[0],
        "add": lambda: x[0] + x[1],
        "fma": lambda: x[0] * x[1] + x[2],
    }
    if function in rational:
        return rational[function]()
    mp = importlib.import_module("mpmath").mp
    mp.prec = 2000
    others = {
        "exp2": lambda t: 2**t,
        "log2": lambda t: mp.log(t, 2),
        "cbrt": lambda t: mp.sign(t) * mp.cbrt(abs(t)),
        "silu": lambda t: t * mp.sigmoid(t),
        "softplus": lambda t: mp.log1p(mp.exp(t)),
        "hardswish": lambda t: t * min(max(t + 3, 0), 6) / 6,
        "gelu": lambda t: t * mp.ncdf(t),
        "gelu_tanh": lambda t: t * mp.sigmoid(mp.sqrt(8 / mp.pi) * (t + t**3 * 44715 / 10**6)),
    }
    y = (others.get(function) or getattr(mp, function))(mp.mpf(x[0].numerator) / x[0].denominator)
    return Fraction(int(mp.ldexp(y, 1800)), 2**1800)


def is_special(name: str, text: str) -> bool:
    exponent, mantissa, largest = FORMATS[name]
    return bool(int(text, 16) % 2 ** (exponent + mantissa) > largest)


def confirmed(check: Any, example: Any) -> bool:
    """Whether the example is not correctly rounded, and is outside the check's bound in ulps."""
    source, _, function = check["operation"].partition("_")
    result = source
    if function.startswith("to_"):
        function, result = function.split("_")
    exponent, mantissa, largest = FORMATS[result]
    if source != "i32" and is_special(source, example["input"][0]):  # A limit is no NaN.
        return is_special(result, example["got"])
    value = exact(function, [decode(source, text) for text in example["input"]])
    top = math.frexp(value)[1] if value else -math.inf
    ulp = Fraction(2) ** (int(max(top - 1, 2 - 2 ** (exponent - 1))) - mantissa)
    rounded = round(value / ulp) * ulp  # Python rounds ties to even.
    overflows = abs(rounded) > decode(result, hex(largest))
    if overflows or is_special(result, example["got"]):
        return overflows != is_special(result, example["got"])
    got = decode(result, example["got"])
    allowed = Fraction(check.get("bounds", {}).get("max_ulp", 0))
    return got != rounded and abs(got - value) > allowed * ulp
