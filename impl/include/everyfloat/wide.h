/* f16 and bf16 from f64, from integers and from each other, with one rounding to nearest-even;
 * and to f64, exactly. NaNs and the host's environment are treated as in convert.h.
 *
 * A wide value is first rounded to odd in f32: it is truncated, and its last bit is set if that was
 * inexact. An f32 has at least two bits more than either format, subnormals included, so rounding
 * it again gives the same result as rounding once. */
#ifndef EVERYFLOAT_WIDE_H
#define EVERYFLOAT_WIDE_H

#include "convert.h"

/* significand * 2^exponent, rounded to odd, as the bits of an f32. */
EF_INLINE uint32_t ef_odd_f32_(bool negative, uint64_t significand, int exponent) {
    const uint32_t sign = (uint32_t)negative << 31;
    if (significand == 0) {
        return sign;
    }
    const int zeros = ef_leading_zeros_(significand);
    const int field = exponent + 63 - zeros + 127;
    const int binade = field > 1 ? field : 1;
    const int drop = 40 + binade - field;
    if (field > 254 || drop > 63) {
        return sign | (field > 254 ? 0x7F7FFFFF : 1);
    }
    const uint64_t x = significand << zeros;
    const uint32_t kept = (uint32_t)(x >> drop) | (x << (64 - drop) != 0);
    return sign | (((uint32_t)(binade - 1) << 23) + kept);
}

EF_INLINE uint32_t ef_odd_from_f64_bits_(uint64_t bits) {
    const int field = (int)(bits >> 52 & 0x7FF);
    const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    if (field == 0x7FF) {
        return (uint32_t)(bits >> 63) << 31 | 0x7F800000 | (uint32_t)(fraction >> 29) |
               (fraction ? 0x400000 : 0);
    }
    return ef_odd_f32_(bits >> 63, fraction | (uint64_t)(field != 0) << 52,
                       (field ? field : 1) - 1075);
}

EF_INLINE float ef_odd_from_f64_(double value) {
    return ef_f32_from_bits_(ef_odd_from_f64_bits_(ef_f64_bits_(value)));
}

EF_INLINE uint32_t ef_odd_from_signed_(int64_t x) {
    return ef_odd_f32_(x < 0, x < 0 ? 0 - (uint64_t)x : (uint64_t)x, 0);
}

EF_INLINE uint32_t ef_odd_from_unsigned_(uint64_t x) {
    return ef_odd_f32_(false, x, 0);
}

/* A cast would read a subnormal as zero under DAZ, and on a GPU would lose a NaN's payload. */
EF_INLINE uint64_t ef_f64_from_f32_(uint32_t bits) {
    const uint64_t x = bits & 0x7FFFFFFF;
    const int shift = x && x < 0x800000 ? ef_leading_zeros_(x) - 40 : 0;
    const uint64_t rebias = x >= 0x7F800000 ? 0x7FF - 0xFF : x ? (uint64_t)(1023 - 127 - shift) : 0;
    return (uint64_t)(bits >> 31) << 63 | ((x << (29 + shift)) + (rebias << 52));
}

/* The normal range of a 16-bit format needs only a shift, and a subnormal an exact multiply. */
EF_INLINE uint64_t ef_widen_to_f64_(ef_layout_ f, uint16_t bits) {
    const uint64_t x = bits & 0x7FFFU;
    const uint64_t normal = UINT64_C(1) << f.mantissa;
    if (EF_USUALLY_(x - normal < ef_infinity_(f) - normal)) {
        const uint64_t spread = (uint64_t)(int16_t)bits << (52 - f.mantissa);
        const uint64_t sign_copies = (UINT64_C(1) << 63) - (UINT64_C(1) << (52 + f.exponent));
        return (spread & ~sign_copies) + ((uint64_t)(1023 - ef_bias_(f)) << 52);
    }
    if (x < normal) {
        const double unit = ef_f64_from_bits_((uint64_t)(1024 - ef_bias_(f) - f.mantissa) << 52);
        return (uint64_t)(bits >> 15) << 63 | ef_f64_bits_((int32_t)x * unit);
    }
    return ef_f64_from_f32_(ef_widen_(f, bits));
}

/* From an f32's bits to those of a 16-bit format. */
EF_INLINE uint16_t ef_nearest_(ef_layout_ f, uint32_t bits) {
    return (uint16_t)ef_narrow_bits_(f, bits, EF_ROUND_NEAREST_EVEN, false);
}

/* From an f64's bits. Only overflow and NaN go through an f32. */
EF_INLINE uint16_t ef_narrow_f64_(ef_layout_ f, uint64_t bits) {
    const uint64_t x = bits << 1 >> 1;
    const uint64_t sign = bits >> 63 << 15;
    const uint64_t rebias = (uint64_t)(1023 - ef_bias_(f));
    const int drop = 52 - f.mantissa;
    const uint64_t least_normal = (rebias + 1) << 52;
    if (EF_USUALLY_(x - least_normal < (ef_infinity_(f) << drop) - (UINT64_C(1) << 52))) {
        const uint64_t under_half = (UINT64_C(1) << (drop - 1)) - 1;
        return (uint16_t)(sign | (x - (rebias << 52) + under_half + (x >> drop & 1)) >> drop);
    }
    if (x >> 52 <= rebias) {
        const uint64_t leading = UINT64_C(1) << 52;
        const uint64_t significand = (x & (leading - 1)) | leading;
        const uint32_t shift = ef_min_((uint32_t)(rebias + 1 - (x >> 52)) + (uint32_t)drop, 63);
        const uint64_t under_half = (UINT64_C(1) << (shift - 1)) - 1;
        return (uint16_t)(sign | (significand + under_half + (significand >> shift & 1)) >> shift);
    }
    return ef_nearest_(f, ef_odd_from_f64_bits_(bits));
}

#define EF_FROM_(T, name, Type, f32_bits)                                                          \
    EF_INLINE ef_##T ef_##name##_to_##T(Type x) {                                                  \
        const ef_##T result = {ef_nearest_(ef_##T##_layout_(), f32_bits)};                         \
        return result;                                                                             \
    }

/* For T in f16 and bf16, and S in f64, the other of the two, i8 to i64 and u8 to u64:
 *   ef_T   ef_S_to_T(S x)
 *   double ef_T_to_f64(ef_T x) */
#define EF_WIDE_(T, Other)                                                                         \
    EF_INLINE ef_##T ef_f64_to_##T(double x) {                                                     \
        const ef_##T result = {ef_narrow_f64_(ef_##T##_layout_(), ef_f64_bits_(x))};               \
        return result;                                                                             \
    }                                                                                              \
    EF_FROM_(T, Other, ef_##Other, ef_widen_(ef_##Other##_layout_(), x.bits))                      \
    EF_FROM_(T, i8, int8_t, ef_odd_from_signed_(x))                                                \
    EF_FROM_(T, i16, int16_t, ef_odd_from_signed_(x))                                              \
    EF_FROM_(T, i32, int32_t, ef_odd_from_signed_(x))                                              \
    EF_FROM_(T, i64, int64_t, ef_odd_from_signed_(x))                                              \
    EF_FROM_(T, u8, uint8_t, ef_odd_from_unsigned_(x))                                             \
    EF_FROM_(T, u16, uint16_t, ef_odd_from_unsigned_(x))                                           \
    EF_FROM_(T, u32, uint32_t, ef_odd_from_unsigned_(x))                                           \
    EF_FROM_(T, u64, uint64_t, ef_odd_from_unsigned_(x))                                           \
    EF_INLINE double ef_##T##_to_f64(ef_##T x) {                                                   \
        return ef_f64_from_bits_(ef_widen_to_f64_(ef_##T##_layout_(), x.bits));                    \
    }

EF_WIDE_(f16, bf16)
EF_WIDE_(bf16, f16)

#endif
