import json
import os
import pty
import signal
import subprocess
import time

import pytest
from support import BUILD, ONE, PROGRAM, VALUES, Case, Plain


@pytest.mark.smoke
class Usage(Case):
    def test_a_mistyped_name_gets_the_nearest_one(self):
        self.refused("verfy", saying="'verify'")
        self.refused("verify", "f32_to_f17", saying="'f32_to_f16'")
        self.refused("verify", "f32_to_f16/aray", saying="'f32_to_f16/array'")
        self.refused("verify", "--thread", "1", saying="'--threads'")
        self.refused("explain", "f32_to_b16", "1", saying="did you mean 'f32_to_")
        self.refused(
            "check", "f32_to_f16", "--expr", "x", "--round", "toward-zer", saying="'toward-zero'"
        )

    def test_one_pattern_that_matches_nothing_spoils_the_run(self):
        self.refused("verify", "f16_to_f32", "nothing*", saying="nothing*")
        self.refused("list", "nothing*", saying="nothing*")

    def test_a_run_that_skips_everything_is_no_pass(self):
        absent = "neon" if os.uname().machine == "x86_64" else "avx2"
        done = self.refused("verify", f"*/{absent}", saying="skipped")
        self.assertIn("\n0 passed, 0 failed, ", done.stdout)

    def test_bad_values_and_options_with_no_effect_are_refused(self):
        for arguments, saying in [
            (["--threads", "0"], "whole number"),
            (["--seed", "-1"], "whole number"),
            (["--timeout", "soon"], "seconds"),
            (["--quick", "--full"], "together"),
            (["--quick=yes"], "takes no value"),
            (["--seed"], "needs a value"),
            (["--seed", "1", "--seed", "2"], "twice"),
            (["--range", "0x2:0x1"], "empty"),
            (["--range", "0x0:0x10000"], "lacks"),
            (["--round", "up"], "does not take"),
            (["--json", "/no/such/folder/r.json"], "cannot write"),
        ]:
            self.refused("verify", "f16_to_f32", *arguments, saying=saying)
        self.refused("check", "f32_to_f16", saying="--expr")
        self.refused("check", "f32_to_f16", "--exec", "x", "--link", "a.c", saying="goes with")
        self.refused("check", "f32_to_f16", "--exec", "x", "--host-env", "up", saying="reach")
        self.refused("check", "f32_to_f16", "--expr", "x", "--device", "cuda", saying="--lang")

    def test_every_command_has_help_with_examples(self):
        for command in ([], ["verify"], ["check"], ["explain"], ["list"]):
            self.assertIn("Examples:", self.run_program(*command, "--help", code=0).stdout)
        self.assertIn("MPFR", self.run_program("--version", code=0).stdout)

    def test_names_may_be_typed_in_other_ways(self):
        plain = self.run_program("list", "u8_atomic_add", code=0).stdout
        self.assertIn("u8_atomic_add/cpu", plain)
        self.assertEqual(self.run_program("list", "UI8-atomic-add", code=0).stdout, plain)


class Verify(Case):
    @pytest.mark.medium
    def test_every_conversion_passes_on_the_boundaries(self):
        some = ["*f16_to_*", "f32_to_f16", "*e4m3fnuz*", "i64_to_bf16"]
        patterns = some if "sanitize" in BUILD.name else ["*_to_*"]
        done = self.run_program("verify", *patterns, "--quick", "--device", "cpu", code=0)
        self.assertRegex(done.stdout, r"\n\d+ passed, 0 failed, \d+ skipped\n$")
        self.assertRegex(done.stdout, r"(?m)^skip .*lacks")
        self.assertRegex(done.stdout, r"f32_to_f16/scalar .*\(boundaries\)")
        self.assertNotIn("\033", done.stdout)

    @pytest.mark.smoke
    def test_the_record_counts_what_ran(self):
        path = self.folder / "record.json"
        self.run_program("verify", "f32_to_f16/array", *ONE, "--seed", 9, "--json", path, code=0)
        record = json.loads(path.read_text())
        self.assertEqual((record["version"], record["environment"]["seed"]), (1, 9))
        (entry,) = record["checks"]
        self.assertEqual((entry["inputs"], entry["exhaustive"]), (1 << 20, False))
        self.assertEqual(entry["contract"], ["--nan", "payload"])
        self.assertEqual(os.listdir(self.folder), ["record.json"])

    def test_a_full_disk_is_an_error(self):
        self.run_program("verify", "f16_to_f32/scalar", "--json", "/dev/full", code=2)

    @pytest.mark.alone
    def test_an_interrupt_leaves_an_incomplete_record(self):
        command = [PROGRAM, "verify", "f32_to_f16", "--oracle", "direct", "--json", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            time.sleep(1)
            run.send_signal(signal.SIGTERM)
            checks = json.load(run.stdout)["checks"]
        self.assertEqual(run.returncode, 130)
        self.assertEqual({(c["status"], c["exhaustive"]) for c in checks}, {("incomplete", False)})

    def on_a_terminal(self, arguments, until, **env):
        ours, theirs = pty.openpty()
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
        with subprocess.Popen([PROGRAM, *arguments], stdout=theirs, stderr=theirs, env=env) as run:
            os.close(theirs)
            text = b""
            while until not in text:
                text += os.read(ours, 4096)
            run.terminate()
        os.close(ours)
        return text

    @pytest.mark.alone
    def test_a_terminal_gets_colour_and_a_bar(self):
        quick = ["verify", "f16_to_f32/scalar"]
        self.assertIn(b"\033[1;32mpass", self.on_a_terminal(quick, b"skipped"))
        self.assertNotIn(b"\033[1", self.on_a_terminal(quick, b"skipped", NO_COLOR="1"))
        slow = ["verify", "f32_to_f16/array", "--oracle", "direct"]
        self.assertRegex(self.on_a_terminal(slow, b" left"), rb"\r\[[# ]+\] +\d+%")


@pytest.mark.smoke
class Explain(Case):
    def explain(self, *arguments, code=0):
        return " ".join(self.run_program("explain", *arguments, code=code).stdout.split())

    def test_a_tie_at_the_top_is_taught_in_full(self):
        text = self.explain("f32_to_f16", "0x477FF000")
        for part in [
            "exponent 10001110 (2^15), mantissa 11111111111000000000000",
            "below 0x7BFF = 65504",
            "midpoint 65520",
            "above 65536",
            "round bit 1, sticky bit 0",
            "nearest-even 0x7C00 = inf",
            "toward-zero 0x7BFF",
            "odd 0x7BFF",
        ]:
            self.assertIn(part, text)
        self.assertEqual(self.explain("f32_to_f16", "65520"), text)

    def test_a_decimal_that_had_to_be_rounded_says_so(self):
        text = self.explain("f32_to_bf16", "-0.1")
        self.assertIn("-0.1 is not exact in f32", text)
        self.assertIn("-0.100000001490116119384765625", text)

    def test_got_is_measured_and_matched_to_a_contract(self):
        text = self.explain("f64_to_f16", "0x3FF0020000000001", "--got", "0x3C00", code=1)
        self.assertIn("1 ulp from the right result", text)
        self.assertIn("--round toward-zero", text)
        self.assertIn("--via f32", text)
        self.assertIn(
            "no likely contract", self.explain("f32_to_f16", "1", "--got", "0x1234", code=1)
        )
        self.assertIn(": right", self.explain("f32_to_f16", "1", "--got", "0x3C00"))

    def test_a_subject_is_shown_beside_the_right_result(self):
        subject = [*VALUES, "--expr", "f16_truncates(x)"]
        text = self.explain("f32_to_f16", "0x3F801001", *subject, code=1)
        self.assertIn("subject 0x3C00 = 1: WRONG want 0x3C01", text)
        self.assertIn("1: right", self.explain("f32_to_f16", "1", "--library", "array"))


class WholeSweeps(Plain):
    @pytest.mark.slow
    def test_the_array_conversions_pass_on_every_input(self):
        checks = self.record("verify", "[!mn]*_to_[!mn]*[!d]/*array", code=0)["checks"]
        self.assertEqual([c["inputs"] for c in checks[:3]], [1 << 32, 1 << 32, 1 << 16])
        self.assertTrue(all(c["exhaustive"] and c["status"] == "pass" for c in checks))

    @pytest.mark.slow
    def test_full_sweeps_what_plain_verify_runs_on_boundaries(self):
        for options, whole in (([], False), (["--full"], True)):
            best = "avx2" if os.uname().machine == "x86_64" else "neon"
            (check,) = self.record("verify", f"f32_to_e4m3/{best}", *options, code=0)["checks"]
            self.assertEqual(check["exhaustive"], whole)


class Install(Plain):
    def test_the_installed_library_links_into_a_shared_object_from_c_and_cpp(self):
        prefix = self.folder / "prefix"
        self.build("cmake", "--install", BUILD, "--prefix", prefix)
        self.build(prefix / "bin/everyfloat", "verify", "f16_to_f32/array")
        (pc,) = prefix.rglob("everyfloat.pc")
        flags = self.build("pkg-config", "--cflags", "--libs", pc).split()
        for compiler in (["cc", "-std=c11"], ["c++", "-std=c++17", "-xc++"]):
            command = [*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "examples/library.c"]
            self.build(*command, *flags, "-shared", "-fPIC", "-o", self.folder / "example.so")
            self.build(*command, *flags, "-o", self.folder / "example")
            self.assertEqual(self.build(self.folder / "example"), "0x2E66 0x3DCC 3.5\n")


class OptionsThatWouldDoNothing(Case):
    def test_each_is_refused(self):
        cases = self.write("cases.txt", "3C00 3C00 4000\n")
        for saying, *words in [
            ("--against does not go", "check", "f16_neg", "--library=scalar", "--against=0"),
            ("have no flags", "check", "f16_add", "--vectors", cases, "--flags"),
            ("--zero", "check", "f32_to_i8_scaled", "--expr=0", "--scale=1", "--zero=1.5"),
            ("--tininess goes", "check", "f32_sum", "--expr=0", "--tininess=before"),
            ("is a format", "explain", "f16", "--got=0x1"),
        ]:
            with self.subTest(saying):
                self.refused(*words, saying=saying)
