"""Shards, MPI ranks and resumed runs give the record that one run gives."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import ARRAYS, BUILD, LIBRARY, ONE, PROGRAM, VALUES, Case, Plain

ARITHMETIC = [*LIBRARY, "--include", "tests/faults/arithmetic.h"]
LOW = ["--range", "0x007F0001:0x0083FFF0"]
# Wrong for the one input that a file names, and slow enough to be stopped part of the way.
READS_DATA = """
#include <stdio.h>
#include <unistd.h>
static int negate(int x, const char *path) {
    static int wrong = -2, calls;
    if (wrong == -2 && fscanf(fopen(path, "r"), "%d", &wrong) != 1) return 0;
    if (++calls < 65536 && x % 4096 == 0) usleep(50000);
    return x ^ 0x8000 ^ (x == wrong);
}
"""


def timeless(record):
    return [{**entry, "seconds": 0} for entry in record["checks"]]


def shards(case, count, *arguments, prefix="part"):
    paths = [case.folder / f"{prefix}{i}.json" for i in range(1, count + 1)]
    for i, path in enumerate(paths, 1):
        command = [PROGRAM, *map(str, arguments), f"--shard={i}/{count}", f"--json={path}"]
        done = subprocess.run(command, capture_output=True, text=True)
        case.assertIn(done.returncode, (0, 1), done.stderr)
        case.assertFalse(any(c["exhaustive"] for c in json.loads(path.read_text())["checks"]))
    return paths


class Shards(Case):
    @pytest.mark.medium
    def test_merged_shards_equal_one_run_in_any_order(self):
        bf16 = ["check", "f32_to_bf16"]
        for count, code, arguments in [
            (3, 1, [*bf16, *VALUES, "--expr", "bf16_truncates(x)", *ONE]),
            (5, 1, [*bf16, *VALUES, "--expr", "bf16_flushes_inputs(x)", *LOW]),
            (4, 1, [*bf16, *VALUES, "--expr", "bf16_truncates_and_flushes(x)", *LOW]),
            (3, 1, [*bf16, *ARRAYS, "--expr", "truncates_everywhere(out, x, n)", *LOW, "--quick"]),
            (3, 1, [*bf16, *ARRAYS, "--expr", "tail_truncates(out, x, n)", *ONE, "--quick"]),
            (2, 1, ["check", "f16_fma", *ARITHMETIC, "--expr", "fma_unfused(x, y, z)", "--quick"]),
            (4, 1, ["check", "f32_exp", "--expr=expf(x)", "--range=-1e-3:-0.99e-3"]),
            (3, 0, ["check", "f32_sin", "--expr=sinf(x)", "--range=1:2", "--max-ulp=1"]),
            (3, 0, ["check", "f16_to_f32", *VALUES, "--expr", "widen_by_multiply(x)"]),
            (20, 0, ["verify", "e2m1_to_f32", "f16_to_f32/*", "f16_to_u8"]),
            (
                2,
                0,
                [
                    "check",
                    "f32_to_e2m1",
                    *LIBRARY,
                    "--include=everyfloat/convert.h",
                    "--expr=ef_f32_to_e2m1(x)",
                    "--range=0x7F7FF000:0x7F80FFFF",
                ],
            ),
        ]:
            with self.subTest(arguments):
                whole = self.record(*arguments, code=code)
                parts = shards(self, count, *arguments)
                merged = self.record("merge", *parts, code=code)
                self.assertEqual(timeless(merged), timeless(whole))
                self.assertEqual(self.record("merge", *parts[::-1], code=code), merged)

    @pytest.mark.smoke
    def test_a_cause_that_fails_on_another_shard_is_dropped(self):
        expression = "bits_of(x) < 0x3F880000 ? bf16_truncates(x) : right_bf16(x)"
        parts = shards(self, 2, "check", "f32_to_bf16", *VALUES, "--expr", expression, *ONE)
        self.assertIn("diagnosis", json.loads(parts[0].read_text())["checks"][0])
        self.assertIsNone(self.cause(self.record("merge", *parts, code=1)["checks"][0]))

    def test_a_crash_in_one_shard_is_a_failure_that_is_not_exhaustive(self):
        expression = "x == 9 ? (__builtin_trap(), 0) : ef_f16_to_f32((ef_f16){x})"
        parts = shards(self, 2, "check", "f16_to_f32", *VALUES, "--expr", expression)
        (entry,) = self.record("merge", *parts, code=1)["checks"]
        self.assertEqual((entry["exhaustive"], list(self.findings(entry))), (False, ["crash"]))

    @pytest.mark.alone
    def test_each_stress_run_goes_to_one_shard(self):
        parts = shards(self, 3, "verify", "?8_atomic_add/cpu", "--quick")
        checks = self.record("merge", *parts, code=0)["checks"]
        self.assertEqual([c["status"] for c in checks], ["pass", "pass"])

    def test_a_first_shard_with_no_inputs_is_still_missed(self):
        skips = "for (size_t i = 0; i < n - (n == 77); i++) out[i] = x[i] ^ 8"
        parts = shards(self, 17, "check", "e2m1_neg", "--array", "--quick", "--expr", skips)
        self.assertIn("shape", self.findings(self.record("merge", *parts, code=1)["checks"][0]))
        self.refused("merge", *parts[1:], saying="shard 1 is missing")
        self.refused("merge", parts[0], *parts, saying="overlap")

    def test_a_shard_that_was_stopped_during_diagnosis_is_refused(self):
        parts = shards(self, 2, "check", "f32_to_bf16", *VALUES, "--expr=bf16_truncates(x)", *ONE)
        record = json.loads(parts[1].read_text())
        del record["checks"][0]["diagnosis"]
        parts[1].write_text(json.dumps(record))
        self.refused("merge", *parts, saying="diagnosis")

    def test_shards_that_read_other_data_are_other_code(self):
        reads = (
            '({ static const char *v; v = v ? v : getenv("V"); x ^ 0x8000 ^ (x > 0x8000 && *v); })'
        )
        check = ["check", "f16_neg", "--include=stdlib.h", "--expr", reads]
        for i, value in [(2, ""), (1, "")]:
            self.run_program(
                *check, f"--shard={i}/2", f"--json={self.folder}/{i}", env={"V": value}, code=0
            )
        self.run_program("merge", self.folder / "1", self.folder / "2", code=0)
        check[-1] = reads.replace(">", "<")
        for i, value in [(1, ""), (2, "changed")]:
            self.run_program(
                *check, f"--shard={i}/2", f"--json={self.folder}/{i}", env={"V": value}, code=0
            )
        self.refused("merge", self.folder / "1", self.folder / "2", saying="different code")

    @pytest.mark.medium
    def test_a_record_that_cannot_be_read_leaves_no_old_pass_behind(self):
        good, page = self.folder / "good.json", self.folder / "page.md"
        self.run_program("verify", "f16_neg/scalar", "--json", good, code=0)
        for command in ("merge", "report"):
            self.run_program(command, good, "--markdown", page, code=0)
            self.assertIn("1 passed", page.read_text())
            self.run_program(
                command, good, self.folder / "missing.json", "--markdown", page, code=2
            )
            self.assertIn("0 passed", page.read_text())

    def test_merge_names_what_it_refuses(self):
        header = self.write("mine.h", "#define ZERO 0\n")
        check = ["check", "f16_to_f32", *VALUES, "--include", header, "--cflags=-g", "--expr"]
        subject = [*check, "ef_f16_to_f32((ef_f16){x ^ ZERO})"]
        a, b, c = shards(self, 3, *subject)
        self.run_program("merge", a, b, c, code=0)
        half = shards(self, 2, *subject, prefix="half")[1]
        up = shards(self, 3, *subject, "--round=up", prefix="up")[2]
        seed = shards(self, 3, *subject, "--seed=2", prefix="seed")[2]
        whole = self.write("whole.json", json.dumps(self.record(*subject, code=0)))
        header.write_text("#define ZERO (x == 0xFFFF)\n")
        changed = shards(self, 3, *subject, prefix="changed")[2]
        stopped = self.write("stopped.json", c.read_text().replace('"pass"', '"incomplete"'))
        for records, saying in [
            ([a, c], "shard 1/3 ("),
            ([a, b], "a shard is missing"),
            ([b, c], "a shard is missing for inputs 0 to"),
            ([a, b, b, c], "overlap"),
            ([a, b, half], "overlap"),
            ([whole, whole], "overlap"),
            ([a, b, up], "contracts differ"),
            ([a, b, seed], "seeds differ"),
            ([a, b, changed], "different code"),
            ([a, b, stopped], "did not finish"),
        ]:
            self.refused("merge", *records, "--json", self.folder / "out", saying=saying)
            self.assertFalse((self.folder / "out").exists())
        for text in ("0/2", "3/2", "1", "1/0", "1/2/3", "-1/2"):
            self.refused("verify", "--shard", text, saying="I/N")


@pytest.mark.alone
class Resume(Plain):
    def slow_check(self):
        self.write("slow.h", "#include <unistd.h>\n#define PAUSE 1500\n")
        expression = "if (n == 4096) usleep(PAUSE); truncates_everywhere(out, x, n)"
        subject = [*ARRAYS, "--include", self.folder / "slow.h", "--expr", expression]
        return ["check", "f32_to_bf16", *map(str, subject), "--range=0x3F000000:0x3FFFFFFF"]

    def stop_partway(self, arguments, state, how, after=0):
        process = subprocess.Popen(
            [PROGRAM, *arguments, "--resume", state], stdout=subprocess.DEVNULL
        )
        while not state.exists() or json.loads(state.read_text())["checks"][0]["inputs"] <= after:
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        process.send_signal(how)
        return process.wait(), json.loads(state.read_text())["checks"][0]

    @pytest.mark.slow
    def test_it_goes_on_after_any_signal_to_the_same_result(self):
        arguments, state = self.slow_check(), self.folder / "state.json"
        _, killed = self.stop_partway(arguments, state, signal.SIGKILL)
        out = ["--json", str(self.folder / "out.json")]
        code, ended = self.stop_partway([*arguments, *out], state, signal.SIGTERM, killed["inputs"])
        self.assertEqual((code, ended["status"]), (130, "incomplete"))
        self.assertLess(ended["inputs"], 1 << 24)
        self.assertIn("INCOMPLETE", self.run_program("report", out[1], code=2).stdout)
        # Were the saved inputs run again, this would not last into the result.
        marked = json.loads(state.read_text())
        marked["checks"][0]["unjudged"] = 5
        state.write_text(json.dumps(marked))
        (resumed,) = timeless(self.record(*arguments, "--resume", state, code=1))
        (whole,) = timeless(self.record(*arguments, code=1))
        self.assertEqual(resumed, {**whole, "unjudged": 5})

    @pytest.mark.medium
    def test_a_saved_result_does_not_outlive_a_change_that_no_digest_shows(self):
        header = self.write("data.h", READS_DATA)
        data, state = self.write("data", "-1"), self.folder / "state.json"
        arguments = ["check", "f16_neg", f"--include={header}", "--threads=1"]
        arguments.append(f'--expr=negate(x, "{data}")')
        self.stop_partway(arguments, state, signal.SIGKILL)
        unfinished = state.read_text()
        self.assertEqual(self.check(*arguments[1:], "--resume", state, code=0)["notes"], [])
        data.write_text("1234")
        for saved in (state.read_text(), unfinished):
            state.write_text(saved)
            entry = self.check(*arguments[1:], "--resume", state, code=1)
            self.assertEqual([e["input"] for e in entry["examples"]], [["0x04D2"]])

    def test_it_refuses_other_code_other_options_and_other_files(self):
        state = self.folder / "state.json"
        source = self.write("f.c", "int f(int x) { return x; }\n")
        library = self.folder / "libf.so"
        self.build("cc", "-shared", "-fPIC", source, "-o", library)
        header = self.write("f.h", "int f(int x);\n")
        check = ["check", "f16_neg", "--include", header, "--link", library, "--expr=f(x) ^ 0x8000"]
        first = self.record(*check, "--resume", state, code=0)
        self.assertEqual(timeless(self.record(*check, "--resume", state, code=0)), timeless(first))
        kept = state.read_text()
        self.refused(*check, "--resume", state, "--round=up", saying="contracts differ")
        self.refused(*check, "--resume", state, "--shard=1/2", saying="shard 1/1")
        self.refused(*check, "--resume", source, saying="not a record")
        source.write_text("int f(int x) { return x + (x == 7); }\n")
        self.build("cc", "-shared", "-fPIC", source, "-o", library)
        self.refused(*check, "--resume", state, saying="code has changed")
        self.assertEqual(state.read_text(), kept)

    @pytest.mark.medium
    def test_a_change_to_a_python_module_or_a_script_is_seen(self):
        self.need_module("numpy")
        self.write("mine.py", "def neg(x):\n    import late\n    return x ^ late.SIGN\n")
        module = self.write("late.py", "SIGN = 0x8000\n")
        script = self.write("serve.sh", f"exec {BUILD}/tests/server f16_neg portable\n")
        for file, *subject in [
            (module, "--import=mine", "--python=mine.neg(x)"),
            (script, f"--exec=sh {script}"),
        ]:
            check = ["check", "f16_neg", *subject, "--quick", f"--resume={file}.json"]
            for _ in range(2):
                self.run_program(*check, code=0, cwd=self.folder)
            file.write_text(file.read_text() + "# more\n")
            self.refused(*check, saying="code has changed", cwd=self.folder)


@pytest.mark.alone
@pytest.mark.medium
class Mpi(Plain):
    def mpirun(self, ranks, *arguments, code):
        self.need_tool("mpirun")
        if not (BUILD / "everyfloat_mpi.so").exists():
            self.skipTest("the program was built without MPI")
        env = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        launch = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks), PROGRAM]
        done = subprocess.run(
            [*launch, *map(str, arguments)], env=env, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def test_ranks_write_the_one_record_that_a_single_process_does(self):
        for code, arguments in [
            (1, ["check", "f32_to_bf16", *VALUES, "--expr", "bf16_flushes_inputs(x)", *LOW]),
            (0, ["verify", "f32_to_f16/array", "e2m1_to_f32"]),
        ]:
            record = json.loads(self.mpirun(3, *arguments, "--json=-", code=code).stdout)
            self.assertEqual(timeless(record), timeless(self.record(*arguments, code=code)))
            self.assertEqual(record["environment"]["ranks"], 3)

    def test_ranks_split_a_shard_and_save_their_own_progress(self):
        verify = ["verify", "f32_to_bf16/array"]
        first, second = shards(self, 2, *verify)
        state = self.folder / "state"
        self.mpirun(2, *verify, "--shard=2/2", "--json", second, "--resume", state, code=0)
        self.assertTrue(self.record("merge", first, second, code=0)["checks"][0]["exhaustive"])
        self.assertEqual(len(list(self.folder.glob("state.rank?"))), 2)
        self.mpirun(2, *verify, "--json", self.folder / "no/file", code=2)
