/* The library's quantisers on the CPU, as subjects. */
#include "subjects/library/quantisers.h"

#include "subjects/library/registry.h"
#include "subjects/library/wrappers.h"

#define DEFINE_SCALAR(row, operation, variant, block, step, arguments)                             \
    static const char *row##_run(const struct everyfloat_call *call) {                             \
        const struct quantiser_call c = quantiser_call_of(call->out, call->x, call->n, block);     \
        for (size_t i = 0, steps = call->n / (block); i < steps; i++) {                            \
            step;                                                                                  \
        }                                                                                          \
        return NULL;                                                                               \
    }

#define DEFINE_CALL(name, function, block, arguments)                                              \
    static const char *name(const struct everyfloat_call *call) {                                  \
        const struct quantiser_call c = quantiser_call_of(call->out, call->x, call->n, block);     \
        const size_t steps = call->n / (block);                                                    \
        function arguments;                                                                        \
        return NULL;                                                                               \
    }

#define DEFINE_ARRAY(row, operation, variant, block, step, arguments)                              \
    DEFINE_ARRAY_RUNS(DEFINE_CALL, row, operation, ef_##operation##_array, block, arguments)

QUANTISERS(DEFINE_SCALAR)
QUANTISERS(DEFINE_ARRAY)

struct library_entry library_quantiser(const char *operation, const char *rule,
                                       const char *variant) {
    struct library_entry entry =
        library_entry_for(operation, text_word("%s%s%s", rule, *rule ? "-" : "", variant).text);
    const struct operation *op = &entry.subject.op;
    entry.function = text_word("ef_%s%s", operation, op->block ? "_block" : "");
    entry.contract.scale_rule = *rule ? SCALE_RCEIL : SCALE_OWN;
    entry.needs_full = true;
    entry.subject.lanes = op->block_size;
    entry.subject.packing =
        op->source->width == 4 || op->result->width == 4 ? PACKING_LOW_FIRST : PACKING_NONE;
    return entry;
}

static void add(struct library **library, const char *operation, const char *rule,
                everyfloat_run *scalar, const struct array_runs *runs) {
    struct library_entry entry = library_quantiser(operation, rule, "scalar");
    entry.subject.run = scalar;
    library_add(library, &entry);
    entry = library_quantiser(operation, rule, "");
    entry.function = text_word("ef_%s_array", operation);
    library_add_array(library, &entry, runs);
}

#define ADD(row, operation, variant, ...) add(library, #operation, variant, row##_run, &row##_runs);

void library_add_quantisers(struct library **library) {
    QUANTISERS(ADD)
}
