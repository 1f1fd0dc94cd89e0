"""Compares the program's f64 vectors with mpmath. Its argument is the program."""

import math
import struct
import subprocess
import sys

import mpmath as mp

mp.mp.prec = 2400  # The tanh form of gelu cancels over a thousand bits in its tail.


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


def gelu_tanh(x):
    return x / 2 * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3)))


FUNCTIONS = {
    "gelu_tanh": gelu_tanh,
    "quick_gelu": lambda x: x * sigmoid(mp.mpf("1.702") * x),
    "mish": lambda x: x * mp.tanh(mp.log1p(mp.exp(x))),
    "elu": lambda x: x if x > 0 else mp.expm1(x),
    "hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "log_sigmoid": lambda x: -mp.log1p(mp.exp(-x)),
    "asinh": mp.asinh,
    "acosh": mp.acosh,
    "atanh": mp.atanh,
    "sinpi": mp.sinpi,
    "cospi": mp.cospi,
    "lgamma": lambda x: mp.log(abs(mp.gamma(x))),
    "tgamma": mp.gamma,
    "fmod": lambda x, y: x - y * int(x / y),
    "remainder": lambda x, y: x - y * mp.nint(x / y),
    "pow": mp.power,
    "hypot": mp.hypot,
    "atan2": mp.atan2,
}


def double(digits):
    return struct.unpack(">d", bytes.fromhex(digits))[0]


def main(program, name):
    function = FUNCTIONS[name]
    operands = 2 if name in ("fmod", "remainder", "pow", "hypot", "atan2") else 1
    interval = {"acosh": "1:1e9", "atanh": "-0.9999:-1e-9"}.get(name)
    compared = 0
    for x_range in [interval] if interval else ["1e-9:200", "-200:-1e-9"]:
        command = [program, "vectors", f"f64_{name}", f"--range={x_range}"]
        lines = subprocess.check_output(command, text=True).splitlines()
        cases = [[double(word) for word in line.split()[: operands + 1]] for line in lines]
        cases = [c for c in cases if all(map(math.isfinite, c)) and all(c[:operands])]
        for *inputs, result in cases[:: len(cases) // 100 + 1]:
            error = abs(function(*map(mp.mpf, inputs)) - result)
            assert error <= mp.mpf(math.ulp(result)) / 2, (name, inputs, result)
            compared += 1
    assert compared > 50, compared


if __name__ == "__main__":
    for name in FUNCTIONS:
        main(sys.argv[1], name)
