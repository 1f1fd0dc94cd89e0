#include "bench/vector_subject.h"

#include <immintrin.h>

#define KERNEL __attribute__((target("avx2,fma,f16c")))
#define HELPER __attribute__((target("avx2,fma,f16c"), always_inline)) static inline

HELPER __m256 load_f16(const uint16_t *x) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)x));
}

HELPER void store_f16(uint16_t *out, __m256 x) {
    _mm_storeu_si128((void *)out, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

HELPER __m256 load_bf16(const uint16_t *x) {
    return (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)x)), 16);
}

/* A NaN's low half is zero here, so it needs no case of its own. */
HELPER void store_bf16(uint16_t *out, __m256 x) {
    const __m256i odd = _mm256_srli_epi32((__m256i)x, 16) & _mm256_set1_epi32(1);
    const __m256i sum =
        _mm256_add_epi32((__m256i)x, _mm256_add_epi32(odd, _mm256_set1_epi32(0x7FFF)));
    const __m256i top = _mm256_srli_epi32(sum, 16);
    _mm_storeu_si128((void *)out, _mm_packus_epi32(_mm256_castsi256_si128(top),
                                                   _mm256_extracti128_si256(top, 1)));
}

#define PAIRS(T, name, symbol)                                                                     \
    KERNEL void T##_##name(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n) {        \
        for (size_t i = 0; i < n; i += 8) {                                                        \
            store_##T(out + i, load_##T(x + i) symbol load_##T(y + i));                            \
        }                                                                                          \
    }

PAIRS(f16, add, +)
PAIRS(f16, sub, -)
PAIRS(f16, mul, *)
PAIRS(f16, div, /)
PAIRS(bf16, add, +)
PAIRS(bf16, mul, *)

/* Within 2 ulps: e^x is 2^k e^r, with Taylor's series for e^r. 2^k is applied in two steps. */
HELPER __m256 exp_of(__m256 x) {
    static const float terms[] = {1 / 720.0F, 1 / 120.0F, 1 / 24.0F, 1 / 6.0F, 0.5F, 1, 1};
    x = _mm256_max_ps(_mm256_set1_ps(-105), _mm256_min_ps(_mm256_set1_ps(89), x));
    const __m256 k = _mm256_round_ps(x * 0x1.715476p0F, _MM_FROUND_TO_NEAREST_INT);
    __m256 r = _mm256_fnmadd_ps(k, _mm256_set1_ps(0x1.62E4p-1F), x);
    r = _mm256_fnmadd_ps(k, _mm256_set1_ps(0x1.7F7D1Cp-20F), r);
    __m256 sum = _mm256_set1_ps(1 / 5040.0F);
#pragma GCC unroll 7
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) {
        sum = _mm256_fmadd_ps(sum, r, _mm256_set1_ps(terms[i]));
    }
    const __m256i whole = _mm256_cvtps_epi32(k);
    const __m256i half = _mm256_srai_epi32(whole, 1);
    const __m256i bias = _mm256_set1_epi32(127);
    return sum * (__m256)_mm256_slli_epi32(_mm256_add_epi32(half, bias), 23) *
           (__m256)_mm256_slli_epi32(_mm256_add_epi32(_mm256_sub_epi32(whole, half), bias), 23);
}

#define EACH(name, result)                                                                         \
    KERNEL void name(float *out, const void *operands, size_t n) {                                 \
        for (size_t i = 0; i < n; i += 8) {                                                        \
            const __m256 x = _mm256_loadu_ps((const float *)operands + i);                         \
            _mm256_storeu_ps(out + i, result);                                                     \
        }                                                                                          \
    }

EACH(f32_exp, exp_of(x))
EACH(f32_sigmoid, 1 / (1 + exp_of(-x)))
EACH(f32_silu, x / (1 + exp_of(-x)))
EACH(f32_sqrt, _mm256_sqrt_ps(x))
EACH(f32_floor, _mm256_floor_ps(x))
EACH(i32_to_f32, _mm256_cvtepi32_ps((__m256i)x))
