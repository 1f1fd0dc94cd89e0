# What find_package(everyfloat) loads. docs/ci.md lists the targets.
include(${CMAKE_CURRENT_LIST_DIR}/everyfloat-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_check.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/runtime_register.cmake)
if(NOT TARGET everyfloat::runtime)
  add_library(everyfloat::runtime ALIAS everyfloat::runtime_${EVERYFLOAT_REGISTER})
endif()
