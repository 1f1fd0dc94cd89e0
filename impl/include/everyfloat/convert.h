/* Scalar conversions between f32 and the narrow formats.
 *
 * Subnormals are kept. A NaN becomes a quiet NaN with the same sign and top payload bits.
 * No result depends on the host's rounding mode, FTZ or DAZ. */
#ifndef EVERYFLOAT_CONVERT_H
#define EVERYFLOAT_CONVERT_H

#include "types.h"

/* Whether a directed mode moves an inexact value of this sign away from zero. */
EF_INLINE bool ef_rounds_outward_(ef_round mode, bool negative) {
    return mode == (negative ? EF_ROUND_DOWN : EF_ROUND_UP);
}

/* A magnitude of at most 2^31, divided by 2^shift and rounded; 0 < shift < 32. */
EF_INLINE uint32_t ef_shift_round_(uint32_t x, uint32_t shift, ef_round mode, bool negative) {
    const uint32_t dropped = (UINT32_C(1) << shift) - 1;
    switch (mode) {
    case EF_ROUND_NEAREST_EVEN:
        return (x + (dropped >> 1) + ((x >> shift) & 1)) >> shift;
    case EF_ROUND_NEAREST_AWAY:
        return (x + (dropped >> 1) + 1) >> shift;
    case EF_ROUND_ODD:
        return (x >> shift) | ((x & dropped) != 0);
    default:
        return (x + (ef_rounds_outward_(mode, negative) ? dropped : 0)) >> shift;
    }
}

/* The narrow magnitude for a finite or infinite f32 magnitude. The exponent and the mantissa are
 * rounded as one integer, so that a carry out of the mantissa moves to the next binade. */
EF_INLINE uint32_t ef_narrow_magnitude_(ef_layout_ f, uint32_t x, ef_round mode, bool negative) {
    const uint32_t drop = (uint32_t)(23 - f.mantissa);
    const uint32_t rebias = (uint32_t)(127 - ef_bias_(f));
    if (rebias == 0) {
        return ef_shift_round_(x, drop, mode, negative);
    }
    const uint32_t exponent = x >> 23;
    if (exponent > rebias) {
        const uint32_t infinity = (uint32_t)ef_infinity_(f);
        const bool overflows = mode == EF_ROUND_NEAREST_EVEN || mode == EF_ROUND_NEAREST_AWAY ||
                               ef_rounds_outward_(mode, negative) || x == 0x7F800000;
        const uint32_t limit = overflows ? infinity : infinity - 1;
        const uint32_t rounded = ef_shift_round_(x - (rebias << 23), drop, mode, negative);
        return rounded < limit ? rounded : limit;
    }
    const uint32_t shift = drop + rebias + 1 - exponent;
    if (shift > 24) {
        /* Below half the smallest subnormal, all that counts is whether x is zero. */
        return ef_shift_round_(x != 0, 2, mode, negative);
    }
    return ef_shift_round_((x & 0x7FFFFF) | 0x800000, shift, mode, negative);
}

EF_INLINE uint32_t ef_narrow_(ef_layout_ f, float value, ef_round mode) {
    const uint32_t bits = ef_f32_bits_(value);
    const uint32_t x = bits & 0x7FFFFFFF;
    const uint32_t sign = UINT32_C(1) << (f.exponent + f.mantissa);
    const uint32_t nan = (((x | 0x400000) >> (23 - f.mantissa)) & (sign - 1));
    const uint32_t magnitude = x > 0x7F800000 ? nan : ef_narrow_magnitude_(f, x, mode, bits >> 31);
    return ((bits >> (32 - ef_width_(f))) & sign) | magnitude;
}

EF_INLINE float ef_widen_(ef_layout_ f, uint32_t bits) {
    const uint32_t rebias = (uint32_t)(127 - ef_bias_(f));
    const uint32_t infinity = (uint32_t)ef_infinity_(f);
    const uint32_t x = bits & ((UINT32_C(1) << (f.exponent + f.mantissa)) - 1);
    const uint32_t sign = (bits ^ x) << (32 - ef_width_(f));
    const uint32_t quiet = x > infinity ? 0x400000 : 0;
    const uint32_t moved = x << (23 - f.mantissa);
    if (rebias == 0) {
        return ef_f32_from_bits_(sign | moved | quiet);
    }
    /* Both factors and the product are exact and never subnormal, so the host has no say. */
    const float unit = ef_f32_from_bits_((rebias + 1 - (uint32_t)f.mantissa) << 23);
    const uint32_t subnormal = ef_f32_bits_((float)(int32_t)x * unit);
    const uint32_t normal = x >= infinity ? moved | 0x7F800000 | quiet : moved + (rebias << 23);
    /* A mask, because compilers will not vectorise a branch around a multiply. */
    const uint32_t is_normal = x >> f.mantissa ? UINT32_MAX : 0;
    return ef_f32_from_bits_(sign | (normal & is_normal) | (subnormal & ~is_normal));
}

/* For each narrow format T:
 *   ef_T  ef_f32_to_T(float x)                         rounds to nearest, ties to even
 *   ef_T  ef_f32_to_T_round(float x, ef_round mode)    rounds in the given mode
 *   float ef_T_to_f32(ef_T x)                          is exact */
#define EF_CONVERSIONS_(T)                                                                         \
    EF_INLINE ef_##T ef_f32_to_##T##_round(float x, ef_round mode) {                               \
        const ef_##T result = {(uint16_t)ef_narrow_(ef_##T##_layout_(), x, mode)};                 \
        return result;                                                                             \
    }                                                                                              \
    EF_INLINE ef_##T ef_f32_to_##T(float x) {                                                      \
        return ef_f32_to_##T##_round(x, EF_ROUND_NEAREST_EVEN);                                    \
    }                                                                                              \
    EF_INLINE float ef_##T##_to_f32(ef_##T x) {                                                    \
        return ef_widen_(ef_##T##_layout_(), x.bits);                                              \
    }

EF_CONVERSIONS_(f16)
EF_CONVERSIONS_(bf16)

#endif
