"""Operations of several operands, integers and the small formats, with planted faults."""

import shlex

import pytest
from support import BUILD, LIBRARY, Case, Plain

FAULTY = [*LIBRARY, "--include", "tests/faults/arithmetic.h"]
MODES = ["nearest-even", "nearest-away", "toward-zero", "up", "down", "odd"]
FMA = "fmaf(wide(x), wide(y), wide(z))"

# operation, expression, an input that it gets wrong, the cause
FAULTS = [
    ("f16_to_e5m2", "e5m2_ties_away(x)", "0x4880", "--round nearest-away"),
    ("f32_to_e2m1", "e2m1_ties_away(x)", "0x40200000", "--round nearest-away"),
    ("e4m3_to_bf16", "e4m3_nan_as_number(x)", "0x7F", None),
    ("f16_to_e5m2", "ef_f32_to_e5m2_sat(wide(x))", "0x7C00", "--overflow saturate"),
    ("f32_to_e4m3", "ef_f32_to_e4m3_sat(x)", "0x43E80001", "--overflow saturate"),
    ("e2m1_to_f16", "e2m1_misreads_minus_zero(x)", "0x8", None),
    ("f16_nextafter", "nextafter_keeps_first(x, y)", "0x0000 0x8000", None),
    ("f16_mulAdd", f"right_f16({FMA})", "0x520B 0x00E9 0x2FF6", "--via f32"),
    ("f16_fma", "fma_unfused(x, y, z)", "3 683 0x0001", "--unfused"),
    (
        "bf16_fma",
        "ef_f64_to_bf16(fma(wide_bf16(x), wide_bf16(y), wide_bf16(z)))",
        "7 37 -0x1p-100",
        "--via f64",
    ),
    ("f16_mul", "f16_truncates(wide(x) * wide(y))", "3 0x3C01", "--round toward-zero"),
    ("f16_div", "f16_flushes_results(wide(x) / wide(y))", "0x0400 2", "--flush results"),
    ("f16_div", "right_f16(wide(x) * wide(right_f16(1 / wide(y))))", "5 3", None),
    ("f16_sqrt", "right_f16(sqrtf(fabsf(wide(x))))", "-0", None),
    ("f16_lt", "(int16_t)x < (int16_t)y", "-1 -2", None),
    ("f16_ge", "!(wide(x) < wide(y))", "nan 1", None),
    ("f16_min", "wide(x) < wide(y) ? x : y", "-0 0", None),
    ("bf16_eq", "flushed(wide_bf16(x)) == flushed(wide_bf16(y))", "0x0001 0", "--flush inputs"),
    ("f16_to_i32", "(int32_t)wide(x)", "1.75", "--round toward-zero"),
    ("f32_to_i8", "(int8_t)roundf(x)", "2.5", "--round nearest-away"),
    ("f32_fma", "fma_wrong_when_subnormal(x, y, z)", "0x1.0001p-75 0x1.fffep-76 0x00400001", None),
    ("f32_fma", "fma_wrong_at_overflow(x, y, z)", "18631 0x1.c24p113 -1", None),
    (
        "bf16_axpy",
        "for (size_t i = 0; i < n; i++) y[i] = fma_wrong_when_subnormal(a, wide_bf16(x[i]), y[i])",
        "0x0046ED29 0x1.cep-24 0x00400001",
        None,
    ),
    ("f16_to_bool", "x != 0", "-0", None),
    ("f16_axpy", "axpy_unfused(n, a, x, y)", "0.1 10 -1", "--unfused"),
    ("f16_axpy", "axpy_in_doubles(n, a, x, y)", "0x3F800001 3 -0x1p-100", "--via f64"),
    ("f16_axpy", "right_axpy(n, wide(right_f16(a)), x, y)", "0.1 1 0", "--narrow a=f16"),
    ("f16_axpy", "if (a != 0) right_axpy(n, a, x, y)", "0 inf 1", None),
]


class ArithmeticFaults(Case):
    @pytest.mark.medium
    def test_each_is_caught_and_its_cause_is_right_or_absent(self):
        for operation, expression, wrong_input, cause in FAULTS:
            with self.subTest(expression):
                subject = [operation, *FAULTY, "--expr", expression]
                entry = self.check(*subject, "--quick", code=1)
                self.assertEqual(self.cause(entry), cause)
                self.replay(entry["examples"][0]["replay"])
                self.run_program("explain", *subject, *wrong_input.split(), code=1)
                if cause:
                    self.check(*subject, "--quick", *cause.split(), code=0)

    @pytest.mark.medium
    def test_faults_of_shape_are_caught_in_every_array(self):
        add = ["f16_add", *FAULTY, "--array", "--range", "1:1.01", "--expr"]
        axpy = ["f16_axpy", *FAULTY, "--quick", "--expr"]
        self.check(*add, "right_add(out, x, y, n)", code=0)
        self.assertFalse(self.check(*axpy, "right_axpy(n, a, x, y)", code=0)["exhaustive"])
        for subject, kind, saying in [
            ([*add, "add_broadcasts_x(out, x, y, n)"], "shape", "is wrong"),
            ([*add, "add_reads_past_y(out, x, y, n)"], "crash", "nothing after an operand"),
            ([*add, "right_add(out, x, y, n); memset(y, 0, 2 * n)"], "shape", "it wrote to y"),
            ([*axpy, "axpy_tail_unfused(n, a, x, y)"], "shape", "is wrong"),
            ([*axpy, "right_axpy(a == 1 ? n / 4 * 4 : n, a, x, y)"], "shape", "a = 1"),
            ([*axpy, "right_axpy(n / 4 * 4, a, x, y)"], "shape", "is wrong"),
            ([*axpy, "right_axpy(n, a, x, y); if (n % 2) y[n] = 0"], "shape", "outside the array"),
        ]:
            entry = self.check(*subject, code=1)
            self.assertEqual(sum(entry["classes"].values()), 0)
            self.assertIn(saying, self.findings(entry)[kind])

    def test_the_sign_of_a_nan_is_judged_on_request(self):
        subject = ["f16_abs", "--expr", "(x & 0x7FFF) > 0x7C00 ? x : x & 0x7FFF"]
        self.check(*subject, code=0)
        self.assertEqual(self.check(*subject, "--nan", "payload", code=1)["mismatches"], 1023)

    @pytest.mark.smoke
    def test_a_crash_is_traced_to_its_pair(self):
        expression = "x == 0x38 && y == 0x47 ? (__builtin_trap(), 0) : 0"
        entry = self.check("e4m3_mul", "--expr", expression, code=1)
        self.assertIn("x 0x38 = 1, y 0x47 = 3.8", self.findings(entry)["crash"])

    @pytest.mark.medium
    def test_bits_taken_for_integers_are_called_out(self):
        for operation, expression in [
            ("f16_add", "(uint16_t)(x + y)"),
            ("f16_mul", "(uint16_t)(1U * x * y)"),
            ("f16_lt", "x < y"),
        ]:
            entry = self.check(operation, "--expr", expression, "--quick", code=1)
            self.assertIn("--type", entry["observation"])


class Domains(Case):
    @pytest.mark.smoke
    def test_small_formats_get_every_pair_and_triple(self):
        product = "ef_e4m3_to_f32((ef_e4m3){x}) * ef_e4m3_to_f32((ef_e4m3){y})"
        entry = self.check("e4m3_mul", *FAULTY, "--expr", f"ef_f32_to_e4m3({product})", code=0)
        self.assertEqual((entry["inputs"], entry["exhaustive"]), (1 << 16, True))
        total = f"(double)({product}) + ef_e4m3_to_f32((ef_e4m3){{z}})"
        fma = f"ef_f32_to_e4m3(ef_odd_from_f64_({total}))"
        entry = self.check("e4m3_fma", *FAULTY, "--expr", fma, code=0)
        self.assertEqual((entry["inputs"], entry["exhaustive"]), (1 << 24, True))

    def test_what_does_not_fit_an_integer_is_unjudged_unless_the_contract_saturates(self):
        subject = [
            "f16_to_u8",
            *FAULTY,
            "--expr",
            "(uint8_t)(int)wide(x)",
            "--round",
            "toward-zero",
        ]
        self.assertEqual(self.check(*subject, code=0)["unjudged"], 65536 - 0x5C00 - 0x3C00)
        entry = self.check(*subject, "--overflow", "saturate", "--nan", "0x0", code=1)
        self.assertEqual(entry["unjudged"], 0)

    def test_a_range_of_values_holds_both_signs_and_both_zeros(self):
        for operation, text, count in [
            ("f16_neg", "-1:2", 0x3C01 + 0x4001),
            ("f16_neg", "0:1", 0x3C01 + 1),
            ("f16_neg", "-2:-1", 0x401),
            ("f16_neg", "-inf:inf", 2 * 0x7C01),
            ("f16_neg", "0:0x00FF", 256),
            ("i16_to_f16", "-3:4", 8),
            ("e4m3fnuz_to_f32", "-240:240", 255),
            ("f16_add", "-0:0", 2 << 16),
        ]:
            entry = self.check(operation, "--library", "scalar", "--range", text, code=0)
            self.assertEqual((entry["inputs"], entry["exhaustive"]), (count, False))
        for text, saying in [
            ("1:-1", "empty"),
            ("-1:-2", "empty"),
            ("1:0x4000", "one way"),
            ("nan:1", "NaN"),
        ]:
            self.refused("check", "f16_neg", "--expr", "x", "--range", text, saying=saying)

    def test_options_that_do_not_apply_are_refused(self):
        self.refused("check", "f16_add", "--expr", "x", "--unfused", saying="fma or axpy")
        self.refused("check", "f16_lt", "--expr", "x", "--round", "up", saying="exact")
        self.refused("check", "f16_add", "--expr", "x", "--nan", "payload", saying="conversion")
        self.refused("explain", "f16_fma", "1", "2", saying="three inputs")

    def test_a_program_gets_an_array_for_each_operand(self):
        for operation in ("bf16_fma", "f16_lt", "u8_axpy"):
            command = shlex.join([str(BUILD / "tests/server"), operation, "portable"])
            self.check(operation, "--exec", command, "--quick", code=0)

    @pytest.mark.medium
    def test_the_inline_functions_survive_fast_math(self):
        flags = [*LIBRARY, "--include", "everyfloat/everyfloat.h", "--cflags", "-O3 -ffast-math"]
        for t in ("f16", "bf16"):
            for name, operands in [
                ("sub", "x, y"),
                ("div", "x, y"),
                ("sqrt", "x"),
                ("fma", "x, y, z"),
            ]:
                expression = f"ef_{t}_{name}({operands})"
                self.check(
                    f"{t}_{name}",
                    *flags,
                    f"--type={t}=ef_{t}",
                    "--expr",
                    expression,
                    "--quick",
                    code=0,
                )


@pytest.mark.medium
class PythonOperands(Case):
    @pytest.mark.slow
    def test_numpy_gets_every_operand(self):
        self.need_module("numpy")
        half = ["--type", "f16=np.float16", "--quick", "--python"]
        self.check("f16_mul", *half, "x * y", code=0)
        self.check("f16_le", *half, "x <= y", code=0)
        self.assertEqual(self.cause(self.check("f16_fma", *half, "x * y + z", code=1)), "--unfused")
        for expression in ("y + a * x", "y += a * x"):
            entry = self.check("f32_axpy", "--quick", "--python", expression, code=1)
            self.assertEqual(self.cause(entry), "--unfused")


class EveryPair(Plain):
    FAST = (
        *FAULTY,
        "--cflags",
        "-O3 -march=native -fno-trapping-math -DEF_VECTORS_",
        "--expr",
    )

    @pytest.mark.slow
    def test_all_pairs_are_judged_in_every_mode(self):
        for number, mode in enumerate(MODES):
            expression = f"ef_f32_to_f16_round(wide(x) * wide(y), (ef_round){number})"
            entry = self.check("f16_mul", *self.FAST, expression, "--round", mode, code=0)
            self.assertEqual((entry["inputs"], entry["oracle"]), (1 << 32, "exact"))

    @pytest.mark.medium
    def test_one_wrong_pair_is_found(self):
        expression = "right_bf16(wide_bf16(x) + wide_bf16(y)) ^ (x == 0xC123 && y == 0x0FFF)"
        entry = self.check("bf16_add", *self.FAST, expression, code=1)
        self.assertEqual([e["input"] for e in entry["examples"]], [["0xC123", "0x0FFF"]])

    @pytest.mark.slow
    def test_a_walk_of_triples_runs_every_y_and_z_for_each_x(self):
        expression = "x == 0x7E01 && y == 0xFFFF && z == 0x1234 ? 0 : 0x7E00"
        entry = self.check(
            "f16_fma", *self.FAST, expression, "--full", "--range=0x7E00:0x7E01", code=1
        )
        self.assertEqual((entry["inputs"], entry["mismatches"]), (2 << 32, 1))
