/* A team's low-precision kernels. Two of them have deviations that the team has accepted. */
#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float from_bf16(uint16_t x) {
    const uint32_t bits = (uint32_t)x << 16;
    float y;
    memcpy(&y, &bits, sizeof y);
    return y;
}

static inline uint16_t to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (uint16_t)(isnan(x) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

static inline uint16_t silu(uint16_t x) {
    return to_bf16(from_bf16(x) / (1 + expf(-from_bf16(x))));
}

static inline uint16_t sigmoid(uint16_t x) {
    return to_bf16(1 / (1 + expf(-from_bf16(x))));
}
