/* Wraps the function in a row of operations.h, so that the harness can call it. */
#ifndef SUBJECTS_LIBRARY_WRAPPERS_H
#define SUBJECTS_LIBRARY_WRAPPERS_H

#include "subjects/adapter/atomic.h"
#include "subjects/library/operations.h"

/* Defines FUNCTION_run, an everyfloat_run that calls a scalar function in a loop. A file that uses
 * this must be built without vectorisation, so that the loop tests scalar code. */
#define DEFINE_SCALAR_RUN(function, In, Out, operands)                                             \
    static const char *function##_run(const struct everyfloat_call *call) {                        \
        const In *const x[] = {call->x[0], call->x[1], call->x[2]};                                \
        __typeof__(Out) *restrict out = call->out;                                                 \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            out[i] = ef_##function(OPERANDS_##operands(x[0][i], x[1][i], x[2][i]));                \
        }                                                                                          \
        return NULL;                                                                               \
    }

/* Defines KERNEL_runs, the struct array_runs for a member of ef_kernels. `dispatcher` is the public
 * function that picks a path, and In is the type of an element of x.
 * DEFINE(name, function, In) must define one everyfloat_run. */
#define DEFINE_ARRAY_RUNS(DEFINE, kernel, dispatcher, In)                                          \
    DEFINE(kernel##_dispatched, dispatcher, In)                                                    \
    DEFINE(kernel##_portable, library_path(EF_PATH_PORTABLE)->kernel, In)                          \
    DEFINE(kernel##_f16c, library_path(EF_PATH_F16C)->kernel, In)                                  \
    DEFINE(kernel##_avx2, library_path(EF_PATH_AVX2)->kernel, In)                                  \
    DEFINE(kernel##_avx512, library_path(EF_PATH_AVX512)->kernel, In)                              \
    DEFINE(kernel##_neon, library_path(EF_PATH_NEON)->kernel, In)                                  \
    static const struct array_runs kernel##_runs = {                                               \
        .dispatched = kernel##_dispatched,                                                         \
        .on_path[EF_PATH_PORTABLE] = kernel##_portable,                                            \
        .on_path[EF_PATH_F16C] = kernel##_f16c,                                                    \
        .on_path[EF_PATH_AVX2] = kernel##_avx2,                                                    \
        .on_path[EF_PATH_AVX512] = kernel##_avx512,                                                \
        .on_path[EF_PATH_NEON] = kernel##_neon,                                                    \
    };

/* Defines FUNCTION_adder, an everyfloat_adder, in C or in CUDA. */
#define DEFINE_ADDER(function, Type, Bits)                                                         \
    EVERYFLOAT_BODY uint64_t function##_adder(void *base, size_t i, size_t n, uint64_t addend) {   \
        uint##Bits##_t bits = (uint##Bits##_t)addend;                                              \
        Type x;                                                                                    \
        (void)n;                                                                                   \
        memcpy(&x, &bits, sizeof x);                                                               \
        x = ef_##function((Type *)base + i, x);                                                    \
        memcpy(&bits, &x, sizeof bits);                                                            \
        return bits;                                                                               \
    }

#endif
