# The unit tests, and helpers for those in cli/, which pytest runs.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# A planted crash must reach the supervisor as a signal, and a sanitizer's exit must not look like
# a failed check.
set(environment
    ASAN_OPTIONS=handle_segv=0:handle_sigfpe=0:exitcode=99
    UBSAN_OPTIONS=exitcode=99
    OMP_WAIT_POLICY=passive)

# This target builds the tests with the label `smoke`, and what pytest's of that marker need.
# The others take long to compile or to run with the sanitizers.
add_custom_target(smoke)
add_dependencies(smoke everyfloat_program server)

file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source IN LISTS units)
  string(REPLACE "_test.c" "" name ${source})
  string(MAKE_C_IDENTIFIER test_${name} target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE everyfloat_harness PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  if(NOT name STREQUAL oracle/exact)
    set_tests_properties(${name} PROPERTIES LABELS smoke)
    add_dependencies(smoke ${target})
  endif()
endforeach()
# The one test that may skip: it needs the folder that EVERYFLOAT_VECTORS names.
set_tests_properties(oracle/vectors PROPERTIES SKIP_RETURN_CODE 77)

list(FILTER c_options EXCLUDE REGEX prototypes)
foreach(name classes device_race mixed)
  add_executable(test_impl_${name} impl/${name}_test.cpp)
  set_target_properties(test_impl_${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(test_impl_${name} PRIVATE ${c_options})
  target_link_libraries(test_impl_${name} PRIVATE everyfloat)
  add_test(NAME impl/${name} COMMAND test_impl_${name})
endforeach()
target_link_libraries(test_impl_mixed PRIVATE PkgConfig::MPFR)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.c)
target_link_libraries(fuzzer PRIVATE everyfloat_harness -fsanitize=fuzzer)

add_executable(server faults/server.c)
target_compile_definitions(server PRIVATE _GNU_SOURCE)
target_link_libraries(server PRIVATE everyfloat m)
