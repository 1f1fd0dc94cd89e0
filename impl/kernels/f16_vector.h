/* The f16 conversion instructions of the instruction set that is being compiled for.
 * Each function converts the whole vectors at the start of an array, and returns their length. */
#ifndef IMPL_KERNELS_F16_VECTOR_H
#define IMPL_KERNELS_F16_VECTOR_H

#include <everyfloat/types.h>

#if defined(EF_PORTABLE)

#define narrow_vectors(out, x, n, saturate) ((void)(x), (size_t)0)
#define widen_vectors(out, x, n) ((void)(x), (size_t)0)

#elif defined(__x86_64__)
#include <immintrin.h>

/* Where an operand is a NaN, min and max give the second. */
#define CLAMPED(prefix, x)                                                                         \
    prefix##_max_ps(prefix##_set1_ps(-65504), prefix##_min_ps(prefix##_set1_ps(65504), x))

/* everyfloat/f16c.h says why the host's environment has no effect. */
EF_INLINE size_t narrow_vectors(ef_f16 *out, const float *x, size_t n, bool saturate) {
    size_t i = 0;
#ifdef __AVX512F__
#pragma GCC unroll 4
    for (; i + 16 <= n; i += 16) {
        const __m512 value = _mm512_loadu_ps(x + i);
        const __m512 kept = saturate ? CLAMPED(_mm512, value) : value;
        _mm256_storeu_si256((void *)(out + i), _mm512_cvtps_ph(kept, _MM_FROUND_TO_NEAREST_INT));
    }
#endif
#pragma GCC unroll 4
    for (; i + 8 <= n; i += 8) {
        const __m256 value = _mm256_loadu_ps(x + i);
        const __m256 kept = saturate ? CLAMPED(_mm256, value) : value;
        _mm_storeu_si128((void *)(out + i), _mm256_cvtps_ph(kept, _MM_FROUND_TO_NEAREST_INT));
    }
    return n - n % 8;
}

static inline size_t widen_vectors(float *out, const ef_f16 *x, size_t n) {
    size_t i = 0;
#ifdef __AVX512F__
#pragma GCC unroll 4
    for (; i + 16 <= n; i += 16) {
        _mm512_storeu_ps(out + i, _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(x + i))));
    }
#endif
#pragma GCC unroll 4
    for (; i + 8 <= n; i += 8) {
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(x + i))));
    }
    return n - n % 8;
}

#elif defined(__aarch64__)
#include "host.h"

#include <arm_neon.h>

/* FCVTN and FCVTL obey FPCR, so they run with it cleared. */
EF_INLINE size_t narrow_vectors(ef_f16 *out, const float *x, size_t n, bool saturate) {
    const uint64_t fpcr = enter_host();
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
        const float16x8_t y =
            vcvt_high_f16_f32(vcvt_f16_f32(vld1q_f32(x + i)), vld1q_f32(x + i + 4));
        const uint16x8_t bits = vreinterpretq_u16_f16(y);
        /* A comparison that holds gives -1, and the code before Inf is the largest value. */
        const uint16x8_t is_infinite = vceqq_u16(vshlq_n_u16(bits, 1), vdupq_n_u16(0x7C00 << 1));
        vst1q_u16(&out[i].bits, saturate ? vaddq_u16(bits, is_infinite) : bits);
    }
    leave_host(fpcr);
    return n - n % 8;
}

static inline size_t widen_vectors(float *out, const ef_f16 *x, size_t n) {
    const uint64_t fpcr = enter_host();
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
        const float16x8_t y = vreinterpretq_f16_u16(vld1q_u16(&x[i].bits));
        vst1q_f32(out + i, vcvt_f32_f16(vget_low_f16(y)));
        vst1q_f32(out + i + 4, vcvt_high_f32_f16(y));
    }
    leave_host(fpcr);
    return n - n % 8;
}

#endif

#endif
