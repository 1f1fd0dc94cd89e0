#include "oracle/operation/operation.h"

#include "base/names.h"
#include "oracle/operation/function.h"

#include <string.h>

static bool takes(const struct function *function, const struct format *f) {
    switch (function->kind) {
    case OPERATION_MATH:
        return format_is_float(f) && (function->operands == 1 || f->width <= 16);
    case OPERATION_ATOMIC_ADD:
        return !format_is_float(f) || (f->has_infinity && f->width >= 16 && !f->pad);
    case OPERATION_AXPY: /* An f32 must hold x exactly. */
        return f->width <= (format_is_float(f) ? 32 : 16);
    default:
        return format_is_float(f);
    }
}

static struct operation make(const struct function *function, const struct format *source) {
    const struct format *result = function->kind == OPERATION_COMPARE ? &format_bool
                                  : function->kind == OPERATION_AXPY  ? format_find("f32")
                                                                      : source;
    return (struct operation){function->kind, function->operands, source, result, function};
}

struct operation operation_convert(const struct format *source, const struct format *result) {
    return (struct operation){OPERATION_CONVERT, 1, source, result, &function_convert};
}

struct word operation_name(const struct operation *op) {
    return text_word("%s_%s%s", op->source->name, op->function->name,
                     op->kind == OPERATION_CONVERT ? op->result->name : "");
}

/* The operation that `rest` names after a source format, as in "to_f16" or "atomic_add". */
static bool find(const struct format *source, const char *rest, struct operation *op) {
    const struct function *function = function_find(rest);
    if (function) {
        *op = make(function, source);
        return takes(function, source);
    }
    if (!name_equal(text_word("%.3s", rest).text, function_convert.name)) {
        return false;
    }
    *op = operation_convert(source, format_find(rest + 3));
    return op->result && op->result != source &&
           (format_is_float(source) || format_is_float(op->result));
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
    *op = (struct operation){0};
    if (operation_find(name, op)) {
        return true;
    }
    if (op->kind == OPERATION_MATH && format_is_float(op->source)) {
        return fail(error, "unknown operation '%s': %s takes formats of at most 16 bits", name,
                    op->function->name);
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; format_at(i); i++) {
        for (size_t j = 0; format_at(j); j++) {
            offer(&suggestion, format_at(i), text_word("to_%s", format_at(j)->name).text);
        }
        for (size_t j = 0; function_at(j); j++) {
            offer(&suggestion, format_at(i), function_at(j)->name);
        }
    }
    text_set(error,
             "unknown operation '%.100s'%s An operation is FORMAT_to_FORMAT, or FORMAT_ and one of",
             name, suggestion_text(&suggestion).text);
    for (size_t i = 0; function_at(i); i++) {
        text_add(error, " %s", function_at(i)->name);
    }
    text_add(error, ". The formats are");
    for (size_t i = 0; format_at(i); i++) {
        text_add(error, " %s", format_at(i)->name);
    }
    return false;
}

int input_compare(const struct input *a, const struct input *b) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (a->x[i] != b->x[i]) {
            return a->x[i] < b->x[i] ? -1 : 1;
        }
    }
    return 0;
}
