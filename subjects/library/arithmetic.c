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

#define DEFINE_ARRAY_CALL(name, function, arguments)                                               \
    static const char *name(const struct everyfloat_call *call) {                                  \
        void *out = call->out;                                                                     \
        const void *x = call->x[0];                                                                \
        const void *y = call->x[1];                                                                \
        __attribute__((unused)) const void *z = call->x[2];                                        \
        const size_t n = call->n;                                                                  \
        function arguments;                                                                        \
        return NULL;                                                                               \
    }

#define DEFINE_ARRAY(name, parameters, arguments)                                                  \
    DEFINE_ARRAY_RUNS(DEFINE_ARRAY_CALL, name, name, ef_##name##_array, arguments)

ARITHMETIC(DEFINE_SCALAR_RUN)
EF_ARRAY_ARITHMETIC_(DEFINE_ARRAY)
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

static void add_array(struct library **library, const char *operation, const char *suffix,
                      const struct array_runs *runs) {
    struct library_entry model = library_entry_for(operation, "");
    model.function = text_word("ef_%s%s", operation, suffix);
    model.needs_full = true;
    library_add_array(library, &model, runs);
}

#define ADD_SCALAR(function, ...) add_scalar(library, #function, function##_run);
#define ADD_AXPY(T, Type) add_array(library, #T "_axpy", "", &T##_axpy_runs);
#define ADD_ARRAY(name, ...) add_array(library, #name, "_array", &name##_runs);

void library_add_arithmetic(struct library **library) {
    ARITHMETIC(ADD_SCALAR)
    EF_ARRAY_ARITHMETIC_(ADD_ARRAY)
    EF_AXPYS_(ADD_AXPY)
}
