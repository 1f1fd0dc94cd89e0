// A class that is right from a float, but rounds a double twice:
//   everyfloat check f64_to_bf16 --lang c++ --include examples/bfloat.hpp --expr 'Bfloat(x)'
#include <cmath>
#include <cstdint>
#include <cstring>

class Bfloat {
  public:
    explicit Bfloat(float x) {
        std::uint32_t wide;
        std::memcpy(&wide, &x, sizeof wide);
        bits = std::isnan(x) ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
    }

  private:
    std::uint16_t bits;
};
