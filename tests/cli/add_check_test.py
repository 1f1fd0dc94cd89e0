"""everyfloat_add_check, on the kinds of target that projects have."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, PROGRAM, Plain

START = f"""
cmake_minimum_required(VERSION 3.21)
project(user %s)
include("{Path.cwd()}/cmake/add_check.cmake")
set(EVERYFLOAT_PROGRAM "{PROGRAM}" CACHE FILEPATH "")
enable_testing()
function(check name expression)
  everyfloat_add_check(NAME ${{name}} OPERATION e5m2_neg INCLUDE all.h EXPR "${{expression}}"
                       OPTIONS --quick ${{ARGN}})
endfunction()
"""

TARGETS = f"""
set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Werror=unused-function -pedantic-errors)
add_compile_definitions(OF_THE_FOLDER=128)
check(folder "x ^ OF_THE_FOLDER")

find_package(OpenMP REQUIRED COMPONENTS C)
add_library(parallel STATIC parallel.c)
target_link_libraries(parallel PUBLIC OpenMP::OpenMP_C)
check(openmp "parallel(x) + 0 * _OPENMP" LINK parallel)

add_library(objects OBJECT inner.c)
add_library(my::objects ALIAS objects)
check(object "inner(x)" LINK my::objects)
check(wrong "inner(x) ^ 1" LINK objects)

# Private dependencies, which come after the check: objects, an imported archive and C++.
check(transitive "outer(x)" LINK outer)
add_library(outer STATIC outer.c)
add_library(library STATIC IMPORTED)
set_target_properties(library PROPERTIES IMPORTED_LOCATION "{BUILD}/libeveryfloat.a")
add_library(hidden OBJECT inner.c)
add_library(middle STATIC $<TARGET_OBJECTS:hidden> allocates.cpp)
target_link_libraries(outer PRIVATE $<$<BOOL:ON>:middle> library)

add_library(shared SHARED inner.c)
set_target_properties(shared PROPERTIES VERSION 1.2 LIBRARY_OUTPUT_DIRECTORY "a folder")
add_library(sources INTERFACE)
target_sources(sources INTERFACE ${{CMAKE_SOURCE_DIR}}/caller.c)
target_link_libraries(sources INTERFACE shared)
check(interface "caller(x)" LINK sources)
check(file "caller(x)" LINK caller.c middle)

add_library(usage INTERFACE)
target_include_directories(usage SYSTEM INTERFACE "my headers")
target_compile_options(usage INTERFACE "SHELL:-include mask.h" "SHELL:-D ONE=1"
                       $<$<COMPILE_LANGUAGE:CXX>:-std=c++20>)
target_compile_definitions(usage INTERFACE [[TEXT="it's $a  b"]]
                           $<$<COMPILE_LANGUAGE:C>:IN_C=1> $<$<COMPILE_LANGUAGE:CXX>:IN_CXX=1>)
target_link_options(usage INTERFACE LINKER:--defsym,renamed=inner LINKER:-u,inner)
add_library(uses INTERFACE)
target_link_libraries(uses INTERFACE usage middle)
check(in_c "renamed(x) * ONE * IN_C * (sizeof TEXT == 11) * (MASK == 128)" LINK uses)
check(in_cxx "(x ^ MASK) * IN_CXX * (__cplusplus > 201703)" LINK uses LANG c++)
"""

CUDA = """
add_library(inner STATIC inner.c)
target_include_directories(inner PUBLIC "my headers")
target_compile_options(inner PUBLIC "SHELL:-include mask.h"
                       "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-DIN_CUDA=1>")
check(cuda "inner(x) * IN_CUDA * (MASK == 128)" LINK inner LANG cuda)
"""

# `mask` is a variable, so that code which is not position-independent fails to link.
FILES = {
    "all.h": """#ifdef __cplusplus
        extern "C" {
        #endif
        int parallel(int), inner(int), outer(int), caller(int), renamed(int);
        #ifdef __cplusplus
        }
        #endif
        """,
    "my headers/mask.h": "#define MASK 128\n",
    "inner.c": "int mask = 128; int inner(int x) { return x ^ mask; }\n",
    "caller.c": "int inner(int); int caller(int x) { return inner(x); }\n",
    "parallel.c": """#include <omp.h>
        int parallel(int x) { return x ^ 128 ^ !omp_get_num_procs(); }
        """,
    "outer.c": """int inner(int), allocates(void), ef_path_best(void);
        int outer(int x) { return ef_path_best() >= 0 && allocates() ? inner(x) : 0; }
        """,
    "allocates.cpp": 'extern "C" int allocates() { delete new int; return 1; }\n',
}


def failed_checks(case, folder, languages, targets, *options):
    """Builds and tests a project. Gives the names of the tests that failed, and the log."""
    project = case.folder / folder
    (project / "my headers").mkdir(parents=True)
    for name, text in {**FILES, "CMakeLists.txt": START % languages + targets}.items():
        (project / name).write_text(text.rstrip() + "\n")
    case.build("cmake", "-S", project, "-B", project / "build", *options)
    case.build("cmake", "--build", project / "build", "-j2")
    command = ["ctest", "--output-on-failure"]
    log = subprocess.run(command, cwd=project / "build", capture_output=True, text=True).stdout
    case.assertIn(f"out of {targets.count('check(')}", log)
    return re.findall(r"Test +#\d+: (\w+) \.+\*", log), log


@pytest.mark.medium
class AddCheck(Plain):
    def test_a_target_brings_all_that_it_would_bring_to_a_program(self):
        generator = ["-GNinja"] if shutil.which("ninja") else []
        failed, log = failed_checks(self, "my project", "C CXX", TARGETS, *generator)
        self.assertEqual(failed, ["wrong"], log)
        self.assertIn("FAIL  e5m2_neg", log)

    def test_a_cuda_check_gets_the_targets_cuda_options(self):
        self.need_tool("nvcc")
        failed, log = failed_checks(
            self, "project", "C CUDA", CUDA, "-DCMAKE_CUDA_ARCHITECTURES=75"
        )
        self.assertEqual(failed, [], log)
