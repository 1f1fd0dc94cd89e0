/* The axpy functions of the instruction set that is being compiled for. */
#ifndef IMPL_KERNELS_AXPY_H
#define IMPL_KERNELS_AXPY_H

#include "f16_vector.h"
#include "host.h"

#include <everyfloat/convert.h>

#ifdef __FAST_MATH__
#error "axpy needs arithmetic as written: compile this with -fno-fast-math -ffp-contract=off"
#endif

#if !defined(EF_PORTABLE) && (defined(__FMA__) || defined(__aarch64__))
#define fused __builtin_fmaf
#else
/* An fma without the instruction. The product is exact in a double. Two-sum gives the rounding
 * error of the add, which is used to round the sum to odd. Narrowing that to a float gives the same
 * result as rounding once. */
static inline float fused(float a, float x, float y) {
    const double product = (double)a * x;
    const double sum = product + y;
    const double from_y = sum - product;
    const double lost = (product - (sum - from_y)) + (y - from_y);
    /* This factor takes a double to the next one toward zero. */
    const double cut = lost * sum < 0 ? sum * (1 - 0x1p-53) : sum;
    return (float)(lost * lost > 0 ? ef_f64_from_bits_(ef_f64_bits_(cut) | 1) : sum);
}
#endif

enum { AXPY_BLOCK = 16 };

/* An instruction widens f16 a block at a time; the compiler keeps the block in registers. */
static inline size_t f16_axpy_vectors(size_t n, float a, const ef_f16 *x, float *y) {
    size_t i = 0;
    float wide[AXPY_BLOCK];
    for (; i + AXPY_BLOCK <= n && widen_vectors(wide, x + i, AXPY_BLOCK); i += AXPY_BLOCK) {
#ifndef __clang__ /* GCC vectorises this only as a loop, and Clang only once it is unrolled. */
#pragma GCC unroll 1
#endif
        for (size_t k = 0; k < AXPY_BLOCK; k++) {
            y[i + k] = fused(a, wide[k], y[i + k]);
        }
    }
    return i;
}

/* This need not quiet a NaN, because the multiply-add will. */
static inline float bf16_shifted(ef_bf16 x) {
    return ef_f32_from_bits_((uint32_t)x.bits << 16);
}

/* An f32 axpy may be given one array as both x and y, so nothing here is `restrict`. */
#define AXPY(T, X, widen, start)                                                                   \
    static void T##_axpy(size_t n, float a, const X *x, float *y) {                                \
        const uint64_t host = enter_host();                                                        \
        __asm__ volatile("" : "+m"(a)); /* Keeps the compiler from widening `a` earlier. */        \
        const float scale = a;                                                                     \
        for (size_t i = start; i < n; i++) {                                                       \
            y[i] = fused(scale, widen(x[i]), y[i]);                                                \
        }                                                                                          \
        leave_host(host);                                                                          \
    }

AXPY(f32, float, (float), 0)
AXPY(f16, ef_f16, ef_f16_to_f32, f16_axpy_vectors(n, scale, x, y))
AXPY(bf16, ef_bf16, bf16_shifted, 0)
AXPY(u8, uint8_t, (float), 0)

#endif
