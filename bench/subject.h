/* Functions in a shared library, as a user's code might be. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

uint16_t subject_f16(float x);
uint16_t subject_truncated_bf16(float x);

void subject_add(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n);

/* Math functions: the C library's, and two activations as people write them. */
#define SUBJECT_FUNCTIONS(X) X(exp) X(log) X(sin) X(tan) X(tanh) X(erf) X(silu) X(gelu)

#define siluf(x) ((x) / (1 + expf(-(x))))
#define geluf(x) (0.5F * (x)*erfcf(-0.70710678F * (x)))

#endif
