/* The library's arithmetic, comparisons and axpy on the CPU, as subjects. */
#include "subjects/library/registry.h"

#include "oracle/operation/function.h"
#include "subjects/library/wrappers.h"

#include <string.h>

#define DEFINE_AXPY_CALL(name, function, Type)                                                     \
    static void name##_untyped(void *y, void *const *x, size_t n) {                                \
        function(n, n ? *(const float *)x[0] : 1, x[1], y);                                        \
    }                                                                                              \
    static const char *name(const struct everyfloat_call *call) {                                  \
        static const struct everyfloat_signature signature = {                                     \
            sizeof(float),                                                                         \
            3,                                                                                     \
            {{EVERYFLOAT_CALL, sizeof(float)},                                                     \
             {EVERYFLOAT_ELEMENT, sizeof(Type)},                                                   \
             {EVERYFLOAT_IN_OUT, sizeof(float)}},                                                  \
            0};                                                                                    \
        everyfloat_call_array(call, &signature, name##_untyped);                                   \
        return NULL;                                                                               \
    }

#define DEFINE_AXPY(T, Type)                                                                       \
    DEFINE_ARRAY_RUNS(DEFINE_AXPY_CALL, T##_axpy, T##_axpy, ef_##T##_axpy, Type)

ARITHMETIC(DEFINE_SCALAR_RUN)
EF_AXPYS_(DEFINE_AXPY)

static void add_scalar(struct library **library, const char *operation, everyfloat_run *run) {
    struct library_entry entry = library_entry_for(operation, "scalar");
    const char *name = entry.subject.op.function->name;
    /* Even without --full, verify sweeps every pair for these two. */
    const bool always_swept = strcmp(name, "add") == 0 || strcmp(name, "mul") == 0;
    entry.needs_full = !always_swept;
    entry.subject.run = run;
    library_add(library, &entry);
}

static void add_axpy(struct library **library, const char *operation,
                     const struct array_runs *runs) {
    struct library_entry model = library_entry_for(operation, "");
    model.needs_full = true;
    library_add_array(library, &model, runs);
}

#define ADD_SCALAR(function, ...) add_scalar(library, #function, function##_run);
#define ADD_AXPY(T, Type) add_axpy(library, #T "_axpy", &T##_axpy_runs);

void library_add_arithmetic(struct library **library) {
    ARITHMETIC(ADD_SCALAR)
    EF_AXPYS_(ADD_AXPY)
}
