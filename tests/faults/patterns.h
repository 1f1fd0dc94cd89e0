/* Faults that no contract explains, or only one with an earlier rounding. Each is local to a range,
 * a special value or a lane, as real ones are. */
#ifndef TESTS_FAULTS_PATTERNS_H
#define TESTS_FAULTS_PATTERNS_H

#include "arithmetic.h"
#include "arrays.h"

#include <string.h>

static inline float float_of(uint32_t bits) {
    return ef_f32_from_bits_(bits);
}

/* The exponent is one too low for subnormals whose leading bit is in an even place. */
static inline float widen_halves_some(uint16_t x) {
    const unsigned fraction = x & 0x3FFU;
    const bool is_hit = !(x & 0x7C00) && fraction && __builtin_clz(fraction) % 2;
    return is_hit ? wide(x) / 2 : wide(x);
}

/* The mantissa is rounded on its own, and its carry is dropped. */
static inline uint16_t bf16_drops_carry(float x) {
    const uint16_t right = right_bf16(x);
    const bool carries = x == x && (right >> 7 & 0xFFU) > size_of(x) >> 23;
    return carries && size_of(x) >> 23 > 0 && size_of(x) >> 23 < 254 ? right - 0x80 : right;
}

static inline uint8_t e4m3_three_faults(float x) {
    if (x != x) {
        return 0x7E;
    }
    if (fabsf(x) > 448) {
        return ef_f32_to_e4m3_sat(x).bits;
    }
    return ef_f32_to_e4m3_round(x,
                                fabsf(x) < 0x1p-6F ? EF_ROUND_TOWARD_ZERO : EF_ROUND_NEAREST_AWAY)
        .bits;
}

static inline uint16_t f16_of_high_word(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    bits &= x == x ? UINT64_MAX << 32 : UINT64_MAX;
    memcpy(&x, &bits, sizeof x);
    return ef_f64_to_f16(x).bits;
}

/* Only the round bit is kept, so a value just above a midpoint goes as the tie does. */
static inline uint16_t f16_mul_without_sticky(uint16_t x, uint16_t y) {
    const float product = wide(x) * wide(y);
    const int exponent = product == 0 || !isfinite(product) ? 0 : ilogbf(product);
    const float unit = ldexpf(1, (exponent < -14 ? -14 : exponent) - 11);
    return right_f16(truncf(product / unit) * unit);
}

static inline float e5m2_without_specials(uint8_t x) {
    const float size =
        (x & 0x7C) == 0x7C ? ldexpf((float)(4 + (x & 3)), 14) : wide((uint16_t)((x & 0x7F) << 8));
    return x & 0x80 ? -size : size;
}

static inline float widen_as_normal(uint16_t x) {
    const bool is_subnormal = !(x & 0x7C00) && (x & 0x3FF);
    return is_subnormal ? wide(x | 0x0400) / 2 : wide(x);
}

static inline uint16_t silu_with_flush(uint16_t x) {
    const float value = wide_bf16(x);
    return value < -87 ? 0x8000 : right_bf16(value / (1 + expf(-value)));
}

/* -0 passes the test for a positive y, and is then compared as a signed integer. */
static inline uint16_t f16_max_misses_minus_zero(uint16_t x, uint16_t y) {
    return y == 0x8000 && wide(x) < 0 ? x : ef_f16_max((ef_f16){x}, (ef_f16){y}).bits;
}

static inline void axpy_crudely(size_t n, float a, const uint16_t *x, float *y) {
    for (size_t i = 0; i < n; i++) {
        const uint32_t size = x[i] & 0x7C00 ? ((x[i] & 0x7FFFU) + (112U << 10)) << 13 : 0;
        const volatile float product = a * float_of((x[i] & 0x8000U) << 16 | size);
        y[i] += product;
    }
}

static inline void swaps_pairs(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = right_bf16(x[(i | 1) < n ? i ^ 1 : i]);
    }
}

static inline void zeroes_a_lane(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = i % 8 == 5 ? 0 : right_bf16(x[i]);
    }
}

static inline void skips_nans(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (x[i] == x[i]) {
            out[i] = right_bf16(x[i]);
        }
    }
}

/* Every call gets a different one of its results wrong. */
static inline float widen_unsteadily(uint16_t x) {
    static _Atomic unsigned calls;
    return calls++ % 1001 ? wide(x) : 42;
}

#endif
