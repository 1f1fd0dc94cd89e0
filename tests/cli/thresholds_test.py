"""The inputs reach each threshold of rounding, underflow and overflow, and cover a range evenly."""

import math
import struct
import subprocess
import sys

import pytest
from support import Case, Plain

FAULTY = ["--include", "tests/faults/thresholds.h", "--quick", "--expr"]
# MPFR judges every input of an f64 function, so only the last share is run. It has the thresholds.
LAST = ["--shard", "12/12"]

# operation, function, operands, further options
FAULTS = [
    ("f32_div", "div_by_reciprocal", "x, y", []),
    ("f32_mul", "mul_overflows_early", "x, y", []),
    ("f64_mul", "f64_mul_overflows_early", "x, y", []),
    ("f64_mul", "f64_mul_underflows_early", "x, y", []),
    ("f64_div", "div_stops_early", "x, y", []),
    ("f64_recip", "recip_stops_early", "x", LAST),
    ("f64_sqrt", "sqrt_stops_early", "x", LAST),
    ("f64_to_i32", "i32_saturates_early", "x", ["--overflow", "saturate"]),
    ("f64_rint", "rint_with_large_ties_away", "x", LAST),
    ("f64_exp", "exp_overflows_early", "x", ["--max-ulp", "1", *LAST]),
    ("f64_to_f32", "narrow_ties_away", "x", ["--range", "1.2345:1.2346"]),
]

# format: the least normal, the largest value and the sign, as bits
ENDS = {
    "f64": (1 << 52, 0x7FEFFFFFFFFFFFFF, 1 << 63),
    "f32": (0x00800000, 0x7F7FFFFF, 1 << 31),
    "f16": (0x0400, 0x7BFF, 1 << 15),
    "bf16": (0x0080, 0x7F7F, 1 << 15),
}
EXACT, INEXACT, UNDERFLOW, OVERFLOW, INVALID = 0x00, 0x01, 0x03, 0x05, 0x10


def f64_bits(value):
    return int.from_bytes(struct.pack(">d", value), "big")


class ThresholdFaults(Plain):
    @pytest.mark.medium
    def test_each_is_caught_and_its_repaired_twin_passes(self):
        for operation, function, operands, options in FAULTS:
            with self.subTest(function):
                self.check(operation, *FAULTY, f"{function}({operands}, true)", *options, code=1)
                self.check(operation, *FAULTY, f"{function}({operands}, false)", *options, code=0)

    @pytest.mark.slow
    def test_a_few_mutants_of_software_arithmetic_are_caught_or_not_shown_wrong(self):
        printed = subprocess.run(
            [sys.executable, "-B", "ci/mutate_arithmetic", "8", "5", "3000000"],
            capture_output=True,
            text=True,
        )
        self.assertEqual(printed.returncode, 0, printed.stdout + printed.stderr)
        verdicts = [line.split("\t")[0] for line in printed.stdout.splitlines()]
        self.assertIn("caught", verdicts)
        self.assertIn("not shown wrong", verdicts)


class FlagThresholds(Case):
    def vectors(self, *arguments):
        """The result and flags of each input."""
        lines = self.run_program("vectors", *arguments, code=0).stdout.splitlines()
        rows = ([int(field, 16) for field in line.split()] for line in lines)
        return {tuple(row[:-2]): tuple(row[-2:]) for row in rows}

    def test_underflow_and_overflow_are_there_from_both_sides(self):
        operations = ["f64_to_f32", "f32_to_f16", "f64_mul", "f32_mul", "bf16_mul", "f32_fma"]
        for seed, operation in enumerate([*operations, "f16_axpy", "f64_div", "f16_div"]):
            result = "f32" if "axpy" in operation else operation.split("_to_")[-1].split("_")[0]
            normal, largest, sign = ENDS[result]
            after = self.vectors(operation, "--seed", seed)
            before = self.vectors(operation, "--seed", seed, "--tininess", "before")
            seen = {(*after[case], before[case][1]) for case in after}
            wanted = [(0, UNDERFLOW), (1, UNDERFLOW), (1, EXACT), (normal, UNDERFLOW)]
            wanted += [
                (normal, EXACT),
                (largest, EXACT),
                (largest, INEXACT),
                (largest + 1, OVERFLOW),
            ]
            triples = [(bits, flags, flags) for bits, flags in wanted]
            if "div" not in operation:  # No quotient is near enough below a power of two.
                triples.append((normal, INEXACT, UNDERFLOW))
            for bits, *flags in triples:
                with self.subTest(f"{operation} {bits:X} {flags}"):
                    self.assertTrue({(bits, *flags), (bits | sign, *flags)} <= seen)

    def test_normal_operands_tell_the_rules_of_tininess_apart(self):
        for seed, operation in enumerate(["f32_mul", "f32_fma", "f32_axpy"]):
            after = self.vectors(operation, "--seed", seed)
            before = self.vectors(operation, "--seed", seed, "--tininess", "before")
            seen = {
                (after[case][1], before[case][1])
                for case in after
                if after[case][0] == 0x00800000
                and not any(0 < operand & 0x7FFFFFFF < 0x00800000 for operand in case)
            }
            self.assertLessEqual({(UNDERFLOW, UNDERFLOW), (INEXACT, UNDERFLOW)}, seen)

    def test_a_conversion_has_the_nearest_input_on_each_side(self):
        cases = self.vectors("f64_to_f32", "--seed", 77)
        self.assertEqual(cases[0x380FFFFFE0000000,], (0x00800000, UNDERFLOW))
        self.assertEqual(cases[0x380FFFFFEFFFFFFF,], (0x00800000, UNDERFLOW))
        self.assertEqual(cases[0x380FFFFFF0000000,], (0x00800000, INEXACT))

    def test_invalid_is_there_from_both_sides(self):
        for operation, valid, invalid in [
            ("f64_to_i32", math.nextafter(2**31 - 0.5, 0), 2**31 - 0.5),
            ("f64_to_i32", -(2**31) - 0.5, math.nextafter(-(2**31) - 0.5, -math.inf)),
            ("f64_to_u32", -0.5, math.nextafter(-0.5, -1)),
            ("f64_to_u64", math.nextafter(2**64, 0), 2.0**64),
            ("f64_sqrt", -0.0, -5e-324),
            ("f64_acos", 1.0, math.nextafter(1, 2)),
        ]:
            cases = self.vectors(operation, "--overflow", "saturate", "--seed", 9)
            self.assertEqual(cases[f64_bits(valid),][1], EXACT)
            self.assertEqual(cases[f64_bits(invalid),][1], INVALID)
        cases = self.vectors("f32_add")
        self.assertEqual(cases[0, 0x7FBFFFFF][1], INVALID)
        self.assertEqual(cases[0, 0x7FC00000][1], EXACT)

    def test_a_math_function_has_the_last_input_before_it_overflows(self):
        cases = self.vectors("f32_exp", "--seed", 4)
        self.assertEqual(cases[0x42B17217,][1], INEXACT)
        self.assertEqual(cases[0x42B17218,][1], OVERFLOW)
        cases = self.vectors("f16_pow", "--seed", 4)
        self.assertEqual(cases[0x4000, 0x4BFF][1], INEXACT)
        self.assertEqual(cases[0x4000, 0x4C00][1], OVERFLOW)


class FoldedRanges(Case):
    def test_one_wrong_input_does_not_count_many_times(self):
        subject = ["f32_neg", "--range", "0:448", "--quick", "--expr"]
        entry = self.check(*subject, "x == 0 && signbit(x) ? x : -x", code=1)
        self.assertLess(entry["mismatches"], 10)
        self.check(*subject, "-x", code=0)

    def test_both_ends_are_tried(self):
        for end in "1.2345f", "77.7f":
            for operation, right in ("f32_neg", "-x"), ("f32_mul", "x * y"):
                subject = [operation, "--range", "1.2345:77.7", "--quick", "--expr"]
                self.check(*subject, f"x == {end} ? 42 : {right}", code=1)
