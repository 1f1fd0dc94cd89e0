/* Arithmetic and comparisons between an f16 or a bf16 and an integer of up to 64 bits, for the
 * operators of everyfloat.hpp. The integer is exact, and a result is rounded once.
 *
 * A short integer goes through doubles, as in arithmetic.h. A long one goes through integer
 * arithmetic with a sticky last bit, as in wide.h. */
#ifndef EVERYFLOAT_MIXED_H
#define EVERYFLOAT_MIXED_H

#include "add.h"
#include "arithmetic.h"

/* The value significand * 2^exponent, with a sign. An integer operand has the exponent 0. */
typedef struct ef_exact_ {
    bool negative;
    uint64_t significand;
    int exponent;
} ef_exact_;

EF_INLINE ef_exact_ ef_exact_unsigned_(uint64_t n) {
    const ef_exact_ exact = {false, n, 0};
    return exact;
}

EF_INLINE ef_exact_ ef_exact_signed_(int64_t n) {
    const ef_exact_ exact = {n < 0, n < 0 ? 0 - (uint64_t)n : (uint64_t)n, 0};
    return exact;
}

EF_INLINE ef_exact_ ef_negated_(ef_exact_ x) {
    x.negative = !x.negative;
    return x;
}

/* The same value, which must not be zero, with its leading bit at bit 63. */
EF_INLINE ef_exact_ ef_normalised_(ef_exact_ x) {
    const int zeros = ef_leading_zeros_(x.significand);
    x.significand <<= zeros;
    x.exponent -= zeros;
    return x;
}

/* A finite value other than zero, normalised. */
EF_INLINE ef_exact_ ef_unpacked_(ef_layout_ f, uint16_t x) {
    const uint64_t size = x & 0x7FFFU;
    const ef_exact_ exact = {x >= 0x8000, ef_significand_(f, size),
                             ef_binade_(f, size) - ef_bias_(f) - 61};
    return ef_normalised_(exact);
}

EF_INLINE uint32_t ef_odd_from_exact_(ef_exact_ x) {
    return ef_odd_f32_(x.negative, x.significand, x.exponent);
}

/* The next three take normalised operands, and give the bits of an f32 that is rounded to odd. */
EF_INLINE uint32_t ef_long_sum_(ef_exact_ x, ef_exact_ y) {
    const bool swap =
        x.exponent == y.exponent ? x.significand < y.significand : x.exponent < y.exponent;
    const ef_exact_ big = swap ? y : x;
    const ef_exact_ small = swap ? x : y;
    const int gap = big.exponent - small.exponent;
    const uint64_t aligned = gap < 64 ? small.significand >> gap : 0;
    const bool lost = gap >= 64 || aligned << gap != small.significand;
    if (big.negative == small.negative) {
        /* Half the sum has room for the carry. */
        const uint64_t sum = big.significand + aligned;
        const uint64_t carry = sum < aligned;
        return ef_odd_f32_(big.negative, carry << 63 | sum >> 1 | (sum & 1) | lost,
                           big.exponent + 1);
    }
    const uint64_t difference = big.significand - aligned - lost;
    if (difference >> 63) {
        return ef_odd_f32_(big.negative, difference | lost, big.exponent);
    }
    /* Many bits cancel only if the gap is 0 or 1, and then this extra bit is exact. */
    const uint64_t doubled = difference << 1 | lost;
    return ef_odd_f32_(big.negative && doubled, doubled, big.exponent - 1);
}

/* x has 11 bits at most, so n's top 53 bits and its low 11 can each be multiplied exactly. */
EF_INLINE uint32_t ef_long_product_(ef_exact_ x, ef_exact_ n) {
    const uint64_t factor = x.significand >> 53;
    const uint64_t low = (n.significand & 0x7FF) * factor;
    const uint64_t high = (n.significand >> 11) * factor + (low >> 11);
    return ef_odd_f32_(x.negative != n.negative, high | ((low & 0x7FF) != 0),
                       x.exponent + 53 + n.exponent + 11);
}

/* Long division, to at least two bits more than either format has. */
EF_INLINE uint32_t ef_long_quotient_(ef_exact_ x, ef_exact_ y) {
    enum { STEPS = 14 };
    uint64_t quotient = 0;
    uint64_t remainder = x.significand;
    bool carry = false; /* The remainder's 65th bit. */
    for (int step = 0; step < STEPS; step++) {
        const bool goes = carry || remainder >= y.significand;
        quotient = quotient << 1 | goes;
        remainder -= goes ? y.significand : 0;
        carry = remainder >> 63;
        remainder <<= 1;
    }
    const bool lost = carry || remainder != 0;
    return ef_odd_f32_(x.negative != y.negative, quotient | lost,
                       x.exponent - y.exponent - (STEPS - 1));
}

EF_INLINE bool ef_is_short_(ef_exact_ n) {
    return n.significand < UINT64_C(1) << 22;
}

/* Whether the operation can be done in doubles. It can for a short integer. It also can if x is
 * zero, Inf or NaN, since a long integer rounded to odd then gives the same result. */
EF_INLINE bool ef_doubles_serve_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    const uint64_t size = x & 0x7FFFU;
    return EF_USUALLY_(ef_is_short_(n)) || size == 0 || size >= ef_infinity_(f);
}

EF_INLINE uint64_t ef_f64_from_integer_(ef_exact_ n) {
    if (!ef_is_short_(n)) {
        return ef_f64_from_f32_(ef_odd_from_exact_(n));
    }
    /* Some compilers' casts make 0 into -0 on a host that rounds down. */
    const uint64_t size = ef_f64_bits_((double)(int32_t)n.significand) & ~EF_F64_SIGN_;
    return (uint64_t)n.negative << 63 | size;
}

EF_INLINE uint16_t ef_plus_integer_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    if (!ef_doubles_serve_(f, x, n)) {
        return ef_nearest_(f, ef_long_sum_(ef_unpacked_(f, x), ef_normalised_(n)));
    }
    const uint64_t a = ef_widen_to_f64_(f, x);
    const uint64_t b = ef_f64_from_integer_(n);
    /* A plain sum can lose a tiny bf16, which matters only if n may be a midpoint. */
    const bool plain = f.exponent == 5 || n.significand <= UINT64_C(2) << f.mantissa;
    return ef_narrow_f64_(f, plain ? ef_sum_(a, b) : ef_fused_(a, b));
}

EF_INLINE uint16_t ef_minus_integer_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    return ef_plus_integer_(f, x, ef_negated_(n));
}

EF_INLINE uint16_t ef_integer_minus_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    return ef_plus_integer_(f, x ^ 0x8000, n);
}

EF_INLINE uint16_t ef_times_integer_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    if (!ef_doubles_serve_(f, x, n)) {
        return ef_nearest_(f, ef_long_product_(ef_unpacked_(f, x), ef_normalised_(n)));
    }
    return ef_narrow_f64_(f, ef_f64_mul_(ef_widen_to_f64_(f, x), ef_f64_from_integer_(n)));
}

EF_INLINE uint16_t ef_over_integer_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    if (!ef_doubles_serve_(f, x, n)) {
        return ef_nearest_(f, ef_long_quotient_(ef_unpacked_(f, x), ef_normalised_(n)));
    }
    return ef_narrow_f64_(f, ef_f64_div_(ef_widen_to_f64_(f, x), ef_f64_from_integer_(n)));
}

EF_INLINE uint16_t ef_integer_over_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    if (!ef_doubles_serve_(f, x, n)) {
        return ef_nearest_(f, ef_long_quotient_(ef_normalised_(n), ef_unpacked_(f, x)));
    }
    return ef_narrow_f64_(f, ef_f64_div_(ef_f64_from_integer_(n), ef_widen_to_f64_(f, x)));
}

/* A number with the sign of x - n, for an x that is not NaN. It compares doubled ranks, so that an
 * n which lies between two values of the format can take the odd number between theirs. */
EF_INLINE int ef_order_(ef_layout_ f, uint16_t x, ef_exact_ n) {
    const uint32_t size = ef_odd_f32_(false, n.significand, 0);
    const uint32_t below = ef_narrow_bits_(f, size, EF_ROUND_TOWARD_ZERO, false);
    const int place = 2 * (int)below + (ef_widen_(f, below) != size);
    return 2 * ef_rank_(x) - (n.negative ? -place : place);
}

#endif
