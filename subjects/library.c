#include "subjects/library.h"

#include <assert.h>
#include <everyfloat/array.h>
#include <everyfloat/convert.h>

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

#define FORMAT(T)                                                                                  \
    SCALAR(T##_to_f32, ef_##T, float, ef_##T##_to_f32(x))                                          \
    SCALAR(T##_even, float, ef_##T, ef_f32_to_##T(x))                                              \
    SCALAR(T##_away, float, ef_##T, ef_f32_to_##T##_round(x, EF_ROUND_NEAREST_AWAY))               \
    SCALAR(T##_zero, float, ef_##T, ef_f32_to_##T##_round(x, EF_ROUND_TOWARD_ZERO))                \
    SCALAR(T##_up, float, ef_##T, ef_f32_to_##T##_round(x, EF_ROUND_UP))                           \
    SCALAR(T##_down, float, ef_##T, ef_f32_to_##T##_round(x, EF_ROUND_DOWN))                       \
    SCALAR(T##_odd, float, ef_##T, ef_f32_to_##T##_round(x, EF_ROUND_ODD))                         \
    ARRAYS(f32_to_##T)                                                                             \
    ARRAYS(T##_to_f32)

FORMAT(f16)
FORMAT(bf16)

#define ROW(op, ...)                                                                               \
    {                                                                                              \
#op, {__VA_ARGS__ }, op##_array,                                                           \
              {op##_portable, op##_f16c, op##_avx2, op##_avx512, op##_neon },                      \
    }
#define NARROWING(T) ROW(f32_to_##T, T##_even, T##_away, T##_zero, T##_up, T##_down, T##_odd)
#define WIDENING(T) ROW(T##_to_f32, T##_to_f32)

static const struct conversion {
    const char *name;
    everyfloat_run *scalar[ROUND_COUNT];
    everyfloat_run *array;
    everyfloat_run *paths[EF_PATH_COUNT];
} conversions[] = {NARROWING(f16), NARROWING(bf16), WIDENING(f16), WIDENING(bf16)};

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

static void add_array(struct library *library, const char *operation, const char *variant,
                      everyfloat_run *run, ef_path path) {
    struct library_entry *entry = library_add(library, operation, variant);
    entry->function = text_word("ef_%s_array on %s", operation, ef_path_name(path));
    entry->contract.nan = NAN_PAYLOAD;
    entry->subject.run = run;
    entry->subject.array = true;
    entry->subject.may_skip = true;
    entry->absent = paths[path] ? NULL : "this CPU lacks the path";
}

void library_add_conversions(struct library *library) {
    for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
        paths[path] = ef_path_kernels(path);
    }
    const ef_path best = ef_path_best();
    for (const struct conversion *c = conversions; c < conversions + COUNT_OF(conversions); c++) {
        for (enum rounding mode = 0; mode < ROUND_COUNT && c->scalar[mode]; mode++) {
            struct library_entry *entry =
                library_add(library, c->name, mode ? rounding_names[mode] : "scalar");
            entry->function = text_word("ef_%s%s", c->name, mode ? "_round" : "");
            entry->contract = (struct contract){.round = mode, .nan = NAN_PAYLOAD};
            entry->subject.run = c->scalar[mode];
        }
        add_array(library, c->name, "array", c->array, best);
        for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
            add_array(library, c->name, ef_path_name(path), c->paths[path], path);
        }
    }
}
