/* AVX2 kernels of the kind that people ship. bench/run times their checks beside vector_loop.c.
 * Each takes whole vectors, so n must be a multiple of 8. */
#ifndef BENCH_VECTOR_SUBJECT_H
#define BENCH_VECTOR_SUBJECT_H

#include <stddef.h>
#include <stdint.h>

typedef void unary_kernel(float *out, const void *x, size_t n);
typedef void binary_kernel(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n);

unary_kernel f32_exp, f32_sigmoid, f32_silu, f32_sqrt, f32_floor, i32_to_f32;
binary_kernel f16_add, f16_sub, f16_mul, f16_div, bf16_add, bf16_mul;

#endif
