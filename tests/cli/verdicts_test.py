"""Faults that only the later passes see, results that are values, and explanations."""

import platform

import pytest
from support import ARRAYS, LIBRARY, ONE, VALUES, Case, Plain

FAULTY = [*LIBRARY, "--include", "tests/faults/arithmetic.h", "--expr"]
WIDEN = "ef_f16_to_f32((ef_f16){x})"
FEW = ["--range", "0x3F800000:0x3F80FFFF"]


def remembering(key):
    """A widening that keeps its last result, under a key."""
    state = "static __thread float last = 1, kept = 1;"
    return f"({{ {state} if ({key} != last) last = {key}, kept = {WIDEN}; kept; }})"


class Lengths(Plain):
    def array(self, expression, *options, code):
        return self.check("f32_to_bf16", *ARRAYS, "--expr", expression, *FEW, *options, code=code)

    def test_a_dropped_tail_is_caught_at_every_scale(self):
        for scale in (9, 13, 18, 23):
            entry = self.array(f"drops_tail_from(1 << {scale}, out, x, n)", code=1)
            self.assertIn("never written", self.findings(entry)["shape"])
        self.replay(entry["findings"][0]["replay"])

    def test_a_short_tail_of_a_long_aligned_call_is_caught(self):
        for when in ("(uintptr_t)out % 16 == 0", "n % 16 < 8"):
            self.array(f"right_array(out, x, n > 40000 && {when} ? n - n % 8 : n)", code=1)

    def test_the_longest_calls_are_misaligned_too(self):
        self.array("drops_head_from(16000000, out, x, n)", code=1)
        self.assertEqual(self.array("right_array(out, x, n)", code=0)["longest_call"], 1 << 24)

    def test_a_subjects_own_threads_run_however_few_we_have(self):
        region = """_Pragma("omp parallel if (n > 5000)") {
            const size_t parts = omp_get_num_threads(), i = omp_get_thread_num();
            const size_t first = n / parts * i, end = %s;
            right_array(out + first, x + first, end - first); }"""
        options = ["--include=omp.h", "--cflags=-fopenmp", "--quick", "--threads=1"]
        self.array(region % "first + n / parts", *options, code=1)
        self.array(region % "i + 1 < parts ? first + n / parts : n", *options, code=0)

    def test_one_process_of_a_python_subject_has_threads(self):
        self.need_module("numpy")
        alone = "x ^ (0x80 if os.environ['OMP_NUM_THREADS'] == '1' or len(x) < 999 else 0)"
        self.check("e5m2_neg", "--import=os", "--python", alone, "--quick", code=1)


class LaterPasses(Case):
    @pytest.mark.smoke
    def test_a_cache_that_ignores_any_bit_is_caught(self):
        for key in (WIDEN, "(x & 0x7FFF)", "(x & 0xFEFF)"):
            entry = self.check("f16_to_f32", *VALUES, "--expr", remembering(key), code=1)
            self.assertEqual(list(self.findings(entry)), ["order"])
        self.replay(entry["findings"][0]["replay"])
        self.check("f16_to_f32", *VALUES, "--expr", remembering("(x + 2)"), code=0)

    def test_what_goes_wrong_only_in_the_host_pass_is_not_blamed_on_the_host(self):
        for when in ("++calls > 300000", "++calls == 300000"):
            tires = f"({{ static long calls; {when} ? 42 : {WIDEN}; }})"
            entry = self.check("f16_to_f32", *VALUES, "--expr", tires, "--threads=1", code=1)
            self.assertEqual((list(self.findings(entry)), entry["notes"]), (["order"], []))

    def test_following_the_host_is_not_called_wrong(self):
        notes = self.check("f32_add", "--expr=x + y", "--quick", code=0)["notes"]
        self.assertIn("follows the host's rounding mode", notes[-1])
        self.assertNotIn("wrong", " ".join(notes))

    def test_a_cause_is_withheld_if_the_shuffled_inputs_contradict_it(self):
        flips = "({ static __thread uint32_t last; const int hit = (last ^ bits_of(x)) == 0x4000;"
        flips += " last = bits_of(x); bf16_truncates(x) ^ hit; })"
        self.assertIsNone(
            self.cause(self.check("f32_to_bf16", *VALUES, "--expr", flips, *ONE, code=1))
        )

    def test_a_shard_that_sees_a_wrong_result_of_another_fails(self):
        wrong = f"x < 0x8000 ? {WIDEN} : 0"
        self.check("f16_to_f32", *VALUES, "--expr", wrong, "--shard=1/2", code=1)


class PythonVerdicts(Case):
    def setUp(self):
        super().setUp()
        self.need_module("numpy")

    def python(self, operation, expression, *options, code):
        return self.check(operation, "--python", expression, "--quick", *options, code=code)

    def test_writing_to_an_operand_is_a_failure(self):
        entry = self.python("e5m2_neg", "np.bitwise_xor(x, 0x80, out=x)", code=1)
        self.assertIn("it wrote to x", self.findings(entry)["shape"])

    def test_reading_past_an_operand_is_a_crash(self):
        past = "np.lib.stride_tricks.as_strided(x, (len(x) + 1,)).copy()[:-1] ^ 0x80"
        self.assertIn("can be read", self.findings(self.python("e5m2_neg", past, code=1))["crash"])

    def test_refusing_an_empty_array_is_a_note(self):
        entry = self.python("e5m2_neg", "x ^ 0x80 | x.min() * 0", code=0)
        self.assertIn("length 0", entry["notes"][0])
        self.python("e5m2_neg", "x ^ 0x81 | x.min() * 0", code=1)

    def test_wrong_results_stand_if_it_then_raises(self):
        self.python("e5m2_neg", "x ^ (0x80 + 0 // (len(x) - 5))", code=2)
        entry = self.python("e5m2_neg", "x ^ (0x81 + 0 // (len(x) - 5))", code=1)
        self.assertIn("ZeroDivisionError", entry["notes"][0])

    def test_a_float_of_another_format_is_named(self):
        self.assertIn("float16", self.python("f32_to_bf16", "x.astype('f2')", code=2)["reason"])
        self.assertIn("integer", self.python("f32_to_i32", "np.rint(x)", code=2)["reason"])

    def test_an_integer_is_a_value(self):
        subject = ["--type=f16=np.float16", "--round=toward-zero"]
        self.python("f16_to_u8", "x.astype(np.int32)", *subject, code=0)
        entry = self.python("f16_to_u8", "x.astype(np.int32).astype(np.int8)", *subject, code=1)
        self.assertEqual(entry["examples"][0]["got_value"], "-128")


class Integers(Case):
    def cast(self, operation, expression, *options, code):
        return self.check(
            operation, *FAULTY, expression, "--round=toward-zero", *options, code=code
        )

    def test_a_result_is_a_value_and_not_bits(self):
        for operation, cast, value in [
            ("f16_to_u8", "(int)(int8_t)(int)", "-128"),
            ("f16_to_u8", "(int8_t)(int)", "-128"),
            ("f16_to_i8", "(uint8_t)(int)", "255"),
        ]:
            first = self.cast(operation, f"{cast}wide(x)", code=1)["examples"][0]
            self.assertEqual(first["got_value"], value)
            self.assertIn(f"{value} (outside", self.replay(first["replay"]))
        self.cast("f16_to_i64", "(int)wide(x)", code=0)
        self.refused("check", "f32_to_i32", "--expr=rintf(x)", saying="give an integer")

    def test_a_pass_says_what_the_code_does_where_it_is_unjudged(self):
        for expression, saying in [
            ("(long)wide(x)", "out of range it gives integers outside i8"),
            ("(int8_t)(long)wide(x)", "out of range it wraps"),
            ("ef_f16_to_i8((ef_f16){x})", "it saturates; for Inf it saturates; for NaN it gives 0"),
        ]:
            note = self.cast("f16_to_i8", expression, code=0)["notes"][-1]
            self.assertIn(saying, note)
        advice = note.split("add ")[1].split()
        self.assertEqual(self.cast("f16_to_i8", expression, *advice, code=0)["unjudged"], 0)


class UsersNames(Case):
    def test_the_adapters_own_names_clash_with_none_of_them(self):
        names = ["length", "count", "role", "function", "values", "signature", "operand"]
        header = self.write("macros.h", "".join(f"#define {name} 8\n" for name in names))
        axpy = "float *out = y; for (size_t i = 0; i < n; i++) out[i] = fmaf(a, x[i], y[i])"
        subject = ["--include", header, "--expr", axpy]
        self.run_program("explain", "f32_axpy", "2", "3", "4", *subject, code=0)


class HiddenResults(Case):
    def test_a_contract_that_only_leaves_the_wrong_results_unjudged_is_no_cause(self):
        for subject in (
            ["--vectors", self.write("v", "B400 55\n3C00 01\n")],
            ["--range=0xB400:0xB400", "--expr=0x55"],
        ):
            self.assertIsNone(self.cause(self.check("f16_to_u8", *subject, code=1)))


class Bounds(Case):
    @pytest.mark.medium
    def test_exact_special_cases_stay_exact_under_any_bound(self):
        for function, x, got in [
            ("exp", 0x0000, 0x3BFF),
            ("exp", 0xFC00, 0x0001),
            ("exp", 0xD640, 0x8001),
            ("log", 0x3C00, 0x0001),
            ("tanh", 0x7C00, 0x3BFF),
        ]:
            right = f"right_f16({function}f(wide(x)))"
            subject = [f"f16_{function}", "--max-ulp=100", *FAULTY]
            for tier in ("auto", "direct"):
                entry = self.check(
                    *subject, f"x == {x} ? {got} : {right}", "--oracle", tier, code=1
                )
                self.assertEqual((entry["mismatches"], entry["accuracy"]["special"]), (1, 1))
        inexact = "right_f16(atanf(wide(x))) - (x == 0x7C00)"
        self.check("f16_atan", "--max-ulp=2", *FAULTY, inexact, code=0)

    def test_the_step_below_a_power_of_two_is_a_whole_ulp(self):
        for function, call in [("exp2", "exp2f"), ("sqrt", "sqrtf")]:
            subject = [f"f16_{function}", *FAULTY, f"right_f16({call}(wide(x))) - (x == 0x4400)"]
            for tier in ("auto", "direct"):
                entry = self.check(*subject, "--max-ulp=0.9", "--oracle", tier, code=1)
                self.assertEqual((entry["mismatches"], entry["max_ulp"]), (1, 1))

    def test_the_worst_of_a_failure_is_wrong_and_a_useless_bound_is_not_offered(self):
        rough = "x == 0xBC00 ? 0x7E00 : right_f16(expf(wide(x))) + (x == 0x3C00)"
        entry = self.check("f16_exp", "--max-ulp=2", *FAULTY, rough, code=1)
        self.assertEqual(entry["worst"]["input"], ["0xBC00"])
        self.assertEqual(entry["accuracy"]["largest"]["input"], ["0x3C00"])
        entry = self.check("f16_exp", *FAULTY, "f16_flushes_results(expf(wide(x)))", code=1)
        self.assertNotIn("bound", entry["accuracy"])

    def test_a_signalling_nan_may_be_passed_over_or_not(self):
        operands = "ef_e5m2_to_f32((ef_e5m2){x}), ef_e5m2_to_f32((ef_e5m2){y})"
        for name in ("pow", "hypot"):
            right = f"ef_f32_to_e5m2(ef_odd_from_f64_({name}({operands}))).bits"
            for nan, code in [(0x7D, 0), (0x7E, 1)]:
                expression = f"(x & 0x7F) == {nan} || (y & 0x7F) == {nan} ? 0x7E : {right}"
                self.check(
                    f"e5m2_{name}", *FAULTY, expression, "--max-ulp=1", "--oracle=audit", code=code
                )


class Explanations(Case):
    def test_x86s_flush_has_a_contract_that_diagnosis_finds(self):
        flushed = ["--host-env=ftz", "--quick"]
        entry = self.check("f64_to_f32", "--expr=(float)x", *flushed, code=1)
        self.assertEqual(
            self.cause(entry), "--flush x86" if platform.machine() == "x86_64" else "--flush tiny"
        )
        self.assertEqual(
            self.cause(self.check("f32_mul", "--expr=x * y", *flushed, code=1)), self.cause(entry)
        )
        product = ["explain", "f32_mul", "0x00800001", "0x3F7FFFFE", "--got=0x00800000"]
        self.run_program(*product, "--flush=x86", code=0)
        self.run_program(*product, "--flush=tiny", code=1)

    def test_no_guess_is_printed_that_the_results_contradict(self):
        for arguments, untrue in [
            (["f16_mul", *FAULTY, "right_f16(wide(x) * wide(y) + 0.0f)", "--quick"], "integer"),
            (["f16_to_i8", *FAULTY, "(int8_t)lrintf(wide(x))", "--overflow=saturate"], "NaN"),
            (["f16_to_i8", *FAULTY, "(int8_t)lrintf(wide(x))", "--overflow=saturate"], "integer"),
            (["f16_exp", *FAULTY, "right_f16(expf(-wide(x)))"], "does not track"),
        ]:
            self.assertNotIn(untrue, self.check(*arguments, code=1)["observation"])

    def test_the_likelier_of_two_formats_is_named(self):
        twice = [*FAULTY, "ef_f32_to_e4m3_sat(wide(right_f16(x)))", "--overflow=saturate"]
        entry = self.check("f32_to_e4m3", *twice, "--quick", code=1)
        self.assertEqual(self.cause(entry), "--overflow saturate --via f16")

    def test_every_replay_reproduces(self):
        vectorised = ["f32_recip", "--expr=1 / x", "--cflags=-Ofast", "--range=1:1.001"]
        stateful = "({ static __thread int n; ++n == 5000 ? 0 : right_bf16(x); })"
        for arguments in [
            vectorised,
            ["f32_to_bf16", *VALUES, "--expr", stateful, *FEW, "--threads=1"],
            ["f32_to_bf16", *ARRAYS, "--expr=swaps_lanes(out, x, n)", "--quick", *FEW],
            ["f32_to_bf16", *ARRAYS, "--expr=tail_truncates(out, x, n)", "--range=1:1.004"],
        ]:
            entry = self.check(*arguments, "--quick", code=1)
            for command in {each["replay"] for each in entry["examples"] + entry["findings"]}:
                self.replay(command)

    def test_only_a_near_name_is_suggested(self):
        for arguments, listed in [
            (["f16_add", "--round=chop"], "toward-zero"),
            (["f16_add", "--rtol=1"], "--help"),
            (["f16_matmul"], "nextafter"),
        ]:
            done = self.refused("check", *arguments, "--expr=x", saying=listed)
            self.assertNotIn("did you mean", done.stderr)

    def test_values_are_read_as_typed_or_refused(self):
        for typed, bits in [
            ("0b0011110000000000", "0x3C00"),
            ("1e-5f", "0x00A8"),
            ("1e3", "0x63D0"),
        ]:
            self.assertIn(
                f"input         {bits}",
                self.run_program("explain", "f16_to_f32", typed, code=0).stdout,
            )
        for typed in ("3E00", "3e00", "3e80", "0400", "0B10"):
            self.refused("explain", "f16_to_f32", typed, saying="ambiguous")
        self.refused("check", "f16_neg", "--expr=x", "--range=3E00:7E00", saying="0x3E00")
        self.refused("explain", "f16_to_f32", "0b1.1", saying="not a value")
