/* The array functions of one path. This file is compiled once for each instruction set, with
 * EF_KERNELS naming its table; the compiler vectorises the scalar routines. */
#define EF_VECTORS_ /* Turns off the branches that would prevent vectorising. */

#include <everyfloat/array.h>
#include <everyfloat/convert.h>

#include "axpy.h"
#include "f16_vector.h"
#include "look_up.h"
#include "stream.h"

/* `start` is how many elements an instruction has converted already. */
#define KERNEL(name, Out, In, start)                                                               \
    EF_INLINE void name##_loop(void *restrict results, const void *restrict operands, size_t n) {  \
        __typeof__(Out) *out = results;                                                            \
        const In *x = operands;                                                                    \
        for (size_t i = start; i < n; i++) {                                                       \
            out[i] = ef_##name(x[i]);                                                              \
        }                                                                                          \
    }                                                                                              \
    static void name(Out out[restrict], const In *restrict x, size_t n) {                          \
        const size_t done =                                                                        \
            stream(name##_loop, (char *)out, sizeof *out, (const char *)x, sizeof *x, n);          \
        name##_loop(out + done, x + done, n - done);                                               \
    }

#define IS_F16(exponent, mantissa) ((exponent) == 5 && (mantissa) == 10)

#define KERNELS(T, Bits, exponent, mantissa, family)                                               \
    KERNEL(f32_to_##T, ef_##T, float,                                                              \
           IS_F16(exponent, mantissa) ? narrow_vectors((void *)out, x, n) : 0)                     \
    KERNEL(f32_to_##T##_sat, ef_##T, float, 0)                                                     \
    KERNEL(T##_to_f32, float, ef_##T,                                                              \
           IS_F16(exponent, mantissa) ? widen_vectors(out, (const void *)x, n)                     \
           : (Bits) == 8              ? look_up(ef_##T##_layout_(), out, (const void *)x, n)       \
                                      : 0)

EF_FORMATS_(KERNELS)

#define MEMBERS(T, Bits, exponent, mantissa, family) f32_to_##T, f32_to_##T##_sat, T##_to_f32,

#define AXPY_MEMBER(T, Type) T##_axpy,

const ef_kernels EF_KERNELS = {EF_FORMATS_(MEMBERS) EF_AXPYS_(AXPY_MEMBER)};
