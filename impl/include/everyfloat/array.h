/* Array conversions, on the best instruction set that the CPU has or on one that you choose.
 *
 * Each gives the bits of the scalar function of the same name, on every path. The arrays need
 * only the alignment of their elements, and must not overlap. */
#ifndef EVERYFLOAT_ARRAY_H
#define EVERYFLOAT_ARRAY_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

void ef_f32_to_f16_array(ef_f16 *out, const float *x, size_t n);
void ef_f16_to_f32_array(float *out, const ef_f16 *x, size_t n);
void ef_f32_to_bf16_array(ef_bf16 *out, const float *x, size_t n);
void ef_bf16_to_f32_array(float *out, const ef_bf16 *x, size_t n);

/* Of the paths that one CPU has, the later is the faster. */
typedef enum ef_path {
    EF_PATH_PORTABLE,
    EF_PATH_F16C,
    EF_PATH_AVX2,
    EF_PATH_AVX512,
    EF_PATH_NEON,
    EF_PATH_COUNT
} ef_path;

/* The array functions of one path. */
typedef struct ef_kernels {
    void (*f32_to_f16)(ef_f16 *out, const float *x, size_t n);
    void (*f16_to_f32)(float *out, const ef_f16 *x, size_t n);
    void (*f32_to_bf16)(ef_bf16 *out, const float *x, size_t n);
    void (*bf16_to_f32)(float *out, const ef_bf16 *x, size_t n);
} ef_kernels;

/* A path's functions, or NULL if this CPU lacks the path. */
const ef_kernels *ef_path_kernels(ef_path path);

/* The path that the ef_*_array functions take on this CPU. */
ef_path ef_path_best(void);

/* "portable", "f16c", "avx2", "avx512" or "neon"; NULL for anything that is not a path. */
const char *ef_path_name(ef_path path);

#ifdef __cplusplus
}
#endif

#endif
