"""The work of ci/gpu. Arguments: the output folder, and any for `verify`."""

import json
import os
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from planted_atomics import OPTIONS, PLANTED, REPAIRED

import everyfloat as ef

ROOT = Path(__file__).resolve().parent.parent
HEADERS = [f"--include=cuda_{name}.h" for name in ("fp16", "bf16", "fp8")]
FAULTS = "--include=tests/faults/kernels.cuh"


class Case(NamedTuple):
    """A check of code other than the library's, and what it must find: see `outcome`."""

    name: str
    operation: str
    expression: str
    expected: str
    options: tuple[str, ...] = ()


CUDA_OWN = [
    Case("cuda", "f32_to_f16", "__float2half_rn(x)", "pass"),
    Case("cuda-rz", "f32_to_f16", "__float2half_rz(x)", "--round toward-zero"),
    Case("cuda", "f32_to_bf16", "__float2bfloat16_rn(x)", "pass"),
    Case("cuda", "f64_to_f16", "__double2half(x)", "pass"),
    Case("cuda", "f16_to_f32", "__half2float(x)", "pass", ("--type=f16=__half",)),
    Case("cuda", "f32_to_e4m3", "__nv_fp8_e4m3(x)", "--overflow saturate"),
    Case("cuda", "f32_to_e5m2", "__nv_fp8_e5m2(x)", "--overflow saturate"),
    Case("cuda", "f16_add", "__hadd(x, y)", "pass", ("--type=f16=__half",)),
    Case("cuda", "f16_fma", "__hfma(x, y, z)", "pass", ("--type=f16=__half",)),
    Case("cuda", "f16_atomic_add", "atomicAdd(p, x)", "pass", ("--type=f16=__half",)),
    Case("cuda", "bf16_atomic_add", "atomicAdd(p, x)", "pass", ("--type=bf16=__nv_bfloat16",)),
    Case("cuda", "f16x2_atomic_add", "atomicAdd(p, x)", "pass", ("--type=f16x2=__half2",)),
    Case("cuda", "i32_atomic_max", "atomicMax(p, x)", "pass"),
    Case("cuda", "f32_atomic_exchange", "atomicExch(p, x)", "pass"),
    Case("cuda-global", "f32_atomic_add", "atomicAdd(p, x)", "--flush both", ("--memory=global",)),
    Case("cuda-shared", "f32_atomic_add", "atomicAdd(p, x)", "pass", ("--memory=shared",)),
]

# The CUDA guide gives these in ulps from the correctly rounded result, which is itself up to half
# an ulp from the exact value.
F32_ULPS = {
    0: "sqrt floor ceil trunc round rint",
    1: "cbrt expm1 log log2 log1p",
    2: "rsqrt exp exp2 exp10 log10 sin cos asin acos atan cosh tanh erf",
    3: "sinh asinh atanh",
    4: "tan erfc acosh",
}
HALF_FUNCTIONS = "sqrt rsqrt exp exp2 exp10 log log2 log10 sin cos tanh floor ceil trunc rint"

CUDA_MATH = [
    Case("cuda", f"f32_{name}", f"{name}f(x)", "pass", (f"--max-ulp={ulps}.5",) if ulps else ())
    for ulps, names in F32_ULPS.items()
    for name in names.split()
] + [
    Case("cuda", f"{half}_{name}", f"h{name}(x)", "pass", (f"--type={half}={own}",))
    for half, own in (("f16", "__half"), ("bf16", "__nv_bfloat16"))
    for name in HALF_FUNCTIONS.split()
]

# The fast intrinsics, and the functions of two operands, at the guide's bounds.
TURN = "--range=-3.1415925:3.1415925"
CUDA_MATH += [
    Case(
        "cuda-fast",
        "f32_sin",
        "__sinf(x)",
        "pass",
        (TURN, "--max-abs=2^-21.41", "--ignore=subnormal"),
    ),
    Case("cuda-fast", "f32_cos", "__cosf(x)", "pass", (TURN, "--max-abs=2^-21.19")),
    Case("cuda-fast", "f32_log", "__logf(x)", "pass", ("--max-abs=2^-21.41", "--max-ulp=3.5")),
    Case("cuda-fast", "f32_log2", "__log2f(x)", "pass", ("--max-abs=2^-22", "--max-ulp=2.5")),
    Case("cuda", "f32_pow", "powf(x, y)", "pass", ("--max-ulp=4.5", "--quick")),
    Case("cuda", "f32_hypot", "hypotf(x, y)", "pass", ("--max-ulp=3.5", "--quick")),
    Case("cuda", "f32_atan2", "atan2f(x, y)", "pass", ("--max-ulp=3.5", "--quick")),
    Case("cuda", "f32_fmod", "fmodf(x, y)", "pass", ("--quick",)),
    Case(
        "cuda",
        "f32_to_e8m0",
        "__nv_fp8_e8m0(x)",
        "pass",
        ("--round=up", "--overflow=saturate", "--negative=magnitude"),
    ),
    Case(
        "gpu-and-cpu",
        "f32:f16",
        "__float2half(x)",
        "pass",
        ("--against=__float2half(x)", "--quick"),
    ),
    Case(
        "planted-against",
        "f32:f16",
        "wrong_once(x)",
        "1 wrong",
        (FAULTS, "--against=__float2half(x)", "--range=-4:-3"),
    ),
]

ARRAY = (FAULTS, "--array", "--quick")
KERNELS = [
    Case("right-kernel", "f32_to_f16", "convert(out, x, n, n)", "pass", ARRAY),
    Case("right-kernel", "f16_axpy", "axpy(n, a, x, y, true)", "pass", (FAULTS, "--quick")),
    Case(
        "planted-unfused", "f16_axpy", "axpy(n, a, x, y, false)", "--unfused", (FAULTS, "--quick")
    ),
    Case("right-kernel", "f32_to_mxfp8", "mxfp8(out, scales, x, n, 32)", "pass", ARRAY),
    Case(
        "planted-half-warp", "f32_to_mxfp8", "mxfp8(out, scales, x, n, 16)", "scale-smaller", ARRAY
    ),
    Case("cuda", "f32_to_e4m3_scaled", "__nv_fp8_e4m3(x / scale)", "pass", ("--quick",)),
    Case(
        "planted-reciprocal",
        "f32_to_e4m3_scaled",
        "__nv_fp8_e4m3(x * (1 / scale))",
        "--scaling reciprocal",
        ("--quick",),
    ),
    Case("right-kernel", "f32_sum", "sum(x, n)", "pass", (*ARRAY, "--flush=both")),
    Case("planted-dropped-tail", "f32_sum", "sum(x, n / 4 * 4)", "terms", (*ARRAY, "--flush=both")),
    Case(
        "cuda",
        "f32_to_bf16",
        "isnan(x) ? 0x7FC0U : (__float_as_uint(x) + r) >> 16",
        "pass",
        ("--random-bits=16", "--quick"),
    ),
    Case("planted-overrun", "f32_to_f16", "convert(out, x, n, n + n % 2)", "shape", ARRAY),
    Case("planted-one-input", "f32_to_f16", "wrong_once(x)", "1 wrong", (FAULTS,)),
    Case(
        "planted-trap", "f32_to_f16", "traps(x)", "crash", (FAULTS, "--range=0x3F800000:0x3F800FFF")
    ),
    Case("planted-bad-address", "u32_atomic_add", "atomicAdd(p + (1L << 40), x)", "crash"),
]


def outcome(check: Any) -> list[str]:
    """The status, and for a failure its cause, its kinds of finding and its count."""
    if check["status"] != "fail":
        return [check["status"]]
    cause = [" ".join(check["diagnosis"]["options"])] if "diagnosis" in check else []
    kinds = [f["kind"] for f in check["findings"]] + [
        p["what"] for p in check.get("patterns", []) if "what" in p
    ]
    return [*cause, *kinds, f"{check['mismatches']} wrong"]


def run_case(case: Case) -> Any:
    options = case.options if "--lang" in case.options else ("--lang=cuda", *HEADERS, *case.options)
    subject = ["--name", case.name, "--expr", case.expression, *options, "--device=cuda"]
    return shown(ef.command("check", case.operation, *subject)).checks[0]


def shown(result: ef.Result) -> ef.Result:
    print(result.text, file=sys.stderr, flush=True)
    return result


def python_checks() -> list[tuple[Any, str]]:
    """Each with what it must find. There are none without PyTorch and Triton for this GPU."""
    if not find_spec("torch") or not find_spec("triton"):
        return []
    if not import_module("torch").cuda.is_available():
        return []
    checks = []
    for operation, function, options, wanted in import_module("gpu_python").CASES:
        result = ef.check(operation, function, framework="torch", device="cuda", **options)
        checks.append((shown(result).checks[0], wanted))
    return checks


def compare_intrinsics() -> list[str]:
    """The emulated intrinsics whose results are not those of the real ones."""
    source = "tests/subjects/intrinsics.cu"
    builds = (
        ["nvcc", "--extended-lambda", "-arch=native"],
        ["c++", "-x", "c++", "-I.", "-D__CUDA_ARCH__=900"],
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/intrinsics"
        for build in builds:
            subprocess.run(
                [*build, "-O1", "-std=c++17", source, "-o", program], cwd=ROOT, check=True
            )
            rows.append(subprocess.check_output([program], text=True, timeout=120).splitlines())
    return sorted({row.split("\t")[1] for row in set(rows[0]) ^ set(rows[1])})


def benchmark() -> str:
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/gpu_atomics"
        build = ["nvcc", "-O3", "-arch=native", "-Iimpl/include", "bench/gpu_atomics.cu"]
        subprocess.run([*build, "-o", program], cwd=ROOT, check=True)
        return subprocess.check_output([program], text=True, timeout=120)


def main(output: Path, verify_arguments: list[str]) -> int:
    output.mkdir(parents=True, exist_ok=True)
    for stale in ("gpu-library.json", "gpu-record.json", "gpu-table.md"):
        (output / stale).unlink(missing_ok=True)
    record = shown(ef.command("verify", *verify_arguments, "--device=cuda")).record
    if not record["environment"]["gpu"]:
        return 2
    (output / "gpu-library.json").write_text(json.dumps(record, indent=1) + "\n")
    expected = ["pass"] * len(record["checks"])
    planted = [
        Case(f"planted-{name}", operation, text, finding, (*OPTIONS, "--quick", "--timeout=5"))
        for name, operation, text, finding in PLANTED + REPAIRED
    ]
    # Most of the time goes to nvcc, so several cases run at once. One that hangs runs alone.
    cases = [*CUDA_OWN, *CUDA_MATH, *KERNELS, *planted]
    for workers, hangs in ((4, False), (1, True)):
        batch = [case for case in cases if (case.expected == "hang") == hangs]
        with ThreadPoolExecutor(workers) as pool:
            record["checks"] += pool.map(run_case, batch)
        expected += [case.expected for case in batch]
    for check, wanted in python_checks():
        record["checks"].append(check)
        expected.append(wanted)
    (output / "gpu-record.json").write_text(json.dumps(record, indent=1) + "\n")

    table = [record["environment"]["gpu"], "", "| Check | Expected | Found | Inputs | Seconds | |"]
    table.append("|---|---|---|--:|--:|---|")
    failed = 0
    for check, wanted in zip(record["checks"], expected):
        met = wanted in outcome(check)
        failed += not met
        cells = [check["id"], wanted, ", ".join(outcome(check)), f"{check['inputs']:,}"]
        cells += [f"{check['seconds']:.2f}", "ok" if met else "UNEXPECTED"]
        table.append(f"| {' | '.join(cells)} |")
    text = "\n".join([*table, "", "Millions of adds a second:", "", ""])
    (output / "gpu-table.md").write_text(text)  # Kept even if the benchmark fails.
    text += benchmark()
    differing = ", ".join(f"`{row}`" for row in compare_intrinsics())
    text += f"\nEmulated intrinsics that differ from the real ones: {differing or 'none'}\n"
    (output / "gpu-table.md").write_text(text)
    print(f"{text}\n{len(expected) - failed} passed, {failed} failed")
    if any(check["status"] in ("error", "incomplete") for check in record["checks"]):
        return 2
    return 1 if failed or differing else 0


if __name__ == "__main__":
    try:
        folder = Path(sys.argv[1]).resolve()
        os.chdir(ROOT)
        sys.exit(main(folder, sys.argv[2:]))
    except (OSError, ValueError, subprocess.SubprocessError):
        traceback.print_exc()
        sys.exit(2)
