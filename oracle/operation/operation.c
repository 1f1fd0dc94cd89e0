#include "oracle/operation/operation.h"

#include "base/names.h"
#include "oracle/format/named.h"
#include "oracle/operation/function.h"

#include <string.h>

static const struct signature elementwise = {
    .operands = {{.name = "x"}, {.name = "y"}, {.name = "z"}}};

static bool takes(const struct operation *op) {
    const struct format *f = op->source;
    if (f->lacks_zero) { /* It only holds scales. */
        return false;
    }
    if (op->kind == OPERATION_ATOMIC) {
        const bool fills_its_bytes = f->width == 8 * (int)f->size && format_in_table(f->name);
        const bool can_add = !format_is_float(f) || (f->has_infinity && f->width >= 16);
        const bool has_both_signs = !format_is_float(f) || f->is_signed;
        return fills_its_bytes && (op->function->update == UPDATE_ADD ? can_add : has_both_signs);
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
        return text_word("two inputs: the old value and the operand");
    }
    struct message names = {{0}};
    for (int i = 0; i < op->operands - 1; i++) {
        text_add(&names, "%s%s", i ? ", " : "", operand_name(op, i));
    }
    return text_word("%s inputs: %.40s and %s", op->operands == 2 ? "two" : "three", names.text,
                     operand_name(op, op->operands - 1));
}

struct word operation_name(const struct operation *op) {
    if (op->kind == OPERATION_BARE) {
        struct message operands = {{0}};
        for (int i = 0; i < op->operands; i++) {
            text_add(&operands, "%s%s", i ? "," : "", op->source->name);
        }
        return text_word("%s:%s", operands.text, op->result->name);
    }
    if (op->block) {
        return text_word("%s_to_%s", op->narrows ? op->source->name : op->block->name,
                         op->narrows ? op->block->name : op->result->name);
    }
    if (op->kind == OPERATION_SCALED) {
        return text_word("%s_to_%s_scaled", op->source->name, op->result->name);
    }
    return text_word("%s%s_%s%s", op->source->name, op->is_pair ? "x2" : "", op->function->name,
                     op->kind == OPERATION_CONVERT ? op->result->name : "");
}

/* A double holds every difference and product that these need. */
static bool may_be_scaled(const struct format *f) {
    return f && (format_is_float(f) ? f->is_signed && f->width <= 32 : f->width <= 16);
}

static bool make_scaled(const struct format *source, const struct format *result,
                        struct operation *op) {
    if (!may_be_scaled(source) || !may_be_scaled(result) || source == result) {
        return false;
    }
    const bool has_integer = !format_is_float(source) || !format_is_float(result);
    *op = make(&functions_scaled[has_integer], source);
    op->result = result;
    op->narrows = format_is_float(source) && (has_integer || result->width <= source->width);
    return format_is_float(source) || format_is_float(result);
}

static bool make_block(const struct format *wide, const struct block_format *block, bool narrows,
                       struct operation *op) {
    const struct format *code = format_find(block->is_offset ? "u4" : block->element);
    if (wide != format_find("f32") && wide != format_find("bf16") && wide != format_find("f16")) {
        return false;
    }
    *op = make(&functions_block[block->has_global], narrows ? wide : code);
    op->result = narrows ? code : wide;
    op->fixed[OPERAND_SCALES] = format_find(block->scale);
    op->narrows = narrows;
    op->block = block;
    op->block_size = (size_t)block->size;
    return true;
}

/* What follows "to_": a format, a block format, or a format and "_scaled". */
static bool find_conversion(const struct format *source, const char *target, struct operation *op) {
    const int stem = (int)strlen(target) - (int)strlen("_scaled");
    if (stem > 0 && name_equal(target + stem, "_scaled")) {
        return make_scaled(source, format_find(text_word("%.*s", stem, target).text), op);
    }
    if (block_format_find(target)) {
        return make_block(source, block_format_find(target), true, op);
    }
    *op = operation_convert(source, format_find(target));
    return op->result && op->result != source &&
           (format_is_float(source) || format_is_float(op->result));
}

static bool starts_with_to(const char *rest) {
    return name_equal(text_word("%.3s", rest).text, function_convert.name);
}

/* The operation that `rest` names after a source format, as in "to_f16" or "atomic_add". */
static bool find(const struct format *source, const char *rest, struct operation *op) {
    const struct function *function = function_find(rest);
    if (function) {
        *op = make(function, source);
        return takes(op);
    }
    for (size_t i = 0; i < COUNT_OF(functions_sum); i++) {
        if (name_equal(rest, functions_sum[i].name)) {
            *op = make(&functions_sum[i], source);
            op->result = operation_sum_format(source);
            return format_is_float(source) && source->is_signed && source->bias > 0;
        }
    }
    return starts_with_to(rest) && find_conversion(source, rest + 3, op);
}

static void offer(struct suggestion *suggestion, const struct format *source, const char *rest) {
    struct operation op;
    if (find(source, rest, &op)) {
        suggestion_offer(suggestion, operation_name(&op).text);
    }
}

/* A:B, A,A:B or A,A,A:B. */
static bool parse_signature(const char *text, struct operation *op, struct message *error) {
    const char *colon = strchr(text, ':');
    const struct format *source = NULL;
    int operands = 0;
    for (const char *item = text; item <= colon; item += strcspn(item, ",:") + 1) {
        item += strspn(item, " ");
        const struct format *f =
            format_parse(text_word("%.*s", (int)strcspn(item, " ,:"), item).text, error);
        if (!f) {
            return false;
        }
        if (++operands > MAX_OPERANDS || (source && f != source)) {
            return fail(
                error,
                "a signature has up to three operands, all of one format, as in bf16,bf16:f32");
        }
        source = f;
    }
    *op = make(function_bare(operands), source);
    op->result = format_parse(colon + 1 + strspn(colon + 1, " "), error);
    return op->result != NULL;
}

/* f16x2_atomic_add or bf16x2_atomic_add. */
static bool find_pair(const char *first, const char *rest, struct operation *op) {
    const int stem = (int)strlen(first) - (int)strlen("x2");
    if (stem < 1 || !name_equal(first + stem, "x2")) {
        return false;
    }
    const struct format *lane = format_find(text_word("%.*s", stem, first).text);
    if (!lane || !format_is_float(lane) || lane->width != 16 || !find(lane, rest, op)) {
        return false;
    }
    op->is_pair = true;
    return op->function->update == UPDATE_ADD;
}

/* A format's name may have underscores too, so each is tried as its end. */
bool operation_find(const char *name, struct operation *op) {
    struct message unused;
    if (strchr(name, ':')) {
        return parse_signature(name, op, &unused);
    }
    for (const char *end = strpbrk(name, "_-"); end; end = strpbrk(end + 1, "_-")) {
        const struct word first = text_word("%.*s", (int)(end - name), name);
        const struct format *source = format_find(first.text);
        const struct block_format *block = block_format_find(first.text);
        if (source && find(source, end + 1, op)) {
            return true;
        }
        if (find_pair(first.text, end + 1, op)) {
            return true;
        }
        if (block && starts_with_to(end + 1)) {
            return make_block(format_find(end + 4), block, false, op);
        }
    }
    return false;
}

/* Whether some word of the name spells out a format that is past the limits. If so, says why. */
static bool has_impossible_format(const char *name, struct message *error) {
    for (const char *word = name; *word; word += strspn(word, "_-")) {
        const struct word format = text_word("%.*s", (int)strcspn(word, "_-"), word);
        struct message reason;
        if (!format_find(format.text) && !named_format(format.text, &reason) && reason.text[0]) {
            return format_parse(format.text, error) == NULL;
        }
        word += strcspn(word, "_-");
    }
    return false;
}

bool operation_parse(const char *name, struct operation *op, struct message *error) {
    *op = (struct operation){0};
    if (strchr(name, ':')) {
        return parse_signature(name, op, error);
    }
    if (operation_find(name, op)) {
        return true;
    }
    if (has_impossible_format(name, error)) {
        return false;
    }
    if (op->source && op->source->lacks_zero) {
        return fail(error, "unknown operation '%s': %s has only conversions", name,
                    op->source->name);
    }
    if (strcasestr(name, "scaled")) {
        return fail(error,
                    "unknown operation '%.100s': A_to_B_scaled takes two different formats, each a "
                    "signed float of at most 32 bits or, for one, an integer of at most 16",
                    name);
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; block_format_at(i); i++) {
        suggestion_offer(&suggestion, text_word("f32_to_%s", block_format_at(i)->name).text);
        suggestion_offer(&suggestion, text_word("%s_to_f32", block_format_at(i)->name).text);
    }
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
    text_add(error, " sum dot. The formats are");
    for (size_t i = 0; format_at(i); i++) {
        text_add(error, " %s", format_at(i)->name);
    }
    text_add(
        error,
        ", and any name such as e3m4. Block formats, such as mxfp4, go with f32, bf16 and f16");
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
