"""Stochastic rounding: each planted fault is caught and told, and its twin passes."""

import os

import pytest
from support import LIBRARY, Case, Plain

HEADER = [*LIBRARY, "--include=tests/faults/stochastic.h"]
SEEDS = [f"--seed={seed + 1}" for seed in range(int(os.environ.get("EVERYFLOAT_REPEATS", "1")))]


def given(fault):
    return ["f32_to_bf16", *HEADER, f"--expr=to_bf16(x, r, {fault})", "--random-bits=16"]


def hidden(fault):
    return [
        "f32_to_bf16",
        *HEADER,
        f"--expr=to_bf16(x, hidden_bits(), {fault})",
        "--round=stochastic",
    ]


def array(fault):
    call = f"--expr=to_bf16_array(out, x, r, n, {fault})"
    return ["f32_to_bf16", *HEADER, "--array", call, "--random-bits=16"]


def texts(entry):
    return " / ".join(pattern["text"] for pattern in entry["patterns"])


class RandomBits(Case):
    def test_the_twins_pass(self):
        for seed in SEEDS:
            for subject in (given, hidden, array):
                entry = self.check(*subject("NONE"), "--quick", seed, code=0)
                self.assertEqual(entry["frequencies"]["exact"], subject is not hidden)
                self.assertEqual("no proof" in entry["evidence"], subject is hidden)

    @pytest.mark.medium
    def test_each_fault_is_told(self):
        for subject, fault, text in [
            (given, "TRUNCATES", "it truncates"),
            (given, "PLAIN_CAST", "as a plain cast does"),
            (given, "UNGUARDED_NAN", "a NaN has a wrong result"),
            (given, "MOVES_EXACT", "only one right result moves"),
            (hidden, "PLAIN_CAST", "as a plain cast does"),
            (hidden, "HALF_THE_NOISE", "too seldom"),
            (array, "PLAIN_TAIL", "position 0 rounds"),
            (array, "SWAPS_LANES", "no neighbour of"),
        ]:
            with self.subTest(fault):
                self.assertIn(text, texts(self.check(*subject(fault), "--quick", code=1)))

    @pytest.mark.smoke
    def test_a_lost_carry_is_found_among_every_x_and_r(self):
        subject = ["f16_to_e5m2", *HEADER, "--random-bits=8", "--expr"]
        entry = self.check(*subject, "to_e5m2(x, r, NONE)", code=0)
        self.assertEqual((entry["exhaustive"], entry["frequencies"]["bias"]), (True, 0))
        (pattern,) = self.check(*subject, "to_e5m2(x, r, LOSES_CARRY)", code=1)["patterns"]
        self.assertIn("carries into the exponent", pattern["text"])
        self.assertEqual((pattern["case"]["input"][0], pattern["case"]["got"]), ("0x3F80", "0x3C"))
        self.replay(pattern["case"]["replay"])

    def test_one_stray_input_is_found_and_shards_merge(self):
        arguments = ["check", *given("ONE_STRAY"), "--range=3.1:3.2", "--quick"]
        whole = self.check(*arguments[1:], code=1)
        self.assertEqual(
            whole["patterns"][0]["ranges"], [{"from": "0x40490FDB", "to": "0x40490FDB"}]
        )
        shards = [self.folder / str(i) for i in (1, 2, 3)]
        for path in shards:
            self.run_any(*arguments, f"--shard={path.name}/3", f"--json={path}")
        (merged,) = self.record("merge", *shards, code=1)["checks"]
        for key in ("patterns", "frequencies", "inputs", "coverage", "exhaustive"):
            self.assertEqual(merged[key], whole[key])

    def test_fewer_bits_are_right_with_a_bias_that_is_told(self):
        subject = ["f32_to_bf16", *HEADER, "--expr=to_bf16(x, r << 12, NONE)", "--quick"]
        bias = self.check(*subject, "--random-bits=4", code=0)["frequencies"]["bias"]
        self.assertTrue(0.06 < bias < 1 / 16)
        self.check(*subject, "--random-bits=5", code=1)

    def test_the_textbook_rounding_to_an_integer_passes(self):
        text = "--expr=(int)fmax(-128, fmin(127, floor(x + r / 256.0)))"
        self.check("f32_to_i8", text, "--random-bits=8", "--overflow=saturate", "--quick", code=0)

    def test_a_hidden_generators_tail_is_judged(self):
        text = "for (size_t i = 0; i < n; i++) "
        text += "out[i] = to_bf16(x[i], hidden_bits(), i < n / 8 * 8 ? NONE : %s)"
        for fault, code in (("NONE", 0), ("PLAIN_CAST", 1)):
            self.check(
                "f32_to_bf16",
                *HEADER,
                "--array",
                "--expr",
                text % fault,
                "--round=stochastic",
                "--quick",
                code=code,
            )

    def test_an_arrays_tail_empty_call_and_operands_are_judged(self):
        loop = "for (size_t i = 0; i < n; i++) out[i] = to_e5m2(x[i], (%s) << %d, NONE); %s"
        for bits, noise, more, code in [
            (1, "r[i]", "", 0),
            (2, "r[i]", "", 0),
            (1, "i < n - n % 8 ? r[i] : 0", "", 1),
            (2, "i < n - n % 8 ? r[i] : 0", "", 1),
            (2, "r[i]", "if (!n) out[0] = 0", 1),
            (2, "r[i]", "if (n % 8) ((uint16_t *)r)[0] ^= 1", 1),
        ]:
            with self.subTest((bits, noise, more)):
                text = loop % (noise, 8 - bits, more)
                subject = [*HEADER, "--array", "--expr", text, f"--random-bits={bits}"]
                self.check("f16_to_e5m2", *subject, "--quick", code=code)

    def test_a_missing_store_cannot_pass_for_zero(self):
        text = "for (size_t i = 0; i < n; i++) if (%s) out[i] = floor(x[i] + r[i] / 256.0)"
        options = ["--array", "--random-bits=8", "--range=-0.31:-0.29", "--oracle=audit", "--quick"]
        for condition, code in (("1", 0), ("x[i] != -0.3f", 1)):
            self.check("f32_to_i8", "--expr", text % condition, *options, code=code)

    def test_saturation_is_a_cause(self):
        text = "--expr=to_bf16(fabsf(x) > 0x1.FEp127F ? copysignf(0x1.FEp127F, x) : x, r, NONE)"
        entry = self.check("f32_to_bf16", *HEADER, text, "--random-bits=16", "--quick", code=1)
        self.assertEqual(
            self.cause(entry), "--round stochastic --overflow saturate --random-bits 16"
        )


class Python(Plain):
    def test_a_generator_that_is_seeded_in_each_call_raises_no_alarm(self):
        self.need_module("numpy")
        noise = "np.random.default_rng(1).integers(0, 65536, len(x), 'u4')"
        text = f"np.where(np.isnan(x), 0x7FC0, (x.view('u4') + {noise}) >> 16)"
        self.check("f32_to_bf16", "--python", text, "--round=stochastic", "--quick", code=0)
