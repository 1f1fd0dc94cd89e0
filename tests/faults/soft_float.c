/* Written the usual way, with guard bits, sticky bits and a case for each threshold, so that its
 * mutants have the faults that such code has. */
#include "soft_float.h"

#include <stdbool.h>

__extension__ typedef unsigned __int128 uint128;

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

/* A finite one is significand * 2^(exponent - 62), with bit 62 of the significand set. */
struct parts {
    enum kind kind;
    bool negative;
    int exponent;
    uint64_t significand;
};

static uint64_t bit(int position) {
    return (uint64_t)1 << position;
}

static int bias(struct soft s) {
    return (1 << (s.exponent_bits - 1)) - 1;
}

static uint64_t zero(struct soft s, bool negative) {
    return (uint64_t)negative << (s.exponent_bits + s.fraction_bits);
}

static uint64_t infinity(struct soft s, bool negative) {
    return zero(s, negative) | (bit(s.exponent_bits) - 1) << s.fraction_bits;
}

static uint64_t not_a_number(struct soft s) {
    return infinity(s, false) | bit(s.fraction_bits - 1);
}

static struct parts unpack(struct soft s, uint64_t bits) {
    const uint64_t fraction = bits & (bit(s.fraction_bits) - 1);
    const int field = (int)(bits >> s.fraction_bits & (bit(s.exponent_bits) - 1));
    struct parts x = {FINITE, (bits & zero(s, true)) != 0, field - bias(s),
                      fraction << (62 - s.fraction_bits)};
    if (field == 2 * bias(s) + 1) {
        x.kind = fraction ? NOT_A_NUMBER : INFINITE;
    } else if (field > 0) {
        x.significand |= bit(62);
    } else if (fraction == 0) {
        x.kind = ZERO;
    } else {
        const int shift = __builtin_clzll(x.significand) - 1;
        x.significand <<= shift;
        x.exponent -= shift - 1;
    }
    return x;
}

/* Shifts right, and sets the last bit if any is lost. */
static uint64_t shift_sticky(uint64_t x, int count) {
    if (count >= 63) {
        return x != 0;
    }
    return x >> count | ((x & (bit(count) - 1)) != 0);
}

static uint128 shift_sticky_wide(uint128 x, int count) {
    if (count >= 127) {
        return x != 0;
    }
    return x >> count | ((x & (((uint128)1 << count) - 1)) != 0);
}

static uint64_t round_and_pack(struct soft s, bool negative, int exponent, uint64_t significand) {
    const int dropped = 62 - s.fraction_bits;
    const uint64_t half = bit(dropped - 1);
    const bool nearest = s.mode == SOFT_NEAREST_EVEN;
    const bool outward = s.mode == (negative ? SOFT_DOWN : SOFT_UP);
    uint64_t increment = nearest ? half : 0;
    if (outward) {
        increment = 2 * half - 1;
    }
    if (exponent > bias(s) || (exponent == bias(s) && significand + increment >= bit(63))) {
        return nearest || outward ? infinity(s, negative) : infinity(s, negative) - 1;
    }
    const int least = 1 - bias(s);
    const int half_least_subnormal = least - s.fraction_bits - 1;
    if (exponent < half_least_subnormal) {
        return zero(s, negative) + outward;
    }
    if (exponent == half_least_subnormal) {
        return zero(s, negative) + (outward || (nearest && significand > bit(62)));
    }
    if (exponent == least - 1 && significand + 2 * increment >= bit(63)) {
        return zero(s, negative) | bit(s.fraction_bits);
    }
    if (exponent < least) {
        significand = shift_sticky(significand, least - exponent);
        exponent = least - 1;
    }
    uint64_t rounded = (significand + increment) >> dropped;
    if (nearest && (significand & (2 * half - 1)) == half) {
        rounded &= ~(uint64_t)1;
    }
    if (rounded >= bit(s.fraction_bits + 1)) {
        rounded >>= 1;
        exponent += 1;
    }
    const uint64_t field = (uint64_t)(exponent + bias(s)) << s.fraction_bits;
    return zero(s, negative) |
           (field + (exponent < least ? rounded : rounded - bit(s.fraction_bits)));
}

uint64_t soft_add(struct soft s, uint64_t x, uint64_t y) {
    const bool swapped = (x & ~zero(s, true)) < (y & ~zero(s, true));
    const struct parts a = unpack(s, swapped ? y : x);
    const struct parts b = unpack(s, swapped ? x : y);
    const bool subtracts = a.negative != b.negative;
    if (a.kind == NOT_A_NUMBER || (b.kind == INFINITE && subtracts)) {
        return not_a_number(s);
    }
    if ((x ^ y) == zero(s, true)) {
        return zero(s, s.mode == SOFT_DOWN);
    }
    if (a.kind == INFINITE || b.kind == ZERO) {
        return swapped ? y : x;
    }
    const uint64_t aligned = shift_sticky(b.significand, a.exponent - b.exponent);
    if (subtracts) {
        const uint64_t difference = a.significand - aligned;
        const int shift = __builtin_clzll(difference) - 1;
        return round_and_pack(s, a.negative, a.exponent - shift, difference << shift);
    }
    const uint64_t sum = a.significand + aligned;
    if (sum >= bit(63)) {
        return round_and_pack(s, a.negative, a.exponent + 1, sum >> 1 | (sum & 1));
    }
    return round_and_pack(s, a.negative, a.exponent, sum);
}

uint64_t soft_mul(struct soft s, uint64_t x, uint64_t y) {
    const struct parts a = unpack(s, x);
    const struct parts b = unpack(s, y);
    const bool negative = a.negative != b.negative;
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) {
        return not_a_number(s);
    }
    if (a.kind == INFINITE || b.kind == INFINITE) {
        return a.kind == ZERO || b.kind == ZERO ? not_a_number(s) : infinity(s, negative);
    }
    if (a.kind == ZERO || b.kind == ZERO) {
        return zero(s, negative);
    }
    const uint128 product = (uint128)a.significand * (b.significand << 1);
    uint64_t high = (uint64_t)(product >> 64);
    uint64_t low = (uint64_t)product;
    int exponent = a.exponent + b.exponent + 1;
    if (high < bit(62)) {
        high = high << 1 | low >> 63;
        low <<= 1;
        exponent -= 1;
    }
    return round_and_pack(s, negative, exponent, high | (low > 0));
}

uint64_t soft_div(struct soft s, uint64_t x, uint64_t y) {
    const struct parts a = unpack(s, x);
    const struct parts b = unpack(s, y);
    const bool negative = a.negative != b.negative;
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER ||
        (a.kind == b.kind && a.kind != FINITE)) {
        return not_a_number(s);
    }
    if (a.kind == INFINITE || b.kind == ZERO) {
        return infinity(s, negative);
    }
    if (a.kind == ZERO || b.kind == INFINITE) {
        return zero(s, negative);
    }
    const int unused = 62 - s.fraction_bits;
    const uint64_t divisor = b.significand >> unused;
    const bool smaller = a.significand < b.significand;
    const uint128 dividend = (uint128)(a.significand >> unused) << (s.fraction_bits + 1 + smaller);
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const uint64_t remainder = (uint64_t)(dividend - (uint128)quotient * divisor);
    return round_and_pack(s, negative, a.exponent - b.exponent - smaller,
                          quotient << (unused - 1) | (remainder > 0));
}

uint64_t soft_fma(struct soft s, uint64_t x, uint64_t y, uint64_t z) {
    const struct parts a = unpack(s, x);
    const struct parts b = unpack(s, y);
    const struct parts c = unpack(s, z);
    if (a.kind != FINITE || b.kind != FINITE) {
        return soft_add(s, soft_mul(s, x, y), z);
    }
    if (c.kind != FINITE) {
        return c.kind == ZERO ? soft_mul(s, x, y) : z;
    }
    /* Both terms have their binary point after bit 124. */
    uint128 product = (uint128)a.significand * b.significand;
    uint128 addend = (uint128)c.significand << 62;
    int exponent = a.exponent + b.exponent;
    if (exponent > c.exponent) {
        addend = shift_sticky_wide(addend, exponent - c.exponent);
    } else {
        product = shift_sticky_wide(product, c.exponent - exponent);
        exponent = c.exponent;
    }
    bool negative = a.negative != b.negative;
    uint128 sum = product + addend;
    if (negative != c.negative) {
        if (product == addend) {
            return zero(s, s.mode == SOFT_DOWN);
        }
        sum = product > addend ? product - addend : addend - product;
        negative ^= product < addend;
    }
    const uint64_t high = (uint64_t)(sum >> 64);
    const int top = high ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll((uint64_t)sum);
    sum = top > 62 ? shift_sticky_wide(sum, top - 62) : sum << (62 - top);
    return round_and_pack(s, negative, exponent + top - 124, (uint64_t)sum);
}

uint64_t soft_sqrt(struct soft s, uint64_t x) {
    const struct parts a = unpack(s, x);
    if (a.kind == NOT_A_NUMBER || (a.negative && a.kind != ZERO)) {
        return not_a_number(s);
    }
    if (a.kind != FINITE) {
        return x;
    }
    /* Each step takes two more bits of the operand, and finds one more of the root. */
    const int odd = a.exponent & 1;
    uint64_t operand = a.significand << odd;
    uint64_t root = 0;
    uint64_t remainder = 0;
    for (int step = 0; step < s.fraction_bits + 2; step++) {
        remainder = remainder << 2 | operand >> 62;
        operand <<= 2;
        const uint64_t trial = root << 2 | 1;
        const bool fits = remainder >= trial;
        remainder -= trial * fits;
        root = root << 1 | fits;
    }
    return round_and_pack(s, false, (a.exponent - odd) / 2,
                          root << (61 - s.fraction_bits) | (remainder > 0));
}
