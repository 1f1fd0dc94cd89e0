/* The array functions of one path. This file is compiled once for each instruction set, with
 * EF_KERNELS naming its table; the compiler vectorises the scalar routines. */
#define EF_VECTORS_ /* Turns off the branches that would prevent vectorising. */

#include <everyfloat/array.h>
#include <everyfloat/convert.h>

#include "arithmetic.h"
#include "axpy.h"
#include "f16_vector.h"
#include "lanes.h"
#include "look_up.h"
#include "quantise.h"
#include "stream.h"

/* `start` is how many elements the instruction set's own code has converted already. */
#define KERNEL(name, Out, In, start)                                                               \
    static __attribute__((noinline)) void name##_generic(                                          \
        void *restrict results, const void *restrict operands, size_t n) {                         \
        for (size_t i = 0; i < n; i++) {                                                           \
            ((Out *)results)[i] = ef_##name(((const In *)operands)[i]);                            \
        }                                                                                          \
    }                                                                                              \
    EF_INLINE void name##_loop(void *restrict results, const void *restrict operands, size_t n) {  \
        __typeof__(Out) *out = results;                                                            \
        const In *x = operands;                                                                    \
        const size_t done = start;                                                                 \
        if (done < n) {                                                                            \
            name##_generic(out + done, x + done, n - done);                                        \
        }                                                                                          \
    }                                                                                              \
    static void name(Out out[restrict], const In *restrict x, size_t n) {                          \
        const size_t done =                                                                        \
            stream(name##_loop, (char *)out, sizeof *out, (const char *)x, sizeof *x, n);          \
        name##_loop(out + done, x + done, n - done);                                               \
    }

#define IS_F16(exponent, mantissa) ((exponent) == 5 && (mantissa) == 10)

#define NARROWING(name, T, is_f16, saturate)                                                       \
    KERNEL(name, ef_##T, float,                                                                    \
           (is_f16) ? narrow_vectors((void *)out, x, n, saturate)                                  \
                    : narrow_lanes(ef_##T##_layout_(), saturate, name##_generic, results, x, n))

#define KERNELS(T, Bits, exponent, mantissa, family)                                               \
    NARROWING(f32_to_##T, T, IS_F16(exponent, mantissa), false)                                    \
    NARROWING(f32_to_##T##_sat, T, IS_F16(exponent, mantissa), true)                               \
    KERNEL(T##_to_f32, float, ef_##T,                                                              \
           IS_F16(exponent, mantissa) ? widen_vectors(out, (const void *)x, n)                     \
           : (Bits) == 8              ? look_up(ef_##T##_layout_(), out, (const void *)x, n)       \
                                      : 0)

EF_FORMATS_(KERNELS)

#define SCALED(T, Out, arguments, ...)                                                             \
    static void f32_to_##T##_scaled(Out out[restrict], const float *restrict x, size_t n,          \
                                    __VA_ARGS__) {                                                 \
        const uint64_t saved = enter_host();                                                       \
        for (size_t i = 0; i < n; i++) {                                                           \
            out[i] = ef_f32_to_##T##_scaled arguments;                                             \
        }                                                                                          \
        leave_host(saved);                                                                         \
    }

SCALED(e4m3, ef_e4m3, (x[i], scale), float scale)
SCALED(e5m2, ef_e5m2, (x[i], scale), float scale)
SCALED(i8, int8_t, (x[i], scale, zero), float scale, int8_t zero)

static void f32_to_mxfp8(ef_e4m3 *out, ef_e8m0 *scales, const float *x, size_t blocks,
                         ef_scale_rule rule) {
    quantise((struct blocking){ef_e4m3_layout_(), EF_MX_BLOCK, .rule = rule}, out, scales, x,
             blocks);
}

static void f32_to_mxfp4(uint8_t *out, ef_e8m0 *scales, const float *x, size_t blocks,
                         ef_scale_rule rule) {
    quantise((struct blocking){ef_e2m1_layout_(), EF_MX_BLOCK, .rule = rule}, out, scales, x,
             blocks);
}

static void f32_to_nvfp4(uint8_t *out, ef_e4m3 *scales, const float *x, size_t blocks,
                         float global) {
    quantise((struct blocking){ef_e2m1_layout_(), EF_NVFP4_BLOCK, .global = global}, out, scales, x,
             blocks);
}

static void widen_codes(float *out, const void *x, size_t n, bool is_fp4) {
    if (is_fp4) {
        e2m1_to_f32(out, x, n);
    } else {
        e4m3_to_f32(out, x, n);
    }
}

static void mxfp8_to_f32(float *out, const ef_e8m0 *scales, const ef_e4m3 *x, size_t blocks) {
    dequantise((struct blocking){ef_e4m3_layout_(), .size = EF_MX_BLOCK}, widen_codes, out,
               (const void *)scales, (const void *)x, blocks);
}

static void mxfp4_to_f32(float *out, const ef_e8m0 *scales, const uint8_t *x, size_t blocks) {
    dequantise((struct blocking){ef_e2m1_layout_(), .size = EF_MX_BLOCK}, widen_codes, out,
               (const void *)scales, x, blocks);
}

static void nvfp4_to_f32(float *out, const ef_e4m3 *scales, const uint8_t *x, size_t blocks,
                         float global) {
    dequantise((struct blocking){ef_e2m1_layout_(), EF_NVFP4_BLOCK, .global = global}, widen_codes,
               out, (const void *)scales, x, blocks);
}

#define MEMBERS(T, Bits, exponent, mantissa, family) f32_to_##T, f32_to_##T##_sat, T##_to_f32,

#define AXPY_MEMBER(T, Type) T##_axpy,

#define MEMBER(name, parameters, arguments) name,

const ef_kernels EF_KERNELS = {EF_FORMATS_(MEMBERS) EF_AXPYS_(AXPY_MEMBER) EF_QUANTISERS_(MEMBER)
                                   EF_ARRAY_ARITHMETIC_(MEMBER)};
