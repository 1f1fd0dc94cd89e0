/* The library's arithmetic, comparisons and axpy, as subjects. */
#include "subjects/library/library.h"

#include "oracle/operation/function.h"
#include "subjects/library/operations.h"

#include <string.h>

/* This file is built without vectorisation, so that the scalar loops test scalar code. */
#define SCALAR(op, In, Out, operands)                                                              \
    static const char *op(const struct everyfloat_call *call) {                                    \
        const In *const x[] = {call->x[0], call->x[1], call->x[2]};                                \
        __typeof__(Out) *restrict out = call->out;                                                 \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            out[i] = ef_##op(OPERANDS_##operands(x[0][i], x[1][i], x[2][i]));                      \
        }                                                                                          \
        return NULL;                                                                               \
    }

ARITHMETIC(SCALAR)

#define AXPY(name, Type, function)                                                                 \
    static void name##_run(size_t n, float a, void *x, float *y) {                                 \
        function(n, a, x, y);                                                                      \
    }                                                                                              \
    static const char *name(const struct everyfloat_call *call) {                                  \
        memcpy(call->out, call->x[2], call->n * sizeof(float));                                    \
        everyfloat_axpy_runs(call, name##_run, call->x[1], sizeof(Type), call->out);               \
        return NULL;                                                                               \
    }

#define AXPYS(T, Type)                                                                             \
    AXPY(T##_array, Type, ef_##T##_axpy)                                                           \
    AXPY(T##_portable, Type, library_path(EF_PATH_PORTABLE)->T##_axpy)                             \
    AXPY(T##_f16c, Type, library_path(EF_PATH_F16C)->T##_axpy)                                     \
    AXPY(T##_avx2, Type, library_path(EF_PATH_AVX2)->T##_axpy)                                     \
    AXPY(T##_avx512, Type, library_path(EF_PATH_AVX512)->T##_axpy)                                 \
    AXPY(T##_neon, Type, library_path(EF_PATH_NEON)->T##_axpy)

EF_AXPYS_(AXPYS)

void library_add_arithmetic(struct library *library) {
#define SCALAR_ROW(op, In, Out, operands) {#op, op},
    static const struct {
        const char *name;
        everyfloat_run *run;
    } scalars[] = {ARITHMETIC(SCALAR_ROW)};
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        struct library_entry *entry = library_add(library, scalars[i].name, "scalar");
        const char *name = strchr(scalars[i].name, '_');
        entry->subject.run = scalars[i].run;
        entry->contract = library_arithmetic_contract(&entry->subject.op);
        entry->needs_full = strcmp(name, "_add") != 0 && strcmp(name, "_mul") != 0;
    }
#define AXPY_ROW(T, Type)                                                                          \
    {#T "_axpy", {T##_array, T##_portable, T##_f16c, T##_avx2, T##_avx512, T##_neon}},
    static const struct {
        const char *name;
        everyfloat_run *runs[1 + EF_PATH_COUNT];
    } axpys[] = {EF_AXPYS_(AXPY_ROW)};
    for (size_t i = 0; i < COUNT_OF(axpys); i++) {
        for (int path = -1; path < EF_PATH_COUNT; path++) {
            struct library_entry *entry =
                library_add(library, axpys[i].name, library_path_variant(path));
            entry->subject.run = axpys[i].runs[1 + path];
            entry->contract = library_arithmetic_contract(&entry->subject.op);
            entry->needs_full = true;
            library_set_path(entry, path);
        }
    }
}

struct contract library_arithmetic_contract(const struct operation *op) {
    return (struct contract){.nan = op->function->sign_only         ? NAN_PAYLOAD
                                    : op->kind == OPERATION_COMPARE ? NAN_ANY
                                                                    : NAN_QUIET};
}
