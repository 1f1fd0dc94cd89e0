/* The array functions of one path. This file is compiled once for each instruction set, with
 * EF_KERNELS naming its table; the compiler vectorises the scalar routines. */
#if defined(__AVX2__) || defined(__aarch64__)
#define EF_BRANCH_FREE_ /* These can shift each lane by its own amount. */
#endif

#include <everyfloat/array.h>
#include <everyfloat/convert.h>

#include "f16_vector.h"

/* `start` is how many elements an instruction has converted already. */
#define KERNEL(name, Out, In, start)                                                               \
    static void name(Out out[restrict], const In *restrict x, size_t n) {                          \
        for (size_t i = start; i < n; i++) {                                                       \
            out[i] = ef_##name(x[i]);                                                              \
        }                                                                                          \
    }

#define IS_F16(exponent, mantissa) ((exponent) == 5 && (mantissa) == 10)

#define KERNELS(T, Bits, exponent, mantissa, family)                                               \
    KERNEL(f32_to_##T, ef_##T, float,                                                              \
           IS_F16(exponent, mantissa) ? narrow_vectors((void *)out, x, n) : 0)                     \
    KERNEL(f32_to_##T##_sat, ef_##T, float, 0)                                                     \
    KERNEL(T##_to_f32, float, ef_##T,                                                              \
           IS_F16(exponent, mantissa) ? widen_vectors(out, (const void *)x, n) : 0)

EF_FORMATS_(KERNELS)

#define MEMBERS(T, Bits, exponent, mantissa, family) f32_to_##T, f32_to_##T##_sat, T##_to_f32,

const ef_kernels EF_KERNELS = {EF_FORMATS_(MEMBERS)};
