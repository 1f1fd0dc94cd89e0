"""Failures that no plain contract explains are told as patterns, in every method and report."""

import json
import subprocess
import xml.etree.ElementTree as ET

import pytest
from split_test import shards
from support import LIBRARY, ONE, PROGRAM, Case

FAULTS = [*LIBRARY, "--include", "tests/faults/patterns.h"]
SATURATE = ["--overflow", "saturate"]
THREE = ["f32_to_e4m3", *FAULTS, "--expr", "e4m3_three_faults(x)", *SATURATE]

# operation, expression, options, and then each pattern's kind and a part of its text
TOLD = [
    ("f16_to_f32", "widen_halves_some(x)", [], ("ratio", "some subnormal |x| from")),
    ("f32_to_bf16", "bf16_drops_carry(x)", [], ("ratio", "only when rounding carries up")),
    ("f32_to_f16", "fabsf(x) < 65536 ? f16_truncates(x) : right_f16(x)", [],
     ("contract", "for |x| below 65536 it truncates")),
    ("f64_to_f16", "f16_of_high_word(x)", [], ("ignored-bits", "the low 32 bits of x")),
    ("f16_mul", "f16_mul_without_sticky(x, y)", [], ("ignored-bits", "no sticky bit")),
    ("f32_to_e4m3", "ef_f32_to_e4m3_sat(x != x ? bits_of(x) & 0x400000 ? -448 : 448 : x)", SATURATE,
     ("constant", "448 for signalling NaNs, and -448 for quiet NaNs")),
    ("f32_to_i8", "(int)rintf(fminf(fmaxf(x, -127), 127))", SATURATE,
     ("constant", "from -127.5 down it gives -127, not -128")),
    ("f32_to_u8", "x > 255 ? 256 : (int)rintf(fmaxf(x, 0))", SATURATE,
     ("other", "gives an integer outside u8")),
    ("e5m2_to_f32", "e5m2_without_specials(x)", [], ("format", "as e5m2finite")),
    ("f16_to_f32", "widen_as_normal(x)", [], ("format", "exponent 0 as if it were normal")),
    ("f16_to_f32", "wide(x) + 0.0F", [], ("constant", "x = -0 it gives 0, not -0")),
    ("bf16_silu", "silu_with_flush(x)", ["--max-ulp", "1"],
     ("constant", "from -87.5 down it gives -0")),
    ("f16_exp", "right_f16(expf(wide(x) > 10 ? 10 : wide(x)))", ["--max-ulp", "1"],
     ("constant", "up it gives 22032")),
    ("bf16_softplus", "right_bf16(logf(1 + expf(wide_bf16(x))))", ["--max-ulp", "1"],
     ("constant", "from 89 up it gives Inf"), ("constant", "down it gives 0"),
     ("inaccurate", "absolute error up to 5.96e-08")),
    ("f16_max", "f16_max_misses_minus_zero(x, y)", [],
     ("operand", "only when y is -0: for negative x it returns x")),
    ("f16_axpy", "axpy_crudely(n, a, x, y)", [],
     ("contract", "unfused"), ("operand", "only when x is subnormal, Inf or NaN")),
    ("f32_to_bf16", "tail_truncates(out, x, n)", ["--array", *ONE],
     ("tail", "last n mod 8 elements, where the result is as if it truncates")),
    ("f32_to_bf16", "skips_tail(out, x, n)", ["--array", *ONE], ("tail", "does not write")),
    ("f32_to_bf16", "swaps_pairs(out, x, n)", ["--array"], ("lanes", "swaps elements 2k and 2k+1")),
    ("f32_to_bf16", "zeroes_a_lane(out, x, n)", ["--array"],
     ("lanes", "element 5 of each 8, where it gives 0")),
    ("f32_to_bf16", "skips_nans(out, x, n)", ["--array"],
     ("other", "it does not write its bf16 result")),
    ("f16_to_f32", "widen_unsteadily(x)", [], ("unstable", "from call to call")),
    ("i8_to_f32", "x < 0 && x > -50 ? 7.0F : x", [],
     ("constant", "for x from -1 down to -49 it gives 7")),
    ("e4m3fnuz_neg", "x ^ 0x80", [],
     ("format", "for x = 0 and NaN it treats x and its result as e4m3")),
    ("f16_to_f32", "isnan(wide(x)) ? wide(x) : 1", [],
     ("constant", "for every x but NaN it gives 1")),
    ("f32_exp", "x < -87 ? 0 : x > 88 ? INFINITY : expf(x)", ["--max-ulp", "1"],
     ("constant", "down it gives 0"), ("constant", "up it gives Inf")),
]  # fmt: skip


def brief(entry):
    return [(p["kind"], p["count"], p["first"], p["last"]) for p in entry["patterns"]]


class Patterns(Case):
    def told(self, rows):
        for operation, expression, options, *expected in rows:
            with self.subTest(expression):
                subject = [operation, *FAULTS, "--expr", expression, *options]
                entry = self.check(*subject, "--quick", code=1)
                texts = {p["text"]: p["kind"] for p in entry["patterns"]}
                self.assertEqual(len(texts), len(expected), texts)
                for kind, saying in expected:
                    self.assertEqual([k for t, k in texts.items() if saying in t], [kind], texts)

    @pytest.mark.medium
    def test_faults_of_conversions_are_told(self):
        self.told(TOLD[:11])

    @pytest.mark.medium
    def test_faults_of_functions_and_arrays_are_told(self):
        self.told(TOLD[11:])

    @pytest.mark.medium
    def test_an_earlier_rounding_or_another_rule_for_ties_is_a_cause(self):
        for operation, expression, cause in [
            ("bf16_add", "bf16_truncates(wide_bf16(x) + wide_bf16(y))",
             "--round toward-zero --via f32:nearest-even"),
            ("f32_mul", "wide_bf16(right_bf16(x)) * wide_bf16(right_bf16(y))", "--narrow bf16"),
            ("f16_to_i32", "isfinite(wide(x)) ? (int)floorf(wide(x) + 0.5F) : 0",
             "--round nearest-up"),
            ("f16_to_i32",
             "isfinite(wide(x)) ? (int)copysignf(ceilf(fabsf(wide(x)) - 0.5F), wide(x)) : 0",
             "--round nearest-zero"),
        ]:  # fmt: skip
            subject = [operation, *FAULTS, "--expr", expression, "--quick"]
            entry = self.check(*subject, code=1)
            self.assertEqual(entry["patterns"][0]["options"], cause.split())
            self.assertEqual(self.cause(entry), cause)
            self.check(*subject, *cause.split(), code=0)

    @pytest.mark.smoke
    def test_noise_is_other_and_one_stray_result_is_not_passed_off_as_the_rest(self):
        subject = ["f32_to_bf16", *FAULTS, *ONE, "--expr"]
        entry = self.check(*subject, "bits_of(x) * 2654435761U >> 16", code=1)
        self.assertEqual([p["kind"] for p in entry["patterns"]], ["other"])
        entry = self.check(*subject, "bits_of(x) == 0x3F812345 ? 7 : bf16_truncates(x)", code=1)
        self.assertEqual(brief(entry)[1], ("constant", 1, "0x3F812345", "0x3F812345"))
        self.assertIn("apart from the other patterns", entry["patterns"][0]["text"])

    def test_one_right_result_takes_back_every(self):
        subject = ["f32_to_bf16", *FAULTS, *ONE, "--expr"]
        every = self.check(*subject, "x > 1.1F ? 0 : right_bf16(x)", code=1)
        some = self.check(*subject, "x > 1.1F && x != 1.11F ? 0 : right_bf16(x)", code=1)
        self.assertNotIn("some", every["patterns"][0]["text"])
        texts = [p["text"] for p in some["patterns"]]
        self.assertTrue("some" in texts[0] or len(texts) == 2, texts)

    @pytest.mark.slow
    def test_three_faults_are_three_patterns_in_one_run_and_in_shards(self):
        entry = self.check(*THREE, code=1)
        self.assertEqual(
            brief(entry),
            [
                ("contract", 41_943_032, "0x3A800001", "0xBC7FFFFF"),
                ("constant", 16_777_214, "0x7F800001", "0xFFFFFFFF"),
                ("contract", 118, "0x3C880000", "0xC3C80000"),
            ],
        )
        (merged,) = self.record("merge", *shards(self, 3, "check", *THREE), code=1)["checks"]
        self.assertEqual(brief(merged), brief(entry))
        self.assertEqual(merged["patterns"][1]["text"], "for every NaN it gives 448")

    def test_shards_do_not_take_a_fault_of_lanes_for_faults_of_values(self):
        subject = ["f32_to_bf16", *FAULTS, "--array", "--quick", "--expr", "swaps_pairs(out, x, n)"]
        (merged,) = self.record("merge", *shards(self, 3, "check", *subject), code=1)["checks"]
        self.assertEqual({p["kind"] for p in merged["patterns"]}, {"lanes", "other"})

    def test_every_report_leads_with_the_patterns(self):
        files = {kind: self.folder / kind for kind in ("junit", "markdown", "json")}
        outputs = [f"--{kind}={path}" for kind, path in files.items()]
        lines = self.run_program("check", *THREE, "--quick", *outputs, code=1).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines[1:5]], ["pattern"] * 3 + ["example"])
        largest = json.loads(files["json"].read_text())["checks"][0]["patterns"][0]
        self.assertIn(largest["text"], ET.parse(files["junit"]).find(".//failure").get("message"))
        self.assertIn(
            largest["text"].split("|")[-1], files["markdown"].read_text().split("<pre>")[0]
        )
        self.assertIn("WRONG", self.replay(largest["example"]["replay"]))
        self.assertNotIn("no single cause", "".join(lines))

    def test_an_example_is_one_that_a_person_can_read(self):
        done = self.run_program("check", "f16_to_f32", *FAULTS, "--expr", "wide(x) * 2", code=1)
        self.assertIn("example   0x3C00 = 1   got 0x40000000 = 2", done.stdout)

    def test_explain_says_which_pattern_a_result_shows(self):
        for got, saying in [("0.75", "ratio"), ("0", "constant"), ("1.5009765625", "inaccurate")]:
            done = self.run_program("explain", "f32_to_f16", "1.5", "--got", got, code=1)
            self.assertRegex(done.stdout, f"pattern +{saying}: ")
            self.assertNotIn("--via", done.stdout)

    @pytest.mark.smoke
    def test_a_file_of_vectors_has_patterns_and_so_has_a_pipe(self):
        lines = self.run_program("vectors", "f16_to_bf16", code=0).stdout.splitlines()
        cases = [line.split()[:2] for line in lines]
        text = "".join(f"{x} {'0000' if '4000' <= x < '5000' else y}\n" for x, y in cases)
        entry = self.check("f16_to_bf16", "--vectors", self.write("v.txt", text), code=1)
        self.assertEqual(brief(entry), [("constant", 4096, "0x4000", "0x4FFF")])
        command = [PROGRAM, "check", "f16_to_bf16", "--vectors", "-", "--json", "-"]
        piped = subprocess.run(command, input=text, capture_output=True, text=True)
        self.assertEqual(brief(json.loads(piped.stdout)["checks"][0]), brief(entry))

    def test_python_has_patterns(self):
        self.need_module("numpy")
        subject = ["--type", "f16=np.float16", "--python", "np.minimum(x, 100).astype(np.float32)"]
        entry = self.check("f16_to_f32", *subject, "--quick", code=1)
        self.assertEqual(brief(entry), [("constant", 0x7C00 - 0x5640, "0x5641", "0x7C00")])

    def test_the_wrong_sums_of_an_atomic_add_have_patterns(self):
        wrong_sum = "old == 0x8000 ? 0x3C00 : right_f16(wide(old) + wide(x))"
        expression = f"({{ uint16_t old = *p; *p = {wrong_sum}; old; }})"
        entry = self.check(
            "f16_atomic_add", *FAULTS, "--expr", expression, "--quick", "--threads=1", code=1
        )
        self.assertIn(("constant", "0x8000"), [(p["kind"], p["first"]) for p in entry["patterns"]])

    def test_an_input_that_only_the_shuffled_pass_has_is_not_called_unstable(self):
        subject = "--expr=x == 0x1.fffffep3F && y == -0x1.800006p-6F ? 99 : hypotf(x, y)"
        entry = self.check("f32_hypot", subject, "--max-ulp=1", "--quick", code=1)
        self.assertEqual([p["kind"] for p in entry["patterns"]], ["other"])
        self.assertIn("the boundary inputs pass", self.findings(entry)["order"])
