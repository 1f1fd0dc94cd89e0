/* The function that docs/tutorial.md starts from. */
#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}
