/* The function that docs/tutorial.md ends with. */
#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    if (isnan(x)) {
        return 0x7FC0;
    }
    const uint32_t odd = bits >> 16 & 1;
    return (uint16_t)((bits + 0x7FFF + odd) >> 16);
}
