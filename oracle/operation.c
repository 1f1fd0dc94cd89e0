#include "oracle/operation.h"

#include "base/names.h"

#include <string.h>

static bool is_atomic_cell(const struct format *f) {
    return !format_is_float(f) || (f->family == FAMILY_IEEE && f->width >= 16 && !f->pad);
}

/* Operations whose operands and result share one format: FORMAT_SUFFIX. */
static const struct {
    const char *suffix;
    int operands;
    bool (*takes)(const struct format *f);
} kinds[] = {
    [OPERATION_ATOMIC_ADD] = {"atomic_add", 2, is_atomic_cell},
};

struct word operation_name(const struct operation *op) {
    return op->kind == OPERATION_CONVERT
               ? text_word("%s_to_%s", op->source->name, op->result->name)
               : text_word("%s_%s", op->source->name, kinds[op->kind].suffix);
}

/* The operation that `rest` names after a source format, as in "to_f16" or "atomic_add". */
static bool find(const struct format *source, const char *rest, struct operation *op) {
    if (name_equal(text_word("%.3s", rest).text, "to_")) {
        *op = (struct operation){OPERATION_CONVERT, 1, source, format_find(rest + 3)};
        return op->result && op->result != source && format_is_float(op->result);
    }
    for (size_t k = OPERATION_CONVERT + 1; k < COUNT_OF(kinds); k++) {
        if (name_equal(rest, kinds[k].suffix) && kinds[k].takes(source)) {
            *op = (struct operation){(enum operation_kind)k, kinds[k].operands, source, source};
            return true;
        }
    }
    return false;
}

static void offer(struct suggestion *suggestion, const struct format *source, const char *rest) {
    struct operation op;
    if (find(source, rest, &op)) {
        suggestion_offer(suggestion, operation_name(&op).text);
    }
}

bool operation_find(const char *name, struct operation *op) {
    const size_t length = strcspn(name, "_-");
    const struct format *source = format_find(text_word("%.*s", (int)length, name).text);
    return source && name[length] && find(source, name + length + 1, op);
}

bool operation_parse(const char *name, struct operation *op, struct message *error) {
    if (operation_find(name, op)) {
        return true;
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; format_at(i); i++) {
        for (size_t j = 0; format_at(j); j++) {
            offer(&suggestion, format_at(i), text_word("to_%s", format_at(j)->name).text);
        }
        for (size_t k = OPERATION_CONVERT + 1; k < COUNT_OF(kinds); k++) {
            offer(&suggestion, format_at(i), kinds[k].suffix);
        }
    }
    return fail(error, "unknown operation '%s'; did you mean '%s'?", name, suggestion.best.text);
}

int input_compare(const struct input *a, const struct input *b) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (a->x[i] != b->x[i]) {
            return a->x[i] < b->x[i] ? -1 : 1;
        }
    }
    return 0;
}
