/* Array conversions, arithmetic, quantisers and axpy, on the best instruction set that the CPU has
 * or on one that you choose.
 *
 * A conversion gives the bits of the scalar function of the same name, on every path. The arrays
 * need only the alignment of their elements, and must not overlap. */
#ifndef EVERYFLOAT_ARRAY_H
#define EVERYFLOAT_ARRAY_H

#include "quantise.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each narrow format T:
 *   void ef_f32_to_T_array(ef_T *out, const float *x, size_t n)
 *   void ef_f32_to_T_sat_array(ef_T *out, const float *x, size_t n)
 *   void ef_T_to_f32_array(float *out, const ef_T *x, size_t n) */
#define EF_ARRAYS_(T, Bits, exponent, mantissa, family)                                            \
    void ef_f32_to_##T##_array(ef_##T *out, const float *x, size_t n);                             \
    void ef_f32_to_##T##_sat_array(ef_##T *out, const float *x, size_t n);                         \
    void ef_##T##_to_f32_array(float *out, const ef_##T *x, size_t n);

EF_FORMATS_(EF_ARRAYS_)

/* y[i] += a * x[i] with one rounding, to nearest-even, whatever the host's environment. Every path
 * gives the same bits, except that a NaN may be any quiet one. x may be y itself. */
#define EF_AXPYS_(X) X(f32, float) X(f16, ef_f16) X(bf16, ef_bf16) X(u8, uint8_t)
#define EF_AXPY_(T, Type) void ef_##T##_axpy(size_t n, float a, const Type *x, float *y);

EF_AXPYS_(EF_AXPY_)

/* For T in f16 and bf16, each result rounded once, to nearest-even, in any host environment:
 *   void ef_T_add_array(ef_T *out, const ef_T *x, const ef_T *y, size_t n), and sub and mul
 *   void ef_T_fma_array(ef_T *out, const ef_T *x, const ef_T *y, const ef_T *z, size_t n)
 * A NaN may be any quiet one. `out` may be an operand itself. */
/* clang-format off */
#define EF_ARITHMETIC_OF_(X, T)                                                                    \
    X(T##_add, (ef_##T *out, const ef_##T *x, const ef_##T *y, size_t n), (out, x, y, n))          \
    X(T##_sub, (ef_##T *out, const ef_##T *x, const ef_##T *y, size_t n), (out, x, y, n))          \
    X(T##_mul, (ef_##T *out, const ef_##T *x, const ef_##T *y, size_t n), (out, x, y, n))          \
    X(T##_fma, (ef_##T *out, const ef_##T *x, const ef_##T *y, const ef_##T *z, size_t n),         \
      (out, x, y, z, n))
/* clang-format on */
#define EF_ARRAY_ARITHMETIC_(X) EF_ARITHMETIC_OF_(X, f16) EF_ARITHMETIC_OF_(X, bf16)
#define EF_DECLARE_(name, parameters, arguments) void ef_##name##_array parameters;

EF_ARRAY_ARITHMETIC_(EF_DECLARE_)

/* The quantisers of quantise.h, as X(name, parameters, arguments). Each is ef_NAME_array:
 *   void ef_f32_to_mxfp4_array(uint8_t *out, ef_e8m0 *scales, const float *x, size_t blocks,
 * ef_scale_rule rule) */
/* clang-format off */
#define EF_QUANTISERS_(X)                                                                          \
    X(f32_to_e4m3_scaled,                                                                          \
      (ef_e4m3 *out, const float *x, size_t n, float scale),                                       \
      (out, x, n, scale))                                                                          \
    X(f32_to_e5m2_scaled,                                                                          \
      (ef_e5m2 *out, const float *x, size_t n, float scale),                                       \
      (out, x, n, scale))                                                                          \
    X(f32_to_i8_scaled,                                                                            \
      (int8_t *out, const float *x, size_t n, float scale, int8_t zero),                           \
      (out, x, n, scale, zero))                                                                    \
    X(f32_to_mxfp8,                                                                                \
      (ef_e4m3 *out, ef_e8m0 *scales, const float *x, size_t blocks, ef_scale_rule rule),          \
      (out, scales, x, blocks, rule))                                                              \
    X(f32_to_mxfp4,                                                                                \
      (uint8_t *out, ef_e8m0 *scales, const float *x, size_t blocks, ef_scale_rule rule),          \
      (out, scales, x, blocks, rule))                                                              \
    X(f32_to_nvfp4,                                                                                \
      (uint8_t *out, ef_e4m3 *scales, const float *x, size_t blocks, float global),                \
      (out, scales, x, blocks, global))                                                            \
    X(mxfp8_to_f32,                                                                                \
      (float *out, const ef_e8m0 *scales, const ef_e4m3 *x, size_t blocks),                        \
      (out, scales, x, blocks))                                                                    \
    X(mxfp4_to_f32,                                                                                \
      (float *out, const ef_e8m0 *scales, const uint8_t *x, size_t blocks),                        \
      (out, scales, x, blocks))                                                                    \
    X(nvfp4_to_f32,                                                                                \
      (float *out, const ef_e4m3 *scales, const uint8_t *x, size_t blocks, float global),          \
      (out, scales, x, blocks, global))
/* clang-format on */

EF_QUANTISERS_(EF_DECLARE_)

/* Among the paths that one CPU has, a later one is faster. */
typedef enum ef_path {
    EF_PATH_PORTABLE,
    EF_PATH_F16C,
    EF_PATH_AVX2,
    EF_PATH_AVX512,
    EF_PATH_NEON,
    EF_PATH_COUNT
} ef_path;

#define EF_MEMBERS_(T, Bits, exponent, mantissa, family)                                           \
    void (*f32_to_##T)(ef_##T * out, const float *x, size_t n);                                    \
    void (*f32_to_##T##_sat)(ef_##T * out, const float *x, size_t n);                              \
    void (*T##_to_f32)(float *out, const ef_##T *x, size_t n);

#define EF_AXPY_MEMBER_(T, Type) void (*T##_axpy)(size_t n, float a, const Type *x, float *y);

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a list of parameters. */
#define EF_KERNEL_MEMBER_(name, parameters, arguments) void(*name) parameters;

/* The functions of one path: f32_to_T, f32_to_T_sat and T_to_f32 for each format, T_axpy, the
 * quantisers and the arithmetic. */
typedef struct ef_kernels {
    EF_FORMATS_(EF_MEMBERS_)
    EF_AXPYS_(EF_AXPY_MEMBER_)
    EF_QUANTISERS_(EF_KERNEL_MEMBER_)
    EF_ARRAY_ARITHMETIC_(EF_KERNEL_MEMBER_)
} ef_kernels;

/* A path's functions, or NULL if this CPU lacks the path. */
const ef_kernels *ef_path_kernels(ef_path path);

/* The path that the ef_*_array and axpy functions take on this CPU. */
ef_path ef_path_best(void);

/* "portable", "f16c", "avx2", "avx512" or "neon"; NULL for anything that is not a path. */
const char *ef_path_name(ef_path path);

#ifdef __cplusplus
}
#endif

#endif
