"""The library under its users' compiler flags. CC_EXTRA names more C compilers to try."""

import os
import re
from pathlib import Path

import pytest
from support import BUILD, Plain

FAST = ["-O3", "-ffast-math", "-ffp-contract=fast", "-march=native"]
INCLUDE = "-Iimpl/include"

PARENT = """
cmake_minimum_required(VERSION 3.21)
project(parent C)
set(CMAKE_C_FLAGS -Ofast)
add_library(fast INTERFACE)
target_compile_options(fast INTERFACE -ffast-math -ffp-contract=fast -march=native)
link_libraries($<BUILD_INTERFACE:fast>)
add_subdirectory("%s" everyfloat EXCLUDE_FROM_ALL)
"""

# The portable path's axpy is the compiled code that fast math would break.
AXPY = """
#include <everyfloat/array.h>
extern const ef_kernels ef_portable_;
"""

KERNEL = """
#include <everyfloat/everyfloat.hpp>
template <class T> __device__ void operate(T *x, long long n, float *f, double *d) {
    x[0] = x[1] / x[2] + x[3] * T(0) - x[4] / T(98) + T(f[0]) + T(d[0]);
    x[5] = n / x[6] + x[7] * n - n + (x[8] < n);
    f[1] = float(x[9]);
    d[1] = double(x[10]);
}
#define CONVERT(T, Bits, exponent, mantissa, family) \\
    f[2] = ef_##T##_to_f32(ef_f32_to_##T##_round(f[2], ef_round(n)));
__global__ void kernel(everyfloat::f16 *h, everyfloat::bf16 *b, long long n, float *f, double *d) {
    operate(h, n, f, d);
    operate(b, n, f + 4, d + 4);
    h[0] = ef_f16_fma(ef_f16_sqrt(h[0]), h[1], ef_f16_atomic_add(&h[2].value, h[3]));
    b[0] = ef_bf16_fma(ef_bf16_sqrt(b[0]), b[1], ef_bf16_atomic_add(&b[2].value, b[3]));
    f[0] = ef_f32_atomic_add(f + 8, f[9]);
    d[0] = ef_f64_atomic_add(d + 8, d[9]);
    EF_FORMATS_(CONVERT)
}
"""


class UsersFlags(Plain):
    def hashes(self, *command):
        program = self.folder / "cases"
        self.build(*command, INCLUDE, "tests/impl/flag_cases.c", "-o", program)
        return dict(line.split() for line in self.build(program).splitlines())

    @pytest.mark.medium
    def test_inline_functions_give_the_same_bits_under_fast_math(self):
        expected = self.hashes("cc", "-Og", "-DHIDE_CONSTANTS")
        self.assertGreater(len(expected), 100)
        for compiler in ("gcc", "clang", *os.environ.get("CC_EXTRA", "").split()):
            with self.subTest(compiler):
                self.need_tool(compiler)
                got = self.hashes(compiler, *FAST)
                self.assertEqual([name for name in expected if got.get(name) != expected[name]], [])

    @pytest.mark.medium
    def test_scalar_code_with_f16c_is_right_in_every_host_environment(self):
        flags = f"--cflags={INCLUDE} -march=native"
        subject = [flags, "--include=everyfloat/everyfloat.h", "--type=f16=ef_f16", "--quick"]
        calls = [(f"f16_{name}", "x, y", "quiet") for name in ("add", "sub", "mul", "div")]
        for operation, operands, nan in [
            *calls,
            ("f32_to_f16", "x", "payload"),
            ("f16_to_f32", "x", "payload"),
        ]:
            with self.subTest(operation):
                expression = f"--expr=ef_{operation}({operands})"
                entry = self.check(operation, *subject, expression, "--nan", nan, code=0)
                self.assertEqual(entry["notes"], [])

    @pytest.mark.medium
    def test_integer_operands_are_exact_under_fast_math(self):
        self.need_tool("clang++")
        sources = ["tests/impl/mixed_test.cpp", BUILD / "libeveryfloat.a", "-lmpfr"]
        program = self.folder / "mixed"
        self.build("clang++", "-std=c++17", *FAST, "-O1", INCLUDE, *sources, "-o", program)
        self.build(program)

    @pytest.mark.medium
    def test_a_parent_projects_flags_do_not_reach_the_compiled_part(self):
        self.write("CMakeLists.txt", PARENT % Path.cwd())
        built = self.folder / "build"
        self.build("cmake", "-S", self.folder, "-B", built)
        self.build("cmake", "--build", built, "--target", "everyfloat_portable")
        (portable,) = built.rglob("kernels.c.o")
        subject = ["--cflags", INCLUDE, "--include", self.write("axpy.h", AXPY), "--link", portable]
        expression = "ef_portable_.f32_axpy(n, a, x, y)"
        self.check("f32_axpy", *subject, "--expr", expression, "--quick", code=0)

    def test_nvccs_fast_math_changes_only_instructions_that_never_meet_a_subnormal(self):
        self.need_tool("nvcc")
        ptx = self.folder / "kernel.ptx"
        flags = ["-std=c++17", "-arch=sm_90", "--use_fast_math", "-Werror=all-warnings", INCLUDE]
        self.build("nvcc", *flags, "--ptx", self.write("kernel.cu", KERNEL), "-o", ptx)
        instructions = set(re.findall(r"(?m)^\s+(?:@\S+ )?([a-z]+\.[\w.]+)", ptx.read_text()))
        self.assertIn("div.rn.f64", instructions)
        inexact = {name for name in instructions if re.search(r"\.(ftz|approx|full)|^rcp", name)}
        # ef_widen_ multiplies an integer by a normal number, and ef_rebias_ truncates a normal one.
        self.assertLessEqual(inexact, {"mul.ftz.f32", "cvt.rzi.ftz.s32.f32"})
