#include "oracle/operation/operation.h"

#include "base/names.h"
#include "oracle/operation/function.h"

#include <string.h>

static const struct signature elementwise = {
    .operands = {{.name = "x"}, {.name = "y"}, {.name = "z"}}};

static bool takes(const struct operation *op) {
    const struct format *f = op->source;
    if (op->kind == OPERATION_MATH) {
        return format_is_float(f) && (op->operands == 1 || f->width <= 16);
    }
    if (op->kind == OPERATION_ATOMIC_ADD) {
        return !format_is_float(f) || (f->has_infinity && f->width >= 16 && !f->pad);
    }
    if (op->signature->result) { /* The result's format must hold x exactly. */
        return f->width <= (format_is_float(f) ? op->result->width : op->result->mantissa + 1);
    }
    return format_is_float(f);
}

static struct operation make(const struct function *function, const struct format *source) {
    const struct signature *signature = function->signature ? function->signature : &elementwise;
    struct operation op = {function->kind, function->operands, source,
                           source,         function,           .signature = signature};
    if (function->kind == OPERATION_COMPARE) {
        op.result = &format_bool;
    } else if (signature->result) {
        op.result = format_find(signature->result);
    }
    for (int i = 0; i < op.operands; i++) {
        const struct operand *operand = &signature->operands[i];
        op.fixed[i] = operand->format ? format_find(operand->format) : NULL;
        if (strcmp(operand->name, "x") == 0) {
            op.lead = i;
        }
    }
    return op;
}

struct operation operation_convert(const struct format *source, const struct format *result) {
    struct operation op = make(&function_convert, source);
    op.result = result;
    return op;
}

struct word operation_inputs_text(const struct operation *op) {
    if (op->operands == 1) {
        return text_word("an input, such as 0x3C or 1.5");
    }
    if (operation_has(op, ROLE_CELL)) {
        return text_word("two inputs: the old value and the addend");
    }
    struct message names = {{0}};
    for (int i = 0; i < op->operands - 1; i++) {
        text_add(&names, "%s%s", i ? ", " : "", operand_name(op, i));
    }
    return text_word("%s inputs: %.40s and %s", op->operands == 2 ? "two" : "three", names.text,
                     operand_name(op, op->operands - 1));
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
        return takes(op);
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
