/* Functions in a shared library, as a user's code might be. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

uint16_t subject_f16(float x);
uint16_t subject_truncated_bf16(float x);

void subject_add(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n);

/* The filtered functions: the C library's, and the rest as people write them. */
/* clang-format off */
#define SUBJECT_FUNCTIONS(X)                                                                       \
    X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) \
    X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc) X(cbrt) X(rsqrt) X(sigmoid) X(silu)     \
    X(softplus) X(gelu)
/* clang-format on */

#define rsqrtf(x) (1 / sqrtf(x))
#define sigmoidf(x) (1 / (1 + expf(-(x))))
#define siluf(x) ((x) / (1 + expf(-(x))))
#define softplusf(x) (fmaxf(x, 0) + log1pf(expf(-fabsf(x))))
#define geluf(x) (0.5F * (x)*erfcf(-0.70710678F * (x)))

#endif
