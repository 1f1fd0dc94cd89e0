# Sets EVERYFLOAT_REGISTER to where the compiler in use passes a 16-bit float: one that has
# _Float16 passes it in a vector register.
include(CheckSourceCompiles)
if(CMAKE_C_COMPILER_LOADED)
  check_source_compiles(C "_Float16 x; int main(void) { return 0; }" EVERYFLOAT_HAS_FLOAT16)
elseif(CMAKE_CXX_COMPILER_LOADED)
  check_source_compiles(CXX "_Float16 x; int main() { return 0; }" EVERYFLOAT_HAS_FLOAT16)
endif()
if(EVERYFLOAT_HAS_FLOAT16)
  set(EVERYFLOAT_REGISTER vector)
else()
  set(EVERYFLOAT_REGISTER integer)
endif()
