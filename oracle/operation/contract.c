/* What is done with a contract, for whichever parts the table in contract_parts.c has. */
#include "oracle/operation/contract.h"

#include "base/names.h"
#include "oracle/operation/function.h"

#include <string.h>

static unsigned choice_of(const struct contract_part *part, const struct contract *c) {
    unsigned choice = 0;
    memcpy(&choice, (const char *)c + part->offset, sizeof choice);
    return choice;
}

static void set_choice(const struct contract_part *part, struct contract *c, unsigned choice) {
    memcpy((char *)c + part->offset, &choice, sizeof choice);
}

static struct word print(const struct contract_part *part, const struct contract *c,
                         const struct format *result) {
    if (part->print) {
        return part->print(c, result);
    }
    const unsigned choice = choice_of(part, c);
    return text_word("%s", choice ? part->choices[choice] : "");
}

static bool parse(const struct contract_part *part, struct contract *c, const struct operation *op,
                  const char *text, struct message *error) {
    if (part->parse) {
        return part->parse(c, op, text, error);
    }
    const int choice = name_find(part->choices, text, text_word("--%s", part->name).text, error);
    if (choice < 0) {
        return false;
    }
    set_choice(part, c, (unsigned)choice);
    return true;
}

const struct contract_part *contract_part_find(const char *name) {
    for (size_t i = 0; contract_part_at(i); i++) {
        if (strcmp(contract_part_at(i)->name, name) == 0) {
            return contract_part_at(i);
        }
    }
    return NULL;
}

bool contract_set(struct contract *c, const struct operation *op, const char *name,
                  const char *value, struct message *error) {
    const struct contract_part *part = contract_part_find(name);
    if (!part) {
        return fail(error, "--%.40s is no part of a contract", name);
    }
    if (!parse(part, c, op, value, error)) {
        return false;
    }
    if (op->kind == OPERATION_COMPARE &&
        !contract_uses_only(c, (const char *[]){"flush", "ignore", NULL})) {
        return fail(
            error, "a comparison is exact, and its only contract options are --flush and --ignore");
    }
    static const char *const of_blocks[] = {"round", "overflow", "flush", "scale-rule",
                                            "block", "ignore",   NULL};
    if (op->block && (c->stochastic || !contract_uses_only(c, of_blocks))) {
        return fail(error, "--%s does not go with a block format", name);
    }
    static const char *const of_stochastic[] = {"round", "random-bits", "overflow", "flush",
                                                "nan",   "ignore",      NULL};
    if (c->stochastic &&
        (c->round != ROUND_NEAREST_EVEN || !contract_uses_only(c, of_stochastic))) {
        return fail(error, "stochastic rounding takes only --random-bits, --overflow, --flush, "
                           "--nan and --ignore");
    }
    static const char *const of_sums[] = {"accumulate", "result", "flush", "ignore", NULL};
    if (op->kind == OPERATION_SUM && !contract_uses_only(c, of_sums)) {
        return fail(error, "a sum takes only --accumulate, --result, --flush and --ignore");
    }
    if (op->has_reference && contract_flushes_inputs(c)) {
        return fail(
            error,
            "with --against, --flush applies only to results: flush the operands in the reference");
    }
    if (operation_is_bitwise(op) && !contract_uses_only(c, (const char *[]){NULL})) {
        return fail(error, "%s never rounds, so it takes no contract options",
                    operation_name(op).text);
    }
    return true;
}

void contract_adapt(const struct contract *c, struct operation *op) {
    static const struct signature with_random_bits = {.operands = {{.name = "x"}, {.name = "r"}}};
    op->block_size = c->block ? c->block : op->block_size;
    op->result = c->result ? c->result : op->result;
    op->is_stochastic = c->stochastic;
    op->random_bits = c->random_bits;
    if (c->random_bits) { /* r has x's size. */
        op->operands = 2;
        op->signature = &with_random_bits;
        op->fixed[1] = format_find(text_word("u%zu", 8 * op->source->size).text);
    }
}

bool contract_differs(const struct contract_part *part, const struct contract *a,
                      const struct contract *b) {
    const struct format *any = &format_bool; /* It only pads the text. */
    return strcmp(print(part, a, any).text, print(part, b, any).text) != 0;
}

bool contract_rounds_earlier(const struct contract *asked, const struct contract *c) {
    return (c->via && contract_differs(contract_part_find("via"), asked, c)) ||
           (c->narrow && contract_differs(contract_part_find("narrow"), asked, c));
}

size_t contract_changes(const struct contract *a, const struct contract *b) {
    size_t changes = 0;
    for (size_t i = 0; contract_part_at(i); i++) {
        changes += contract_differs(contract_part_at(i), a, b);
    }
    return changes;
}

bool contract_uses_only(const struct contract *c, const char *const names[]) {
    const struct contract usual = {0};
    size_t changes = 0;
    for (size_t i = 0; names[i]; i++) {
        changes += contract_differs(contract_part_find(names[i]), &usual, c);
    }
    for (size_t i = 0; contract_part_at(i); i++) {
        changes +=
            contract_part_at(i)->leaves_values && contract_differs(contract_part_at(i), &usual, c);
    }
    return changes == contract_changes(&usual, c);
}

bool contract_vary(const struct contract_part *part, struct contract *c, const struct operation *op,
                   size_t i) {
    if (part->vary) {
        return part->vary(c, op, i);
    }
    if (!part->behaviours || !part->choices[i]) {
        return false;
    }
    set_choice(part, c, (unsigned)i);
    return true;
}

struct message contract_describe(const struct contract *asked, const struct contract *found) {
    /* An earlier rounding in a mode of its own is told together with the last one. */
    struct contract told_already = *asked;
    if (found->via && found->via_has_mode &&
        contract_differs(contract_part_find("via"), asked, found)) {
        told_already.round = found->round;
        asked = &told_already;
    }
    const size_t changes = contract_changes(asked, found);
    struct message text = {"it"};
    for (size_t i = 0, told = 0; contract_part_at(i); i++) {
        const struct contract_part *part = contract_part_at(i);
        if (!contract_differs(part, asked, found)) {
            continue;
        }
        if (told++ > 0) {
            text_add(&text, "%s", told < changes ? "," : " and");
        }
        if (part->describe) {
            text_add(&text, " %s", part->describe(found).text);
        } else {
            text_add(&text, " %s", part->behaviours[choice_of(part, found)]);
        }
    }
    return text;
}

struct contract_options contract_options(const struct contract *c, const struct format *result) {
    struct contract_options options = {0};
    for (size_t i = 0; contract_part_at(i); i++) {
        const struct contract_part *part = contract_part_at(i);
        const struct word value = print(part, c, result);
        if (value.text[0]) {
            options.words[options.count++] = text_word("--%s", part->name);
        }
        if (value.text[0] && part->value) {
            options.words[options.count++] = value;
        }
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
