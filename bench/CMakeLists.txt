# The baselines that bench/run times the program against.
add_library(bench_subject SHARED subject.c)
target_link_libraries(bench_subject PRIVATE everyfloat)
# arrays.py calls the array functions through this library.
target_link_options(bench_subject PRIVATE LINKER:--undefined=ef_path_best)

foreach(name mpfr_loop bare_loop math_loop block_loop flags_loop chain_judge)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE everyfloat_harness)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(bench_vector_subject SHARED vector_subject.c)
  target_include_directories(bench_vector_subject PRIVATE ..)
  add_executable(bench_vector_loop vector_loop.c)
  target_link_libraries(bench_vector_loop PRIVATE everyfloat_harness bench_vector_subject)
endif()
target_link_libraries(bench_bare_loop PRIVATE bench_subject)
target_compile_options(bench_bare_loop PRIVATE -fno-tree-vectorize)

# The library's peers. `bench/library` installs them.
pkg_check_modules(PEERS QUIET IMPORTED_TARGET openblas Imath eigen3)
find_path(FP16_INCLUDE fp16.h)
if(PEERS_FOUND AND FP16_INCLUDE)
  foreach(target bench_library bench_library_native)
    add_executable(${target} EXCLUDE_FROM_ALL library.cpp)
    target_compile_options(${target} PRIVATE -O2) # Most programs do not vectorise a scalar loop.
    target_link_libraries(${target} PRIVATE everyfloat PkgConfig::PEERS)
  endforeach()
  target_compile_options(bench_library_native PRIVATE -march=native)
endif()
