/* Scalar conversions between f32 and the narrow formats.
 *
 * Subnormals are kept. A NaN becomes a quiet NaN with the sign and top payload bits that the format
 * has room for or, in a format with no NaN, the largest positive value. Overflow and Inf give Inf,
 * or NaN if the format has no Inf, or the largest value if it has neither.
 * No result depends on the host's rounding mode, FTZ or DAZ. */
#ifndef EVERYFLOAT_CONVERT_H
#define EVERYFLOAT_CONVERT_H

#include "f16c.h"

/* Branching to a short cut for the usual cases speeds up scalar code, but slows vectors and
 * warps. */
#if defined(EF_VECTORS_) || defined(__CUDA_ARCH__)
#define EF_SHORT_CUTS_ false
#else
#define EF_SHORT_CUTS_ true
#endif

/* Whether a directed mode moves an inexact value of this sign away from zero. */
EF_INLINE bool ef_rounds_outward_(ef_round mode, bool negative) {
    return mode == (negative ? EF_ROUND_DOWN : EF_ROUND_UP);
}

/* x / 2^shift, rounded; 0 < shift < 32, and x + 2^shift - 1 must fit. */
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

/* Both must be under 2^31. They are compared as signed, which every instruction set can do. */
EF_INLINE uint32_t ef_min_(uint32_t x, uint32_t y) {
    return (uint32_t)((int32_t)x < (int32_t)y ? (int32_t)x : (int32_t)y);
}

/* f32's bias minus the format's, shifted to f32's exponent field. */
EF_INLINE uint32_t ef_offset_(ef_layout_ f) {
    return (uint32_t)(127 - ef_bias_(f)) << 23;
}

/* Re-encodes an f32 magnitude with the format's bias and subnormal range, keeping 23 mantissa bits.
 * The exponent and mantissa can then be rounded as one integer, where a carry moves to the next
 * binade. */
EF_INLINE uint32_t ef_rebias_(ef_layout_ f, uint32_t x, ef_round mode) {
    const uint32_t offset = ef_offset_(f);
    if (offset == 0 || (EF_SHORT_CUTS_ && x >= offset + 0x800000)) {
        return x - offset;
    }
    /* Below half the smallest subnormal, it matters only whether the value is zero. */
    if ((EF_SHORT_CUTS_ || mode != EF_ROUND_NEAREST_EVEN) &&
        x + ((uint32_t)f.mantissa << 23) < offset) {
        return x != 0;
    }
    /* A subnormal is the value in fixed point, where the smallest normal is 2^23. The cast
     * truncates in any host mode. If the value is large enough to round up, any bits that the cast
     * drops are among x's lowest, so those are ORed back in as sticky bits. */
    const uint32_t scaled = ef_min_(x, offset + 0x800000) + ((uint32_t)(22 + ef_bias_(f)) << 23);
    const uint32_t lost = x & ((2U << f.mantissa) - 1);
    const int32_t subnormal = (int32_t)ef_f32_from_bits_(scaled) | (int32_t)lost;
    const int32_t normal = (int32_t)(x - offset);
    return (uint32_t)(normal < subnormal ? subnormal : normal);
}

/* The narrow magnitude for a finite or infinite f32 magnitude. */
EF_INLINE uint32_t ef_narrow_magnitude_(ef_layout_ f, uint32_t x, ef_round mode, bool negative,
                                        bool saturate) {
    const uint32_t rounded =
        ef_shift_round_(ef_rebias_(f, x, mode), (uint32_t)(23 - f.mantissa), mode, negative);
    const bool overflows = mode == EF_ROUND_NEAREST_EVEN || mode == EF_ROUND_NEAREST_AWAY ||
                           ef_rounds_outward_(mode, negative) || x == 0x7F800000;
    /* The code after the largest is Inf, or else the NaN. */
    return ef_min_(rounded, ef_largest_(f) + (overflows && !saturate && f.family != EF_FINITE_));
}

/* From an f32's bits to the format's. */
EF_INLINE uint32_t ef_narrow_bits_(ef_layout_ f, uint32_t bits, ef_round mode, bool saturate) {
    const uint32_t x = bits & 0x7FFFFFFF;
    const uint32_t sign = UINT32_C(1) << (f.exponent + f.mantissa);
    if (ef_takes_f16c_(f) && mode == EF_ROUND_NEAREST_EVEN && !saturate) {
        return ef_f16c_narrow_(ef_f32_from_bits_(bits));
    }
    if (f.exponent == 8 && !saturate) {
        /* The format has f32's exponent range, so a carry gives Inf and the sign needs no
         * handling. */
        const uint32_t drop = (uint32_t)(23 - f.mantissa);
        return (EF_USUALLY_(x <= 0x7F800000) ? ef_shift_round_(bits, drop, mode, bits >> 31)
                                             : (bits | 0x400000) >> drop)
               << f.pad;
    }
    /* A short cut for results from the smallest normal to the largest value. */
    if (EF_SHORT_CUTS_ && EF_USUALLY_(x - ef_offset_(f) - 0x800000 <=
                                      (ef_largest_(f) << (23 - f.mantissa)) - 0x800000)) {
        return (ef_shift_round_(x - ef_offset_(f), (uint32_t)(23 - f.mantissa), mode, bits >> 31) |
                ((bits >> (32 - ef_width_(f))) & sign))
               << f.pad;
    }
    const uint32_t nan = f.family == EF_IEEE_ ? ((x | 0x400000) >> (23 - f.mantissa)) & (sign - 1)
                                              : ef_largest_(f) + (f.family != EF_FINITE_);
    const uint32_t number = ef_narrow_magnitude_(f, x, mode, bits >> 31, saturate);
    const uint32_t magnitude = x > 0x7F800000 ? nan : number;
    const bool positive =
        f.family == EF_FNUZ_ ? magnitude == 0 : f.family == EF_FINITE_ && x > 0x7F800000;
    return ((positive ? 0 : (bits >> (32 - ef_width_(f))) & sign) | magnitude) << f.pad;
}

EF_INLINE uint32_t ef_narrow_(ef_layout_ f, float value, ef_round mode, bool saturate) {
    return ef_narrow_bits_(f, ef_f32_bits_(value), mode, saturate);
}

/* It rounds away if the low 16 bits of r, added to the first 16 that are dropped, carry. */
EF_INLINE uint32_t ef_narrow_stochastic_(ef_layout_ f, float value, uint32_t r) {
    const uint32_t bits = ef_f32_bits_(value);
    const uint32_t x = bits & 0x7FFFFFFF;
    const int32_t binade = x < 0x800000 ? 1 : (int32_t)(x >> 23);
    const int32_t below_normal = (int32_t)(ef_offset_(f) >> 23) + 1 - binade;
    const uint32_t dropped = (uint32_t)(23 - f.mantissa + (below_normal > 0 ? below_normal : 0));
    const uint64_t significand = x - ((uint32_t)(binade - 1) << 23);
    const uint32_t fraction = (uint32_t)(significand << 16 >> ef_min_(dropped, 63)) & 0xFFFF;
    const bool is_past_the_end = x >= ef_offset_(f) + ((ef_largest_(f) + 1) << (23 - f.mantissa));
    if (!is_past_the_end && fraction + (r & 0xFFFF) <= 0xFFFF) {
        return ef_narrow_bits_(f, bits, EF_ROUND_TOWARD_ZERO, false);
    }
    return ef_narrow_bits_(f, bits, bits >> 31 ? EF_ROUND_DOWN : EF_ROUND_UP, false);
}

/* From the format's bits to an f32's. */
EF_INLINE uint32_t ef_widen_(ef_layout_ f, uint32_t bits) {
    const uint32_t rebias = (uint32_t)(127 - ef_bias_(f));
    const uint32_t top = bits >> f.pad << (32 - ef_width_(f));
    const uint32_t sign = top & 0x80000000;
    const uint32_t x = (top ^ sign) >> (32 - ef_width_(f));
    const uint32_t moved = x << (23 - f.mantissa);
    const uint32_t quiet = x > ef_largest_(f) + 1 ? 0x400000 : 0;
    if (ef_takes_f16c_(f)) {
        return ef_f32_bits_(ef_f16c_widen_(bits));
    }
    if (rebias == 0) {
        return EF_USUALLY_(top << 1 <= 0xFF000000) ? top : top | 0x400000;
    }
    /* A short cut for a normal number. The signed shift leaves copies of the sign to be masked. */
    if (EF_SHORT_CUTS_ &&
        EF_USUALLY_(x - (1U << f.mantissa) <= ef_largest_(f) - (1U << f.mantissa))) {
        const uint32_t spread = (uint32_t)((int32_t)top >> (8 - f.exponent));
        return (spread & (0x80000000 | ((1U << (23 + f.exponent)) - 1))) + (rebias << 23);
    }
    /* Both factors and the product are exact and never subnormal, so the host's rounding mode, FTZ
     * and DAZ have no effect. */
    const float unit = ef_f32_from_bits_((rebias + 1 - (uint32_t)f.mantissa) << 23);
    const uint32_t subnormal = ef_f32_bits_((float)(int32_t)x * unit);
    if (EF_SHORT_CUTS_ && x < 1U << f.mantissa && f.family != EF_FNUZ_) {
        return sign | subnormal;
    }
    const bool special = f.family == EF_FNUZ_ ? top == 0x80000000 : x > ef_largest_(f);
    const uint32_t normal = !special               ? moved + (rebias << 23)
                            : f.family == EF_IEEE_ ? moved | 0x7F800000 | quiet
                                                   : 0x7FC00000;
    /* A mask, because compilers will not vectorise a branch around a multiply. */
    const uint32_t is_normal = ((x >> f.mantissa != 0) | special) ? UINT32_MAX : 0;
    return sign | (normal & is_normal) | (subnormal & ~is_normal);
}

/* For each narrow format T:
 *   ef_T  ef_f32_to_T(float x)                         rounds to nearest, ties to even
 *   ef_T  ef_f32_to_T_round(float x, ef_round mode)    rounds in the given mode
 *   ef_T  ef_f32_to_T_sat(float x)                     gives the largest value for overflow and Inf
 *   ef_T  ef_f32_to_T_stochastic(float x, uint32_t r)  rounds at random, by r's low 16 bits
 *   float ef_T_to_f32(ef_T x)                          is exact */
#define EF_CONVERSIONS_(T, Bits, exponent, mantissa, family)                                       \
    EF_INLINE ef_##T ef_f32_to_##T##_round(float x, ef_round mode) {                               \
        const ef_##T result = {(uint##Bits##_t)ef_narrow_(ef_##T##_layout_(), x, mode, false)};    \
        return result;                                                                             \
    }                                                                                              \
    EF_INLINE ef_##T ef_f32_to_##T##_sat(float x) {                                                \
        const ef_##T result = {                                                                    \
            (uint##Bits##_t)ef_narrow_(ef_##T##_layout_(), x, EF_ROUND_NEAREST_EVEN, true)};       \
        return result;                                                                             \
    }                                                                                              \
    EF_INLINE ef_##T ef_f32_to_##T##_stochastic(float x, uint32_t r) {                             \
        const ef_##T result = {(uint##Bits##_t)ef_narrow_stochastic_(ef_##T##_layout_(), x, r)};   \
        return result;                                                                             \
    }                                                                                              \
    EF_INLINE ef_##T ef_f32_to_##T(float x) {                                                      \
        return ef_f32_to_##T##_round(x, EF_ROUND_NEAREST_EVEN);                                    \
    }                                                                                              \
    EF_INLINE float ef_##T##_to_f32(ef_##T x) {                                                    \
        return ef_f32_from_bits_(ef_widen_(ef_##T##_layout_(), x.bits));                           \
    }

EF_FORMATS_(EF_CONVERSIONS_)

#endif
