/* What kind of value an f16 or a bf16 is, its hash, and the constants of the two formats. */
#ifndef EVERYFLOAT_CLASSIFY_H
#define EVERYFLOAT_CLASSIFY_H

#include "types.h"

#ifdef __cplusplus
#define EF_CONSTANT_ EF_INLINE constexpr
#else
#define EF_CONSTANT_ EF_INLINE
#endif

typedef enum ef_class {
    EF_CLASS_ZERO,
    EF_CLASS_SUBNORMAL,
    EF_CLASS_NORMAL,
    EF_CLASS_INFINITE,
    EF_CLASS_NAN
} ef_class;

EF_INLINE bool ef_is_nan_(ef_layout_ f, uint16_t x) {
    return (x & 0x7FFFU) > ef_infinity_(f);
}

EF_INLINE ef_class ef_class_(ef_layout_ f, uint16_t x) {
    const unsigned size = x & 0x7FFFU;
    return (ef_class)((size != 0) + (size >> f.mantissa != 0) + (size >= ef_infinity_(f)) +
                      ef_is_nan_(f, x));
}

/* Mixes every bit of the value into the low bits, which hash tables use. */
EF_INLINE size_t ef_hash_(uint16_t x) {
    const uint64_t mixed = (x == 0x8000 ? 0 : x) * UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)(mixed ^ mixed >> 32);
}

#define EF_TEST_(T, name, holds)                                                                   \
    EF_INLINE bool ef_##T##_##name(ef_##T x) {                                                     \
        return holds;                                                                              \
    }

#define EF_VALUE_(T, name, bits)                                                                   \
    EF_CONSTANT_ ef_##T ef_##T##_##name(void) {                                                    \
        return ef_##T##_from_bits(bits);                                                           \
    }

/* For T in f16 and bf16:
 *   ef_T     ef_T_from_bits(uint16_t bits)
 *   ef_class ef_T_classify(ef_T x)
 *   bool     ef_T_iszero(ef_T x), and issubnormal, isnormal, isfinite, isinf, isnan and signbit
 *   size_t   ef_T_hash(ef_T x)    is the same for values that are equal, so for +0 and -0
 *   ef_T     ef_T_epsilon(void), and largest, min_normal, min_subnormal, infinity and nan */
#define EF_CLASSIFY_(T, mantissa)                                                                  \
    EF_CONSTANT_ ef_##T ef_##T##_from_bits(uint16_t bits) {                                        \
        const ef_##T x = {bits};                                                                   \
        return x;                                                                                  \
    }                                                                                              \
    EF_INLINE ef_class ef_##T##_classify(ef_##T x) {                                               \
        return ef_class_(ef_##T##_layout_(), x.bits);                                              \
    }                                                                                              \
    EF_INLINE size_t ef_##T##_hash(ef_##T x) {                                                     \
        return ef_hash_(x.bits);                                                                   \
    }                                                                                              \
    EF_TEST_(T, iszero, ef_##T##_classify(x) == EF_CLASS_ZERO)                                     \
    EF_TEST_(T, issubnormal, ef_##T##_classify(x) == EF_CLASS_SUBNORMAL)                           \
    EF_TEST_(T, isnormal, ef_##T##_classify(x) == EF_CLASS_NORMAL)                                 \
    EF_TEST_(T, isfinite, ef_##T##_classify(x) < EF_CLASS_INFINITE)                                \
    EF_TEST_(T, isinf, ef_##T##_classify(x) == EF_CLASS_INFINITE)                                  \
    EF_TEST_(T, isnan, ef_is_nan_(ef_##T##_layout_(), x.bits))                                     \
    EF_TEST_(T, signbit, x.bits >> 15)                                                             \
    EF_VALUE_(T, epsilon, 0x4000 - ((1 + (mantissa)) << (mantissa)))                               \
    EF_VALUE_(T, largest, 0x7FFF - (1 << (mantissa)))                                              \
    EF_VALUE_(T, min_normal, 1 << (mantissa))                                                      \
    EF_VALUE_(T, min_subnormal, 1)                                                                 \
    EF_VALUE_(T, infinity, 0x8000 - (1 << (mantissa)))                                             \
    EF_VALUE_(T, nan, 0x8000 - (1 << (mantissa)) / 2)

EF_CLASSIFY_(f16, 10)
EF_CLASSIFY_(bf16, 7)

#endif
