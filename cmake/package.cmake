# The CMake package files, and CPack's .deb and .tar.gz.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/everyfloat)
write_basic_package_version_file(everyfloat-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT everyfloat NAMESPACE everyfloat:: FILE everyfloat-targets.cmake
        DESTINATION ${package_folder})
install(FILES cmake/everyfloat-config.cmake cmake/add_check.cmake cmake/add_check_launcher cmake/runtime_register.cmake
              ${PROJECT_BINARY_DIR}/everyfloat-config-version.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC RENAME copyright) # The name that Debian looks for.

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "the everyfloat authors")
  set(CPACK_PACKAGE_VENDOR "the everyfloat authors")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_PACKAGE_DESCRIPTION "Checks low-precision floating-point code on every input. MIT licence.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(EVERYFLOAT_HARNESS)
    # By hand, since dpkg-shlibdeps would make the optional MPI module's libraries required.
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
    string(REGEX MATCH "[0-9.]+" libc "${libc}")
    string(REGEX REPLACE ".*gomp.*" libgomp1 openmp "${OpenMP_C_LIB_NAMES}")
    string(REGEX REPLACE "^omp.*" libomp5 openmp "${openmp}")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libmpfr6, libjansson4, ${openmp}")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, binutils")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, python3-numpy, openmpi-bin")
  endif()
  include(CPack)
endif()
