"""Planted faults in conversions: each is caught, counted and named."""

import pytest
from support import ARRAYS, ONE, VALUES, Case, Plain

# operation, function, an input that it gets wrong, the cause
FAULTS = [
    ("f32_to_f16", "f16_truncates", "0x3F801001", "--round toward-zero"),
    ("f32_to_f16", "f16_ties_away", "0x3F801000", "--round nearest-away"),
    ("f32_to_f16", "f16_carry_ored", "0x3EFFFEB0", None),
    ("f32_to_f16", "f16_cutoff_too_high", "0x33000001", None),
    ("f32_to_f16", "f16_flushes_results", "0x38000000", "--flush results"),
    ("f32_to_f16", "f16_flushes_tiny", "0x387FFFFF", "--flush tiny"),
    ("f32_to_f16", "f16_saturates", "0x7F800000", "--overflow saturate"),
    ("f32_to_f16", "f16_saturates_finite", "0x477FF000", "--overflow saturate-finite"),
    ("f32_to_bf16", "bf16_flushes_inputs", "0x00400000", "--flush inputs"),
    (
        "f32_to_bf16",
        "bf16_truncates_and_flushes",
        "0x3F80FFFF",
        "--round toward-zero --flush inputs",
    ),
    ("f32_to_bf16", "bf16_low_nan_becomes_inf", "0x7F800001", None),
    ("f32_to_bf16", "bf16_carries_out_of_nan", "0x7FFFFFFF", None),
    ("f16_to_f32", "widen_naively", "0x7C00", None),
    ("f64_to_f16", "right_f16", "0x3FF0020000000001", "--via f32"),
    ("i32_to_bf16", "right_bf16", "0x01010001", "--via f32"),
]


class ValueFaults(Case):
    @pytest.mark.medium
    def test_each_is_caught_and_its_cause_is_right_or_absent(self):
        for operation, function, wrong_input, cause in FAULTS:
            with self.subTest(function):
                subject = [operation, *VALUES, "--expr", f"{function}(x)"]
                entry = self.check(*subject, "--quick", code=1)
                self.assertEqual(self.cause(entry), cause)
                self.assertIn("WRONG", self.replay(entry["examples"][0]["replay"]))
                self.run_program("explain", *subject, wrong_input, code=1)
                if cause:
                    self.check(*subject, "--quick", *cause.split(), code=0)
                else:
                    self.assertNotEqual(entry["patterns"][0]["kind"], "other")

    @pytest.mark.smoke
    def test_nan_rules_tell_nans_apart(self):
        nans = ["f32_to_bf16", *VALUES, "--range", "0x7F800000:0x7F8FFFFF", "--expr"]
        for tier in (["--oracle", "auto"], ["--oracle", "direct"]):
            entry = self.check(*nans, "bf16_one_nan(x)", *tier, "--nan", "payload", code=1)
            self.assertEqual(self.cause(entry), "--nan quiet")
            self.check(*nans, "bf16_one_nan(x)", *tier, "--nan", "0x7FFF", code=0)
            entry = self.check(*nans, "bf16_signalling_nan(x)", *tier, "--nan", "quiet", code=1)
            self.assertEqual((entry["mismatches"], self.cause(entry)), (0xFFFFF, ""))

    def test_unjudged_inputs_alone_are_no_pass(self):
        nans = ["--range", "0x7FC00000:0x7FC000FF"]
        entry = self.check("f32_to_e2m1", "--expr", "0", *nans, code=2)
        self.assertEqual((entry["inputs"], entry["unjudged"]), (256, 256))

    def test_output_that_ignores_the_input_is_called_out(self):
        for expression in ("0", "bits_of(x) * 2654435761U >> 16"):
            entry = self.check("f32_to_f16", *VALUES, "--expr", expression, "--quick", code=1)
            self.assertIn("does not track", entry["observation"])
        entry = self.check("f32_to_f16", *VALUES, "--expr", "right_bf16(x)", "--quick", code=1)
        self.assertNotIn("does not track", entry["observation"])
        entry = self.check("f16_to_f32", "--expr", "(float)x", code=1)
        self.assertIn("--type", entry["observation"])

    def test_a_plain_shift_is_described_but_not_diagnosed(self):
        entry = self.check("f32_to_bf16", *VALUES, "--expr", "bits_of(x) >> 16", "--quick", code=1)
        self.assertIsNone(self.cause(entry))
        numbers, nans = entry["patterns"]
        self.assertEqual(numbers["options"], ["--round", "toward-zero"])
        self.assertRegex(nans["text"], "NaNs from 0x7F800001 .* gives Inf")

    def test_results_do_not_depend_on_the_threads(self):
        subject = ["f32_to_f16", *VALUES, "--expr", "f16_carry_ored(x)", "--quick"]
        one, five = (self.check(*subject, "--threads", n, code=1) for n in (1, 5))
        self.assertEqual({**one, "seconds": 0}, {**five, "seconds": 0})


@pytest.mark.smoke
class HostFaults(Case):
    def test_dependence_is_a_note_and_under_host_env_a_failure(self):
        for function, env, x, got in [
            ("widen_by_multiply", "ftz", "0x0001", "0x00000000"),
            ("widen_by_subtraction", "down", "0x0000", "0x80000000"),
        ]:
            subject = ["f16_to_f32", *VALUES, "--expr", f"{function}(x)"]
            (note,) = self.check(*subject, code=0)["notes"]
            self.assertIn(f"--host-env {env}", note)
            first = self.check(*subject, "--host-env", env, code=1)["examples"][0]
            self.assertEqual((first["input"], first["got"]), ([x], got))
            self.assertIn("WRONG", self.replay(first["replay"]))


class ArrayFaults(Case):
    def array(self, function, *options, code=1):
        expression = f"{function}(out, x, n)"
        return self.check("f32_to_bf16", *ARRAYS, "--expr", expression, *options, code=code)

    def test_a_right_function_passes_and_shapes_add_no_inputs(self):
        self.assertEqual(self.array("right_array", *ONE, code=0)["inputs"], 1 << 20)

    @pytest.mark.medium
    def test_faults_that_no_ordered_sweep_can_see_are_located(self):
        for function, kind, saying in [
            ("swaps_lanes", "shape", "position 4 is wrong, in a call of length 16 with alignment"),
            ("tail_truncates", "shape", "is wrong, in a call of length 1 "),
            ("skips_tail", "shape", "position 0 is never written"),
            ("wrong_when_large", "shape", "length 16777216"),
            ("writes_past_the_end", "shape", "to position 1, in a call of length 1 "),
            (
                "writes_before_the_start",
                "shape",
                "position -1, in a call of length 0 with alignment x+4, out+2",
            ),
            ("wipes_its_input", "shape", "it wrote to x"),
            ("reads_past_the_end", "crash", "nothing after x can be read"),
            ("needs_alignment", "crash", "length 4 with alignment x+4"),
        ]:
            with self.subTest(function):
                entry = self.array(function, *ONE)
                self.assertEqual(sum(entry["classes"].values()), 0)
                self.assertIn(saying, self.findings(entry)[kind])
                self.assertGreater(entry["mismatches"], 0)
                self.assertIsNone(self.cause(entry))
        self.assertIn("length 4", self.replay(entry["findings"][0]["replay"]))

    @pytest.mark.smoke
    def test_a_shape_fault_met_among_the_boundaries_is_described_and_replayed_as_one(self):
        entry = self.array("swaps_lanes", "--quick")
        self.assertIn("array around it", entry["observation"])
        self.replay(entry["examples"][0]["replay"])

    def test_one_skipped_store_is_not_hidden_by_the_block_before(self):
        entry = self.array("skips_one_store", *ONE)
        self.assertEqual([e["input"] for e in entry["examples"]], [["0x3F802345"]])
        self.assertIn("WRONG", self.replay(entry["examples"][0]["replay"]))

    def test_a_value_fault_is_not_counted_again_as_a_shape_fault(self):
        entry = self.array("truncates_everywhere", *ONE)
        self.assertEqual((entry["mismatches"], entry["findings"]), ((1 << 19) - 8, []))
        self.assertEqual(self.cause(entry), "--round toward-zero")

    @pytest.mark.medium
    def test_a_cause_is_withheld_if_the_shapes_contradict_it(self):
        expression = "truncates_everywhere(out, x, n); if (n == 3) out[1] = 0"
        entry = self.check("f32_to_bf16", *ARRAYS, "--expr", expression, *ONE, code=1)
        self.assertIsNone(self.cause(entry))


class ExactCounts(Plain):
    def sweep(self, operation, expression, *options):
        flags = ["--cflags", "-O3 -march=native"]
        return self.check(operation, *VALUES, *flags, "--expr", expression, *options, code=1)

    @pytest.mark.medium
    def test_one_wrong_input_is_found_at_the_ends_and_at_block_edges(self):
        for x in ("0x00000000", "0xFFFFFFFF", "0x3F800FFF", "0x40000000"):
            entry = self.sweep("f32_to_bf16", f"right_bf16(x) ^ (bits_of(x) == {x}) << 14")
            self.assertEqual((entry["inputs"], entry["mismatches"]), (1 << 32, 1))
            self.assertEqual([e["input"] for e in entry["examples"]], [[x]])

    @pytest.mark.medium
    def test_known_faults_give_their_published_counts(self):
        for operation, expression, options, count, cause in [
            ("f32_to_bf16", "bf16_truncates(x)", [], 2_139_062_400, "--round toward-zero"),
            ("f32_to_bf16", "bf16_flushes_inputs(x)", [], 16_711_678, "--flush inputs"),
            ("f16_to_f32", "widen_naively(x)", [], 4_094, None),
            ("f32_to_f16", "f16_by_float_add(x)", ["--host-env", "down"], 100_662_272, None),
            ("i32_to_bf16", "right_bf16((float)x)", [], 32_512, "--via f32"),
        ]:
            entry = self.sweep(operation, expression, *options)
            self.assertEqual((entry["mismatches"], self.cause(entry)), (count, cause))
            self.assertTrue(entry["exhaustive"])

    @pytest.mark.medium
    def test_a_cause_that_misses_one_output_is_not_named(self):
        entry = self.sweep("f32_to_bf16", "bf16_truncates(x) + (bits_of(x) == 0xC1234567)")
        self.assertEqual((entry["mismatches"], self.cause(entry)), (2_139_062_401, None))
