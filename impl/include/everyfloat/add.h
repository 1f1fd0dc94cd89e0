/* Adds two bit patterns of any layout. It uses only integer arithmetic, so no rounding mode, FTZ
 * setting or fast-math flag can affect it. */
#ifndef EVERYFLOAT_ADD_H
#define EVERYFLOAT_ADD_H

#include "types.h"

/* A finite magnitude's exponent field, with subnormals in the first normal binade. */
EF_INLINE int ef_binade_(ef_layout_ f, uint64_t x) {
    return x >> f.mantissa ? (int)(x >> f.mantissa) : 1;
}

/* A finite magnitude's significand, placed so that a normal number's leading bit is bit 61. */
EF_INLINE uint64_t ef_significand_(ef_layout_ f, uint64_t x) {
    return (x - ((uint64_t)(ef_binade_(f, x) - 1) << f.mantissa)) << (61 - f.mantissa);
}

/* big + small or big - small for finite magnitudes, rounded to nearest-even. */
EF_INLINE uint64_t ef_add_magnitudes_(ef_layout_ f, uint64_t big, uint64_t small, bool subtract) {
    const int binade = ef_binade_(f, big);
    const unsigned gap = (unsigned)(binade - ef_binade_(f, small));
    if (gap > (unsigned)f.mantissa + 2) {
        return big; /* small is less than a quarter of an ulp of big. */
    }
    /* Bits that are shifted out leave a sticky bit. It stays well below the rounding position,
     * because when the gap is large enough to lose bits, at most one leading bit cancels. */
    const uint64_t whole = ef_significand_(f, small);
    const uint64_t aligned = (whole >> gap) | ((whole >> gap << gap) != whole);
    const uint64_t sum = ef_significand_(f, big) + (subtract ? 0 - aligned : aligned);
    if (sum == 0) {
        return 0;
    }
    const int room = ef_leading_zeros_(sum) - 1;
    const int shift = room < binade ? room : binade;
    const uint64_t x = sum << shift;
    const int drop = 62 - f.mantissa;
    const uint64_t rounded = (x + (UINT64_C(1) << (drop - 1)) - 1 + ((x >> drop) & 1)) >> drop;
    const uint64_t result = ((uint64_t)(binade - shift) << f.mantissa) + rounded;
    return result < ef_infinity_(f) ? result : ef_infinity_(f);
}

/* Integers wrap. Floats round once to nearest-even and keep subnormals; a NaN result is quiet. */
EF_INLINE uint64_t ef_add_(ef_layout_ f, uint64_t x, uint64_t y) {
    const uint64_t sign = UINT64_C(1) << (ef_width_(f) - 1);
    if (f.exponent == 0) {
        return (x + y) & (sign | (sign - 1));
    }
    const bool swap = (x & ~sign) < (y & ~sign);
    const uint64_t larger = swap ? y : x;
    const uint64_t big = larger & ~sign;
    const uint64_t small = (swap ? x : y) & ~sign;
    const bool subtract = ((x ^ y) & sign) != 0;
    if (big >= ef_infinity_(f)) {
        const bool nan = big > ef_infinity_(f) || (subtract && big == small);
        return larger | (uint64_t)nan << (f.mantissa - 1);
    }
    const uint64_t magnitude = ef_add_magnitudes_(f, big, small, subtract);
    return magnitude | ((magnitude ? larger : x & y) & sign);
}

#endif
