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

/* Defines ROW_runs, the struct array_runs for a member of ef_kernels. `dispatcher` is the public
 * function that picks a path.
 * DEFINE(name, function, ...) must define one everyfloat_run. */
#define DEFINE_ARRAY_RUNS(DEFINE, row, kernel, dispatcher, ...)                                    \
    DEFINE(row##_dispatched, dispatcher, __VA_ARGS__)                                              \
    DEFINE(row##_portable, library_path(EF_PATH_PORTABLE)->kernel, __VA_ARGS__)                    \
    DEFINE(row##_f16c, library_path(EF_PATH_F16C)->kernel, __VA_ARGS__)                            \
    DEFINE(row##_avx2, library_path(EF_PATH_AVX2)->kernel, __VA_ARGS__)                            \
    DEFINE(row##_avx512, library_path(EF_PATH_AVX512)->kernel, __VA_ARGS__)                        \
    DEFINE(row##_neon, library_path(EF_PATH_NEON)->kernel, __VA_ARGS__)                            \
    static const struct array_runs row##_runs = {                                                  \
        .dispatched = row##_dispatched,                                                            \
        .on_path[EF_PATH_PORTABLE] = row##_portable,                                               \
        .on_path[EF_PATH_F16C] = row##_f16c,                                                       \
        .on_path[EF_PATH_AVX2] = row##_avx2,                                                       \
        .on_path[EF_PATH_AVX512] = row##_avx512,                                                   \
        .on_path[EF_PATH_NEON] = row##_neon,                                                       \
    };

/* Defines FUNCTION_updater, an everyfloat_updater, in C or in CUDA. */
#define DEFINE_UPDATER(function, Type, Bits)                                                       \
    EVERYFLOAT_BODY uint64_t function##_updater(void *base, size_t i, size_t n,                    \
                                                uint64_t operand) {                                \
        uint##Bits##_t bits = (uint##Bits##_t)operand;                                             \
        Type x;                                                                                    \
        (void)n;                                                                                   \
        memcpy(&x, &bits, sizeof x);                                                               \
        x = ef_##function((Type *)base + i, x);                                                    \
        memcpy(&bits, &x, sizeof bits);                                                            \
        return bits;                                                                               \
    }

#endif
