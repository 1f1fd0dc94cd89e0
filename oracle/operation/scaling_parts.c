#include "oracle/operation/scaling_parts.h"

#include "base/names.h"

#include <stdlib.h>

/* Neither list has a name for the first value of its enum. */
const char *const scaling_names[] = {"divide", "reciprocal", "multiply", "exact", NULL};
const char *const scale_rule_names[] = {"floor",  "ceil",     "even", "rceil",
                                        "rfloor", "rnearest", "rlog", NULL};

static bool applies_scale(const struct operation *op) {
    return op->kind == OPERATION_SCALED && !op->has_reference;
}

static void set_scaling(struct contract *c, const struct operation *op, enum scaling scaling) {
    c->scaling = scaling == contract_scaling(&(struct contract){0}, op) ? SCALING_USUAL : scaling;
}

bool parse_scaling(struct contract *c, const struct operation *op, const char *text,
                   struct message *error) {
    const int choice = name_find(scaling_names, text, "--scaling", error);
    if (choice < 0) {
        return false;
    }
    if (!applies_scale(op)) {
        return fail(error, "--scaling goes with a scaled conversion, such as f32_to_i8_scaled, and "
                           "not with --against");
    }
    set_scaling(c, op, (enum scaling)(choice + 1));
    return true;
}

struct word print_scaling(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->scaling ? scaling_names[c->scaling - 1] : "");
}

bool vary_scaling(struct contract *c, const struct operation *op, size_t i) {
    if (!applies_scale(op) || i + 1 >= SCALING_COUNT) {
        return false;
    }
    set_scaling(c, op, (enum scaling)(i + 1));
    return true;
}

bool parse_zero_first(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    (void)text;
    if (!applies_scale(op) || format_is_float(op->result)) {
        return fail(
            error,
            "--zero-first goes with a scaled conversion to an integer, and not with --against");
    }
    c->zero_first = true;
    return true;
}

struct word print_zero_first(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->zero_first ? "yes" : "");
}

bool vary_zero_first(struct contract *c, const struct operation *op, size_t i) {
    c->zero_first = i == 1;
    return applies_scale(op) && !format_is_float(op->result) && i < 2;
}

struct word describe_zero_first(const struct contract *c) {
    return text_word("adds the zero point %s rounding", c->zero_first ? "before" : "after");
}

bool parse_scale_rule(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    const int choice = name_find(scale_rule_names, text, "--scale-rule", error);
    if (choice < 0) {
        return false;
    }
    if (!op->block || !op->narrows ||
        !(block_is_mx(op->block) || operand_format(op, OPERAND_SCALES)->width == 32)) {
        return fail(error, "--scale-rule goes with quantising to an MX format, or to fp8block");
    }
    const enum scale_rule rule = (enum scale_rule)(choice + 1);
    c->scale_rule = rule == SCALE_FLOOR && block_is_mx(op->block) ? SCALE_OWN : rule;
    return true;
}

struct word print_scale_rule(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->scale_rule ? scale_rule_names[c->scale_rule - 1] : "");
}

bool parse_block(struct contract *c, const struct operation *op, const char *text,
                 struct message *error) {
    char *end = NULL;
    const unsigned long size = strtoul(text, &end, 10);
    if (!op->block) {
        return fail(error, "--block goes with a block format, as in f32_to_mxfp4");
    }
    if (*end || size < 2 || size > LARGEST_BLOCK || (size & (size - 1))) {
        return fail(error, "--block takes a power of two from 2 to %d, not '%s'", LARGEST_BLOCK,
                    text);
    }
    c->block = size == (unsigned long)op->block->size ? 0 : (unsigned)size;
    return true;
}

struct word print_block(const struct contract *c, const struct format *result) {
    (void)result;
    return c->block ? text_word("%u", c->block) : (struct word){""};
}

/* The method for blocks has its own search. */
bool vary_nothing(struct contract *c, const struct operation *op, size_t i) {
    (void)c;
    (void)op;
    (void)i;
    return false;
}
