/* Stochastic rounding as people write it, with faults that have been shipped. With NONE, each is
 * right. */
#include <everyfloat/convert.h>

#include <math.h>

enum fault {
    NONE,
    TRUNCATES,
    PLAIN_CAST,
    UNGUARDED_NAN,
    LOSES_CARRY,
    HALF_THE_NOISE,
    ONE_STRAY,
    MOVES_EXACT,
    PLAIN_TAIL,
    SWAPS_LANES
};

static inline uint32_t to_bits(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Adds 16 random bits to the pattern, and keeps its top half. */
static inline uint16_t to_bf16(float x, uint32_t r, enum fault fault) {
    const uint32_t bits = to_bits(x);
    if (isnan(x) && fault != UNGUARDED_NAN) {
        return 0x7FC0;
    }
    if (fault == PLAIN_CAST) {
        return ef_f32_to_bf16(x).bits;
    }
    const uint32_t noise = fault == TRUNCATES ? 0 : (r & 0xFFFF) >> (fault == HALF_THE_NOISE);
    const uint32_t extra = fault == MOVES_EXACT && isfinite(x);
    return (uint16_t)(((bits + noise + extra) >> 16) +
                      (fault == ONE_STRAY && bits == 0x40490FDB ? 2 : 0));
}

/* From the bits of an f16, with 8 random bits. */
static inline uint8_t to_e5m2(uint16_t x, uint32_t r, enum fault fault) {
    if ((x & 0x7FFF) > 0x7C00) {
        return 0x7E;
    }
    const uint32_t sum = x + (r & 0xFF);
    return (uint8_t)((fault == LOSES_CARRY ? (x & 0xFC00U) | (sum & 0x3FF) : sum) >> 8);
}

static inline uint32_t hidden_bits(void) {
    static _Thread_local uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 40);
}

/* As on a GPU, every other lane takes its bits in reverse. */
static inline void to_bf16_array(uint16_t *out, const float *x, const uint32_t *r, size_t n,
                                 enum fault fault) {
    for (size_t i = 0; i < n; i++) {
        uint32_t reversed = 0;
        for (int bit = 0; bit < 16; bit++) {
            reversed |= (r[i] >> bit & 1) << (15 - bit);
        }
        const size_t from = fault == SWAPS_LANES && i >= n - n % 8 && (i ^ 1) < n ? i ^ 1 : i;
        out[i] = to_bf16(x[from], i % 2 ? reversed : r[i],
                         fault == PLAIN_TAIL && i >= n - n % 8 ? PLAIN_CAST : NONE);
    }
}
