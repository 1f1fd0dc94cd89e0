# everyfloat_add_check(NAME name OPERATION operation EXPR text [LANG c|c++|cuda] [INCLUDE header...]
#                      [LINK target-or-file...] [OPTIONS option...])
#
# Adds a CTest test that runs `everyfloat check` in the current source folder. The expression is
# built as a source file of this folder would be, in a target that links the targets of LINK.
#
# Only CMake knows all that a target brings with it, so it is asked. Each check has a probe: a
# module with one empty source, which links those targets. A launcher reads the probe's compile and
# link commands, and in place of the module it writes them down as options for everyfloat.
cmake_policy(VERSION 3.21)

# A subject is a shared object, so every archive and object that goes into it must be built as
# position-independent. Any word of a generator expression may name one.
function(_everyfloat_make_position_independent)
  set(pending ${ARGN})
  set(seen "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending name)
    if(name IN_LIST seen OR NOT TARGET ${name})
      continue()
    endif()
    list(APPEND seen ${name})
    get_target_property(aliased ${name} ALIASED_TARGET)
    get_target_property(imported ${name} IMPORTED)
    get_target_property(type ${name} TYPE)
    if(aliased)
      list(APPEND pending ${aliased})
    elseif(NOT imported AND type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
      set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT
                     SOURCES INTERFACE_SOURCES)
      get_property(value TARGET ${name} PROPERTY ${property})
      string(REGEX MATCHALL "([A-Za-z0-9_.+-]|::)+" names "${value}")
      list(APPEND pending ${names})
    endforeach()
  endwhile()
endfunction()

# Sets `language` to that of the probe, or to nothing if the project has none, and `filter` to what
# the launcher must leave out if that is not the language of the check's compiler.
function(_everyfloat_pick_language wanted)
  set(language "" PARENT_SCOPE)
  foreach(candidate ${wanted} CXX C CUDA)
    if(CMAKE_${candidate}_COMPILER_LOADED)
      set(language ${candidate} PARENT_SCOPE)
      if(candidate STREQUAL wanted)
        set(filter none PARENT_SCOPE)
      elseif(candidate STREQUAL "CUDA")
        set(filter from-nvcc PARENT_SCOPE)
      else()
        set(filter other-language PARENT_SCOPE)
      endif()
      return()
    endif()
  endforeach()
endfunction()

# The further arguments are what the probe links.
function(_everyfloat_add_probe probe language filter)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/everyfloat_probes")
  set(suffix_C c)
  set(suffix_CXX cpp)
  set(suffix_CUDA cu)
  set(source "${folder}/everyfloat_probe.${suffix_${language}}")
  file(CONFIGURE OUTPUT "${source}" CONTENT "extern int everyfloat_probe;\n")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/add_check_launcher" "${folder}/launcher" COPYONLY)
  separate_arguments(compiler UNIX_COMMAND "compiler ${CMAKE_${language}_COMPILER_ARG1}")
  list(LENGTH compiler compiler_words)

  add_library(${probe} MODULE "${source}")
  target_link_libraries(${probe} PRIVATE ${ARGN})
  set_target_properties(${probe} PROPERTIES
    RULE_LAUNCH_COMPILE "bash \"${folder}/launcher\" compile ${compiler_words} ${filter}"
    RULE_LAUNCH_LINK "bash \"${folder}/launcher\" link ${compiler_words} ${filter}"
    LINKER_LANGUAGE ${language} LIBRARY_OUTPUT_DIRECTORY "${folder}" PREFIX "" SUFFIX .options
    DEFINE_SYMBOL "" DISABLE_PRECOMPILE_HEADERS ON UNITY_BUILD OFF LINK_WHAT_YOU_USE OFF
    CXX_SCAN_FOR_MODULES OFF CUDA_SEPARABLE_COMPILATION OFF CUDA_RESOLVE_DEVICE_SYMBOLS OFF
    CUDA_RUNTIME_LIBRARY None BUILD_WITH_INSTALL_RPATH OFF BUILD_RPATH_USE_ORIGIN OFF
    SKIP_BUILD_RPATH OFF EXPORT_COMPILE_COMMANDS OFF)
  # Each of these would put its own words before the compiler's.
  foreach(wrapper COMPILER_LAUNCHER LINKER_LAUNCHER CLANG_TIDY CPPCHECK CPPLINT
                  INCLUDE_WHAT_YOU_USE)
    set_property(TARGET ${probe} PROPERTY ${language}_${wrapper})
  endforeach()

  # Imported targets are visible only now, and the others may gain dependencies until the end.
  _everyfloat_make_position_independent(${probe})
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                            CALL _everyfloat_make_position_independent ${probe})")
endfunction()

# Sets `file` to what an item of LINK gives to --link, or to nothing if CMake is to link it. A bare
# name that is no file here is a target, perhaps one that is defined later.
function(_everyfloat_file_of item)
  set(file "${item}")
  if(TARGET "${item}")
    get_target_property(type ${item} TYPE)
    set(file "")
    if(type STREQUAL "MODULE_LIBRARY")
      set(file $<TARGET_FILE:${item}>)
    endif()
  elseif(item MATCHES "^[A-Za-z0-9_][A-Za-z0-9_:+-]*$")
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/${item}")
    if(IS_DIRECTORY "${path}" OR NOT EXISTS "${path}")
      set(file "")
    endif()
  endif()
  set(file "${file}" PARENT_SCOPE)
endfunction()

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

  # The probe's options go between these two lists, at the place of the first target.
  set(before ${program} check ${arg_OPERATION} --name ${arg_NAME})
  set(after "")
  set(targets "")
  foreach(item IN LISTS arg_LINK)
    _everyfloat_file_of("${item}")
    if(file STREQUAL "")
      list(APPEND targets ${item})
    elseif(targets STREQUAL "")
      list(APPEND before --link "${file}")
    else()
      list(APPEND after --link "${file}")
    endif()
  endforeach()
  foreach(header IN LISTS arg_INCLUDE)
    list(APPEND after --include "${header}")
  endforeach()
  if(arg_LANG)
    list(APPEND after --lang ${arg_LANG})
  endif()
  list(APPEND after ${arg_OPTIONS})

  # Without a GPU, an atomic add in CUDA is emulated by the C++ compiler.
  set(wanted C)
  if(after MATCHES "--lang[;=]c\\+\\+")
    set(wanted CXX)
  elseif(after MATCHES "--lang[;=]cuda")
    set(wanted CUDA)
    if(arg_OPERATION MATCHES "_atomic_" AND NOT after MATCHES "--device[;=]cuda")
      set(wanted CXX)
    endif()
  endif()
  _everyfloat_pick_language(${wanted})
  if(wanted STREQUAL "CUDA")
    list(APPEND before --cflags=-forward-unknown-to-host-compiler)
  endif()

  set(recorded /dev/null)
  if(language)
    string(MAKE_C_IDENTIFIER "${arg_NAME}" name)
    string(MD5 unique "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}")
    string(SUBSTRING ${unique} 0 6 unique)
    _everyfloat_add_probe(everyfloat_probe_${name}_${unique} ${language} ${filter} ${targets})
    set(recorded $<TARGET_FILE:everyfloat_probe_${name}_${unique}>)
  elseif(targets)
    message(FATAL_ERROR "everyfloat_add_check needs C, CXX or CUDA enabled to link a target")
  endif()

  list(LENGTH before count)
  set(run [[options=$(cat "$0") && eval "options=($options)" || exit 2
            exec "${@:2:$1}" "${options[@]}" "${@:$1+2}"]])
  string(REPLACE ";" "$<SEMICOLON>" expression "${arg_EXPR}")
  add_test(NAME ${arg_NAME} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
           COMMAND bash -c "${run}" "${recorded}" ${count} ${before}
                   --expr "${expression}" ${after})

  set(compilers "")
  set(variables CC CXX CUDACXX)
  set(languages C CXX CUDA)
  foreach(variable language IN ZIP_LISTS variables languages)
    if(CMAKE_${language}_COMPILER)
      list(APPEND compilers
           "${variable}='${CMAKE_${language}_COMPILER}' ${CMAKE_${language}_COMPILER_ARG1}")
    endif()
  endforeach()
  set_tests_properties(${arg_NAME} PROPERTIES ENVIRONMENT "${compilers}" RUN_SERIAL ON)
endfunction()
