#!/usr/bin/env python3
"""Checks whichever well-known libraries are installed, and writes one report.

    examples/survey.py [FOLDER [OPTION...]]

FOLDER (default: build/survey) gets report.html, record.json and table.md. The options, such as
--quick, go to every check. EVERYFLOAT names the program. Findings about math functions are
confirmed with mpmath, if it is there, and all others with Python's exact fractions.
"""

import importlib.metadata
import json
import math
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

EVERYFLOAT = os.environ.get("EVERYFLOAT", "build/everyfloat")


class Library(NamedTuple):
    name: str
    version: str  # Empty if it is not installed.
    options: str
    checks: dict[str, str]  # Each operation's expression.


def output(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout.strip()


def package(name: str) -> str:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""


def each(operations: str, expression: str) -> dict[str, str]:
    return dict.fromkeys(operations.split(), expression)


def libraries() -> list[Library]:
    cpu = Path("/proc/cpuinfo").read_text()
    torch_types = {"f32": "float32", "f64": "float64", "f16": "float16", "bf16": "bfloat16"}
    functions = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin atan sinh tanh erf cbrt sqrt"
    # fmt: off
    return [
        Library("Eigen", output("pkg-config", "--modversion", "eigen3"),
                f"--lang=c++ --cflags={output('pkg-config', '--cflags', 'eigen3')} "
                "--include=Eigen/Core --type=f16=Eigen::half --expr", {
            **each("f32_to_f16 f64_to_f16", "Eigen::half(x)"),
            **each("f32_to_bf16 f64_to_bf16 i32_to_bf16", "Eigen::bfloat16(x)"),
            "f16_to_f32": "float(x)", "f16_sqrt": "sqrt(x)"}),
        Library("Imath", output("pkg-config", "--modversion", "Imath"),
                "--lang=c++ --include=Imath/half.h --link=-lImath --type=f16=half --expr",
                {"f32_to_f16": "half(x)", "f16_to_f32": "float(x)"}),
        Library("FP16", output("dpkg-query", "-Wf=${Version}", "libfp16-dev"),
                "--include=fp16.h --expr", {
            "f32_to_f16": "fp16_ieee_from_fp32_value(x)",
            "f16_to_f32": "fp16_ieee_to_fp32_value(x)"}),
        Library("CUDA-host", output("nvcc", "--version").partition(", V")[2].partition("\n")[0],
                "--lang=cuda --include=cuda_fp4.h --type=f16=__half --expr", {
            **each("f32_to_f16 f64_to_f16", "__half(x)"),
            **each("f32_to_bf16 f64_to_bf16 i32_to_bf16", "__nv_bfloat16(x)"),
            **each("f32_to_e4m3 f64_to_e4m3", "__nv_fp8_e4m3(x)"),
            "f32_to_e5m2": "__nv_fp8_e5m2(x)", "f32_to_e2m1": "__nv_fp4_e2m1(x)",
            "f16_to_f32": "float(x)"}),
        Library("_Float16", output("cc", "-dumpfullversion", "-dumpversion")
                * ("__FLT16_MAX__" in output("cc", "-dM", "-E", "-xc", os.devnull)),
                "--type=f16=_Float16 --expr", {
            **each("f32_to_f16 f64_to_f16", "(_Float16)x"),
            "f16_to_f32": "(float)x", "f16_add": "(_Float16)(x + y)",
            "f16_fma": "(_Float16)(x * y + z)"}),
        Library("F16C", "this CPU" * (" f16c" in cpu),
                "--include=immintrin.h --cflags=-march=native --expr",
                {"f32_to_f16": "_cvtss_sh(x, 0)", "f16_to_f32": "_cvtsh_ss(x)"}),
        Library("AVX512-BF16", "this CPU" * (" avx512_bf16" in cpu),
                "--include=immintrin.h --cflags=-march=native --expr",
                {"f32_to_bf16": "((__v8hi)_mm_cvtneps_pbh(_mm_set1_ps(x)))[0]"}),
        Library("NumPy", package("numpy"), "--type=f16=np.float16 --python", {
            **each("f32_to_f16 f64_to_f16", "x.astype(np.float16)"),
            **each("f16_exp f32_exp", "np.exp(x)"),
            "f16_to_f32": "x.astype(np.float32)", "f16_add": "x + y"}),
        Library("ml_dtypes", package("ml_dtypes"), "--import=ml_dtypes --python", {
            **each("f32_to_bf16 f64_to_bf16 i32_to_bf16", "x.astype(ml_dtypes.bfloat16)"),
            **each("f32_to_e4m3 f64_to_e4m3", "x.astype(ml_dtypes.float8_e4m3fn)"),
            "f32_to_e5m2": "x.astype(ml_dtypes.float8_e5m2)",
            "f32_to_e2m1": "x.astype(ml_dtypes.float4_e2m1fn)"}),
        Library("PyTorch", package("torch"), "--import=torch "
                + "".join(f"--type={f}=torch.{t} " for f, t in torch_types.items()) + "--python", {
            **each("f32_to_f16 f64_to_f16", "x.half()"),
            **each("f32_to_bf16 f64_to_bf16", "x.bfloat16()"),
            "f32_to_e4m3": "x.to(torch.float8_e4m3fn)", "f32_to_e5m2": "x.to(torch.float8_e5m2)",
            "f16_exp": "x.exp()", "bf16_sigmoid": "x.sigmoid()",
            "bf16_gelu": "torch.nn.functional.gelu(x)"}),
        Library("glibc", platform.libc_ver()[1], "--cflags=-fno-builtin --expr",
                {f"f32_{name}": f"{name}f(x)" for name in functions.split()}),
    ]
    # fmt: on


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
    mp.prec = 1000
    others = {
        "exp2": lambda t: 2**t,
        "log2": lambda t: mp.log(t, 2),
        "cbrt": lambda t: mp.sign(t) * mp.cbrt(abs(t)),
        "gelu": lambda t: t * mp.ncdf(t),
    }
    y = (others.get(function) or getattr(mp, function))(mp.mpf(x[0].numerator) / x[0].denominator)
    return Fraction(int(mp.ldexp(y, 1500)), 2**1500)


def confirmed(check: Any) -> bool:
    """Whether the first example is wrong by arithmetic that owes nothing to everyfloat or MPFR."""
    source, function, *rest = check["operation"].split("_")
    result = rest[0] if rest else source
    exponent, mantissa, largest = FORMATS[result]
    example = check["examples"][0]
    try:
        value = exact(function, [decode(source, text) for text in example["input"]])
    except ModuleNotFoundError:
        return False
    top = math.frexp(value)[1] if value else -math.inf
    unit = Fraction(2) ** (int(max(top - 1, 2 - 2 ** (exponent - 1))) - mantissa)
    rounded = round(value / unit) * unit  # Python rounds ties to even.
    got, most = decode(result, example["got"]), decode(result, hex(largest))
    return abs(got) <= most if abs(rounded) > most else got != rounded


def finding(check: Any) -> str:
    if check["status"] != "fail":
        return f"{check['status']} {check.get('reason', '')}".strip()
    text = f"{check['mismatches']:,} wrong"
    if "accuracy" in check:
        text += f", to {check['max_ulp']:.6g} ulp"
        text += f"; {check['accuracy']['special']:,} special" * bool(check["accuracy"]["special"])
    text += f": {check['diagnosis']['summary']}" if "diagnosis" in check else ""
    return text + ("" if confirmed(check) else " (NOT CONFIRMED)")


def main(folder: Path, options: list[str]) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("PYTHON", sys.executable)
    table = ["| Library | Operation | Coverage | Finding |", "|---|---|---|---|"]
    records = []
    for library in filter(lambda library: library.version, libraries()):
        for operation, expression in library.checks.items():
            record = folder / f"{library.name}-{operation}.json"
            record.unlink(missing_ok=True)
            subject = ["--name", library.name, *library.options.split(), expression]
            command = [EVERYFLOAT, "check", operation, *subject, *options, f"--json={record}"]
            subprocess.run(command, check=False)
            cells = ["", "it did not compile"]
            if record.exists():
                (check,) = json.loads(record.read_text())["checks"]
                cells = [check.get("coverage", ""), finding(check)]
                records.append(record)
            table.append(
                f"| {library.name} {library.version} | `{operation}` | {' | '.join(cells)} |"
            )
    (folder / "table.md").write_text("\n".join(table) + "\n")
    reports = [f"--json={folder / 'record.json'}", f"--html={folder / 'report.html'}"]
    done = subprocess.run([EVERYFLOAT, "merge", *map(str, records), *reports], check=False)
    return 0 if done.returncode < 2 else done.returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else "build/survey"), sys.argv[2:]))
