/* Conversions with planted faults, of the kinds that real projects have shipped. */
#ifndef TESTS_FAULTS_VALUES_H
#define TESTS_FAULTS_VALUES_H

#include <everyfloat/convert.h>
#include <math.h>

static inline uint32_t bits_of(float x) {
    return ef_f32_bits_(x);
}

static inline uint32_t size_of(float x) {
    return bits_of(x) & 0x7FFFFFFF;
}

static inline uint16_t right_f16(float x) {
    return ef_f32_to_f16(x).bits;
}

static inline uint16_t right_bf16(float x) {
    return ef_f32_to_bf16(x).bits;
}

static inline float flushed(float x) {
    return size_of(x) < 0x800000 ? ef_f32_from_bits_(bits_of(x) & 0x80000000) : x;
}

static inline uint16_t f16_truncates(float x) {
    return ef_f32_to_f16_round(x, EF_ROUND_TOWARD_ZERO).bits;
}

static inline uint16_t f16_ties_away(float x) {
    return ef_f32_to_f16_round(x, EF_ROUND_NEAREST_AWAY).bits;
}

/* The mantissa is rounded alone, and its carry is ORed into the exponent. */
static inline uint16_t f16_carry_ored(float x) {
    const uint32_t size = size_of(x);
    if (size < 0x38800000 || size >= 0x477FF000) {
        return right_f16(x);
    }
    const uint32_t mantissa = ((size & 0x7FFFFF) + 0xFFF + (size >> 13 & 1)) >> 13;
    return (uint16_t)((bits_of(x) >> 16 & 0x8000) | ((size >> 23) - 112) << 10 | mantissa);
}

static inline uint16_t f16_cutoff_too_high(float x) {
    return size_of(x) < 0x33800000 ? right_f16(x) & 0x8000 : right_f16(x);
}

static inline uint16_t f16_flushes_results(float x) {
    return right_f16(x) & 0x7C00 ? right_f16(x) : right_f16(x) & 0x8000;
}

static inline uint16_t f16_flushes_tiny(float x) {
    return size_of(x) < 0x38800000 ? right_f16(x) & 0x8000 : right_f16(x);
}

static inline uint16_t f16_saturates(float x) {
    return (uint16_t)(right_f16(x) - ((right_f16(x) & 0x7FFF) == 0x7C00));
}

static inline uint16_t f16_saturates_finite(float x) {
    return size_of(x) == 0x7F800000 ? right_f16(x) : f16_saturates(x);
}

/* Subnormals are rounded by a float add, which is right only while the host rounds to nearest. */
static inline uint16_t f16_by_float_add(float x) {
    if (size_of(x) >= 0x38800000) {
        return right_f16(x);
    }
    return (uint16_t)((bits_of(x) >> 16 & 0x8000) | (bits_of(fabsf(x) + 0.5F) - 0x3F000000));
}

static inline uint16_t bf16_truncates(float x) {
    return (uint16_t)(bits_of(x) >> 16 | (size_of(x) > 0x7F800000 ? 0x40 : 0));
}

static inline uint16_t bf16_flushes_inputs(float x) {
    return right_bf16(flushed(x));
}

static inline uint16_t bf16_truncates_and_flushes(float x) {
    return bf16_truncates(flushed(x));
}

static inline uint16_t bf16_low_nan_becomes_inf(float x) {
    return size_of(x) > 0x7F800000 ? (uint16_t)(bits_of(x) >> 16) : right_bf16(x);
}

static inline uint16_t bf16_carries_out_of_nan(float x) {
    return (uint16_t)((bits_of(x) + 0x7FFF + (bits_of(x) >> 16 & 1)) >> 16);
}

static inline uint16_t bf16_one_nan(float x) {
    return size_of(x) > 0x7F800000 ? 0x7FFF : right_bf16(x);
}

static inline uint16_t bf16_signalling_nan(float x) {
    return size_of(x) > 0x7F800000 ? 0x7F81 : right_bf16(x);
}

/* Shift and rebias, with subnormals zeroed and no case for Inf or NaN. */
static inline uint32_t widen_naively(uint16_t x) {
    const uint32_t size = x & 0x7FFFU;
    return (x & 0x8000U) << 16 | (size < 0x400 ? 0 : (size << 13) + (112U << 23));
}

/* The multiply reads a subnormal operand, which DAZ makes zero. */
static inline float widen_by_multiply(uint16_t x) {
    if ((x & 0x7C00) == 0x7C00) {
        return ef_f16_to_f32((ef_f16){x});
    }
    return ef_f32_from_bits_((x & 0x8000U) << 16 | (x & 0x7FFFU) << 13) * 0x1p112F;
}

/* When the host rounds down, 0.5 - 0.5 is -0. */
static inline uint32_t widen_by_subtraction(uint16_t x) {
    if (x & 0x7C00) {
        return bits_of(ef_f16_to_f32((ef_f16){x}));
    }
    return (x & 0x8000U) << 16 | bits_of(ef_f32_from_bits_(0x3F000000U | (x & 0x3FFU)) - 0.5F);
}

#endif
