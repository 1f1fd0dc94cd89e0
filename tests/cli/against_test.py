"""A reference that is code of the user's."""

import platform

import pytest
from formats_test import FAULTS, told
from split_test import shards
from support import ONE, Case

EACH = "for (size_t i = 0; i < n; i++) out[i] = "
BF16 = ["f32:bf16", *FAULTS, "--quick"]


class Against(Case):
    @pytest.mark.smoke
    def test_two_implementations_must_agree_bit_for_bit(self):
        subject = ["f32:f32", *ONE, "--against=x * 3", "--expr"]
        done = self.run_program("check", *subject, "x + x + x", code=0)
        self.assertIn("against the user's reference", done.stdout.splitlines()[0])
        entry = self.check(*subject, "x == 1.1F ? nextafterf(x * 3, 4) : x * 3", code=1)
        self.assertEqual(
            (entry["mismatches"], entry["against"]), (1, {"text": "x * 3", "gives": "f32"})
        )
        self.assertIn("not from MPFR", self.replay(entry["examples"][0]["replay"]))
        self.check(*subject, "nextafterf(x * 3, 4)", "--max-ulp=1", code=0)
        self.check(*subject, "nextafterf(x * 3, 4)", "--max-ulp=0.99", code=1)

    def test_a_nan_counts_by_its_bits_unless_that_is_waived(self):
        subject = [*BF16, "--against=right_bf16(x)", "--expr=x != x ? 0x7FC0 : right_bf16(x)"]
        self.assertEqual(self.cause(self.check(*subject, code=1)), "--nan any")
        self.check(*subject, "--nan=any", code=0)

    def test_a_wider_float_is_the_exact_value_and_contracts_and_patterns_work(self):
        for reference in ("x / 4.0", "(long double)x / 4"):
            subject = [*BF16, "--range=1e-30:1e30", "--against", reference, "--expr"]
            self.assertEqual(
                self.check(*subject, "right_bf16(x / 4)", code=0)["against"]["gives"], "f64"
            )
        entry = self.check(*subject, "bits_of(x / 4) >> 16", code=1)
        self.assertEqual(self.cause(entry), "--round toward-zero")
        entry = self.check(
            *BF16, "--range=1:64", "--against=x", "--expr=right_bf16(x >= 8 ? 8 : x)", code=1
        )
        self.assertRegex(told(entry), "^for x from 8.03.* it gives 8$")

    def test_it_takes_the_place_of_mpfr_in_a_named_operation(self):
        self.check("f32_exp", *ONE, "--expr=x", "--against=x", code=0)
        self.check("f32_exp", *ONE, "--expr=expf(x)", "--against=x", "--max-ulp=1", code=1)
        axpy = "for (size_t i = 0; i < n; i++) y[i] = "
        subject = [
            "u8_axpy",
            "--quick",
            "--against-array",
            f"{axpy}fmaf(a, x[i], y[i])",
            "--nan=any",
        ]
        self.check(*subject, "--expr", f"{axpy}fmaf(x[i], a, y[i])", code=0)
        self.check(
            *subject, "--expr", f"{axpy}a * x[i] + y[i]", "--cflags=-ffp-contract=off", code=1
        )

    @pytest.mark.medium
    def test_signatures_of_several_operands_and_of_integers(self):
        for signature, expression, reference in [
            ("bf16,bf16:f32", "from_bf16(x) - from_bf16(y)", "(double)from_bf16(x) - from_bf16(y)"),
            ("i8, i8, i8 : i32", "x * y + z", "z + y * x"),
            ("u64:u8", "__builtin_popcountll(x)", "64 - __builtin_popcountll(~x)"),
            ("i32,i32:i64", "(int64_t)x * y", "(int64_t)y * x"),
            ("f64,f64:f64", "x > y ? x : y", "y < x ? x : y"),
        ]:
            subject = [signature, *FAULTS, "--quick", "--against", reference, "--expr"]
            self.check(*subject, expression, code=0)
            self.check(*subject, f"x == 1 ? 5 : {expression}", code=1)

    def test_an_array_function_gets_the_shape_pass_against_a_scalar_one(self):
        subject = [*BF16, *ONE, "--array", "--expr=by_eights(out, x, n)"]
        entry = self.check(*subject, "--against=right_bf16(x)", code=1)
        self.assertIn("last n mod 8 elements", told(entry))
        self.check(*subject, "--lanes=8", "--against-array", f"{EACH}right_bf16(x[i])", code=0)

    def test_c_and_python_may_be_on_either_side(self):
        self.need_module("numpy")
        types = [
            "f16,f16:f16",
            "--type=f16=_Float16",
            "--type=f16=np.float16",
            "--quick",
            "--nan=any",
        ]
        self.check(*types, "--expr=(_Float16)(x + y)", "--against-python=x + y", code=0)
        self.check(*types, "--expr=(_Float16)(x - y)", "--against-python=x + y", code=1)
        self.check(*types, "--python=x + y", "--against-array", f"{EACH}x[i] + y[i]", code=0)
        entry = self.check(
            *types[:1], *types[2:], "--python=x * y", "--against=x.astype('f8') * y", code=0
        )
        self.assertEqual(entry["against"]["gives"], "f64")
        changing = "--against=x.astype('f8') if len(x) > 1 else x"
        self.refused(
            "check", "f32:f32", *ONE, "--python=x", changing, saying="dtype of its results changed"
        )
        self.refused("check", "f32:f32", "--python=x", "--against=1 / 0", saying="in the reference")

    def test_a_crash_says_which_side_it_was(self):
        crash = "x == 1.1F ? *(volatile float *)0 : x"
        for threads in ("1", "4"):
            check = ["f32:f32", *ONE, "--threads", threads, "--cflags=-fno-sanitize=all"]
            entry = self.check(*check, "--expr", crash, "--against=x", code=1)
            self.assertRegex(self.findings(entry)["crash"], "^the subject was killed.* = 1.1$")
            entry = self.check(*check, "--against", crash, "--expr=x", code=2)
            self.assertRegex(entry["reason"], "^the fault is the reference's.* = 1.1$")

    @pytest.mark.alone
    def test_a_hang_says_which_side_it_was(self):
        hang = "({ for (volatile int stuck = x == 1.1F; stuck;); x; })"
        check = ["f32:f32", "--range=1.0999:1.1001", "--timeout=0.3"]
        entry = self.check(*check, "--expr", hang, "--against=x", code=1)
        self.assertRegex(self.findings(entry)["hang"], "^the subject made no progress.* = 1.1$")
        entry = self.check(*check, "--against", hang, "--expr=x", code=2)
        self.assertRegex(entry["reason"], "^the fault is the reference's.* = 1.1$")

    def test_shards_merge_only_with_one_reference_and_reports_name_it(self):
        check = ["check", "f32:f32", *ONE, "--expr=x > 1.1F ? 0 : x", "--against"]
        parts = shards(self, 2, *check, "(double)x")
        files = {kind: self.folder / kind for kind in ("junit", "markdown", "html")}
        outputs = [f"--{kind}={path}" for kind, path in files.items()]
        (merged,) = self.record("merge", *parts, *outputs, code=1)["checks"]
        whole = self.check(*check[1:], "(double)x", code=1)
        for key in ("against", "examples", "accuracy", "digest"):
            self.assertEqual(merged[key], whole[key])
        for path in files.values():
            self.assertIn("not from MPFR", path.read_text())
        others = shards(self, 2, *check, "x + 1e-30", prefix="other")
        self.refused("merge", parts[0], others[1], saying="different code")

    def test_another_reference_is_a_loss_of_coverage(self):
        check = ["check", "f32_neg", *ONE, "--expr=-x", "--json"]
        self.run_program(*check, self.folder / "old", code=0)
        self.run_program(*check, self.folder / "new", "--against=-x", code=0)
        done = self.run_program("diff", self.folder / "old", self.folder / "new", code=1)
        self.assertIn("its reference has changed", done.stdout)

    def test_what_cannot_be_answered_is_refused(self):
        for arguments, saying in [
            (["f32:f32"], "--against must say what is right"),
            (["f32,f16:f32", "--against=x"], "all of one format"),
            (["f32:f32", "--against=x", "--against-python=x"], "just one"),
            (["f32:f32", "--against=x", "--flush=both"], "flush the operands in the reference"),
            (["f32_atomic_add", "--against=x"], "does not go with"),
            (["f32:f32", "--against=nonesuch(x)"], "the reference does not compile"),
            (["u8:e2m1", "--against=x"], "outside the result's format"),
            (["u8:i8", "--against=x"], "cannot hold"),
            (["u8:u8", "--against-array", "memcpy(out, x, n / 2)"], "does not write"),
        ]:
            self.refused("check", *arguments, "--expr=x", saying=saying)

    def test_flags_that_vectorise_the_subject_leave_the_reference_scalar(self):
        if platform.machine() != "x86_64":
            self.skipTest("the program is not for x86-64")
        subject = ["f32_exp", *ONE, "--expr=expf(x)", "--against=expf(x)", "--cflags=-Ofast"]
        self.assertIn("vector code", " ".join(self.check(*subject, code=1)["notes"]))
        self.check(*subject, "--max-ulp=4", code=0)

    def test_bits_on_both_sides_get_a_note_and_a_wide_integer_no_false_error(self):
        entry = self.check("bf16:bf16", "--expr=x", "--against-array=memcpy(out, x, 2 * n)", code=0)
        self.assertIn("--type bf16=TYPE", entry["notes"][0])
        entry = self.check(
            "i8:i64", "--expr=(1LL << 60) + x", "--against=(1LL << 60) + x + 1", code=1
        )
        self.assertNotIn("inaccurate", [p["kind"] for p in entry["patterns"]])
