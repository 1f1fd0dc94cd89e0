"""The packages and the CMake files, used as a user does, with no checkout at hand."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, Plain

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
%s
enable_testing()
add_executable(example library.c)
target_link_libraries(example PRIVATE everyfloat::everyfloat everyfloat::runtime)
add_library(mine STATIC mine.c)
target_include_directories(mine PUBLIC "my headers")
target_compile_definitions(mine PUBLIC SIGN=0x8000)
target_link_libraries(mine PUBLIC everyfloat::everyfloat)
everyfloat_add_check(NAME right OPERATION f16_neg INCLUDE mine.h LINK mine OPTIONS --array
                     EXPR "for (size_t i = 0; i < n; i++) out[i] = flip(x[i], SIGN)")
everyfloat_add_check(NAME wrong OPERATION f16_abs INCLUDE mine.h LINK mine EXPR "flip(x, SIGN)")
"""


def try_program(case, program):
    """`verify` and each kind of `check`, from a folder that holds only what a user has."""
    work = case.folder / "work"
    shutil.copytree("examples", work)

    def run(*arguments, code=0, text=None):
        done = subprocess.run(
            [program, *arguments], cwd=work, input=text, capture_output=True, text=True
        )
        case.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    run("verify", "f16_*", "--quick", "--device=cpu", "--html=report.html")
    case.assertIn("Operations by subject", (work / "report.html").read_text())
    run("check", "f32_to_bf16", "--include=my_bf16.h", "--expr=to_bf16(x)", "--quick", code=1)
    run("check", "f32_to_bf16", "--lang=c++", "--include=bfloat.hpp", "--expr=Bfloat(x)", "--quick")
    atomic = ["--lang=cuda", "--include=my_atomics.cuh", "--expr=atomicAdd(p, x)", "--quick"]
    run("check", "u8_atomic_add", *atomic, code=1)
    run("check", "bf16_to_f32", "--exec=python3 widen_bf16.py", "--quick")
    run("check", "f16_neg", "--python=x ^ 0x8000", "--quick")
    run("check", "e4m3_add", "--vectors=-", text=run("vectors", "e4m3_add"))


def try_project(case, finding, *options):
    project = case.folder / "project"
    (project / "my headers").mkdir(parents=True)
    shutil.copy("examples/library.c", project)
    (project / "CMakeLists.txt").write_text(PROJECT % finding)
    (project / "my headers/mine.h").write_text(
        "#include <everyfloat/types.h>\nuint16_t flip(int, int);\n"
    )
    (project / "mine.c").write_text(
        '#include "mine.h"\n#include <everyfloat/array.h>\n'
        "uint16_t flip(int x, int m) { return ef_path_name(EF_PATH_PORTABLE) ? x ^ m : 0; }\n"
    )
    case.build("cmake", "-S", project, "-B", project / "build", *options)
    case.build("cmake", "--build", project / "build", "-j2")
    case.build(project / "build/example")
    done = subprocess.run(
        ["ctest", "--output-on-failure"], cwd=project / "build", capture_output=True, text=True
    )
    case.assertRegex(done.stdout, r"(?s)right \.+ +Passed.*wrong \.+\*+Failed.*FAIL  f16_abs")
    return project / "build"


def repository(case):
    """The working tree, as a git URL."""
    origin = case.folder / "origin"
    for name in case.build("git", "ls-files", "-co", "--exclude-standard").splitlines():
        if Path(name).exists():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, origin / name)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "all"]):
        case.build(*git, *command)
    return origin


@pytest.mark.alone  # cpack runs make, which may link the program again.
@pytest.mark.medium
class Packages(Plain):
    def test_the_deb_and_the_tarball_hold_a_whole_product(self):
        self.need_tool("dpkg-deb")
        self.need_module("numpy")
        self.build("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "out")
        (deb,), (tarball,) = self.folder.glob("out/*.deb"), self.folder.glob("out/*.tar.gz")
        self.assertIn("libmpfr6", self.build("dpkg-deb", "--field", deb, "Depends"))
        self.build("dpkg-deb", "--extract", deb, self.folder / "root")
        shutil.unpack_archive(tarball, self.folder / "tar")
        shutil.rmtree(self.folder / "out")
        prefix, (other,) = self.folder / "root/usr", self.folder.glob("tar/*")
        listing = [{p.relative_to(top) for p in top.rglob("*")} for top in (prefix, other)]
        self.assertEqual(*listing)
        try_program(self, prefix / "bin/everyfloat")
        try_project(self, "find_package(everyfloat 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={other}")
        self.assertIn("shard", (prefix / "share/man/man1/everyfloat.1").read_text())
        for line, offered in [
            ("me", "merge"),
            ("check bf16_fm", "bf16_fma bf16_fmod"),
            ("verify --shar", "--shard"),
            ("check x --round od", "odd"),
        ]:
            script = f"""source {prefix}/share/bash-completion/completions/everyfloat
                COMP_WORDS=(everyfloat {line}) COMP_CWORD={len(line.split())}
                _everyfloat; echo "${{COMPREPLY[@]}}" """
            self.assertEqual(self.build("bash", "-c", script).strip(), offered)


@pytest.mark.alone
@pytest.mark.slow
class FromGit(Plain):
    def test_the_library_is_fetched_without_mpfr_and_the_program_outlives_its_checkout(self):
        self.need_tool("git")
        self.need_module("numpy")
        origin, checkout, prefix = (
            repository(self),
            self.folder / "checkout",
            self.folder / "prefix",
        )
        self.build("git", "clone", origin.as_uri(), checkout)
        self.build("cmake", "-S", checkout, "-B", checkout / "build", "-DEVERYFLOAT_CUDA=OFF")
        self.build("cmake", "--build", checkout / "build", "-j2")
        self.build("cmake", "--install", checkout / "build", "--prefix", prefix)
        shutil.rmtree(checkout)
        try_program(self, prefix / "bin/everyfloat")
        fetch = f"""include(FetchContent)
            FetchContent_Declare(everyfloat GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(everyfloat)"""
        built = try_project(self, fetch, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertNotIn(
            "mpfr", (built / "CMakeCache.txt").read_text().lower().replace("which needs mpfr", "")
        )
