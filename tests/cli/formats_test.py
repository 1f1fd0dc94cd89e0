"""Formats by name, scales, and 4-bit arrays."""

import pytest
from split_test import shards
from support import LIBRARY, ONE, Case

FAULTS = [*LIBRARY, "--include", "tests/faults/formats.h"]
FP4 = ["f32_to_e2m1", *FAULTS, "--array", "--quick"]


def told(entry):
    return " | ".join(pattern["text"] for pattern in entry["patterns"])


class Names(Case):
    @pytest.mark.smoke
    def test_explain_shows_a_format_by_any_of_its_names(self):
        for name, *facts in [
            ("Float8_E4M3", "e4m3ieee", "0x77 = 240"),
            ("e4m3b11fnuz", "bias 11", "0x7F = 30", "NaN           0x80"),
            ("e5m10finite", "0x7FFF = 131008", "Inf           none"),
            ("ue5m6", "no sign bit", "0x07BF = 65024"),
            ("e8m0", "= 2^-127", "zero          none"),
            ("int4", "0x08 = -8"),
        ]:
            shown = self.run_program("explain", name, code=0).stdout
            for fact in facts:
                self.assertIn(fact, shown)

    def test_a_name_past_the_limits_is_refused_with_the_reason(self):
        for name, reason in [
            ("e9m3", "1 to 8 exponent bits"),
            ("e8m7b1", "beyond the range of f32"),
            ("ue4m3fnuz", "sign bit"),
            ("e4m3odd", "its kind must be"),
        ]:
            self.refused("explain", name, saying=reason)
            self.refused("check", f"f32_to_{name}", "--expr=0", saying=reason)

    def test_other_names_are_recorded_as_ours(self):
        subject = ["float_to_BFloat16", *FAULTS, "--expr=bits_of(x) >> 16", *ONE]
        for mode in ("rtz", "Truncate", "rminMag"):
            entry = self.check(*subject, "--round", mode, code=0)
            self.assertEqual(entry["operation"], "f32_to_bf16")
            self.assertEqual(entry["contract"], ["--round", "toward-zero"])

    def test_a_named_format_has_the_fastest_tier_and_goes_through_every_command(self):
        subject = ["f32_to_e5m10finite", *FAULTS, "--expr=right_f16(x)", "--range=60000:200000"]
        entry = self.check(*subject, code=1)
        self.assertEqual(entry["oracle"], "steps")
        self.assertIn("it gives 65536", told(entry))
        parts = shards(self, 2, "check", *subject)
        (merged,) = self.record("merge", *parts, "--html", self.folder / "page", code=1)["checks"]
        self.assertEqual(merged["digest"], entry["digest"])
        vectors = self.write("v", self.run_program("vectors", "ue5m6_mul", code=0).stdout)
        self.check("ue5m6_mul", "--vectors", vectors, code=0)


class Scales(Case):
    def test_the_faults_that_shipped_are_described_and_their_twins_pass(self):
        for operation, function, options, *sayings in [
            ("e8m0_to_f32", "e8m0_by_shift", [], "it gives 0", "NaN it gives Inf"),
            ("ue5m3_to_f32", "ue5m3_as_f16", [], "reads x as ue5m3ieee"),
            ("f32_to_ue4m3", "ue4m3_jumps", ["--overflow=saturate"], "from 248 up it gives 448"),
        ]:
            subject = [operation, *FAULTS, "--quick", *options, "--expr"]
            entry = self.check(*subject, f"{function}(x, false)", code=1)
            for saying in sayings:
                self.assertIn(saying, told(entry))
            self.check(*subject, f"{function}(x, true)", code=0)

    def test_a_negative_value_is_unjudged_until_a_rule_is_given(self):
        subject = ["f32_to_e8m0", *FAULTS, "--quick", "--expr=ef_f32_to_e8m0(x)"]
        entry = self.check(*subject, code=0)
        self.assertIn("add --negative magnitude", " ".join(entry["notes"]))
        self.assertEqual(self.check(*subject, "--negative=magnitude", code=0)["unjudged"], 0)
        entry = self.check(*subject, "--negative=nan", code=1)
        self.assertEqual(self.cause(entry), "--negative magnitude")


class Nibbles(Case):
    @pytest.mark.smoke
    def test_the_other_order_is_a_swap_of_lanes(self):
        for packing, right, wrong in [("low-first", 1, 0), ("high-first", 0, 1)]:
            subject = [*FP4, "--packing", packing, "--expr"]
            self.check(*subject, f"pack_e2m1(out, x, n, {right})", code=0)
            entry = self.check(*subject, f"pack_e2m1(out, x, n, {wrong})", code=1)
            self.assertIn("swaps elements 2k and 2k+1", told(entry))

    def test_a_swap_is_named_when_it_spoils_every_result(self):
        unpack = "for (size_t i = 0; i < n; i++) out[i] = x[i / 2] >> i % 2 * 4 & 15"
        subject = ["u4_to_f32", "--array", "--quick", "--expr", unpack]
        self.check(*subject, "--packing=low-first", code=0)
        entry = self.check(*subject, "--packing=high-first", code=1)
        self.assertEqual(told(entry), "it swaps elements 2k and 2k+1")

    def test_the_ends_of_a_packed_array_are_watched(self):
        overrun = "pack_e2m1(out, x, n, 1); out[n / 2] = 0"
        entry = self.check(*FP4, "--packing=low-first", "--expr", overrun, code=1)
        self.assertIn("outside the array", self.findings(entry)["shape"])
        subject = ["i4_to_f32", *FAULTS, "--array", "--quick", "--packing=halves", "--expr"]
        self.check(*subject, "unpack_i4(out, x, n, 0)", code=0)
        entry = self.check(*subject, "unpack_i4(out, x, n, 1)", code=1)
        self.assertIn("nothing after x can be read", self.findings(entry)["crash"])

    def test_an_i4_is_a_value(self):
        self.check("i4_to_f32", "--expr=(float)x", code=0)
        subject = ["f32_to_i4", "--overflow=saturate", "--quick", "--expr"]
        self.check(*subject, "(int)rintf(fminf(fmaxf(x, -8), 7))", code=0)
        for wrong in (
            "(int)rintf(fminf(fmaxf(x, -8), 8))",
            "x < -7.5F ? 8 : (int)rintf(fminf(x, 7))",
        ):
            self.assertIn("outside i4", told(self.check(*subject, wrong, code=1)))

    def test_an_i4_in_an_array_is_shown_as_it_was_written(self):
        subject = ["f32_to_i4", "--array", "--quick", "--range=-1:-1", "--expr=memset(out, 15, n)"]
        self.assertIn("got 15 (outside i4)", self.run_program("check", *subject, code=1).stdout)

    def test_options_that_could_have_no_effect_are_refused(self):
        for arguments, saying in [
            (["f32_to_f16", "--array", "--packing=halves"], "4 bits"),
            (["f32_to_e2m1", "--packing=low-first"], "takes arrays"),
            (["f32_to_e2m1", "--array", "--packing=low-first", "--lanes=3"], "even"),
            (["f32_to_e2m1", "--array", "--lanes=0"], "whole number"),
            (["f32_to_f16", "--negative=nan"], "no sign"),
            (["ue4m3_to_f32", "--range=-2:-1"], "no negative values"),
            (["u8_to_f32", "--setup=nonesuch()"], "--setup does not compile"),
            (["f16_to_f32", "--type=f16=nonesuch"], "--type does not name a type"),
        ]:
            self.refused("check", *arguments, "--expr=0", saying=saying)


class Glue(Case):
    def test_lanes_spares_code_its_tail_and_nothing_else(self):
        subject = ["f32_to_bf16", *FAULTS, "--array", "--quick", "--expr=by_eights(out, x, n)"]
        self.check(*subject, "--lanes=4", code=1)
        self.check(*subject, "--lanes=8", "--range=0x3F800001:0x3F80800A", code=0)
        self.check(*subject, "--lanes=24", code=0)

    def test_lanes_are_on_record_for_diff_and_merge(self):
        check = [
            "check",
            "f32_to_bf16",
            *FAULTS,
            *ONE,
            "--array",
            "--quick",
            "--expr=by_eights(out, x, n)",
        ]
        self.run_program(*check, "--json", self.folder / "old", code=1)
        done = self.run_program(*check, "--lanes=8", "--json", self.folder / "new", code=0)
        self.assertIn("in multiples of 8", done.stdout)
        self.run_program("diff", self.folder / "old", self.folder / "new", code=1)
        with_lanes, without = (
            shards(self, 2, *check, "--lanes=8"),
            shards(self, 2, *check, prefix="b"),
        )
        self.refused("merge", with_lanes[0], without[1], saying="--lanes")

    def test_fewer_shapes_are_said_and_are_a_loss_of_coverage(self):
        subject = ["f32_to_bf16", *FAULTS, "--array", *ONE, "--quick", "--expr"]
        self.check(*subject, "by_eights(out, x, n)", "--shapes=few", code=1)
        right = [*subject, "for (size_t i = 0; i < n; i++) out[i] = right_bf16(x[i])"]
        for name in ("all", "none"):
            done = self.run_program(
                "check", *right, "--shapes", name, "--json", self.folder / name, code=0
            )
        self.assertIn("no shapes", done.stdout)
        done = self.run_program("diff", self.folder / "all", self.folder / "none", code=1)
        self.assertIn("fewer lengths", done.stdout)

    def test_code_that_is_slow_for_each_new_length_gets_few(self):
        self.need_module("numpy")
        setup = "import functools, time; compile_for = functools.cache(lambda n: time.sleep(0.03))"
        subject = ["--type=f16=np.float16", "--python", "compile_for(len(x)) or x.astype('f4')"]
        entry = self.check("f16_to_f32", *subject, "--setup", setup, "--quick", code=0)
        self.assertEqual(entry["shapes"], "few")
        self.assertIn("--shapes all", entry["notes"][0])

    def test_setup_runs_once_before_any_call(self):
        header = self.write("table.h", "static int calls; static float table[256];\n")
        fill = "calls++; for (int i = 0; i < 256; i++) table[i] = i * calls"
        subject = ["u8_to_f32", "--include", header, "--expr=table[x]"]
        self.check(*subject, code=1)
        self.replay(self.check(*subject, "--setup", f"{fill} + 1", code=1)["examples"][0]["replay"])
        self.check(*subject, "--setup", fill, code=0)

    def test_a_type_error_shows_none_of_the_adapter(self):
        for language in ("c", "c++"):
            for expression in ("x", "x + y", "nonesuch(x)", "(void)x"):
                done = self.refused(
                    "check", "f32_to_f16", "--lang", language, "--expr", expression, saying="hint: "
                )
                self.assertIn("--expr", done.stderr)
                self.assertNotIn("EVERYFLOAT_", done.stderr)
                self.assertLess(len(done.stderr.splitlines()), 9, done.stderr)
