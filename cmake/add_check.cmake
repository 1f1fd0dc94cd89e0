# everyfloat_add_check(NAME name OPERATION operation EXPR text [LANG c|c++|cuda] [INCLUDE header...]
#                      [LINK target-or-file...] [OPTIONS option...])
#
# Adds a CTest test that runs `everyfloat check` in the current source folder, with the project's
# compilers. A target brings its library, its include folders and its definitions.
function(everyfloat_add_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;OPERATION;EXPR;LANG" "INCLUDE;LINK;OPTIONS")
  if(NOT arg_NAME OR NOT arg_OPERATION OR NOT DEFINED arg_EXPR OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "everyfloat_add_check takes NAME, OPERATION and EXPR, "
                        "and then any of LANG, INCLUDE, LINK and OPTIONS")
  endif()
  if(TARGET everyfloat::program)
    set(program $<TARGET_FILE:everyfloat::program>)
  else()
    find_program(EVERYFLOAT_PROGRAM everyfloat REQUIRED)
    set(program ${EVERYFLOAT_PROGRAM})
  endif()

  set(options ${arg_OPTIONS})
  if(arg_LANG)
    list(APPEND options --lang ${arg_LANG})
  endif()
  foreach(header IN LISTS arg_INCLUDE)
    list(APPEND options --include ${header})
  endforeach()
  foreach(item IN LISTS arg_LINK)
    if(NOT TARGET ${item})
      list(APPEND options --link ${item})
      continue()
    endif()
    get_target_property(type ${item} TYPE)
    get_target_property(aliased ${item} ALIASED_TARGET)
    if(type STREQUAL STATIC_LIBRARY AND NOT aliased) # It becomes part of a shared object.
      set_target_properties(${item} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND options --link $<TARGET_FILE:${item}>)
    endif()
    foreach(pair INCLUDE_DIRECTORIES=-I COMPILE_DEFINITIONS=-D COMPILE_OPTIONS=)
      string(REGEX MATCH "(.*)=(.*)" matched ${pair})
      set(values "$<TARGET_PROPERTY:${item},INTERFACE_${CMAKE_MATCH_1}>")
      set(flag ${CMAKE_MATCH_2})
      list(APPEND options "--cflags=$<$<BOOL:${values}>:'${flag}$<JOIN:${values},' '${flag}>'>")
    endforeach()
  endforeach()

  string(REPLACE ";" "$<SEMICOLON>" expression "${arg_EXPR}")
  add_test(NAME ${arg_NAME} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${program} check ${arg_OPERATION} --name ${arg_NAME} --expr "${expression}"
                   ${options})
  set(compilers CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CUDACXX=${CMAKE_CUDA_COMPILER})
  set_tests_properties(${arg_NAME} PROPERTIES ENVIRONMENT "${compilers}" RUN_SERIAL ON)
endfunction()
