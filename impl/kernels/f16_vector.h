/* The f16 conversion instructions of the instruction set that is being compiled for.
 * Each function converts the whole vectors at the start of an array, and returns their length. */
#ifndef IMPL_KERNELS_F16_VECTOR_H
#define IMPL_KERNELS_F16_VECTOR_H

#include <everyfloat/types.h>

#if defined(EF_PORTABLE)

#define narrow_vectors(out, x, n) ((void)(x), (size_t)0)
#define widen_vectors(out, x, n) ((void)(x), (size_t)0)

#elif defined(__x86_64__)
#include <immintrin.h>

/* The immediate overrides the host's rounding mode, and both instructions ignore FTZ. DAZ zeroes
 * only f32 subnormals, which round to a zero of the same sign anyway. */
static inline size_t narrow_vectors(ef_f16 *out, const float *x, size_t n) {
    size_t i = 0;
#ifdef __AVX512F__
#pragma GCC unroll 4
    for (; i + 16 <= n; i += 16) {
        _mm256_storeu_si256((void *)(out + i),
                            _mm512_cvtps_ph(_mm512_loadu_ps(x + i), _MM_FROUND_TO_NEAREST_INT));
    }
#endif
#pragma GCC unroll 4
    for (; i + 8 <= n; i += 8) {
        _mm_storeu_si128((void *)(out + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(x + i), _MM_FROUND_TO_NEAREST_INT));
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
static inline size_t narrow_vectors(ef_f16 *out, const float *x, size_t n) {
    const uint64_t fpcr = enter_host();
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
        const float16x8_t y =
            vcvt_high_f16_f32(vcvt_f16_f32(vld1q_f32(x + i)), vld1q_f32(x + i + 4));
        vst1q_u16(&out[i].bits, vreinterpretq_u16_f16(y));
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
