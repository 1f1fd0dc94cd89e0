"""Math functions: planted faults, bounds, and the filter against MPFR."""

import math
import platform
import struct

import pytest
from support import LIBRARY, Case, Plain

FAULTY = [*LIBRARY, "--include", "tests/faults/arithmetic.h", "--cflags", "-D_GNU_SOURCE", "--expr"]
LIBM = (
    "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf erfc"
)
# Each in doubles, which is far more than enough to round to bf16, with the limits at infinity.
FORMULAS = {name: f"{name}(X)" for name in f"{LIBM} cbrt sqrt floor ceil trunc round rint".split()}
TINY = "fabs(X) < 1e-9 && X != 0 ? X / 2 + fabs(X) * 1e-12"  # X / 2 alone could be a tie.
FORMULAS |= {
    "asinh": "asinh(X)",
    "acosh": "acosh(X)",
    "atanh": "atanh(X)",
    "lgamma": "({ int sign; lgamma_r(X, &sign); })",
    "tgamma": "tgamma(X)",
    "elu": "X > 0 ? X : expm1(X)",
    "log_sigmoid": "X < 0 ? X - log1p(exp(X)) : -log1p(exp(-X))",
    "rsqrt": "1 / sqrt(X)",
    "recip": "1 / X",
    "sigmoid": "1 / (1 + exp(-X))",
    "softplus": "X > 0 ? X + log1p(exp(-X)) : log1p(exp(X))",
    "silu": f"{TINY} : (X < -999 ? -999 : X) / (1 + exp(-X))",
    "gelu": f"{TINY} : (X < -99 ? -99 : X) / 2 * erfc(-X / sqrt(2))",
}


def f32(bits):
    return struct.unpack("f", struct.pack("I", int(bits, 16)))[0]


class MathFaults(Case):
    @pytest.mark.smoke
    def test_the_faults_that_projects_shipped_are_caught(self):
        rsqrt = "right_bf16(1 / wide_bf16(right_bf16(sqrtf(wide_bf16(x)))))"
        for operation, expression, x, got, want in [
            ("bf16_rsqrt", rsqrt, "0x3F08", "0x3FAF", "0x3FB0"),
            ("f16_exp", "right_f16((float)exp(wide(x)))", "0x1F79", "0x3C08", "0x3C07"),
        ]:
            entry = self.check(operation, *FAULTY, expression, "--range", f"{x}:{x}", code=1)
            self.assertEqual([(e["got"], e["want"]) for e in entry["examples"]], [(got, want)])
            self.assertIn("WRONG", self.replay(entry["examples"][0]["replay"]))
            entry = self.check(operation, *FAULTY, expression, code=1)
            self.assertEqual(self.cause(entry), "--via f32" if operation == "f16_exp" else None)

    def test_the_bound_that_a_failure_names_passes_and_one_just_under_the_error_does_not(self):
        subject = ["f32_sin", "--expr", "x - x * x * x / 6", "--range", "0.064:0.07"]
        entry = self.check(*subject, code=1)
        x, got = f32(entry["worst"]["input"][0]), f32(entry["worst"]["got"])
        self.assertAlmostEqual(entry["max_ulp"], abs(got - math.sin(x)) * 2**27, places=6)
        self.assertIn(entry["worst"]["input"], [e["input"] for e in entry["examples"]])
        passed = self.check(*subject, "--max-ulp", entry["accuracy"]["bound"], code=0)
        suggested = entry["accuracy"].pop("suggested")
        self.assertEqual(suggested, ["--max-ulp", entry["accuracy"]["bound"]])
        self.assertEqual(passed["accuracy"], entry["accuracy"])
        self.assertEqual(passed["accuracy"]["not_correctly_rounded"], entry["mismatches"])
        tight = self.check(*subject, "--max-ulp", entry["max_ulp"] - 1e-9, code=1)
        self.assertEqual((tight["mismatches"], self.cause(tight)), (1, None))
        self.replay(tight["examples"][0]["replay"])

    def test_a_near_miss_of_a_bound_is_not_taken_for_another_function(self):
        subject = ["f32_tanh", "--expr", "nextafterf(x, 1)", "--range", "6e-8:6.01e-8"]
        entry = self.check(*subject, "--max-ulp=1", code=1)
        self.assertEqual([pattern["kind"] for pattern in entry["patterns"]], ["inaccurate"])

    def test_no_bound_excuses_a_wrong_nan_infinity_or_zero(self):
        for operation, expression in [
            ("f16_log", "x == 0xBC00 ? 0 : right_f16(logf(wide(x)))"),
            ("f16_exp", "x == 0x3C00 ? 0x7E00 : right_f16(expf(wide(x)))"),
            ("f16_exp", "x == 0x5000 ? 0x7BFF : right_f16(expf(wide(x)))"),
            ("f16_exp", "x == 0x498B ? 0x7C00 : right_f16(expf(wide(x)))"),
            ("f16_tanh", "x == 0x8000 ? 0 : right_f16(tanhf(wide(x)))"),
            (
                "e3m2_floor",
                "ef_f32_to_e3m2(floorf(ef_e3m2_to_f32((ef_e3m2){x}))).bits | (x == 9) << 7",
            ),
        ]:
            entry = self.check(operation, *FAULTY, expression, "--max-ulp", "1e20", code=1)
            self.assertEqual((entry["mismatches"], entry["accuracy"]["special"]), (1, 1))
            self.assertNotIn("bound", entry["accuracy"])

    def test_an_error_beside_a_power_of_two_is_measured_in_the_right_binade(self):
        for function, expression, interval, error in [
            ("tanh", "0x1.fffffep-1f", "100:101", 1),
            ("cos", "0x1.000002p0f", "1e-20:1.01e-20", 2),
            ("exp", "0x1.000002p0f", "1e-20:1.01e-20", 1),
            ("exp", "0x1.000002p0f", "-1.01e-20:-1e-20", 2),
        ]:
            subject = [f"f32_{function}", "--expr", expression, "--range", interval, "--max-ulp"]
            self.assertAlmostEqual(self.check(*subject, error * 1.01, code=0)["max_ulp"], error)
            entry = self.check(*subject, error * 0.99, code=1)
            self.assertEqual(entry["mismatches"], entry["inputs"])

    def test_varied_errors_beside_a_power_of_two_are_counted_as_mpfr_counts_them(self):
        for interval in ("1e-20:1.01e-20", "-1.01e-20:-1e-20"):
            noisy = "1 + (bits_of(x) % 7) * 0x1p-23f"
            subject = ["f32_exp", *FAULTY, noisy, "--range", interval, "--max-ulp=4.5"]
            fast, direct = (
                self.check(*subject, "--oracle", tier, code=1) for tier in ("auto", "direct")
            )
            self.assertEqual(fast["oracle"], "filter")
            self.assertEqual(fast["mismatches"], direct["mismatches"])
            self.assertAlmostEqual(fast["max_ulp"], direct["max_ulp"])

    def test_a_bound_serves_arrays_and_arithmetic_and_leaves_a_flush_to_be_found(self):
        rough = "(y[i] & 0x7C00) == 0x3C00 ? wide(x[i]) * wide(right_f16(1 / wide(y[i])))"
        loop = f"for (size_t i = 0; i < n; i++) out[i] = right_f16({rough}"
        loop += " : wide(x[i]) / wide(y[i]))"
        divide = ["f16_div", "--array", "--range=1:1.01", "--max-ulp=1.5", *FAULTY]
        self.assertGreater(self.check(*divide, loop, code=0)["max_ulp"], 0.5)
        entry = self.check(*divide, loop + "; if (n == 5) out[4] ^= 8", code=1)
        self.assertIn("shape", self.findings(entry))
        entry = self.check(
            "f16_exp", *FAULTY, "f16_flushes_results(expf(wide(x)))", "--max-ulp=1", code=1
        )
        self.assertEqual(self.cause(entry), "--flush results --max-ulp 1")
        for text in ("-1", "nan", "1,5"):
            self.refused("check", "f16_exp", "--expr=0", "--max-ulp", text, saying="takes a number")

    def test_an_f64_is_measured_as_finely_as_the_rest(self):
        vectors = self.write("v", "3fbd83f8f9f50806 3ff1f48ca1c49099\n")
        entry = self.check("f64_exp", "--vectors", vectors, "--max-ulp=0.5201", code=1)
        self.assertAlmostEqual(entry["max_ulp"], 0.520374, places=6)  # By mpmath.

    def test_rint_follows_the_contracts_rounding(self):
        self.check(
            "f32_rint",
            "--expr=rintf(x)",
            "--cflags=-frounding-math",
            "--round=up",
            "--host-env=up",
            "--quick",
            code=0,
        )
        entry = self.check("f32_rint", "--expr=roundf(x)", "--quick", code=1)
        self.assertEqual(self.cause(entry), "--round nearest-away")


class Functions(Plain):
    @pytest.mark.medium
    def test_every_function_agrees_with_doubles(self):
        for name, formula in FORMULAS.items():
            with self.subTest(name):
                expression = f"ef_f64_to_bf16({formula.replace('X', '(double)wide_bf16(x)')})"
                self.check(f"bf16_{name}", *FAULTY, expression, code=0)

    @pytest.mark.slow
    def test_every_function_agrees_with_doubles_and_its_filter_with_mpfr(self):
        for name, formula in FORMULAS.items():
            with self.subTest(name):
                expression = f"ef_f64_to_bf16({formula.replace('X', '(double)wide_bf16(x)')})"
                self.check(f"bf16_{name}", *FAULTY, expression, "--oracle=audit", code=0)
                self.check(f"f16_{name}", "--expr=0", "--oracle=audit", code=1)
                self.check(f"bf16_{name}", "--expr=0", "--oracle=audit", "--round=up", code=1)

    @pytest.mark.medium
    def test_directed_rounding_finds_the_side_of_a_value_that_is_all_but_exact(self):
        for function, expression, interval, mode in [
            ("sin", "nextafterf(x, 0)", "1e-20:1.01e-20", "down"),
            ("tan", "nextafterf(x, -1)", "-1.01e-20:-1e-20", "down"),
            ("exp", "1.0f", "-1.01e-20:-1e-20", "up"),
            ("tanh", "0x1.fffffep-1f", "30:30.1", "toward-zero"),
            ("silu", "x", "100:101", "up"),
        ]:
            subject = [f"f32_{function}", "--expr", expression, "--range", interval]
            self.check(*subject, "--round", mode, "--oracle=audit", code=0)
            entry = self.check(*subject, "--round", "down" if mode == "up" else "up", code=1)
            self.assertEqual(entry["mismatches"], entry["inputs"])

    def test_two_operands_follow_annex_f(self):
        for name in ("pow", "hypot", "atan2"):
            operands = "ef_e5m2_to_f32((ef_e5m2){x}), ef_e5m2_to_f32((ef_e5m2){y})"
            expression = f"ef_f32_to_e5m2(ef_odd_from_f64_({name}({operands})))"
            bound = ["--max-ulp=0.5001"]  # A double cannot tell atan(t) from a t that is a tie.
            self.check(f"e5m2_{name}", *FAULTY, expression, *bound, "--oracle=audit", code=0)
            self.check(f"bf16_{name}", "--expr=0", "--range=-1.5:-1.5", "--oracle=audit", code=1)


class Glibc(Plain):
    @pytest.mark.slow
    def test_expf_gives_its_known_count(self):
        if platform.libc_ver() != ("glibc", "2.36"):
            self.skipTest("the count is that of glibc 2.36")
        entry = self.check("f32_exp", "--expr", "expf(x)", code=1)
        self.assertIn(entry["mismatches"], (170_648, 170_646))  # With FMA, and without.
        self.assertEqual((entry["oracle"], entry["exhaustive"]), ("filter", True))
        subject = ["f32_exp", "--expr", "expf(x)", "--range", "-0.0071:-0.007"]
        fast, direct = (
            self.check(*subject, "--oracle", tier, code=1) for tier in ("auto", "direct")
        )
        self.assertEqual({**fast, "seconds": 0, "oracle": "direct"}, {**direct, "seconds": 0})
        self.assertEqual(direct["max_ulp"], entry["max_ulp"])
