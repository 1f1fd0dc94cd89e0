/* e8m0, the scale of an MX block. The byte b means 2^(b - 127), and 0xFF is NaN.
 *
 * It has no sign and no zero. As in CUDA and PyTorch, a conversion drops the sign, and gives 0x00
 * for anything below 2^-127. No result depends on the host's rounding mode, FTZ or DAZ. */
#ifndef EVERYFLOAT_E8M0_H
#define EVERYFLOAT_E8M0_H

#include "convert.h"

typedef struct ef_e8m0 {
    uint8_t bits;
} ef_e8m0;

/* Both modes to nearest send a tie upward. Overflow and Inf give NaN. */
EF_INLINE ef_e8m0 ef_f32_to_e8m0_round(float x, ef_round mode) {
    const uint32_t least = 0x400000; /* 2^-127, which is subnormal in an f32. */
    const uint32_t magnitude = ef_f32_bits_(x) & 0x7FFFFFFF;
    const uint32_t lowest_binade = 2 * (magnitude - ef_min_(magnitude, least));
    const uint32_t normalised = magnitude < 2 * least ? lowest_binade : magnitude;
    const bool is_nearest = mode == EF_ROUND_NEAREST_EVEN || mode == EF_ROUND_NEAREST_AWAY;
    const uint32_t directed = mode == EF_ROUND_UP ? 0x7FFFFF : 0;
    const ef_e8m0 result = {
        (uint8_t)ef_min_((normalised + (is_nearest ? 0x400000 : directed)) >> 23, 0xFF)};
    return result;
}

EF_INLINE ef_e8m0 ef_f32_to_e8m0(float x) {
    return ef_f32_to_e8m0_round(x, EF_ROUND_NEAREST_EVEN);
}

/* The same, with 2^127 for overflow and Inf. */
EF_INLINE ef_e8m0 ef_f32_to_e8m0_sat(float x) {
    const bool is_nan = (ef_f32_bits_(x) & 0x7FFFFFFF) > 0x7F800000;
    const ef_e8m0 result = {(uint8_t)ef_min_(ef_f32_to_e8m0(x).bits, is_nan ? 0xFF : 0xFE)};
    return result;
}

EF_INLINE float ef_e8m0_to_f32(ef_e8m0 x) {
    /* One more bit turns 0 into 2^-127, and Inf into a quiet NaN. */
    const bool is_at_an_end = x.bits == 0 || x.bits == 0xFF;
    return ef_f32_from_bits_((uint32_t)x.bits << 23 | (is_at_an_end ? 0x400000 : 0));
}

#endif
