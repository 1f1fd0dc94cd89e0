/* The library's conversions, as subjects. */
#include "subjects/library/library.h"

#include "subjects/library/operations.h"

/* This file is built without vectorisation, so that the scalar loops test scalar code. */
#define SCALAR(name, In, Out, expression)                                                          \
    static const char *name(const struct everyfloat_call *call) {                                  \
        const In *restrict in = call->x[0];                                                        \
        __typeof__(Out) *restrict out = call->out;                                                 \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            const In x = in[i];                                                                    \
            out[i] = expression;                                                                   \
        }                                                                                          \
        return NULL;                                                                               \
    }

#define ARRAY(name, function)                                                                      \
    static const char *name(const struct everyfloat_call *call) {                                  \
        function(call->out, call->x[0], call->n);                                                  \
        return NULL;                                                                               \
    }

#define ARRAYS(op)                                                                                 \
    ARRAY(op##_array, ef_##op##_array)                                                             \
    ARRAY(op##_portable, library_path(EF_PATH_PORTABLE)->op)                                       \
    ARRAY(op##_f16c, library_path(EF_PATH_F16C)->op)                                               \
    ARRAY(op##_avx2, library_path(EF_PATH_AVX2)->op)                                               \
    ARRAY(op##_avx512, library_path(EF_PATH_AVX512)->op)                                           \
    ARRAY(op##_neon, library_path(EF_PATH_NEON)->op)

#define NARROW(T, suffix, mode) SCALAR(T##suffix, float, ef_##T, ef_f32_to_##T##_round(x, mode))
#define PLAIN(op, In, Out) SCALAR(op, In, Out, ef_##op(x))

#define FUNCTIONS(T, Bits, exponent, mantissa, family)                                             \
    PLAIN(T##_to_f32, ef_##T, float)                                                               \
    PLAIN(f32_to_##T, float, ef_##T)                                                               \
    PLAIN(f32_to_##T##_sat, float, ef_##T)                                                         \
    NARROW(T, _away, EF_ROUND_NEAREST_AWAY)                                                        \
    NARROW(T, _zero, EF_ROUND_TOWARD_ZERO)                                                         \
    NARROW(T, _up, EF_ROUND_UP)                                                                    \
    NARROW(T, _down, EF_ROUND_DOWN)                                                                \
    NARROW(T, _odd, EF_ROUND_ODD)                                                                  \
    ARRAYS(f32_to_##T)                                                                             \
    ARRAYS(f32_to_##T##_sat)                                                                       \
    ARRAYS(T##_to_f32)

EF_FORMATS_(FUNCTIONS)

#define CAST(op, In, Out, operands) PLAIN(op, In, Out)

CASTS(CAST)

#define PATHS(op)                                                                                  \
    op##_array, {                                                                                  \
        op##_portable, op##_f16c, op##_avx2, op##_avx512, op##_neon                                \
    }

#define ROWS(T, Bits, exponent, mantissa, family)                                                  \
    {"f32_to_" #T,                                                                                 \
     false,                                                                                        \
     {f32_to_##T, T##_away, T##_zero, T##_up, T##_down, T##_odd},                                  \
     PATHS(f32_to_##T)},                                                                           \
        {"f32_to_" #T, true, {f32_to_##T##_sat}, PATHS(f32_to_##T##_sat)},                         \
        {#T "_to_f32", false, {T##_to_f32}, PATHS(T##_to_f32)},
#define SCALAR_ROW(op, In, Out, operands) {.name = #op, .scalar = {op}},

static const struct conversion {
    const char *name;
    bool saturates;
    everyfloat_run *scalar[ROUND_COUNT];
    everyfloat_run *array;
    everyfloat_run *paths[EF_PATH_COUNT];
} conversions[] = {EF_FORMATS_(ROWS) CASTS(SCALAR_ROW)};

struct contract library_contract(const struct format *result) {
    if (!format_is_float(result)) {
        return (struct contract){ROUND_TOWARD_ZERO, OVERFLOW_SATURATE, .nan = NAN_PATTERN};
    }
    return format_has_nan(result)
               ? (struct contract){.nan = NAN_PAYLOAD}
               : (struct contract){.nan = NAN_PATTERN, .nan_bits = format_largest(result)};
}

static struct library_entry *add_variant(struct library *library, const struct conversion *c,
                                         const char *variant, const char *suffix,
                                         everyfloat_run *run) {
    struct library_entry *entry =
        library_add(library, c->name, text_word("%s%s", c->saturates ? "sat-" : "", variant).text);
    const struct operation *op = &entry->subject.op;
    entry->function = text_word("ef_%s%s%s", c->name, c->saturates ? "_sat" : "", suffix);
    entry->contract = library_contract(op->result);
    entry->contract.overflow = c->saturates ? OVERFLOW_SATURATE : entry->contract.overflow;
    entry->subject.run = run;
    /* Plain verify sweeps f32 into f16 and bf16 in every form, and the rest as arrays. */
    entry->needs_full = !(c->array && !c->saturates && op->result->width == 16);
    return entry;
}

void library_add_conversions(struct library *library) {
    for (const struct conversion *c = conversions; c < conversions + COUNT_OF(conversions); c++) {
        for (enum rounding mode = 0; mode < ROUND_COUNT && c->scalar[mode]; mode++) {
            struct library_entry *entry =
                add_variant(library, c, mode ? rounding_names[mode] : "scalar",
                            mode ? "_round" : "", c->scalar[mode]);
            entry->contract.round = mode ? mode : entry->contract.round;
        }
        for (int path = -1; c->array && path < EF_PATH_COUNT; path++) {
            library_set_path(add_variant(library, c, library_path_variant(path), "_array",
                                         path < 0 ? c->array : c->paths[path]),
                             path);
        }
    }
}
