#include "subjects/library/library.h"

#include "oracle/operation/function.h"

#include <stdlib.h>

static struct contract conversion_contract(const struct format *result) {
    if (!format_is_float(result)) {
        return (struct contract){
            .round = ROUND_TOWARD_ZERO, .overflow = OVERFLOW_SATURATE, .nan = NAN_PATTERN};
    }
    if (!format_has_nan(result)) {
        return (struct contract){.nan = NAN_PATTERN, .nan_bits = format_largest(result)};
    }
    return (struct contract){.nan = NAN_PAYLOAD,
                             .negative = result->is_signed ? NEGATIVE_OPEN : NEGATIVE_MAGNITUDE};
}

static struct contract promised_contract(const struct operation *op) {
    if (op->kind == OPERATION_CONVERT) {
        return conversion_contract(op->result);
    }
    if (op->block || op->kind == OPERATION_SCALED) {
        struct contract c = contract_default(op);
        c.nan = op->block || format_is_float(op->result) ? NAN_ANY : NAN_PATTERN;
        return c;
    }
    if (op->kind == OPERATION_ATOMIC) {
        return (struct contract){.nan = operation_is_bitwise(op) ? NAN_ANY : NAN_QUIET};
    }
    if (op->function->sign_only) {
        return (struct contract){.nan = NAN_PAYLOAD};
    }
    return (struct contract){.nan = op->kind == OPERATION_COMPARE ? NAN_ANY : NAN_QUIET};
}

struct library_entry library_entry_for(const char *operation, const char *variant) {
    struct library_entry entry = {
        .id = text_word("%s/%s", operation, variant),
        .function = text_word("ef_%s", operation),
        .subject = {.driver = &direct_driver, .batch_size = CACHE_BATCH, .sealed = true},
    };
    if (operation_find(operation, &entry.subject.op)) {
        entry.contract = promised_contract(&entry.subject.op);
        return entry;
    }
    /* A mistake in the table, which the first test of `list` or `verify` meets. */
    fprintf(stderr, "everyfloat: the oracle has no operation '%s' for the library\n", operation);
    abort();
}

void library_add(struct library **library, const struct library_entry *entry) {
    struct library *list = *library;
    if (list->count == list->capacity) {
        list->capacity = MAX_OF(2 * list->capacity, 64);
        list = reallocate(list, sizeof *list + list->capacity * sizeof *list->at);
    }
    list->at[list->count++] = *entry;
    *library = list;
}

/* Asking for a path runs CPUID, which is slow under a hypervisor, so the answers are kept. The
 * first call comes while the checks are being listed, before there are threads. */
const ef_kernels *library_path(ef_path path) {
    static const ef_kernels *kernels[EF_PATH_COUNT];
    static bool asked;
    if (!asked) {
        for (ef_path each = 0; each < EF_PATH_COUNT; each++) {
            kernels[each] = ef_path_kernels(each);
        }
        asked = true;
    }
    return kernels[path];
}

/* As ef_path_best, from the kept answers: the last path that this CPU has. */
static ef_path best_path(void) {
    ef_path path = EF_PATH_COUNT - 1;
    while (!library_path(path)) {
        path--;
    }
    return path;
}

static struct library_entry array_entry(const struct library_entry *model, const char *variant,
                                        ef_path path, everyfloat_run *run) {
    struct library_entry entry = *model;
    entry.id = text_word("%s%s", model->id.text, variant);
    entry.function = text_word("%s on %s", model->function.text, ef_path_name(path));
    entry.subject.run = run;
    entry.subject.array = true;
    entry.subject.may_skip = true;
    entry.absent = library_path(path) ? NULL : "this CPU lacks the path";
    return entry;
}

void library_add_array(struct library **library, const struct library_entry *model,
                       const struct array_runs *runs) {
    struct library_entry entry = array_entry(model, "array", best_path(), runs->dispatched);
    /* This is the form that users call. Under several scales, every input would take too long. */
    entry.needs_full = entry.subject.op.kind == OPERATION_SCALED;
    library_add(library, &entry);
    for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
        entry = array_entry(model, ef_path_name(path), path, runs->on_path[path]);
        library_add(library, &entry);
    }
}
