/* The library's conversions on the CPU, as subjects. */
#include "subjects/library/registry.h"

#include "subjects/library/wrappers.h"

#define DEFINE_ROUNDED(function, Out, mode)                                                        \
    static const char *function##_##mode##_run(const struct everyfloat_call *call) {               \
        const float *restrict x = call->x[0];                                                      \
        __typeof__(Out) *restrict out = call->out;                                                 \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            out[i] = ef_##function##_round(x[i], EF_ROUND_##mode);                                 \
        }                                                                                          \
        return NULL;                                                                               \
    }

#define DEFINE_ARRAY_CALL(name, function, In)                                                      \
    static const char *name(const struct everyfloat_call *call) {                                  \
        function(call->out, (const In *)call->x[0], call->n);                                      \
        return NULL;                                                                               \
    }

#define DEFINE_ARRAY(function, In)                                                                 \
    DEFINE_ARRAY_RUNS(DEFINE_ARRAY_CALL, function, function, ef_##function##_array, In)

#define DEFINE_SATURATING(function, Out)                                                           \
    DEFINE_SCALAR_RUN(function##_sat, float, Out, 1)                                               \
    DEFINE_ARRAY_RUNS(DEFINE_ARRAY_CALL, function##_sat, function##_sat,                           \
                      ef_##function##_sat_array, float)

#define DEFINE_FORMAT(T, ...)                                                                      \
    FORMAT_CONVERSIONS(T, DEFINE_SCALAR_RUN, DEFINE_ROUNDED, DEFINE_ARRAY, DEFINE_SATURATING)

/* The bits of r that the function must ignore are not all zeros. */
#define DEFINE_STOCHASTIC(T, ...)                                                                  \
    static const char *T##_stochastic_run(const struct everyfloat_call *call) {                    \
        const float *x = call->x[0];                                                               \
        const uint32_t *r = call->x[1];                                                            \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            ((ef_##T *)call->out)[i] = ef_f32_to_##T##_stochastic(x[i], r[i] * 0x10001);           \
        }                                                                                          \
        return NULL;                                                                               \
    }

EF_FORMATS_(DEFINE_FORMAT)
EF_FORMATS_(DEFINE_STOCHASTIC)
CASTS(DEFINE_SCALAR_RUN)
E8M0_FORMS(DEFINE_ROUNDED)
DEFINE_SCALAR_RUN(f32_to_e8m0_sat, float, ef_e8m0, 1)

/* A check of the function whose name is ef_, the operation and `suffix`. */
static struct library_entry conversion(const char *operation, const char *suffix,
                                       const char *variant) {
    struct library_entry entry = library_entry_for(operation, variant);
    const struct operation *op = &entry.subject.op;
    entry.function = text_word("ef_%s%s", operation, suffix);
    /* Even without --full, verify sweeps every f32 into f16 and bf16. */
    const bool always_swept = op->source == format_find("f32") && op->result->width == 16;
    entry.needs_full = !always_swept;
    return entry;
}

static struct library_entry saturating(const char *operation, const char *suffix,
                                       const char *variant) {
    struct library_entry entry = conversion(operation, suffix, variant);
    entry.contract.overflow = OVERFLOW_SATURATE;
    entry.needs_full = true;
    return entry;
}

static void add_scalar(struct library **library, const char *operation, everyfloat_run *run) {
    struct library_entry entry = conversion(operation, "", "scalar");
    entry.subject.run = run;
    library_add(library, &entry);
}

static void add_rounded(struct library **library, const char *operation, enum rounding mode,
                        everyfloat_run *run) {
    struct library_entry entry = conversion(operation, "_round", rounding_names[mode]);
    entry.contract.round = mode;
    entry.subject.run = run;
    library_add(library, &entry);
}

static void add_array(struct library **library, const char *operation,
                      const struct array_runs *runs) {
    const struct library_entry model = conversion(operation, "_array", "");
    library_add_array(library, &model, runs);
}

static void add_saturating_scalar(struct library **library, const char *operation,
                                  everyfloat_run *run) {
    struct library_entry scalar = saturating(operation, "_sat", "sat-scalar");
    scalar.subject.run = run;
    library_add(library, &scalar);
}

static void add_saturating(struct library **library, const char *operation, everyfloat_run *run,
                           const struct array_runs *runs) {
    add_saturating_scalar(library, operation, run);
    const struct library_entry model = saturating(operation, "_sat_array", "sat-");
    library_add_array(library, &model, runs);
}

static void add_stochastic(struct library **library, const char *operation, everyfloat_run *run) {
    struct library_entry entry = conversion(operation, "_stochastic", "stochastic");
    entry.contract.stochastic = true;
    entry.contract.random_bits = 16;
    contract_adapt(&entry.contract, &entry.subject.op);
    entry.needs_full = true;
    entry.subject.run = run;
    library_add(library, &entry);
}

#define ADD_STOCHASTIC(T, ...) add_stochastic(library, "f32_to_" #T, T##_stochastic_run);
#define ADD_SCALAR(function, ...) add_scalar(library, #function, function##_run);
#define ADD_ROUNDED(function, Out, mode)                                                           \
    add_rounded(library, #function, ROUND_##mode, function##_##mode##_run);
#define ADD_ARRAY(function, In) add_array(library, #function, &function##_runs);
#define ADD_SATURATING(function, Out)                                                              \
    add_saturating(library, #function, function##_sat_run, &function##_sat_runs);
#define ADD_FORMAT(T, ...) FORMAT_CONVERSIONS(T, ADD_SCALAR, ADD_ROUNDED, ADD_ARRAY, ADD_SATURATING)

void library_add_conversions(struct library **library) {
    EF_FORMATS_(ADD_FORMAT)
    EF_FORMATS_(ADD_STOCHASTIC)
    CASTS(ADD_SCALAR)
    E8M0_FORMS(ADD_ROUNDED)
    add_saturating_scalar(library, "f32_to_e8m0", f32_to_e8m0_sat_run);
}
