/* Converts arrays that are too large for any cache. Non-temporal stores save the CPU from reading
 * the output into the cache before it is overwritten. */
#ifndef IMPL_KERNELS_STREAM_H
#define IMPL_KERNELS_STREAM_H

#include <everyfloat/types.h>

enum { STREAM_FROM = 1 << 23 };

typedef void any_kernel(void *out, const void *x, size_t n);

#if defined(__AVX__) && !defined(EF_PORTABLE)
#include <immintrin.h>

/* Converts each piece into a buffer, and copies that out with non-temporal stores. Returns how many
 * elements it converted. */
EF_INLINE size_t stream(any_kernel *kernel, char *out, size_t out_size, const char *x,
                        size_t x_size, size_t n) {
    enum { PIECE = 64, AHEAD = 4096 };
    if (n < STREAM_FROM) {
        return 0;
    }
    size_t i = -(uintptr_t)out % 64 / out_size;
    kernel(out, x, i);
    for (; i + PIECE + AHEAD <= n; i += PIECE) {
        _Alignas(64) char piece[PIECE * sizeof(float)];
        for (size_t at = 0; at < PIECE * x_size; at += 64) {
            __builtin_prefetch(x + i * x_size + at + AHEAD);
        }
        kernel(piece, x + i * x_size, PIECE);
        for (size_t at = 0; at < PIECE * out_size; at += sizeof(__m256)) {
            _mm256_stream_si256((void *)(out + i * out_size + at),
                                _mm256_load_si256((void *)(piece + at)));
        }
    }
    _mm_sfence();
    return i;
}
#else
#define stream(kernel, out, out_size, x, x_size, n) ((size_t)0)
#endif

#endif
