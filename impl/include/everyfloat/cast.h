/* f16 and bf16 to integers and bool, and to and from C's complex numbers. */
#ifndef EVERYFLOAT_CAST_H
#define EVERYFLOAT_CAST_H

#include "classify.h"
#include "wide.h"

/* The magnitude, rounded toward zero and clamped to `limit`. A NaN gives 0. */
EF_INLINE uint64_t ef_whole_(ef_layout_ f, uint16_t x, uint64_t limit) {
    const int top = ((x & 0x7FFF) >> f.mantissa) - ef_bias_(f);
    if (top < 0 || ef_is_nan_(f, x)) {
        return 0;
    }
    if (top > 63 || top > ef_bias_(f)) {
        return limit;
    }
    const uint64_t whole = ((uint64_t)x << (63 - f.mantissa) | UINT64_C(1) << 63) >> (63 - top);
    return whole < limit ? whole : limit;
}

#define EF_TO_INTEGERS_(T, Bits)                                                                   \
    EF_INLINE int##Bits##_t ef_##T##_to_i##Bits(ef_##T x) {                                        \
        const uint64_t negative = x.bits >> 15;                                                    \
        const uint64_t size = ef_whole_(ef_##T##_layout_(), x.bits, INT##Bits##_MAX + negative);   \
        return (int##Bits##_t)(negative ? 0 - size : size);                                        \
    }                                                                                              \
    EF_INLINE uint##Bits##_t ef_##T##_to_u##Bits(ef_##T x) {                                       \
        return (uint##Bits##_t)ef_whole_(ef_##T##_layout_(), x.bits,                               \
                                         x.bits >> 15 ? 0 : UINT##Bits##_MAX);                     \
    }

/* C++ has std::complex, which everyfloat.hpp takes. */
/* NOLINTBEGIN(bugprone-macro-parentheses): Type is a type. */
#ifdef __cplusplus
#define EF_COMPLEX_(T, Part, Type)
#else
#define EF_COMPLEX_(T, Part, Type)                                                                 \
    EF_INLINE ef_##T ef_c##Part##_to_##T(Type _Complex x) {                                        \
        return ef_##Part##_to_##T((Type)x);                                                        \
    }                                                                                              \
    EF_INLINE Type _Complex ef_##T##_to_c##Part(ef_##T x) {                                        \
        return ef_##T##_to_##Part(x);                                                              \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* For T in f16 and bf16:
 *   int8_t ef_T_to_i8(ef_T x), and so on to u64    toward zero and saturating; a NaN gives 0
 *   bool   ef_T_to_bool(ef_T x)                    is false only for the zeros
 *   ef_T   ef_cf32_to_T(float _Complex x), and cf64: the real part
 *   float _Complex ef_T_to_cf32(ef_T x), and cf64: with +0 as the imaginary part */
#define EF_CASTS_(T)                                                                               \
    EF_TO_INTEGERS_(T, 8)                                                                          \
    EF_TO_INTEGERS_(T, 16)                                                                         \
    EF_TO_INTEGERS_(T, 32)                                                                         \
    EF_TO_INTEGERS_(T, 64)                                                                         \
    EF_TEST_(T, to_bool, !ef_##T##_iszero(x))                                                      \
    EF_COMPLEX_(T, f32, float)                                                                     \
    EF_COMPLEX_(T, f64, double)

EF_CASTS_(f16)
EF_CASTS_(bf16)

#endif
