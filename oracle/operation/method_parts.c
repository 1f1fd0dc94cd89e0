#include "oracle/operation/method_parts.h"

#include "base/names.h"

#include <stdlib.h>

const char *const tininess_names[] = {"after", "before", NULL};

bool parse_stochastic(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    (void)text;
    const bool has_neighbours = op->kind == OPERATION_CONVERT && format_is_float(op->source) &&
                                op->source->is_signed && op->result->width <= 32 &&
                                (op->result->is_signed || !format_is_float(op->result));
    if (!has_neighbours || op->has_reference) {
        return fail(error, "stochastic rounding goes with a conversion from a float to at most 32 "
                           "bits, where each float has a sign, and not with --against");
    }
    c->stochastic = true;
    return true;
}

bool parse_random_bits(struct contract *c, const struct operation *op, const char *text,
                       struct message *error) {
    const unsigned long most = MIN_OF(8 * op->source->size, 32);
    char *end = NULL;
    const unsigned long bits = strtoul(text, &end, 10);
    if (*end || bits < 1 || bits > most) {
        return fail(error, "--random-bits takes a whole number from 1 to %lu, not '%s'", most,
                    text);
    }
    c->random_bits = (unsigned)bits;
    return parse_stochastic(c, op, text, error);
}

struct word print_random_bits(const struct contract *c, const struct format *result) {
    (void)result;
    return c->random_bits ? text_word("%u", c->random_bits) : (struct word){""};
}

bool parse_flags(struct contract *c, const struct operation *op, const char *text,
                 struct message *error) {
    (void)text;
    const bool is_plain = op->kind == OPERATION_CONVERT || op->kind == OPERATION_ARITHMETIC ||
                          op->kind == OPERATION_MATH || op->kind == OPERATION_COMPARE;
    if (!is_plain || operation_takes_arrays(op) || op->has_reference || c->stochastic) {
        return fail(error, "--flags goes with a conversion, arithmetic or a math function, and not "
                           "with --against or stochastic rounding");
    }
    c->flags = true;
    return true;
}

struct word print_flags(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->flags ? "yes" : "");
}

bool parse_tininess(struct contract *c, const struct operation *op, const char *text,
                    struct message *error) {
    (void)op;
    const int choice = name_find(tininess_names, text, "--tininess", error);
    c->tiny_before = choice == 1;
    return choice >= 0;
}

struct word print_tininess(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->tiny_before ? tininess_names[1] : "");
}

/* The usual format is kept as NULL. */
static bool parse_sum_format(const struct format **to, const char *option,
                             const struct operation *op, const char *text, struct message *error) {
    const struct format *f = format_parse(text, error);
    if (!f) {
        return false;
    }
    if (op->kind != OPERATION_SUM || !f->has_infinity || !f->is_signed || f->width < 16) {
        return fail(error,
                    "%s goes with a sum or a dot product, and takes a float of 16 bits or more",
                    option);
    }
    *to = f == operation_sum_format(op->source) ? NULL : f;
    return true;
}

bool parse_accumulate(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    return parse_sum_format(&c->accumulate, "--accumulate", op, text, error);
}

struct word print_accumulate(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->accumulate ? c->accumulate->name : "");
}

bool parse_result(struct contract *c, const struct operation *op, const char *text,
                  struct message *error) {
    return parse_sum_format(&c->result, "--result", op, text, error);
}

struct word print_result(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->result ? c->result->name : "");
}
