# The everyfloat program. All but main.c is a static library, which the tests link too.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.11)

set(CMAKE_CUDA_ARCHITECTURES "75;90" CACHE STRING "GPU architectures to compile for")
set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB adapters CONFIGURE_DEPENDS subjects/adapter/*.* python/everyfloat/_server.py)
file(GLOB page CONFIGURE_DEPENDS reports/render/page/*.*)
foreach(name adapters page)
  add_custom_command(
    OUTPUT ${generated}/${name}.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/${name}.c -DNAME=${name} "-DFILES=${${name}}"
            -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${${name}} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    VERBATIM)
endforeach()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" build_flags)
file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/everyfloat)
add_custom_target(everyfloat_build_info
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/build_info.h -DVERSION=${PROJECT_VERSION}
          "-DCOMPILER=${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}" "-DFLAGS=${build_flags}"
          -DMODULES=${modules} -P ${CMAKE_CURRENT_LIST_DIR}/build_info.cmake
  BYPRODUCTS ${generated}/build_info.h
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     base/*.c oracle/*.c results/*.c subjects/*.c sweeps/*.c request/*.c gpu_stress/*.c
     methods/*.c reports/*.c runner/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/(main|module).c$")
add_library(everyfloat_harness STATIC ${sources} ${generated}/adapters.c ${generated}/page.c)
add_dependencies(everyfloat_harness everyfloat_build_info)
target_include_directories(everyfloat_harness PUBLIC ${PROJECT_SOURCE_DIR} ${generated})
target_compile_definitions(everyfloat_harness PUBLIC _GNU_SOURCE)
target_compile_options(everyfloat_harness PRIVATE -fvisibility=hidden)
# The oracle's doubles are rounded as written, and may be vectorised.
target_compile_options(everyfloat_harness PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno)
target_link_libraries(everyfloat_harness PUBLIC
  everyfloat OpenMP::OpenMP_C PkgConfig::MPFR PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
set_source_files_properties(subjects/library/conversions.c subjects/library/arithmetic.c
                            subjects/library/quantisers.c
                            PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

# The sanitizer's calls go to gpu_stress/watch.c. The program exports those for users' atomics too.
set_source_files_properties(subjects/library/watched.c PROPERTIES
                            COMPILE_OPTIONS "-fno-sanitize=all;-fsanitize=thread;-fno-lto")

# The math filter is vectorised where GCC has glibc 2.35's libmvec to call, and is scalar elsewhere.
include(CheckLibraryExists)
check_library_exists(m _ZGVeN8v_erfc "" EVERYFLOAT_HAS_LIBMVEC)
if(EVERYFLOAT_HAS_LIBMVEC)
  set_source_files_properties(oracle/fast/filter.c PROPERTIES COMPILE_DEFINITIONS EVERYFLOAT_HAS_LIBMVEC)
endif()

if(EVERYFLOAT_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(EVERYFLOAT_CUDA AND CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_library(everyfloat_device STATIC subjects/library/device.cu)
  target_include_directories(everyfloat_device PRIVATE ${PROJECT_SOURCE_DIR} subjects/adapter)
  # No C++ runtime in the worker: a subject must be free to bring its own.
  target_compile_options(everyfloat_device PRIVATE
    -Xcompiler=-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra
    $<$<BOOL:${EVERYFLOAT_WERROR}>:-Werror=all-warnings>)
  target_link_libraries(everyfloat_device PRIVATE everyfloat CUDA::cudart_static)
  target_link_libraries(everyfloat_harness PRIVATE everyfloat_device)
  target_link_options(everyfloat_harness INTERFACE LINKER:--as-needed)
  set_source_files_properties(subjects/library/registry.c PROPERTIES
                              COMPILE_DEFINITIONS EVERYFLOAT_HAS_CUDA)
endif()

add_executable(everyfloat_program cli/main.c)
# As -fPIC, not -fPIE: copies of libc's variables here would be hidden from a deep-bound subject.
target_compile_options(everyfloat_program PRIVATE -fPIC)
target_link_libraries(everyfloat_program PRIVATE everyfloat_harness)
target_link_options(everyfloat_program PRIVATE
                    LINKER:--dynamic-list=${CMAKE_CURRENT_LIST_DIR}/exports.list)
set_target_properties(everyfloat_program PROPERTIES OUTPUT_NAME everyfloat LINKER_LANGUAGE C)
set_target_properties(everyfloat_program PROPERTIES EXPORT_NAME program)
add_executable(everyfloat::program ALIAS everyfloat_program)
install(TARGETS everyfloat_program EXPORT everyfloat)
if(SKBUILD) # pip is building the Python package, which holds the program and nothing else of ours.
  install(PROGRAMS $<TARGET_FILE:everyfloat_program> DESTINATION everyfloat/bin COMPONENT python)
  if(EVERYFLOAT_NOTICES) # Those of the libraries that ci/wheel then copies in.
    install(DIRECTORY ${EVERYFLOAT_NOTICES}/ DESTINATION everyfloat/notices COMPONENT python)
  endif()
endif()

if(EVERYFLOAT_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(EVERYFLOAT_MPI AND MPI_C_FOUND)
  add_library(everyfloat_mpi MODULE runner/mpi/module.c)
  target_compile_definitions(everyfloat_mpi PRIVATE _GNU_SOURCE)
  target_link_libraries(everyfloat_mpi PRIVATE MPI::MPI_C)
  set_target_properties(everyfloat_mpi PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(everyfloat_program everyfloat_mpi)
  install(TARGETS everyfloat_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/everyfloat)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(everyfloat_manual cli/manual/main.c)
  target_link_libraries(everyfloat_manual PRIVATE everyfloat_harness)
  set_target_properties(everyfloat_manual PROPERTIES LINKER_LANGUAGE C
                        RUNTIME_OUTPUT_DIRECTORY ${generated})
  add_custom_command(TARGET everyfloat_manual POST_BUILD
                     COMMAND everyfloat_manual ${generated}/everyfloat.1 ${generated}/everyfloat)
  install(FILES ${generated}/everyfloat.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/everyfloat
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
