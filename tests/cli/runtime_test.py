"""The compiler runtime symbols, through the calls that compilers really emit."""

import os

from support import BUILD, Plain

VECTOR = ["--link", BUILD / "libeveryfloat_runtime_vector.a"]
INTEGER = ["--link", BUILD / "libeveryfloat_runtime_integer.a"]
# libgcc's versions obey the host's rounding mode and ours do not, so a pass shows that ours ran.
PROOF = ["--quick", "--nan", "payload", "--host-env", "up"]


class RuntimeSymbols(Plain):
    def setUp(self):
        super().setUp()
        if os.uname().machine != "x86_64":
            self.skipTest("compilers convert inline on this machine")

    def casts(self, half, library, compiler, operations):
        for operation in operations:
            to = {"f16": half, "f32": "float", "f64": "double"}[operation[-3:]]
            # Through memory, since __fp16 may be stored but not passed.
            bits = f"({{ {half} h = x; uint16_t u; memcpy(&u, &h, 2); u; }})"
            expression = bits if to == half else f"({to})x"
            subject = ["--type", f"f16={half}", "--expr", expression, *library]
            self.check(operation, *subject, *PROOF, code=0, env={"CC": compiler})

    def has_float16(self, compiler):
        self.need_tool(compiler)
        return "__FLT16_MAX__" in self.build(compiler, "-dM", "-E", "-xc", "/dev/null")

    def test_gccs_casts_reach_ours_in_place_of_libgccs(self):
        if not self.has_float16("gcc"):
            self.skipTest("this GCC lacks _Float16")
        self.casts(
            "_Float16", VECTOR, "gcc", ["f32_to_f16", "f64_to_f16", "f16_to_f32", "f16_to_f64"]
        )
        self.check("f32_to_f16", "--expr", "(_Float16)x", *PROOF, code=1, env={"CC": "gcc"})

    def test_clangs_casts_reach_the_library_for_its_convention(self):
        library = VECTOR if self.has_float16("clang") else INTEGER
        self.casts("__fp16", library, "clang", ["f32_to_f16", "f64_to_f16", "f16_to_f32"])

    def test_the_symbols_that_no_compiler_here_emits_work_by_direct_call(self):
        for operation, name, prototype in [
            ("f32_to_bf16", "__truncsfbf2", "uint16_t {}(float)"),
            ("f64_to_bf16", "__truncdfbf2", "uint16_t {}(double)"),
            ("bf16_to_f32", "__extendbfsf2", "float {}(uint16_t)"),
            ("f32_to_f16", "__gnu_f2h_ieee", "uint16_t {}(float)"),
            ("f16_to_f32", "__gnu_h2f_ieee", "float {}(uint16_t)"),
        ]:
            expression = f"({{ {prototype.format(name)}; {name}(x); }})"
            self.check(operation, "--expr", expression, *INTEGER, *PROOF, code=0)

    def test_a_strong_definition_wins(self):
        strong = self.write("strong.c", "unsigned short __gnu_f2h_ieee(float x) { return 7; }\n")
        # The second call pulls our object into the link, weak definition and all.
        expression = (
            "({ uint16_t __gnu_f2h_ieee(float), __truncsfbf2(float);"
            " __truncsfbf2(x); __gnu_f2h_ieee(x); })"
        )
        subject = ["--expr", expression, *INTEGER, "--link", strong]
        entry = self.check("f32_to_f16", *subject, "--range", "0x0:0x0", code=1)
        self.assertEqual(entry["examples"][0]["got"], "0x0007")

    def test_cmake_picks_the_library_for_each_compiler(self):
        self.need_tool("gcc", "clang")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(user C)\n"
            f'add_subdirectory("{os.getcwd()}" everyfloat EXCLUDE_FROM_ALL)\n'
            "add_executable(user user.c)\ntarget_link_libraries(user everyfloat::runtime)\n",
        )
        self.write(
            "user.c",
            "#ifndef __FLT16_MAX__\n#define _Float16 __fp16\n#endif\n"
            "volatile double x = 1.5;\n"
            "int main(void) { volatile _Float16 h = x; return h != 1.5; }\n",
        )
        for compiler in ("gcc", "clang"):
            build = self.folder / compiler
            self.build("cmake", "-S", self.folder, "-B", build, f"-DCMAKE_C_COMPILER={compiler}")
            self.build("cmake", "--build", build)
            self.build(build / "user")
