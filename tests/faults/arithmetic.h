/* Arithmetic, small formats and axpy with planted faults, of the kinds that real projects ship. */
#ifndef TESTS_FAULTS_ARITHMETIC_H
#define TESTS_FAULTS_ARITHMETIC_H

#include "values.h"

#include <everyfloat/everyfloat.h>

static inline float wide(uint16_t x) {
    return ef_f16_to_f32((ef_f16){x});
}

static inline float wide_bf16(uint16_t x) {
    return ef_bf16_to_f32((ef_bf16){x});
}

static inline uint8_t e5m2_ties_away(uint16_t x) {
    return ef_f32_to_e5m2_round(wide(x), EF_ROUND_NEAREST_AWAY).bits;
}

static inline uint8_t e2m1_ties_away(float x) {
    return ef_f32_to_e2m1_round(x, EF_ROUND_NEAREST_AWAY).bits;
}

static inline uint16_t e4m3_nan_as_number(uint8_t x) {
    return (x & 0x7F) == 0x7F ? right_bf16(x >> 7 ? -480 : 480)
                              : right_bf16(ef_e4m3_to_f32((ef_e4m3){x}));
}

static inline uint16_t e2m1_misreads_minus_zero(uint8_t x) {
    return x == 8 ? 0x7800 : right_f16(ef_e2m1_to_f32((ef_e2m1){x}));
}

static inline uint16_t nextafter_keeps_first(uint16_t x, uint16_t y) {
    return wide(x) == wide(y) ? x : ef_f16_nextafter((ef_f16){x}, (ef_f16){y}).bits;
}

static inline uint16_t fma_unfused(uint16_t x, uint16_t y, uint16_t z) {
    return right_f16(wide(right_f16(wide(x) * wide(y))) + wide(z));
}

/* The sum in a double is mended only where it looks like a midpoint between two normal floats. */
static inline float fma_wrong_when_subnormal(float x, float y, float z) {
    const double sum = (double)x * y + z;
    return (ef_f64_bits_(sum) & 0x1FFFFFFF) == 0x10000000 ? fmaf(x, y, z) : (float)sum;
}

static inline float fma_wrong_at_overflow(float x, float y, float z) {
    const double sum = (double)x * y + z;
    return fabs(sum) >= 0x1.FFFFFFp127 ? (float)sum : fmaf(x, y, z);
}

static inline void right_add(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = right_f16(wide(x[i]) + wide(y[i]));
    }
}

/* In order, x is the same all through a call, so a sweep cannot see this. */
static inline void add_broadcasts_x(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n) {
    for (size_t i = 0; i < n; i++) {
        right_add(out + i, x + i / 4 * 4, y + i, 1);
    }
}

static inline void add_reads_past_y(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n) {
    right_add(out, x, y, n);
    (void)*(const volatile uint16_t *)&y[n];
}

static inline void right_axpy(size_t n, float a, const uint16_t *x, float *y) {
    for (size_t i = 0; i < n; i++) {
        y[i] = fmaf(a, wide(x[i]), y[i]);
    }
}

static inline void axpy_unfused(size_t n, float a, const uint16_t *x, float *y) {
    for (size_t i = 0; i < n; i++) {
        const volatile float product = a * wide(x[i]);
        y[i] += product;
    }
}

static inline void axpy_in_doubles(size_t n, float a, const uint16_t *x, float *y) {
    for (size_t i = 0; i < n; i++) {
        y[i] = (float)((double)a * wide(x[i]) + y[i]);
    }
}

static inline void axpy_tail_unfused(size_t n, float a, const uint16_t *x, float *y) {
    right_axpy(n / 4 * 4, a, x, y);
    axpy_unfused(n % 4, a, x + n / 4 * 4, y + n / 4 * 4);
}

#endif
