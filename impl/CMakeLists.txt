add_library(everyfloat dispatch.c text.c)
add_library(everyfloat::everyfloat ALIAS everyfloat)
target_include_directories(everyfloat PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(everyfloat PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A source file's options come last, so these undo any fast-math flag of a parent project.
set_source_files_properties(kernels/kernels.c text.c runtime.c PROPERTIES COMPILE_OPTIONS
                            "-fno-fast-math;-ffp-contract=off;-fno-trapping-math")

# Compiles kernels.c for one instruction set.
function(everyfloat_add_path name)
  add_library(everyfloat_${name} OBJECT kernels/kernels.c)
  target_include_directories(everyfloat_${name} PRIVATE include)
  target_compile_options(everyfloat_${name} PRIVATE -O3 -DEF_KERNELS=ef_${name}_ ${ARGN})
  target_sources(everyfloat PRIVATE $<TARGET_OBJECTS:everyfloat_${name}>)
endfunction()

everyfloat_add_path(portable -DEF_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  everyfloat_add_path(f16c -mavx -mf16c)
  everyfloat_add_path(avx2 -mavx2 -mfma -mf16c)
  everyfloat_add_path(avx512 -mavx512bw -mavx512vl -mfma -mf16c -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  everyfloat_add_path(neon)
else()
  set(pc_libraries " -lm") # For fesetround.
  target_link_libraries(everyfloat PUBLIC m)
endif()

# The compiler runtime symbols. A compiler that has _Float16 passes it in a vector register.
foreach(register integer vector)
  add_library(everyfloat_runtime_${register} STATIC runtime.c)
  target_include_directories(everyfloat_runtime_${register} PRIVATE include)
  set_target_properties(everyfloat_runtime_${register} PROPERTIES EXPORT_NAME runtime_${register}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS everyfloat_runtime_${register} EXPORT everyfloat)
endforeach()
target_compile_definitions(everyfloat_runtime_vector PRIVATE EF_IN_VECTOR_REGISTER)
include(../cmake/runtime_register.cmake)
add_library(everyfloat::runtime ALIAS everyfloat_runtime_${EVERYFLOAT_REGISTER})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(everyfloat.pc.in everyfloat.pc @ONLY)
install(TARGETS everyfloat EXPORT everyfloat)
install(DIRECTORY include/everyfloat TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/everyfloat.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
