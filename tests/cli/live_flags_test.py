"""--flags: the exceptions that compiled code raises."""

import json
import os

import pytest
from support import LIBRARY, Case, Plain

TINY = ["--range", "0x387FD000:0x38800FFF"]


def subject(fault):
    return [
        "f32_to_f16",
        *LIBRARY,
        "--include=tests/faults/flags.h",
        f"--expr=to_f16(x, {fault})",
        "--flags",
    ]


def told(entry):
    return [
        (p["what"], p["count"], p["ranges"][0]["from"], p["ranges"][0]["to"])
        for p in entry["patterns"]
    ]


class Planted(Case):
    @pytest.mark.smoke
    def test_a_missing_underflow_at_the_least_normal(self):
        self.check(*subject("NONE"), *TINY, code=0)
        entry = self.check(*subject("AT_LEAST_NORMAL"), *TINY, code=1)
        self.assertEqual(told(entry), [("missing-underflow", 4096, "0x387FE000", "0x387FEFFF")])
        self.assertIn(
            "underflow flag is missing", self.replay(entry["patterns"][0]["case"]["replay"])
        )

    def test_the_other_tininess_is_named(self):
        entry = self.check(*subject("BEFORE_ROUNDING"), *TINY, code=1)
        self.assertIn("--tininess before", entry["patterns"][0]["text"])
        self.check(*subject("BEFORE_ROUNDING"), *TINY, "--tininess=before", code=0)

    def test_a_spurious_flag_is_found_among_inputs_that_raise_none(self):
        entry = self.check(*subject("QUIET_NAN_SIGNALS"), "--range=0x7FBFFF00:0x7FC00FFF", code=1)
        self.assertEqual(told(entry), [("spurious-invalid", 4096, "0x7FC00000", "0x7FC00FFF")])
        entry = self.check(*subject("ONE_SPURIOUS"), "--range=2.999:3.001", code=1)
        self.assertEqual(told(entry), [("spurious-divide", 1, "0x40400000", "0x40400000")])

    def test_code_that_clears_the_flags_cannot_hide_one(self):
        entry = self.check(*subject("ONE_SPURIOUS"), "--range=0x7FC00000:0x7FC00FFF", code=1)
        self.assertEqual(told(entry), [("spurious-divide", 1, "0x7FC00123", "0x7FC00123")])

    def test_shards_merge_and_diff_sees_other_flags(self):
        def saved(name, fault, *more):
            self.run_any("check", *subject(fault), *TINY, f"--json={self.folder / name}", *more)
            return self.folder / name

        whole = saved("whole", "AT_LEAST_NORMAL")
        shards = [saved(f"shard{i}", "AT_LEAST_NORMAL", f"--shard={i}/3") for i in (1, 2, 3)]
        (merged,) = self.record("merge", *shards, code=1)["checks"]
        self.assertEqual(merged["patterns"], json.loads(whole.read_text())["checks"][0]["patterns"])
        self.run_program("diff", whole, saved("again", "AT_LEAST_NORMAL"), code=0)
        self.run_program("diff", whole, saved("other", "BEFORE_ROUNDING"), code=1)

    def test_what_has_no_flags_is_refused(self):
        self.refused("check", "f32_to_f16", "--python=x", "--flags", saying="--expr on the CPU")
        self.refused("check", *subject("NONE"), "--flush=both", saying="gives no flags")
        self.refused("check", "f32_to_f16", "--expr=0", "--tininess=before", saying="--flags")


class Hardware(Plain):
    def setUp(self):
        if os.uname().machine != "x86_64":
            self.skipTest("the program is not for x86-64")

    @pytest.mark.medium
    def test_f16c_and_sqrtf_pass(self):
        f16c = ["--include=immintrin.h", "--cflags=-mf16c", "--flags", "--quick"]
        self.check("f32_to_f16", "--expr=_cvtss_sh(x, 0)", *f16c, code=0)
        self.check("f16_to_f32", "--expr=_cvtsh_ss(x)", *f16c, code=0)
        self.check("f32_sqrt", "--expr=sqrtf(x)", "--flags", "--quick", code=0)

    @pytest.mark.medium
    def test_arithmetic_and_arrays_pass(self):
        self.check("f32_fma", "--expr=fmaf(x, y, z)", "--flags", "--quick", code=0)
        each = "for (size_t i = 0; i < n; i++) out[i] = x[i] / y[i]"
        self.check("f32_div", "--array", "--expr", each, "--flags", "--quick", code=0)

    def test_an_array_is_judged_in_its_tail_and_in_its_body(self):
        each = "for (size_t i = 0; i < n; i++) out[i] = (float)x[i]; "
        subject = [
            "f64_to_f32",
            "--include=fenv.h",
            "--array",
            "--flags",
            "--range=0x3FF0000000000000:0x3FF00000000000FF",
        ]
        self.check(*subject, "--expr", each, code=0)
        for fault in (
            "if (n % 8) feraiseexcept(FE_INVALID)",
            "if (n >= 32) feclearexcept(FE_INEXACT)",
        ):
            self.check(*subject, "--expr", each + fault, code=1)

    def test_a_math_function_has_annex_fs_leeway_and_no_more(self):
        where = ["--flags", "--max-ulp=1", "--range=-104:-87"]
        self.check("f32_exp", "--expr=expf(x)", *where, code=0)
        quiet = "--expr=({ float y = expf(x); feclearexcept(FE_UNDERFLOW); y; })"
        entry = self.check(
            "f32_exp", "--include=fenv.h", quiet, *where[:2], "--range=-88.01:-88", code=1
        )
        self.assertEqual([p["what"] for p in entry["patterns"]], ["missing-underflow"])
