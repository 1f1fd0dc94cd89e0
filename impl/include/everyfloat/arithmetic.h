/* Arithmetic and comparisons on f16 and bf16. Each rounds once, to nearest-even, and keeps
 * subnormals. A NaN result is quiet, except that neg and abs change only the sign bit.
 *
 * The work is done in doubles, where a result is exact or too far from any midpoint for its last
 * bit to matter. So the host's rounding mode has no effect, and no double is ever subnormal.
 * The doubles are passed as their bits. */
#ifndef EVERYFLOAT_ARITHMETIC_H
#define EVERYFLOAT_ARITHMETIC_H

#include "classify.h"
#include "update.h"
#include "wide.h"

#define EF_F64_SIGN_ (UINT64_C(1) << 63)
#define EF_F64_ONE_ (UINT64_C(0x3FF) << 52)

#if EF_PTX_ARCH_
#define EF_REGISTER_(bits) "+l"(bits)
#else
#define EF_REGISTER_(bits) "+r"(bits)
#endif

/* One operation on doubles, done by its own instruction under any compiler flags. The empty asm
 * statements hide the operands and the result, so that -ffast-math cannot turn x * 0 into 0, or
 * x / y into x * (1 / y). One statement hides both operands, so that no divisor is ever seen to be
 * shared or loop-invariant. */
#define EF_F64_OPERATION_(name, symbol)                                                            \
    EF_INLINE uint64_t ef_f64_##name##_(uint64_t x, uint64_t y) {                                  \
        __asm__("" : EF_REGISTER_(x), EF_REGISTER_(y));                                            \
        uint64_t result = ef_f64_bits_(ef_f64_from_bits_(x) symbol ef_f64_from_bits_(y));          \
        __asm__("" : EF_REGISTER_(result));                                                        \
        return result;                                                                             \
    }

EF_F64_OPERATION_(add, +)
EF_F64_OPERATION_(mul, *)
EF_F64_OPERATION_(div, /)

/* An exact zero is -0 only if both terms are, even on a host that rounds down. */
EF_INLINE uint64_t ef_sum_(uint64_t x, uint64_t y) {
    const uint64_t sum = ef_f64_add_(x, y);
    return EF_USUALLY_(sum << 1) ? sum : x & y & EF_F64_SIGN_;
}

/* A term far smaller than the other can only break a tie, so any tiny value of the same sign gives
 * the same result. This raises it to 30 binades below the other, which makes the sum of two 22-bit
 * terms exact. */
EF_INLINE uint64_t ef_within_reach_(uint64_t term, uint64_t other) {
    const uint64_t size = term & ~EF_F64_SIGN_;
    const int64_t reach = (int64_t)(other << 1 >> 53) - 30;
    if (EF_USUALLY_((int64_t)(size >> 52) >= reach) || size == 0) {
        return term;
    }
    return (term & EF_F64_SIGN_) | (uint64_t)reach << 52;
}

/* The sum of two terms of up to 22 bits each. */
EF_INLINE uint64_t ef_fused_(uint64_t product, uint64_t z) {
    return ef_sum_(ef_within_reach_(product, z), ef_within_reach_(z, product));
}

/* A square root without libm. Three Newton steps on the reciprocal root leave a relative error
 * below 2^-32, and the root of an 11-bit number is at least 2^-26 from any midpoint. That holds
 * however a compiler reorders or fuses the steps, since all their values are normal. */
EF_INLINE uint64_t ef_root_(uint64_t bits) {
    if (bits - 1 >= (UINT64_C(0x7FF) << 52) - 1) {
        return bits << 1 && bits >> 63 ? UINT64_C(0xFFF) << 51 : bits;
    }
    const double x = ef_f64_from_bits_(bits);
    double r = ef_f64_from_bits_(UINT64_C(0x5FE6EB50C0000000) - bits / 2);
    for (int step = 0; step < 3; step++) {
        r *= 1.5 - 0.5 * x * r * r;
    }
    return ef_f64_bits_(x * r);
}

/* An integer that orders patterns as their values are ordered. Both zeros give 0. */
EF_INLINE int ef_rank_(uint16_t x) {
    return x & 0x8000 ? -(x & 0x7FFF) : x;
}

EF_INLINE bool ef_ordered_(ef_layout_ f, uint16_t x, uint16_t y) {
    return !ef_is_nan_(f, x) && !ef_is_nan_(f, y);
}

EF_INLINE uint16_t ef_quiet_(ef_layout_ f, uint16_t x) {
    return (uint16_t)(x | ef_is_nan_(f, x) << (f.mantissa - 1));
}

EF_INLINE uint16_t ef_next_(ef_layout_ f, uint16_t x, uint16_t y) {
    if (!ef_ordered_(f, x, y)) {
        return ef_quiet_(f, ef_is_nan_(f, x) ? x : y);
    }
    if (ef_rank_(x) == ef_rank_(y) || ef_rank_(x) == 0) {
        return ef_rank_(x) == ef_rank_(y) ? y : (uint16_t)((y & 0x8000) | 1);
    }
    return (uint16_t)((ef_rank_(x) < ef_rank_(y)) == (x < 0x8000) ? x + 1 : x - 1);
}

#define EF_WIDENED_(T, x) ef_widen_to_f64_(ef_##T##_layout_(), (x).bits)
#define EF_X_(T) EF_WIDENED_(T, x)
#define EF_Y_(T) EF_WIDENED_(T, y)
#define EF_ROUNDED_(T, f64) ef_##T##_from_bits(ef_narrow_f64_(ef_##T##_layout_(), f64))

/* add, mul and div on the bits of a 16-bit format. */
#define EF_NARROW_OPERATION_(name, on_doubles)                                                     \
    EF_INLINE uint16_t ef_narrow_##name##_(ef_layout_ f, uint16_t x, uint16_t y) {                 \
        if (ef_takes_f16c_(f)) {                                                                   \
            return ef_f16c_##name##_(x, y);                                                        \
        }                                                                                          \
        return ef_narrow_f64_(f, on_doubles(ef_widen_to_f64_(f, x), ef_widen_to_f64_(f, y)));      \
    }

EF_NARROW_OPERATION_(add, ef_f64_add_)
EF_NARROW_OPERATION_(mul, ef_f64_mul_)
EF_NARROW_OPERATION_(div, ef_f64_div_)

/* No sum rounds to zero, so a zero gets its sign as in ef_sum_. */
EF_INLINE uint16_t ef_narrow_sum_(ef_layout_ f, uint16_t x, uint16_t y) {
    const uint16_t sum = ef_narrow_add_(f, x, y);
    return EF_USUALLY_(sum & 0x7FFF) ? sum : x & y & 0x8000;
}

#define EF_APPLIED_(T, name, y)                                                                    \
    ef_##T##_from_bits(ef_narrow_##name##_(ef_##T##_layout_(), x.bits, y))

#define EF_UNARY_(T, name, result)                                                                 \
    EF_INLINE ef_##T ef_##T##_##name(ef_##T x) {                                                   \
        return result;                                                                             \
    }

#define EF_BINARY_(T, name, result)                                                                \
    EF_INLINE ef_##T ef_##T##_##name(ef_##T x, ef_##T y) {                                         \
        return result;                                                                             \
    }

#define EF_RELATION_(T, name, holds)                                                               \
    EF_INLINE bool ef_##T##_##name(ef_##T x, ef_##T y) {                                           \
        return ef_ordered_(ef_##T##_layout_(), x.bits, y.bits) &&                                  \
               (ef_rank_(x.bits) holds ef_rank_(y.bits));                                          \
    }

/* For T in f16 and bf16:
 *   ef_T ef_T_add(ef_T x, ef_T y), and sub, mul and div
 *   ef_T ef_T_fma(ef_T x, ef_T y, ef_T z)      x * y + z
 *   ef_T ef_T_sqrt(ef_T x), and neg, abs, inc and dec; the last two are x + 1 and x - 1
 *   ef_T ef_T_min(ef_T x, ef_T y), and max     ignore a single NaN, and put -0 below +0
 *   ef_T ef_T_nextafter(ef_T x, ef_T y)        gives y if the two are equal
 *   bool ef_T_eq(ef_T x, ef_T y), and ne, lt, le, gt and ge; only ne holds for a NaN */
#define EF_ARITHMETIC_(T)                                                                          \
    EF_BINARY_(T, add, EF_APPLIED_(T, sum, y.bits))                                                \
    EF_BINARY_(T, sub, EF_APPLIED_(T, sum, y.bits ^ 0x8000))                                       \
    EF_BINARY_(T, mul, EF_APPLIED_(T, mul, y.bits))                                                \
    EF_BINARY_(T, div, EF_APPLIED_(T, div, y.bits))                                                \
    EF_BINARY_(                                                                                    \
        T, min,                                                                                    \
        ef_##T##_from_bits((uint16_t)ef_extreme_(ef_##T##_layout_(), x.bits, y.bits, false)))      \
    EF_BINARY_(                                                                                    \
        T, max,                                                                                    \
        ef_##T##_from_bits((uint16_t)ef_extreme_(ef_##T##_layout_(), x.bits, y.bits, true)))       \
    EF_BINARY_(T, nextafter, ef_##T##_from_bits(ef_next_(ef_##T##_layout_(), x.bits, y.bits)))     \
    EF_UNARY_(T, sqrt, EF_ROUNDED_(T, ef_root_(EF_X_(T))))                                         \
    EF_UNARY_(T, neg, ef_##T##_from_bits(x.bits ^ 0x8000))                                         \
    EF_UNARY_(T, abs, ef_##T##_from_bits(x.bits & 0x7FFF))                                         \
    EF_UNARY_(T, inc, EF_ROUNDED_(T, ef_sum_(EF_X_(T), EF_F64_ONE_)))                              \
    EF_UNARY_(T, dec, EF_ROUNDED_(T, ef_sum_(EF_X_(T), EF_F64_ONE_ | EF_F64_SIGN_)))               \
    EF_RELATION_(T, eq, ==)                                                                        \
    EF_RELATION_(T, lt, <)                                                                         \
    EF_RELATION_(T, le, <=)                                                                        \
    EF_RELATION_(T, gt, >)                                                                         \
    EF_RELATION_(T, ge, >=)                                                                        \
    EF_INLINE bool ef_##T##_ne(ef_##T x, ef_##T y) {                                               \
        return !ef_##T##_eq(x, y);                                                                 \
    }                                                                                              \
    EF_INLINE ef_##T ef_##T##_fma(ef_##T x, ef_##T y, ef_##T z) {                                  \
        return EF_ROUNDED_(T, ef_fused_(ef_f64_mul_(EF_X_(T), EF_Y_(T)), EF_WIDENED_(T, z)));      \
    }

EF_ARITHMETIC_(f16)
EF_ARITHMETIC_(bf16)

#endif
