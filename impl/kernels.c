/* The array functions of one path. This file is compiled once for each instruction set, with
 * EF_KERNELS naming its table; the compiler vectorises the scalar routines. */
#include <everyfloat/array.h>
#include <everyfloat/convert.h>

#include "f16_vector.h"

static void f32_to_f16(ef_f16 *restrict out, const float *restrict x, size_t n) {
    for (size_t i = narrow_vectors(out, x, n); i < n; i++) {
        out[i].bits = ef_f32_to_f16(x[i]).bits;
    }
}

static void f16_to_f32(float *restrict out, const ef_f16 *restrict x, size_t n) {
    for (size_t i = widen_vectors(out, x, n); i < n; i++) {
        out[i] = ef_f16_to_f32(x[i]);
    }
}

static void f32_to_bf16(ef_bf16 *restrict out, const float *restrict x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i].bits = ef_f32_to_bf16(x[i]).bits;
    }
}

static void bf16_to_f32(float *restrict out, const ef_bf16 *restrict x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = ef_bf16_to_f32(x[i]);
    }
}

const ef_kernels EF_KERNELS = {
    .f32_to_f16 = f32_to_f16,
    .f16_to_f32 = f16_to_f32,
    .f32_to_bf16 = f32_to_bf16,
    .bf16_to_f32 = bf16_to_f32,
};
