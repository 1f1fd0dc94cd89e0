/* Quantising one value under a scale, and one block of MXFP8, MXFP4 or NVFP4. array.h has the same
 * for arrays. Elements round to nearest-even and saturate. Two e2m1 share a byte, the first in the
 * low half. No result depends on the host's rounding mode, FTZ or DAZ. */
#ifndef EVERYFLOAT_QUANTISE_H
#define EVERYFLOAT_QUANTISE_H

#include "arithmetic.h"
#include "e8m0.h"

enum { EF_MX_BLOCK = 32, EF_NVFP4_BLOCK = 16 };

/* How an MX block's scale follows from its largest magnitude. */
typedef enum ef_scale_rule {
    EF_SCALE_FLOOR, /* The specification's. The largest elements may saturate. */
    EF_SCALE_RCEIL  /* cuBLAS's: the least scale under which none does. */
} ef_scale_rule;

/* The nearest f32 to an f64, with ties to even. A NaN stays one. */
EF_INLINE uint32_t ef_f32_from_f64_(uint64_t bits) {
    const uint32_t sign = (uint32_t)(bits >> 63) << 31;
    const int field = (int)(bits >> 52 & 0x7FF) - 1023 + 127;
    if (field > 254) {
        return sign | (bits << 1 > UINT64_C(0x7FF) << 53 ? 0x7FC00000 : 0x7F800000);
    }
    const int binade = field > 1 ? field : 1;
    const int drop = 29 + binade - field < 63 ? 29 + binade - field : 63;
    const uint64_t x = (bits << 12 >> 12) | UINT64_C(1) << 52;
    const uint64_t kept = (x + (UINT64_C(1) << (drop - 1)) - 1 + (x >> drop & 1)) >> drop;
    return sign | (((uint32_t)(binade - 1) << 23) + (uint32_t)kept);
}

/* x * y and x / y in f32, on bits. The array functions set the host's environment themselves, so
 * they use the instructions. Elsewhere, an f64 is so much longer that its own rounding is harmless.
 */
#if defined(EF_VECTORS_)
#define EF_F32_OPERATION_(name, operator)                                                          \
    EF_INLINE uint32_t ef_f32_##name##_(uint32_t x, uint32_t y) {                                  \
        return ef_f32_bits_(ef_f32_from_bits_(x) operator ef_f32_from_bits_(y));                   \
    }
#elif EF_PTX_ARCH_
#define EF_F32_OPERATION_(name, operator)                                                          \
    EF_INLINE uint32_t ef_f32_##name##_(uint32_t x, uint32_t y) {                                  \
        uint32_t result;                                                                           \
        asm(#name ".rn.f32 %0, %1, %2;" : "=r"(result) : "r"(x), "r"(y));                          \
        return result;                                                                             \
    }
#else
#define EF_F32_OPERATION_(name, operator)                                                          \
    EF_INLINE uint32_t ef_f32_##name##_(uint32_t x, uint32_t y) {                                  \
        return ef_f32_from_f64_(ef_f64_##name##_(ef_f64_from_f32_(x), ef_f64_from_f32_(y)));       \
    }
#endif

EF_F32_OPERATION_(mul, *)
EF_F32_OPERATION_(div, /)

EF_INLINE bool ef_f32_is_nan_(uint32_t bits) {
    return (int32_t)(bits & 0x7FFFFFFF) > 0x7F800000;
}

/* Machines differ in the NaN that a division gives, so a NaN goes round it. */
EF_INLINE uint8_t ef_scaled_(ef_layout_ f, float x, float scale) {
    const uint32_t bits = ef_f32_bits_(x);
    const uint32_t quotient = ef_f32_div_(bits, ef_f32_bits_(scale));
    return (uint8_t)ef_narrow_bits_(f, ef_f32_is_nan_(bits) ? bits : quotient,
                                    EF_ROUND_NEAREST_EVEN, true);
}

/* As ONNX's QuantizeLinear: x / scale in f32, and then rounded. The scale must be positive and
 * finite. */
EF_INLINE ef_e4m3 ef_f32_to_e4m3_scaled(float x, float scale) {
    const ef_e4m3 result = {ef_scaled_(ef_e4m3_layout_(), x, scale)};
    return result;
}

EF_INLINE ef_e5m2 ef_f32_to_e5m2_scaled(float x, float scale) {
    const ef_e5m2 result = {ef_scaled_(ef_e5m2_layout_(), x, scale)};
    return result;
}

/* The zero point is added after the rounding. A NaN gives 0. */
EF_INLINE int8_t ef_f32_to_i8_scaled(float x, float scale, int8_t zero) {
    const uint32_t quotient = ef_f32_div_(ef_f32_bits_(x), ef_f32_bits_(scale));
    /* In fixed point, up to 256. As in ef_rebias_, the bits that the cast may drop are ORed back
     * in. */
    const uint32_t size = ef_min_(quotient & 0x7FFFFFFF, 0x43800000);
    const uint32_t fixed = (uint32_t)(int32_t)ef_f32_from_bits_(size + (22U << 23)) | (size & 3);
    const int32_t whole = (int32_t)ef_shift_round_(fixed, 22, EF_ROUND_NEAREST_EVEN, false);
    const int32_t sum = ((int32_t)quotient < 0 ? -whole : whole) + zero;
    const int32_t above = sum < INT8_MIN ? INT8_MIN : sum;
    return (int8_t)(ef_f32_is_nan_(quotient) ? 0 : above > INT8_MAX ? INT8_MAX : above);
}

/* The bits of the largest magnitude. */
EF_INLINE uint32_t ef_maximum_(const float *x, int n) {
    int32_t most = 0;
#ifdef EF_VECTORS_
#pragma GCC unroll 4
#endif
    for (int i = 0; i < n; i++) {
        const int32_t each = (int32_t)(ef_f32_bits_(x[i]) & 0x7FFFFFFF);
        most = each > most ? each : most;
    }
    return (uint32_t)most;
}

/* A block's scale, and the bits of what its elements are multiplied by. If the block has a NaN or
 * Inf, the scale is NaN and the factor 0. */
typedef struct ef_scaling_ {
    uint32_t scale;
    uint32_t factor;
} ef_scaling_;

EF_INLINE ef_scaling_ ef_mx_scaling_(ef_layout_ f, uint32_t maximum, ef_scale_rule rule) {
    const uint32_t largest = ef_widen_(f, ef_largest_(f));
    /* This carries into the exponent just if the maximum's mantissa is above the largest element's.
     */
    const uint32_t carry = rule == EF_SCALE_RCEIL ? ~largest & 0x7FFFFF : 0;
    const int32_t exponent = (int32_t)((maximum + carry) >> 23) - (int32_t)((largest >> 23) - 127);
    const uint32_t scale = (uint32_t)(exponent > 0 ? exponent : 0);
    const bool is_finite = (int32_t)maximum < 0x7F800000;
    const ef_scaling_ scaling = {is_finite ? scale : 0xFF, is_finite ? (254 - scale) << 23 : 0};
    return scaling;
}

EF_INLINE ef_scaling_ ef_nvfp4_scaling_(uint32_t maximum, float global) {
    const uint32_t one = 0x3F800000;
    const uint32_t six = 0x40C00000;
    const uint32_t exact = ef_f32_div_(maximum, ef_f32_mul_(six, ef_f32_bits_(global)));
    const uint32_t scale = ef_narrow_bits_(ef_e4m3_layout_(), exact, EF_ROUND_NEAREST_EVEN, true);
    const uint32_t factor =
        ef_f32_div_(one, ef_f32_mul_(ef_widen_(ef_e4m3_layout_(), scale), ef_f32_bits_(global)));
    const bool is_finite = (int32_t)maximum < 0x7F800000;
    const ef_scaling_ scaling = {is_finite ? scale : 0x7F,
                                 factor & (is_finite && scale ? UINT32_MAX : 0)};
    return scaling;
}

/* Under a factor of 0, even a NaN gives +0. */
EF_INLINE uint32_t ef_times_factor_(float x, uint32_t factor) {
    return ef_f32_mul_(ef_f32_bits_(x) & (factor ? UINT32_MAX : 0), factor);
}

/* The code of such a product, which is never a NaN. */
EF_INLINE uint32_t ef_element_(ef_layout_ f, uint32_t bits) {
    return ef_narrow_magnitude_(f, bits & 0x7FFFFFFF, EF_ROUND_NEAREST_EVEN, false, true) |
           bits >> 31 << (ef_width_(f) - 1);
}

EF_INLINE void ef_to_nibbles_(uint8_t *out, const float *x, int n, uint32_t factor) {
    for (int i = 0; i < n; i += 2) {
        const uint32_t low = ef_element_(ef_e2m1_layout_(), ef_times_factor_(x[i], factor));
        const uint32_t high = ef_element_(ef_e2m1_layout_(), ef_times_factor_(x[i + 1], factor));
        out[i / 2] = (uint8_t)(low | high << 4);
    }
}

/* Each of these fills in one block's elements, and returns its scale. A block with a NaN or Inf
 * gets a NaN for a scale, and zeros. */
EF_INLINE ef_e8m0 ef_f32_to_mxfp8_block(ef_e4m3 out[EF_MX_BLOCK], const float x[EF_MX_BLOCK],
                                        ef_scale_rule rule) {
    const ef_scaling_ scaling =
        ef_mx_scaling_(ef_e4m3_layout_(), ef_maximum_(x, EF_MX_BLOCK), rule);
    for (int i = 0; i < EF_MX_BLOCK; i++) {
        out[i].bits =
            (uint8_t)ef_element_(ef_e4m3_layout_(), ef_times_factor_(x[i], scaling.factor));
    }
    const ef_e8m0 scale = {(uint8_t)scaling.scale};
    return scale;
}

EF_INLINE ef_e8m0 ef_f32_to_mxfp4_block(uint8_t out[EF_MX_BLOCK / 2], const float x[EF_MX_BLOCK],
                                        ef_scale_rule rule) {
    const ef_scaling_ scaling =
        ef_mx_scaling_(ef_e2m1_layout_(), ef_maximum_(x, EF_MX_BLOCK), rule);
    ef_to_nibbles_(out, x, EF_MX_BLOCK, scaling.factor);
    const ef_e8m0 scale = {(uint8_t)scaling.scale};
    return scale;
}

/* A code stands for its value times the scale times `global`, which must be from 2^-116 to 2^116.
 */
EF_INLINE ef_e4m3 ef_f32_to_nvfp4_block(uint8_t out[EF_NVFP4_BLOCK / 2],
                                        const float x[EF_NVFP4_BLOCK], float global) {
    const ef_scaling_ scaling = ef_nvfp4_scaling_(ef_maximum_(x, EF_NVFP4_BLOCK), global);
    ef_to_nibbles_(out, x, EF_NVFP4_BLOCK, scaling.factor);
    const ef_e4m3 scale = {(uint8_t)scaling.scale};
    return scale;
}

EF_INLINE uint32_t ef_mx_factor_(ef_e8m0 scale) {
    return ef_f32_bits_(ef_e8m0_to_f32(scale));
}

EF_INLINE uint32_t ef_nvfp4_factor_(ef_e4m3 scale, float global) {
    return ef_f32_mul_(ef_widen_(ef_e4m3_layout_(), scale.bits), ef_f32_bits_(global));
}

/* Every NaN is the same one. */
EF_INLINE float ef_dequantised_(uint32_t element, uint32_t factor) {
    const uint32_t product = ef_f32_mul_(element, factor);
    return ef_f32_from_bits_(ef_f32_is_nan_(product) ? 0x7FC00000 : product);
}

EF_INLINE void ef_from_nibbles_(float *out, const uint8_t *x, int n, uint32_t factor) {
    for (int i = 0; i < n; i++) {
        out[i] =
            ef_dequantised_(ef_widen_(ef_e2m1_layout_(), (uint32_t)x[i / 2] >> i % 2 * 4), factor);
    }
}

EF_INLINE void ef_mxfp8_to_f32_block(float out[EF_MX_BLOCK], const ef_e4m3 x[EF_MX_BLOCK],
                                     ef_e8m0 scale) {
    for (int i = 0; i < EF_MX_BLOCK; i++) {
        out[i] = ef_dequantised_(ef_widen_(ef_e4m3_layout_(), x[i].bits), ef_mx_factor_(scale));
    }
}

EF_INLINE void ef_mxfp4_to_f32_block(float out[EF_MX_BLOCK], const uint8_t x[EF_MX_BLOCK / 2],
                                     ef_e8m0 scale) {
    ef_from_nibbles_(out, x, EF_MX_BLOCK, ef_mx_factor_(scale));
}

EF_INLINE void ef_nvfp4_to_f32_block(float out[EF_NVFP4_BLOCK], const uint8_t x[EF_NVFP4_BLOCK / 2],
                                     ef_e4m3 scale, float global) {
    ef_from_nibbles_(out, x, EF_NVFP4_BLOCK, ef_nvfp4_factor_(scale, global));
}

#endif
