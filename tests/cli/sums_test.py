"""Sums and dot products: each planted fault is caught and told, and its twin passes."""

import os

import pytest
from support import LIBRARY, Case, Plain

SEEDS = [f"--seed={seed + 1}" for seed in range(int(os.environ.get("EVERYFLOAT_REPEATS", "1")))]


def subject(operation, fault):
    y = "y" if operation == "f16_dot" else "NULL"
    return [
        operation,
        *LIBRARY,
        "--include=tests/faults/sums.h",
        f"--expr=total(x, {y}, n, {fault})",
        "--quick",
    ]


class Planted(Case):
    @pytest.mark.smoke
    def test_the_twins_pass_and_their_accumulator_is_told(self):
        for seed in SEEDS:
            for operation in ("f16_sum", "f16_dot"):
                entry = self.check(*subject(operation, "NONE"), seed, code=0)
                self.assertEqual(entry["accumulator"], {"bits": 24, "or_more": False})

    @pytest.mark.medium
    def test_each_fault_is_told_once(self):
        for operation, fault, kind, text in [
            ("f16_sum", "IN_F16", "precision", "accumulates in f16"),
            ("f16_dot", "LANES_IN_F16", "precision", "accumulates in f16"),
            ("f16_dot", "ROUNDS_PRODUCTS", "products", "to f16"),
            ("f16_dot", "CUTS_X", "operands", "cuts x to bf16"),
            ("f16_dot", "DROPS_ODD_BLOCK", "terms", "drops the last n mod 64 elements"),
            ("f16_sum", "DROPS_FIRST", "terms", "drops the first element"),
            ("f16_sum", "COUNTS_TWICE", "terms", "position 40 counts twice"),
            ("f16_dot", "LONG_CALLS", "terms", "wrong in any order"),
            ("f16_dot", "SKIPS_ZEROS", "special", "loses a NaN"),
            ("f16_sum", "FLUSHES", "subnormal", "flushes subnormal inputs"),
            ("f16_sum", "SKIPS_SMALL", "range", "terms of some sizes"),
            ("f16_sum", "READS_PAST", "crash", "in a call of length"),
        ]:
            with self.subTest(fault):
                findings = self.findings(self.check(*subject(operation, fault), code=1))
                self.assertEqual(list(findings), [kind])
                self.assertIn(text, findings[kind])

    def test_a_contract_accepts_what_is_intended(self):
        self.check(*subject("f16_dot", "IN_F16"), "--accumulate=f16", code=0)
        self.check(*subject("f16_sum", "FLUSHES"), "--flush=inputs", code=0)
        self.check(*subject("f16_sum", "NONE"), "--accumulate=f64", code=1)

    def test_the_last_rounding_is_judged(self):
        header = [*LIBRARY, "--include=tests/faults/sums.h", "--result=bf16", "--quick"]
        for mode, code in (("NEAREST_EVEN", 0), ("TOWARD_ZERO", 1)):
            text = f"--expr=ef_f32_to_bf16_round(total(x, NULL, n, NONE), EF_ROUND_{mode})"
            self.check("f16_sum", *header, text, code=code)


@pytest.mark.medium
class Libraries(Plain):
    def test_numpy_and_its_openblas(self):
        self.need_module("numpy", "ml_dtypes")
        self.check("f32_dot", "--python=x @ y", "--quick", code=0)
        self.check(
            "f16_sum",
            "--type=f16=np.float16",
            "--result=f16",
            "--python=x.sum()",
            "--quick",
            code=0,
        )
        bf16 = ["--import=ml_dtypes", "--type=bf16=ml_dtypes.bfloat16", "--result=bf16", "--quick"]
        entry = self.check("bf16_sum", *bf16, "--python=x.sum()", code=1)
        self.assertEqual(entry["accumulator"]["bits"], 8)

    @pytest.mark.slow
    def test_pytorch_keeps_each_threads_sum_in_bf16(self):
        self.need_module("torch")
        bf16 = ["--import=torch", "--type=bf16=torch.bfloat16", "--result=bf16", "--quick"]
        self.check("bf16_dot", *bf16, "--python=x @ y", code=0)
        self.check(
            "bf16_sum", *bf16, "--python=x.sum()", "--setup=torch.set_num_threads(1)", code=0
        )
        entry = self.check(
            "bf16_sum", *bf16, "--python=x.sum()", "--setup=torch.set_num_threads(4)", code=1
        )
        self.assertIn("accumulates in bf16", self.findings(entry)["precision"])
