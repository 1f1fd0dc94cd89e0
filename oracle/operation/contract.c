#include "oracle/operation/contract.h"

#include "base/names.h"
#include "oracle/format/value.h"
#include "oracle/operation/function.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const rounding_names[] = {"nearest-even", "nearest-away", "toward-zero", "up",
                                      "down",         "odd",          NULL};
const char *const overflow_names[] = {"format", "saturate", "saturate-finite", NULL};
const char *const flush_names[] = {"none", "inputs", "results",     "both",
                                   "tiny", "x86",    "x86-results", NULL};
const char *const nan_names[] = {"any", "quiet", "payload", NULL};

static bool set_nan(struct contract *c, const struct operation *op, const char *value,
                    struct message *error) {
    value = strcmp(value, "0") ? value : "0x0";
    const int rule =
        value_is_bits(value) ? NAN_PATTERN : name_find(nan_names, value, "--nan", error);
    if (rule < 0) {
        text_add(error, ", or bits such as %s",
                 value_hex(op->result, format_sign(op->result) - 1).text);
        return false;
    }
    c->nan = (enum nan_rule)rule;
    if (op->kind == OPERATION_ATOMIC_ADD && c->nan > NAN_QUIET) {
        return fail(error, "an atomic add takes only any or quiet for --nan");
    }
    return c->nan == NAN_PATTERN
               ? value_parse_bits(op->result, value, &c->nan_bits, error)
               : c->nan != NAN_PAYLOAD || op->kind == OPERATION_CONVERT ||
                     op->function->sign_only ||
                     fail(error, "--nan payload goes with a conversion, neg or abs");
}

static bool set_via(struct contract *c, const struct operation *op, const char *value,
                    struct message *error) {
    c->via = format_parse(value, error);
    return c->via && (format_is_float(c->via) || fail(error, "--via takes a float format")) &&
           (op->kind != OPERATION_ATOMIC_ADD || fail(error, "an atomic add takes no --via"));
}

static bool set_bound(struct contract *c, const struct operation *op, const char *value,
                      struct message *error) {
    char *end = NULL;
    c->bounded = true;
    c->bound = strtod(value, &end);
    if (end == value || *end || !(c->bound >= 0 && c->bound < 1e30)) {
        return fail(error, "--max-ulp takes a number from 0 to 1e30, such as 1 or 0.75, not '%s'",
                    value);
    }
    return (format_is_float(op->result) && op->kind != OPERATION_ATOMIC_ADD) ||
           fail(error, "--max-ulp goes with a float result, and not with an atomic add");
}

static bool set_part(struct contract *c, const struct operation *op, const char *name,
                     const char *value, struct message *error) {
    int choice = -1;
    if (!strcmp(name, "round") &&
        (choice = name_find(rounding_names, value, "--round", error)) >= 0) {
        c->round = (enum rounding)choice;
    } else if (!strcmp(name, "overflow") &&
               (choice = name_find(overflow_names, value, "--overflow", error)) >= 0) {
        c->overflow = (enum overflow)choice;
    } else if (!strcmp(name, "flush") &&
               (choice = name_find(flush_names, value, "--flush", error)) >= 0) {
        c->flush = (enum flush)choice;
    } else if (!strcmp(name, "unfused")) {
        c->unfused = true;
        return operation_fuses(op) || fail(error, "--unfused goes with fma or axpy");
    } else if (!strcmp(name, "max-ulp")) {
        return set_bound(c, op, value, error);
    } else if (!strcmp(name, "via") || !strcmp(name, "nan")) {
        return (name[0] == 'v' ? set_via : set_nan)(c, op, value, error);
    }
    return choice >= 0;
}

bool contract_set(struct contract *c, const struct operation *op, const char *name,
                  const char *value, struct message *error) {
    struct message why;
    text_set(&why, "--%.40s is no part of a contract", name);
    if (!set_part(c, op, name, value, &why)) {
        return fail(error, "%s", why.text);
    }
    const bool rounds = c->round || c->overflow || c->via || c->nan;
    if (op->kind == OPERATION_COMPARE && rounds) {
        return fail(error, "a comparison is exact, and its only contract option is --flush");
    }
    return op->kind != OPERATION_ATOMIC_ADD || format_is_float(op->result) ||
           !(rounds || c->flush) || fail(error, "integer adds wrap, and take no contract options");
}

static void add(struct contract_options *options, const char *name, const char *value) {
    options->words[options->count++] = text_word("%s", name);
    options->words[options->count++] = text_word("%s", value);
}

struct contract_options contract_options(const struct contract *c, const struct format *result) {
    struct contract_options options = {0};
    if (c->round) {
        add(&options, "--round", rounding_names[c->round]);
    }
    if (c->overflow) {
        add(&options, "--overflow", overflow_names[c->overflow]);
    }
    if (c->flush) {
        add(&options, "--flush", flush_names[c->flush]);
    }
    if (c->via) {
        add(&options, "--via", c->via->name);
    }
    if (c->unfused) {
        options.words[options.count++] = text_word("--unfused");
    }
    if (c->nan == NAN_PATTERN) {
        add(&options, "--nan", text_word("0x%0*" PRIX64, 2 * (int)result->size, c->nan_bits).text);
    } else if (c->nan) {
        add(&options, "--nan", nan_names[c->nan]);
    }
    if (c->bounded) {
        const struct word brief = text_word("%.15g", c->bound);
        add(&options, "--max-ulp",
            strtod(brief.text, NULL) == c->bound ? brief.text : text_word("%.17g", c->bound).text);
    }
    return options;
}

struct message contract_text(const struct contract *c, const struct format *result) {
    const struct contract_options options = contract_options(c, result);
    struct message text = {{0}};
    for (size_t i = 0; i < options.count; i++) {
        text_add(&text, "%s%s", i ? " " : "", options.words[i].text);
    }
    return text;
}
