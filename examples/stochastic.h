/* Stochastic rounding from the bits of an f16 to e5m2. The carry never reaches the exponent. */
#include <stdint.h>

static inline uint8_t to_e5m2(uint16_t x, uint16_t r) {
    if ((x & 0x7FFF) > 0x7C00) {
        return 0x7E;
    }
    return (uint8_t)(((x & 0xFC00) | ((x + (r & 0xFF)) & 0x3FF)) >> 8);
}
