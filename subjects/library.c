#include "subjects/library.h"

#include <assert.h>
#include <everyfloat/everyfloat.h>

/* This file is built without vectorisation, so that the scalar loops test scalar code. */
#define SCALAR(name, In, Out, expression)                                                          \
    static const char *name(const struct everyfloat_call *call) {                                  \
        const In *restrict in = call->x;                                                           \
        __typeof__(Out) *restrict out = call->out;                                                 \
        for (size_t i = 0, n = call->n; i < n; i++) {                                              \
            const In x = in[i];                                                                    \
            out[i] = expression;                                                                   \
        }                                                                                          \
        return NULL;                                                                               \
    }

#define ARRAY(name, function)                                                                      \
    static const char *name(const struct everyfloat_call *call) {                                  \
        function(call->out, call->x, call->n);                                                     \
        return NULL;                                                                               \
    }

/* Asking for a path runs CPUID, which is slow under a hypervisor, so each is asked for once. */
static const ef_kernels *paths[EF_PATH_COUNT];

#define ARRAYS(op)                                                                                 \
    ARRAY(op##_array, ef_##op##_array)                                                             \
    ARRAY(op##_portable, paths[EF_PATH_PORTABLE]->op)                                              \
    ARRAY(op##_f16c, paths[EF_PATH_F16C]->op)                                                      \
    ARRAY(op##_avx2, paths[EF_PATH_AVX2]->op)                                                      \
    ARRAY(op##_avx512, paths[EF_PATH_AVX512]->op)                                                  \
    ARRAY(op##_neon, paths[EF_PATH_NEON]->op)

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

/* X(operation, operand type, result type) for what only f16 and bf16 have. */
#define WIDE(X, T, Other)                                                                          \
    X(f64_to_##T, double, ef_##T)                                                                  \
    X(T##_to_f64, ef_##T, double)                                                                  \
    X(Other##_to_##T, ef_##Other, ef_##T)                                                          \
    X(i8_to_##T, int8_t, ef_##T)                                                                   \
    X(u8_to_##T, uint8_t, ef_##T)                                                                  \
    X(i16_to_##T, int16_t, ef_##T)                                                                 \
    X(u16_to_##T, uint16_t, ef_##T)                                                                \
    X(i32_to_##T, int32_t, ef_##T)                                                                 \
    X(u32_to_##T, uint32_t, ef_##T)                                                                \
    X(i64_to_##T, int64_t, ef_##T)                                                                 \
    X(u64_to_##T, uint64_t, ef_##T)

WIDE(PLAIN, f16, bf16)
WIDE(PLAIN, bf16, f16)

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
#define SCALAR_ROW(op, In, Out) {.name = #op, .scalar = {op}},

static const struct conversion {
    const char *name;
    bool saturates;
    everyfloat_run *scalar[ROUND_COUNT];
    everyfloat_run *array;
    everyfloat_run *paths[EF_PATH_COUNT];
} conversions[] = {EF_FORMATS_(ROWS) WIDE(SCALAR_ROW, f16, bf16) WIDE(SCALAR_ROW, bf16, f16)};

struct library_entry *library_add(struct library *library, const char *operation,
                                  const char *variant) {
    assert(library->count < LIBRARY_ROOM);
    struct library_entry *entry = &library->at[library->count++];
    *entry = (struct library_entry){
        .id = text_word("%s/%s", operation, variant),
        .function = text_word("ef_%s", operation),
        .subject = {.driver = &direct_driver, .batch = CACHE_BATCH},
    };
    operation_find(operation, &entry->subject.op);
    return entry;
}

struct contract library_contract(const struct format *result) {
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
    entry->contract.overflow = c->saturates ? OVERFLOW_SATURATE : OVERFLOW_FORMAT;
    entry->subject.run = run;
    /* Plain verify sweeps f32 into f16 and bf16 in every form, and the rest as arrays. */
    entry->needs_full = !(c->array && !c->saturates && op->result->width == 16);
    return entry;
}

static struct library_entry *add_array(struct library *library, const struct conversion *c,
                                       const char *variant, everyfloat_run *run, ef_path path) {
    struct library_entry *entry =
        add_variant(library, c, variant, text_word("_array on %s", ef_path_name(path)).text, run);
    entry->subject.array = true;
    entry->subject.may_skip = true;
    entry->absent = paths[path] ? NULL : "this CPU lacks the path";
    return entry;
}

void library_add_conversions(struct library *library) {
    for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
        paths[path] = ef_path_kernels(path);
    }
    const ef_path best = ef_path_best();
    for (const struct conversion *c = conversions; c < conversions + COUNT_OF(conversions); c++) {
        for (enum rounding mode = 0; mode < ROUND_COUNT && c->scalar[mode]; mode++) {
            add_variant(library, c, mode ? rounding_names[mode] : "scalar", mode ? "_round" : "",
                        c->scalar[mode])
                ->contract.round = mode;
        }
        if (c->array) {
            add_array(library, c, "array", c->array, best)->needs_full = false;
        }
        for (ef_path path = 0; c->array && path < EF_PATH_COUNT; path++) {
            add_array(library, c, ef_path_name(path), c->paths[path], path);
        }
    }
}
