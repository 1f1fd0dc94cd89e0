"""Quantisers: each planted fault is caught and told, and its twin passes."""

import json
import subprocess

import pytest
from support import PYTHON, Case, Plain

HEADER = ["--include", "tests/faults/quantisers.h"]
FEW = ["--range", "5:5.7"]


def subject(operation, fault):
    name = operation.split("_to_")[1]
    scale = "scale, " if name == "nvfp4" else ""
    call = f"{name}(out, scales, x, sizeof *x, n, {scale}{fault})"
    if operation == "mxfp4_to_f32":
        call = f"from_mxfp4(out, scales, x, n, {fault})"
    return [operation, *HEADER, "--array", "--expr", call]


def told(entry):
    return [pattern.get("what") for pattern in entry["patterns"]]


def example(entry, what):
    block = next(p["case"] for p in entry["patterns"] if p.get("what") == what)
    return {key: int(block[key], 16) for key in ("maximum", "x", "scale", "got", "want")}


class Blocks(Case):
    def fails(self, operation, fault, *more):
        return self.check(*subject(operation, fault), "--quick", *more, code=1)

    def test_the_repaired_twins_pass(self):
        for operation in (
            "f32_to_mxfp4",
            "bf16_to_mxfp8",
            "f32_to_fp8block",
            "f32_to_nvfp4",
            "mxfp4_to_f32",
        ):
            entry = self.check(*subject(operation, "NONE"), "--quick", code=0)
            self.assertFalse(entry["exhaustive"])
            self.assertEqual(entry["unit"], "blocks")

    @pytest.mark.smoke
    def test_a_scale_that_is_read_after_dividing(self):
        entry = self.fails("bf16_to_mxfp4", "AFTER_DIVIDING", "--range", "5.5:5.5")
        self.assertEqual(self.cause(entry), "--scale-rule rfloor")
        found = example(entry, "scale-rule=rfloor")
        self.assertEqual((found["got"], found["want"]), (126, 127))
        self.assertEqual(entry["blocks"]["wrong_elements"], 0)

    def test_contracts_are_named(self):
        for operation, fault, cause in [
            ("f32_to_mxfp4", "CEILING", "--scale-rule ceil"),
            ("f32_to_mxfp4", "TIES_TOWARD_ZERO", "--round nearest-zero"),
            ("f32_to_nvfp4", "TIES_AWAY", "--round nearest-away"),
            ("f32_to_mxfp8", "NO_CLAMP", "--overflow format"),
        ]:
            self.assertEqual(self.cause(self.fails(operation, fault)), cause)

    @pytest.mark.medium
    def test_other_faults_are_described_and_replayed(self):
        for operation, fault, what, wanted in [
            ("f32_to_mxfp4", "FLOAT_LOG2", "just-under", {"maximum": 0x40FFFFFF, "got": 128}),
            (
                "f32_to_mxfp4",
                "WRAPS",
                "scale-wraps",
                {"maximum": 0x00800000, "got": 255, "want": 0},
            ),
            ("f32_to_fp8block", "NO_FLOOR", "zero-block", {"maximum": 0}),
            ("f32_to_mxfp4", "NIBBLES_SWAPPED", "high-first", {}),
            ("mxfp4_to_f32", "NIBBLES_SWAPPED", "high-first", {}),
            ("mxfp4_to_f32", "ONE_BYTE", "smaller", {"x": 7}),
            ("f32_to_mxfp4", "SKIPS_ZERO_SCALE", "zero-block", {"maximum": 0}),
            ("f32_to_mxfp4", "DROPS_NAN", "nan-lost", {}),
            ("f32_to_mxfp4", "HALF_SIZE", "half", {"scale": 0}),
            ("f32_to_mxfp4", "UNWRITTEN_SCALES", "unwritten", {}),
        ]:
            with self.subTest(fault):
                entry = self.fails(operation, fault)
                self.assertNotIn("diagnosis", entry)
                self.assertEqual(told(entry)[0], what)
                self.assertLessEqual(wanted.items(), example(entry, what).items())
                if fault in ("WRAPS", "NIBBLES_SWAPPED"):
                    self.assertIn("WRONG", self.replay(entry["patterns"][0]["case"]["replay"]))

    def test_the_maximum_visits_every_lane_with_each_sign(self):
        for fault, text in [("SIGNED_MAXIMUM", "is negative"), ("SKIPS_LAST_LANE", "in lane 31")]:
            self.assertIn(text, self.fails("f32_to_mxfp4", fault)["patterns"][0]["text"])

    def test_one_wrong_pair_is_found_and_is_given_no_rule(self):
        entry = self.check(*subject("bf16_to_mxfp4", "ONE_PAIR"), *FEW, code=1)
        self.assertEqual(told(entry), ["smaller"])
        self.assertEqual(example(entry, "smaller")["x"] & 0x7FFF, 0x3FA1)
        self.assertIn("every pair of a maximum and an element", entry["coverage"])

    def test_faults_of_the_array(self):
        for fault, kind, text in [
            ("SKIPS_ODD_BLOCK", "shape", "leaves block 0 unwritten"),
            ("WRITES_PAST_SCALES", "shape", "past the end of scales"),
            ("CHANGES_X", "shape", "changes its operands"),
            ("READS_PAST_X", "crash", "in a call of 1 block"),
            ("CRASHES", "crash", "maximum is 0x40B0 = 5.5"),
        ]:
            entry = self.check(*subject("bf16_to_mxfp4", fault), *FEW, code=1)
            self.assertIn(text, self.findings(entry)[kind])

    def test_shards_merge_to_the_whole_and_diff_sees_a_change(self):
        def saved(name, fault, *more):
            path = self.folder / name
            self.run_any("check", *subject("bf16_to_mxfp4", fault), *FEW, f"--json={path}", *more)
            return path

        whole = saved("whole", "TIES_AWAY")
        shards = [saved(f"shard{i}", "TIES_AWAY", f"--shard={i}/3") for i in (1, 2, 3)]
        merged = self.record("merge", *shards, code=1)["checks"][0]
        one = json.loads(whole.read_text())["checks"][0]
        for key in ("blocks", "patterns", "diagnosis", "digest", "inputs", "coverage"):
            self.assertEqual(merged[key], one[key], key)
        self.run_program("diff", whole, saved("again", "TIES_AWAY"), code=0)
        self.run_program("diff", whole, saved("other", "ONE_PAIR"), code=1)
        forms = [f"--{form}={self.folder / form}" for form in ("html", "junit", "markdown")]
        self.run_any("report", whole, *forms)
        for form in ("html", "junit", "markdown"):
            self.assertIn("ties away from zero", (self.folder / form).read_text())

    def test_mpfr_agrees_with_the_fast_tier(self):
        arguments = [*subject("bf16_to_mxfp4", "TIES_AWAY"), "--range=5.5:5.5"]
        tiers = [self.check(*arguments, f"--oracle={tier}", code=1) for tier in ("direct", "audit")]
        self.assertEqual(tiers[0]["blocks"], tiers[1]["blocks"])

    def test_explain_shows_the_scale_under_each_rule(self):
        for maximum, rules in [
            ("0x40C00001", "7F 80 7F 80"),
            ("7", "7F 80 80 80"),
            ("0x44C00001", "87 88 87 88"),
        ]:
            text = self.run_program("explain", "f32_to_mxfp4", maximum, "0.75", code=0).stdout
            for rule, byte in zip(("floor", "ceil", "even", "rceil"), rules.split()):
                self.assertRegex(text, rf" {rule} +0x{byte}")

    def test_what_does_not_go_with_blocks_is_refused(self):
        right = subject("f32_to_mxfp4", "NONE")
        for more, saying in [
            ("--range=-5:-1", "largest magnitude"),
            ("--max-ulp=1", "block format"),
            ("--block=24", "power of two"),
            ("--scale=2", "nvfp4"),
        ]:
            self.refused("check", *right, more, saying=saying)


class Scaled(Case):
    def to_i8(self, text, *more, code):
        return self.check(
            "f32_to_i8_scaled", *HEADER, "--expr", f"clamp_i8({text})", *more, code=code
        )

    @pytest.mark.smoke
    def test_the_reciprocal_is_named(self):
        where = ["--scale=7", "--range=45.5:45.5"]
        self.to_i8("nearbyintf(x / scale) + zero", *where, code=0)
        entry = self.to_i8("nearbyintf(x * (1 / scale)) + zero", *where, code=1)
        self.assertEqual(
            (entry["examples"][0]["got"], entry["examples"][0]["want"]), ("0x07", "0x06")
        )

    def test_the_usual_scales_tell_contracts_apart(self):
        self.to_i8("nearbyintf(x / scale) + zero", "--quick", code=0)
        for text, cause in [
            ("nearbyintf(x * (1 / scale)) + zero", "--scaling reciprocal"),
            ("nearbyintf(x / scale + zero)", "--zero-first"),
            ("roundf(x / scale) + zero", "--round nearest-away"),
        ]:
            self.assertEqual(self.cause(self.to_i8(text, "--quick", code=1)), cause)

    def test_widening_tries_every_code(self):
        entry = self.check("u8_to_f32_scaled", "--expr=(x - zero) * scale", code=0)
        self.assertEqual((entry["inputs"], entry["exhaustive"]), (7 * 256, False))
        self.check("u8_to_f32_scaled", "--expr=x * scale - zero * scale", code=1)

    def test_the_tiers_agree_on_every_input(self):
        text = "clamp_i8(nearbyintf(from_bits(x << 16) / scale) + zero)"
        for contract in (
            [],
            ["--scaling=reciprocal", "--zero-first"],
            ["--scaling=exact", "--round=up"],
        ):
            done = self.run_any(
                "check", "bf16_to_i8_scaled", *HEADER, "--expr", text, "--oracle=audit", *contract
            )
            self.assertEqual(done.returncode, 1 if contract else 0, done.stderr)


class OtherSubjects(Plain):
    def test_a_pipe_gives_scales_after_the_elements(self):
        source = self.write(
            "server.c",
            """
            #include "tests/faults/quantisers.h"
            #include <stdio.h>
            static float x[1 << 24];
            static uint8_t out[1 << 23], scales[1 << 20];
            int main(int argc, char **argv) {
                uint32_t header[2];
                while (fread(header, 4, 2, stdin) == 2) {
                    const size_t n = header[1];
                    if (fread(x, 4, n, stdin) != n) return 1;
                    mxfp4(out, scales, x, 4, n, argc > 1 ? TIES_AWAY : NONE);
                    fwrite(header, 4, 2, stdout);
                    fwrite(out, 1, n / 2, stdout);
                    fwrite(scales, 1, n / 32, stdout);
                    fflush(stdout);
                }
            }""",
        )
        server = self.folder / "server"
        self.build("cc", "-O2", "-I.", source, "-o", server, "-lm")
        self.check("f32_to_mxfp4", f"--exec={server}", "--quick", code=0)
        entry = self.check("f32_to_mxfp4", f"--exec={server} wrong", "--quick", code=1)
        self.assertEqual(self.cause(entry), "--round nearest-away")

    def test_numpy_takes_a_scale_and_a_zero_point(self):
        self.need_module("numpy")
        text = "np.clip(np.rint(np.nan_to_num(x) / scale) + zero, -128, 127).astype('i1')"
        self.check(
            "f32_to_i8_scaled", "--python", text, "--quick", "--ignore=inf", "--shapes=few", code=0
        )


# Each finding is confirmed by calling the library on one block, with a known right result.
CONFIRM = """
import json, sys, numpy as np, examples.survey.quantisers as q
def run(call, size, *first):
    x = np.zeros(size, "f4")
    x[: len(first)] = first
    out, scales = eval(call, {"q": q, "x": x, "scale": 1.0})
    byte = "u1" if isinstance(out, np.ndarray) else sys.modules["torch"].uint8
    return [a.view(byte).flatten().tolist()[0] for a in (scales, out)]
print(json.dumps([run(*each) for each in json.loads(sys.argv[1])]))
"""


class Peers(Plain):
    def findings_of(self, operation, call, *more):
        arguments = [
            "--import=examples.survey.quantisers as q",
            "--python",
            call,
            "--quick",
            "--shapes=none",
        ]
        return set(told(self.check(operation, *arguments, *more, code=1)))

    def confirm(self, *cases):
        """A case is a call, a block's size, its first values, and the first bytes that it gives."""
        text = subprocess.check_output(
            [PYTHON, "-c", CONFIRM, json.dumps([c[:-1] for c in cases])], stderr=subprocess.DEVNULL
        )
        self.assertEqual(json.loads(text), [list(c[-1]) for c in cases])

    def test_gguf(self):
        self.need_module("gguf")
        mxfp4, q8_0 = "q.gguf_mxfp4(x)", "q.gguf_q8_0(x)"
        self.assertLessEqual(
            {"round=nearest-zero", "zero-sign", "just-under", "scale-wraps", "nan-lost"},
            self.findings_of("f32_to_mxfp4", mxfp4, "--packing=halves"),
        )
        self.assertEqual(
            {"round=nearest-away", "scale-not-finite"}, self.findings_of("f32_to_q8_0", q8_0)
        )
        self.confirm(
            (mxfp4, 32, 0.75, 4, (127, 1)),  # To even would be code 2.
            (mxfp4, 32, -0.1, 4, (127, 0)),  # -0 is code 8.
            (mxfp4, 32, 8 - 2**-21, (128, 6)),
            (mxfp4, 32, 2**-126, (255, 0)),
            (q8_0, 32, 2.5, 127, (0, 3)),
        )

    @pytest.mark.slow
    def test_torchao(self):
        self.need_module("torchao")
        calls = {
            rule: f"q.torchao_mx(x, rule='{rule.upper()}')"
            for rule in ("floor", "ceil", "even", "rceil")
        }
        for rule, call in calls.items():
            found = self.findings_of("f32_to_mxfp4", call, f"--scale-rule={rule}")
            self.assertEqual(found, {"zeroed", "just-past"} if rule == "rceil" else {"half"})
        nvfp4 = "q.torchao_nvfp4(x, scale)"
        self.assertEqual(self.findings_of("f32_to_nvfp4", nvfp4), {"scale-larger"})
        self.confirm(
            *[
                (calls[rule], 32, 2**-125, (0, 4)) for rule in ("floor", "ceil", "even")
            ],  # 4 is code 6.
            (calls["rceil"], 32, 2**-125, (0, 0)),
            (calls["rceil"], 32, 1536 + 2**-13, (0x87, 7)),  # It is past 6 * 2^8.
            (nvfp4, 16, 0.0234375, (8, 3)),  # 6 * 2^-8 has the scale 0x02.
        )
