pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# A planted crash must reach the supervisor as a signal, and a sanitizer's exit must not look like
# a failed check.
set(environment
    EVERYFLOAT=$<TARGET_FILE:everyfloat_program>
    EVERYFLOAT_BUILD=${PROJECT_BINARY_DIR}
    ASAN_OPTIONS=handle_segv=0:handle_sigfpe=0:exitcode=99
    UBSAN_OPTIONS=exitcode=99
    OMP_WAIT_POLICY=passive)

file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source IN LISTS units)
  string(REPLACE "_test.c" "" name ${source})
  string(MAKE_C_IDENTIFIER test_${name} target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE everyfloat_harness PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()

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

# Each class of a test file is one test. Sanitized builds leave out those that derive from Plain.
file(GLOB scripts CONFIGURE_DEPENDS cli/*_test.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  # A test that stresses atomics, or waits on a clock, gets both cores and OpenMP's own defaults.
  set(cores 1)
  set(variables ${environment})
  if(NOT script MATCHES "/(arithmetic|diff|verdicts|faults|flags|machines|math|runtime|vectors)_test.py$")
    set(cores 2)
    list(FILTER variables EXCLUDE REGEX ^OMP_)
  endif()
  file(STRINGS ${script} classes REGEX "^class ")
  foreach(line IN LISTS classes)
    string(REGEX MATCH "^class ([A-Za-z0-9]+)\\((.*)\\)" matched ${line})
    set(class ${CMAKE_MATCH_1})
    if(NOT (EVERYFLOAT_SANITIZE AND CMAKE_MATCH_2 STREQUAL Plain))
      add_test(NAME cli/${class} COMMAND Python3::Interpreter -B ${script} ${class}
               WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
      set_tests_properties(cli/${class} PROPERTIES
        ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77 PROCESSORS ${cores} TIMEOUT 600)
    endif()
  endforeach()
endforeach()
