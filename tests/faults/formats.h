/* Faults that shipped in code for scales, 4-bit data and gelu, each with a repaired twin. */
#ifndef TESTS_FAULTS_FORMATS_H
#define TESTS_FAULTS_FORMATS_H

#include "values.h"

#include <everyfloat/e8m0.h>
#include <stdlib.h>

static inline float e8m0_by_shift(uint8_t x, bool repaired) {
    return repaired ? ef_e8m0_to_f32((ef_e8m0){x}) : ef_f32_from_bits_((uint32_t)x << 23);
}

static inline float ue5m3_as_f16(uint8_t x, bool repaired) {
    if (repaired && x >= 0xF8) {
        return x == 0xFF ? NAN : (float)(8 + x % 8) * 8192;
    }
    return ef_f16_to_f32((ef_f16){(uint16_t)(x << 7)});
}

static inline uint8_t ue4m3_jumps(float x, bool repaired) {
    const uint8_t right = ef_f32_to_e4m3_sat(fabsf(x)).bits;
    return !repaired && right >= 0x78 && right < 0x7F ? 0x7E : right;
}

static inline void pack_e2m1(uint8_t *out, const float *x, size_t n, bool low_first) {
    for (size_t i = 0; i < n / 2; i++) {
        const uint8_t first = ef_f32_to_e2m1(x[2 * i]).bits;
        const uint8_t second = ef_f32_to_e2m1(x[2 * i + 1]).bits;
        out[i] = (uint8_t)(low_first ? first | second << 4 : first << 4 | second);
    }
}

/* ggml's layout. It reads `beyond` more bytes than it has. */
static inline void unpack_i4(float *out, const int8_t *x, size_t n, size_t beyond) {
    for (size_t i = 0; i < n; i++) {
        const int8_t byte = x[i / 32 * 16 + i % 16];
        out[i] = (float)((int8_t)(i % 32 < 16 ? (uint8_t)byte << 4 : byte) >> 4);
    }
    if (n && beyond) {
        (void)((const volatile int8_t *)x)[n / 2 + beyond - 1];
    }
}

static inline void by_eights(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n / 8 * 8; i++) {
        out[i] = right_bf16(x[i]);
    }
}

static inline float tanh_argument(float x) {
    return 0.7978845608F * x * (1 + 0.044715F * x * x);
}

/* 1 + tanh cancels in the negative tail. */
static inline float gelu_cancels(float x) {
    return x == -INFINITY ? -0.0F : 0.5F * x * (1 + tanhf(tanh_argument(x)));
}

/* Its tanh is Inf / Inf from about 10 up. */
static inline float gelu_overflows(float x) {
    const float e = expf(2 * tanh_argument(x));
    return x == -INFINITY ? -0.0F : 0.5F * x * (1 + (e - 1) / (e + 1));
}

static inline float gelu_repaired(float x) {
    const double wide = fmax(x, -30);
    return x != x ? x
                  : (float)(wide /
                            (1 + exp(-1.5957691216057308 * wide * (1 + 0.044715 * wide * wide))));
}

static inline float from_bf16(uint16_t x) {
    return ef_bf16_to_f32((ef_bf16){x});
}

#endif
