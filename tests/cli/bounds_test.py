"""Absolute and relative bounds, and what is ignored."""

import pytest
from formats_test import FAULTS, told
from split_test import shards
from support import Case


def gelu(function):
    return ["bf16_gelu_tanh", *FAULTS, "--expr", f"right_bf16({function}(from_bf16(x)))"]


class Bounds(Case):
    @pytest.mark.smoke
    def test_a_lost_tail_is_described_and_the_suggested_pair_is_tight(self):
        entry = self.check(*gelu("gelu_cancels"), "--max-ulp=1", code=1)
        self.assertRegex(told(entry), r"for x from -5\.\d+ down it gives -0")
        pair = entry["accuracy"]["suggested"]
        self.assertEqual(pair[::2], ["--max-ulp", "--max-abs"])
        self.assertLess(float(pair[3]), 2e-7)
        passed = self.check(*gelu("gelu_cancels"), *pair, code=0)
        self.assertEqual(passed["bounds"], {"max_ulp": float(pair[1]), "max_abs": float(pair[3])})
        self.check(*gelu("gelu_cancels"), *pair[:3], float(pair[3]) * 0.98, code=1)
        self.check(*gelu("gelu_repaired"), "--max-ulp=1", code=0)

    def test_no_absolute_bound_excuses_a_nan(self):
        entry = self.check(*gelu("gelu_overflows"), "--max-ulp=1", "--max-abs=1", code=1)
        self.assertRegex(told(entry), r"for x from 10\.\d+ up it gives NaN")
        self.assertNotIn("suggested", entry["accuracy"])

    def test_each_bound_is_exact_at_its_edge(self):
        subject = ["u8_to_f32", "--range=4:4", "--expr=x + 0.5F"]
        for option, edge in [("--max-abs", "0.5"), ("--max-rel", "2^-3")]:
            entry = self.check(*subject, option, edge, code=0)
            self.assertEqual(
                (entry["accuracy"]["max_abs"], entry["accuracy"]["max_rel"]), (0.5, 0.125)
            )
        self.check(*subject, "--max-abs=0.49999999", "--max-rel=0.12499999", code=1)

    def test_the_largest_errors_do_not_depend_on_the_tier_or_on_shards(self):
        subject = ["f32_exp", "--expr=expf(x) * 1.000001F", "--range=80:80.5"]
        entry = self.check(*subject, code=1)
        direct = self.check(*subject, "--oracle=direct", "--threads=1", code=1)
        (merged,) = self.record("merge", *shards(self, 3, "check", *subject), code=1)["checks"]
        self.assertAlmostEqual(entry["accuracy"]["max_rel"], 1e-6, delta=1.5e-7)
        self.assertEqual(direct["accuracy"], entry["accuracy"])
        self.assertEqual(merged["accuracy"], entry["accuracy"])

    def test_what_is_ignored_is_counted_and_shown_and_nothing_else_is_excused(self):
        for ignored, count, wrong in [
            ("nan", 254, "X != X ? 1 : X"),
            ("inf", 2, "isinf(X) ? 1 : X"),
            ("zero-sign", 2, "X + 0.0F"),
            ("subnormal", 254, "flushed(X)"),
        ]:
            subject = ["bf16_to_f32", *FAULTS, "--expr", wrong.replace("X", "from_bf16(x)")]
            done = self.run_program("check", *subject, "--ignore", ignored.upper(), code=0)
            self.assertIn(f"{count} unjudged, ignoring {ignored}", done.stdout)
            others = ", ".join(sorted({"nan", "inf", "zero-sign", "subnormal"} - {ignored}))
            self.check(*subject, "--ignore", others, code=1)
        self.check(
            "bf16_to_f32", *FAULTS, "--expr=x ? from_bf16(x) : 1", "--ignore=zero-sign", code=1
        )
        self.refused(
            "check",
            "f32_exp",
            "--expr=x",
            "--range=inf:inf",
            "--ignore=inf",
            saying="nothing was judged",
        )

    def test_a_looser_bound_is_a_loss_of_coverage(self):
        for name, bound in [("old", "1e-6"), ("new", "1e-5")]:
            check = ["check", "u8_to_f32", "--expr=(float)x", "--max-abs", bound]
            self.run_program(*check, "--json", self.folder / name, code=0)
        self.run_program("diff", self.folder / "old", self.folder / "new", code=1)
        self.run_program("diff", self.folder / "new", self.folder / "old", code=0)

    def test_an_absolute_bound_brings_no_false_cause_and_covers_every_zero_of_sinpi(self):
        inexact = "--expr=(_Float16)(tanhf(x) * 1.001F)"
        entry = self.check("f16_tanh", "--type=f16=_Float16", inexact, "--max-abs=1e-6", code=1)
        self.assertNotIn("format", [p["kind"] for p in entry["patterns"]])
        subject = ["f32_sinpi", "--expr=sinf(3.14159265F * x)", "--range=0.99:2.01", "--quick"]
        self.check(*subject, "--max-abs=1e-6", code=0)

    def test_an_error_is_from_the_magnitude_where_the_sign_is_dropped(self):
        subject = ["f16_to_ue5m6", "--expr=x >> 4 & 0x7FF", "--negative=magnitude", "--ignore=nan"]
        for oracle in ("direct", "audit"):
            entry = self.check(*subject, "--range=-2:-1", "--max-ulp=1", "--oracle", oracle, code=0)
            self.assertEqual(entry["max_ulp"], 0.9375)

    def test_a_pole_has_no_error_in_a_format_without_inf(self):
        for oracle in ("direct", "audit"):
            entry = self.check("e2m1_log", "--expr=1", "--range=0:0", "--oracle", oracle, code=1)
            self.assertEqual((entry["max_ulp"], entry["accuracy"]["special"]), (0, 2))
            self.assertNotIn("e+38", told(entry))
