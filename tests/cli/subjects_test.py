"""Each kind of subject, and what happens when one misbehaves."""

import os
import shlex

import pytest
from support import BUILD, LIBRARY, ONE, VALUES, Case, Plain

EXACT = ["--range", "0x3F800000:0x3F800FFF"]  # Every one of these is 0x3C00 in f16.


class Expressions(Case):
    def test_structs_and_integers_are_results_with_no_glue(self):
        for language in ("c", "c++"):
            for expression in ("ef_f32_to_f16(x)", "(int16_t)right_f16(x)", "right_f16(x) + 0L"):
                subject = [*LIBRARY, "--include", "everyfloat/convert.h", "--lang", language]
                header = self.write("h.h", "#define right_f16(x) ef_f32_to_f16(x).bits\n")
                negatives = ["--range", "0xBF800000:0xBF80FFFF"]
                subject += ["--include", header, "--expr", expression, *negatives]
                self.check("f32_to_f16", *subject, code=0)

    def test_a_type_receives_the_operand(self):
        self.check(
            "f16_to_f32", *VALUES, "--type", "f16=ef_f16", "--expr", "ef_f16_to_f32(x)", code=0
        )

    def test_bad_code_gets_the_compilers_message_and_a_hint(self):
        for arguments, compiler, hint in [
            (["--expr", "x"], "wrong type", "2 bytes"),
            (["--expr", "(uint8_t)x"], "wrong type", "2 bytes"),
            (["--expr", "nowhere(x)"], "nowhere", "--include"),
            (["--expr", "x +"], "expected", "hint"),
            (["--expr", "0", "--include", "absent.h"], "absent.h", "-IFOLDER"),
            (["--expr", "0", "--type", "f32=double"], "wrong size", "--type"),
            (["--expr", "({int g(float); g(x);})"], "undefined reference", "--link"),
        ]:
            done = self.refused("check", "f32_to_f16", *arguments, saying=compiler)
            self.assertIn(hint, done.stderr.splitlines()[-1])
        self.refused("check", "f32_to_f16", "--expr", "0", env={"CC": "no-cc"}, saying="no-cc")

    def test_an_integer_with_stray_high_bits_is_not_cut_down_to_a_pass(self):
        self.refused("check", "f32_to_f16", "--expr", "0x13C00", *EXACT, saying="bits set beyond")

    def test_headers_in_the_working_folder_are_found_and_nothing_is_left_behind(self):
        self.write("call.h", "#define ONE 0x3C00\n")
        temporary = self.folder / "t m p"
        temporary.mkdir()
        for expression, code in (("ONE", 0), ("TWO", 2), ("(abort(), 0)", 1)):
            headers = ["--include", "call.h", "--include", "<stdlib.h>"]
            arguments = ["check", "f32_to_f16", *headers, "--expr", expression, *EXACT]
            self.run_program(*arguments, code=code, cwd=self.folder, env={"TMPDIR": str(temporary)})
            self.assertEqual(os.listdir(temporary), [])

    def test_sources_objects_archives_and_shared_libraries_link(self):
        source = self.write("one.c", "unsigned short k = 0x3C00; int one(void) { return k; }\n")
        header = self.write("one.h", "int one(void);\n")
        built = [self.folder / name for name in ("one.o", "libone.a", "libone.so")]
        self.build("cc", "-c", source, "-o", built[0])
        self.build("ar", "rc", built[1], built[0])
        self.build("cc", "-shared", "-fPIC", "-Wl,-soname,libone.so", source, "-o", built[2])
        for file in (source, *built):
            self.check(
                "f32_to_f16", "--include", header, "--link", file, "--expr", "one()", *EXACT, code=0
            )

        by_name = ["--link", "-lone", "--cflags", f"-L{self.folder}", "--expr", "one()"]
        self.check("f32_to_f16", "--include", header, *by_name, *EXACT, code=0)

    def test_users_text_stays_text(self):
        marker = self.folder / "marker"
        expression = f"sizeof \"$(touch {marker}) `touch {marker}`\" * 0 + 'a' /* \\ ; */"
        flags = ["--cflags", "-DQ='a b' -Wall -Wextra -Werror -pedantic"]
        entry = self.check("f32_to_f16", "--expr", expression, *flags, *EXACT, code=1)
        self.assertEqual(entry["subject"], expression)
        self.assertIn("0x0061", self.replay(entry["examples"][0]["replay"]))
        self.refused(
            "check", "f32_to_f16", "--expr", "0", "--cflags", f"$(touch {marker})", saying="split"
        )
        self.assertFalse(marker.exists())


class Isolation(Case):
    def dies(self, action, *options, when="bits_of(x) == 0x3F812345", code=1):
        headers = [word for h in ("stdlib.h", "signal.h", "unistd.h") for word in ("--include", h)]
        expression = f"(({when}) ? (void)({action}) : (void)0, right_f16(x))"
        return self.check(
            "f32_to_f16", *VALUES, *headers, "--expr", expression, *ONE, *options, code=code
        )

    @pytest.mark.alone
    def test_a_crash_an_exit_and_a_hang_each_name_their_input(self):
        for action, kind, saying in [
            ("raise(SIGSEGV)", "crash", "signal 11"),
            ("_exit(0)", "crash", "exited with status 0"),
            ("pause()", "hang", "no progress"),
        ]:
            entry = self.dies(action, "--timeout", "0.5")
            self.assertIn(saying, self.findings(entry)[kind])
            self.assertEqual(
                [(e["input"], e["got"]) for e in entry["examples"]], [(["0x3F812345"], None)]
            )
            self.assertLess(entry["inputs"], 1 << 20)
            self.assertIn(saying, self.replay(entry["examples"][0]["replay"]))

    def test_a_crash_under_another_host_environment_is_a_failure(self):
        entry = self.dies("abort()", when="*(volatile float *)&x + 0x1p-40F != x")
        self.assertIn("--host-env up", self.findings(entry)["crash"])
        self.replay(entry["findings"][0]["replay"])

    def test_a_crash_while_loading_is_a_failure(self):
        header = self.write(
            "h.h", "__attribute__((constructor)) static void f(void) { __builtin_trap(); }\n"
        )
        entry = self.check("f32_to_f16", "--include", header, "--expr", "0", code=1)
        self.assertIn("loaded", self.findings(entry)["crash"])

    def test_what_a_subject_prints_stays_out_of_the_record(self):
        subject = ["--include", "stdio.h", "--expr", '(puts("pass"), 0x3C00)']
        self.check("f32_to_f16", *subject, "--range", "0x3F800000:0x3F800001", code=0)

    def test_one_thread_serves_code_that_is_not_thread_safe(self):
        shared = "({ static volatile float slot; slot = x; right_f16(slot); })"
        self.check("f32_to_f16", *VALUES, "--expr", shared, "--quick", "--threads", 1, code=0)

    def test_the_environment_set_at_load_reaches_every_thread_but_not_the_oracle(self):
        header = self.write(
            "h.h",
            "#include <fenv.h>\n"
            "__attribute__((constructor)) static void f(void) { fesetround(FE_DOWNWARD); }\n",
        )
        subject = [
            "f32_to_f16",
            *VALUES,
            "--expr",
            "f16_by_float_add(x)",
            "--quick",
            "--threads",
            4,
        ]
        loaded = self.check(*subject, "--include", header, code=1)
        asked = self.check(*subject, "--host-env", "down", code=1)
        self.assertEqual(
            (loaded["mismatches"], loaded["host_env"]), (asked["mismatches"], "rounding down")
        )
        self.assertIn("loading it set", loaded["notes"][0])

    def test_an_environment_set_lazily_in_the_first_call_is_not_undone(self):
        lazy = "({ static int n; if (!n) n = !fesetround(FE_DOWNWARD); f16_by_float_add(x); })"
        subject = [*VALUES, "--include", "fenv.h", "--expr", lazy, "--quick"]
        self.assertIn("calling it set", self.check("f32_to_f16", *subject, code=1)["notes"][0])


class OwnLibraries(Plain):
    def test_a_subject_gets_its_own_broken_function_and_not_the_right_one_in_our_process(self):
        source = self.write("m.c", "float fdimf(float x, float y) { return x + y + 1; }\n")
        library = self.folder / "libbroken.so"
        self.build("cc", "-shared", "-fPIC", source, "-o", library)
        subject = [
            "f32_to_f16",
            *VALUES,
            "--cflags",
            "-fno-builtin",
            "--expr",
            "right_f16(fdimf(x, 0))",
            *ONE,
        ]
        self.check(*subject, code=0)
        self.check(*subject, "--link", library, code=1)


@pytest.mark.alone
class Pipes(Case):
    def served(self, fault, code):
        command = shlex.join([str(BUILD / "tests/server"), "f32_to_f16", "portable", fault])
        return self.check(
            "f32_to_f16", "--exec", command, *ONE, "--quick", "--timeout", 2, code=code
        )

    def test_a_right_program_passes(self):
        self.assertEqual(self.served("none", 0)["inputs"], 1 << 20)

    def test_each_breach_of_the_protocol_is_an_error_that_names_it(self):
        for fault, saying in [
            ("short", "short reply"),
            ("exit", "early exit: the subject exited with status 3"),
            ("chatter", 'stray output where a reply should start: "converting...\\n'),
            ("farewell", '"done\\n"'),
        ]:
            self.assertIn(saying, self.served(fault, 2)["reason"])
        self.refused("check", "f32_to_f16", "--exec", "no-such-program", saying="cannot start")
        self.refused("check", "f32_to_f16", "--exec", "cat", *ONE, saying="f32_to_f16/exec")

    @pytest.mark.medium
    def test_a_crash_and_a_hang_name_their_input(self):
        for fault in ("crash", "hang"):
            self.assertIn("0x3F800123", self.findings(self.served(fault, 1))[fault])


class NumPy(Case):
    def setUp(self):
        super().setUp()
        self.need_module("numpy")

    def python(self, expression, *options, code):
        return self.check(
            "f32_to_f16", "--python", expression, *ONE, "--quick", *options, code=code
        )

    def test_casts_are_one_liners_and_may_print(self):
        self.python("(n := x.size) == 7 and print(n) or x.astype(np.float16)", code=0)
        self.check("f16_to_f32", "--type", "f16=np.float16", "--python", "x.astype('f4')", code=0)

    def test_an_exception_is_shown_as_it_is(self):
        self.assertIn("ZeroDivisionError: division by zero", self.python("1 / 0", code=2)["reason"])
        self.assertIn(
            "No module named 'absent'", self.python("x", "--import", "absent", code=2)["reason"]
        )
        self.assertIn("SyntaxError", self.python("x +", code=2)["reason"])

    def test_a_result_of_the_wrong_type_or_shape_is_an_error(self):
        self.assertIn("float32", self.python("x", code=2)["reason"])
        self.assertIn("shape", self.python("np.float16(1)", code=2)["reason"])

    def test_it_gets_the_shape_pass(self):
        entry = self.python("np.sort(x.astype(np.float16))", code=1)
        self.assertIn("length 2", self.findings(entry)["shape"])
