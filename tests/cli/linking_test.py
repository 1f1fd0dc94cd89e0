"""The code that runs is the code that was named, and it cannot change the oracle."""

import os
import shutil

import pytest
from support import PYTHON, Plain

NEAR_ONE = ["--range", "1:1.001"]
LIBM = """
float sqrtf(float x) { return x < 0 ? (x - x) / (x - x) : 42; }
float fabsf(float x) { return 42; }
float expf(float x) { return 42; }
"""
# MPFR's exponent range is per thread, and this narrows it. 2^-24 is right for exp(-17).
WITH_MPFR = """
#include <ctype.h>
#include <mpfr.h>
static float narrowed_exp(float x) {
    MPFR_DECL_INIT(r, 24);
    mpfr_set_emin(EMIN);
    mpfr_set_flt(r, isalpha(x > 0) ? 0 : x, MPFR_RNDN);
    mpfr_subnormalize(r, mpfr_exp(r, r, MPFR_RNDN), MPFR_RNDN);
    return mpfr_get_flt(r, MPFR_RNDN);
}
"""


def shared_library(case, name, text, *flags):
    path = case.folder / name
    path.parent.mkdir(exist_ok=True)
    case.build("cc", "-shared", "-fPIC", *flags, case.write("library.c", text), "-o", path)
    return path


class SuppliedFunctions(Plain):
    def test_no_builtin_stands_in_for_one(self):
        source = self.write("m.c", LIBM)
        self.build("cc", "-c", "-fPIC", source, "-o", self.folder / "m.o")
        self.build("ar", "rc", self.folder / "libwrong.a", self.folder / "m.o")
        library = shared_library(self, "libmine.so", LIBM)
        inside = self.write("inside.h", "#include <math.h>\n#define ABS(x) fabsf(x)\n")
        absolute = ["f32_abs", *NEAR_ONE, "--include", inside, "--expr", "ABS(x)"]
        self.assertIn("builtin", self.check(*absolute, code=0)["notes"][0])
        for options in [
            ["--link", source],
            ["--link", self.folder / "libwrong.a"],
            ["--link", library],
            ["--link=-lwrong", f"--cflags=-L{self.folder}"],
            [f"--cflags=-L{self.folder} -lmine"],
            ["--include", source],
        ]:
            with self.subTest(options):
                self.check(*absolute, *options, code=1)
        self.check(*absolute, env={"LD_PRELOAD": str(library)}, code=1)
        for flags in ["-flto", "-s", "-ffunction-sections -Wl,--gc-sections"]:
            dropped = ["--link", source, f"--cflags={flags}"]
            self.check("f32_sqrt", *NEAR_ONE, "--expr=sqrtf(x)", *dropped, code=1)

    def test_no_builtin_stands_in_behind_a_name_of_the_cpp_library(self):
        library = shared_library(self, "libmine.so", LIBM)
        subject = ["f32_abs", *NEAR_ONE, "--lang=c++", "--include=cmath", "--expr=std::abs(x)"]
        self.assertIn("builtin", self.check(*subject, code=0)["notes"][0])
        self.check(*subject, "--link", library, code=1)

    def test_a_librarys_thread_local_variable_is_no_obstacle(self):
        library = shared_library(self, "libmode.so", "__thread int mode;")
        header = self.write("mode.h", "extern __thread int mode;")
        subject = ["--include", header, "--link", library, "--expr=x ^ 0x8000 ^ mode"]
        self.check("f16_neg", *subject, code=0)

    def test_a_builtin_that_stands_in_for_the_c_library_is_noted(self):
        for operation, call in [("f32_sqrt", "sqrtf(x)"), ("f32_abs", "fabsf(x)")]:
            subject = [operation, *NEAR_ONE, "--expr", call]
            self.assertIn("builtin", self.check(*subject, code=0)["notes"][0])
            called = self.check(*subject, "--cflags=-fno-builtin", code=0)
            self.assertNotIn("builtin", " ".join(called["notes"]))
            self.assertIn("libm", called["symbols"][call[:-3]])

    def test_a_libm_with_the_systems_soname_is_the_one_that_runs(self):
        own = shared_library(self, "own/libm.so.6", LIBM, "-Wl,-soname,libm.so.6")
        subject = ["f32_exp", *NEAR_ONE, "--max-ulp=1", "--expr=expf(x)"]
        self.assertNotEqual(self.check(*subject, code=0)["symbols"]["expf"], str(own))
        self.assertEqual(self.check(*subject, "--link", own, code=1)["symbols"]["expf"], str(own))

    def test_a_library_that_would_load_from_another_file_gives_no_answer(self):
        soname = "-Wl,-soname,libk.so.1"
        shared_library(self, "libk.so.1", "int k(int x) { return x ^ 0x8000; }", soname)
        newer = shared_library(self, "libk.so", "int k(int x) { return 0; }", soname)
        subject = ["f16_neg", "--link", newer, "--expr=({ int k(int); k(x); })"]
        self.refused("check", *subject, saying="soname")

    def test_the_systems_vector_form_of_one_gives_no_answer(self):
        subject = ["f32_exp", *NEAR_ONE, "--max-ulp=4", "--expr=expf(x)", "--cflags=-Ofast"]
        wrong = ["--link", shared_library(self, "libmine.so", LIBM)]
        self.assertIn(self.run_any("check", *subject, *wrong).returncode, (1, 2))
        self.check(*subject, *wrong, "--cflags=-fno-tree-vectorize", code=1)


class OracleApart(Plain):
    def test_a_subject_that_uses_mpfr_has_its_own(self):
        subject = ["f32_exp", "--include", self.write("mp.h", WITH_MPFR), "--link=-lmpfr"]
        subject += ["--expr=narrowed_exp(x)", "--range=-103.5:-103.4"]
        self.check(*subject, "--cflags=-DEMIN=-148", code=0)
        self.check(*subject, "--cflags=-DEMIN=-140", code=1)

    def test_a_preloaded_library_reaches_the_subject_and_not_the_oracle(self):
        wrong = "double exp(double x) { return 3; } float expf(float x) { return 3; }"
        env = {"LD_PRELOAD": str(shared_library(self, "libpre.so", wrong))}
        subject = ["f32_exp", "--range=1:1.01", "--expr=expf(x)"]
        entry = self.check(*subject, env=env, code=1)
        self.assertEqual((entry["oracle"], entry["mismatches"]), ("filter", entry["inputs"]))
        self.replay(entry["examples"][0]["replay"])

    def test_a_subjects_threads_keep_their_rounding_to_themselves(self):
        spoil = '_Pragma("omp parallel") if (omp_get_thread_num()) fesetround(FE_UPWARD);'
        loop = "for (size_t i = 0; i < n; i++) out[i] = x[i] ^ 0x8000"
        headers = ["--include=omp.h", "--include=fenv.h", "--cflags=-fopenmp"]
        subject = ["bf16_neg", "--array", "--quick", *headers, "--expr", spoil + loop]
        self.assertEqual(self.check(*subject, code=0)["notes"], [])


class Builds(Plain):
    def test_address_sanitizer_needs_nothing_more(self):
        table = "static const uint16_t flips[] = {0x8000, 0x8000};\n"
        subject = ["f16_neg", "--include", self.write("t.h", table), "--cflags=-fsanitize=address"]
        self.check(*subject, "--expr=x ^ flips[x % 2]", code=0)
        past = "--expr=x ^ ((const volatile uint16_t *)flips)[x == 7 ? x - 5 : 0]"
        self.assertIn("0x0007", self.findings(self.check(*subject, past, code=1))["crash"])

    def test_clangs_sanitizers_need_nothing_more(self):
        self.need_tool("clang")
        for sanitizer in ("address", "undefined"):
            subject = ["f16_neg", "--expr=(x + 1 - 1) ^ 0x8000", f"--cflags=-fsanitize={sanitizer}"]
            self.check(*subject, env={"CC": "clang"}, code=0)

    @pytest.mark.medium
    def test_the_same_code_has_one_digest_in_any_folder_and_under_any_instrument(self):
        source = "#include <assert.h>\nint k(int x) { assert(x >= 0); return x ^ %s; }\n"
        for flags in ("-g", "-fsanitize=undefined", "--coverage"):
            codes = []
            for folder, sign in [("a", "0x8000"), ("other/b", "0x8000"), ("c", "0x8001")]:
                (self.folder / folder).mkdir(parents=True, exist_ok=True)
                link = ["--link", self.write(f"{folder}/k.c", source % sign), "--cflags", flags]
                subject = ["f16_neg", "--expr=({ int k(int); k(x); })", *link, "--shard=1/2"]
                codes.append(self.check(*subject, code=int(folder == "c"))["part"]["code"])
            self.assertEqual(codes[0], codes[1])
            self.assertNotEqual(codes[0], codes[2])

    def test_a_compiler_and_an_interpreter_may_have_spaces_in_their_paths(self):
        self.need_module("numpy")
        tools = self.folder / "my tools"
        tools.mkdir()
        for name, target in [("cc", shutil.which("cc")), ("python", shutil.which(PYTHON))]:
            self.write(f"my tools/{name}", f'#!/bin/sh\nexec "{target}" "$@"\n').chmod(0o755)
        env = {"CC": str(tools / "cc"), "PYTHON": str(tools / "python")}
        for kind in ("--expr", "--python"):
            self.check("f16_neg", kind, "x ^ 0x8000", "--quick", env=env, code=0)

    @pytest.mark.alone
    @pytest.mark.smoke
    def test_a_failed_check_leaves_nothing_in_shared_memory(self):
        """LLVM's OpenMP registers each process there, as this subject's worker does by hand."""
        register = """({ char p[99]; sprintf(p, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", getpid(),
            getuid()); fclose(fopen(p, "w")); abort(); 0; })"""
        headers = [f"--include={h}.h" for h in ("stdio", "stdlib", "unistd")]
        before = set(os.listdir("/dev/shm"))
        self.check("e2m1_neg", *headers, "--expr", register, code=1)
        self.assertEqual({n for n in os.listdir("/dev/shm") if "KMP" in n} - before, set())

    @pytest.mark.alone
    @pytest.mark.smoke
    def test_no_kind_of_run_leaves_anything_in_shared_memory(self):
        """Only a program that was built with LLVM's OpenMP can fail this."""
        subject = ["f16_neg", "--include=stdlib.h", "--include=unistd.h", "--quick"]
        before = set(os.listdir("/dev/shm"))
        self.run_program("verify", "f16_to_f32/array", "u8_atomic_add/cpu", "--quick", code=0)
        self.check(*subject, "--expr=x", code=1)
        for action in ("abort()", "_exit(0)", "pause()"):
            expression = f"({{ if (x == 7) {action}; x ^ 0x8000; }})"
            self.check(*subject, "--expr", expression, "--timeout=0.5", code=1)
        self.assertEqual({n for n in os.listdir("/dev/shm") if "KMP" in n} - before, set())
