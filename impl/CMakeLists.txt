add_library(everyfloat dispatch.c)
add_library(everyfloat::everyfloat ALIAS everyfloat)
target_include_directories(everyfloat PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(everyfloat PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Compiles kernels.c for one instruction set.
function(everyfloat_add_path name)
  add_library(everyfloat_${name} OBJECT kernels.c)
  target_include_directories(everyfloat_${name} PRIVATE include)
  target_compile_options(everyfloat_${name} PRIVATE -O3 -DEF_KERNELS=ef_${name}_ ${ARGN})
  target_sources(everyfloat PRIVATE $<TARGET_OBJECTS:everyfloat_${name}>)
endfunction()

everyfloat_add_path(portable -DEF_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  everyfloat_add_path(f16c -mavx -mf16c)
  everyfloat_add_path(avx2 -mavx2 -mf16c)
  everyfloat_add_path(avx512 -mavx512bw -mavx512vl -mf16c -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  everyfloat_add_path(neon)
endif()

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(everyfloat.pc.in everyfloat.pc @ONLY)
install(TARGETS everyfloat)
install(DIRECTORY include/everyfloat TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/everyfloat.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
