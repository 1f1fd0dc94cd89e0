#include "results/block_tally.h"

#include <stdlib.h>

const char *const symptom_names[SYMPTOMS] = {
    "scale-wraps", "scale-not-finite", "scale-sign", "scale-larger", "scale-smaller", "zero-block",
    "nan-lost",    "not-finite",       "no-code",    "finite",       "zero-sign",     "sign",
    "zeroed",      "larger",           "smaller"};
const char *const region_names[REGIONS] = {"usual", "tiny", "huge"};

#define CONTRACT(option, value)                                                                    \
    { option "=" value, NULL, option, value }

const struct fact_row fact_rows[FACTS] = {
    {"unwritten", .text = "it leaves results unwritten"},
    {"just-under",
     .text = "the scale is one step too large where the maximum is just under a power of two"},
    {"just-past",
     .text = "the scale is one step too small where the maximum is just past a step of the rule"},
    [FACT_FIRST_RULE] = CONTRACT("scale-rule", "floor"),
    CONTRACT("scale-rule", "rceil"),
    CONTRACT("scale-rule", "even"),
    CONTRACT("scale-rule", "ceil"),
    CONTRACT("scale-rule", "rfloor"),
    CONTRACT("scale-rule", "rnearest"),
    CONTRACT("scale-rule", "rlog"),
    [FACT_LOW_FIRST] = {"low-first", .text = "the nibbles are in the order of --packing low-first"},
    {"high-first", .text = "the nibbles are swapped, as with --packing high-first"},
    {"halves", .text = "the nibbles are in the order of --packing halves"},
    [FACT_FIRST_MODE] = CONTRACT("round", "nearest-even"),
    CONTRACT("round", "nearest-away"),
    CONTRACT("round", "nearest-zero"),
    CONTRACT("round", "nearest-up"),
    CONTRACT("overflow", "format"),
    CONTRACT("overflow", "saturate"),
    CONTRACT("flush", "inputs"),
    CONTRACT("flush", "results"),
    CONTRACT("round", "toward-zero"),
    CONTRACT("round", "up"),
    CONTRACT("round", "down"),
    [FACT_HALF] = {"half", .text = "the elements are half the size that the scale asks for"},
    {"twice", .text = "the elements are twice the size that the scale asks for"},
    [FACT_SHARED] = {"shared", .text = "a block has the scale of the one beside it"},
    {.name = "one-step"},
    {.name = "negative"},
    {.name = "positive"},
};

bool fact_contract(enum fact fact, const struct operation *op, struct contract *c) {
    const struct fact_row *row = &fact_rows[fact];
    struct contract other = *c;
    struct message unused;
    if (!row->option || !contract_set(&other, op, row->option, row->value, &unused) ||
        !contract_changes(c, &other)) {
        return false;
    }
    *c = other;
    return true;
}

static uint32_t fraction_digits(const struct format *f, uint32_t bits) {
    return (uint32_t)(f->mantissa - __builtin_ctzll(bits | bits_one(f->mantissa)));
}

uint32_t block_awkwardness(const struct operation *op, uint32_t place, uint32_t global) {
    enum { ONE = 0x3F800000 };
    const struct format *f = operand_format(op, op->narrows ? 0 : OPERAND_SCALES);
    const int exponent = (int)((place & ~format_sign(f)) >> f->mantissa) - f->bias;
    const int plainest = op->narrows ? 2 : 0;
    return (global == ONE ? 0 : 1024) + 2 * (uint32_t)abs(exponent - plainest) +
           fraction_digits(f, place);
}

uint32_t element_awkwardness(const struct operation *op, uint32_t x) {
    const struct format *f = op->source;
    const int exponent = (int)((x & ~format_sign(f)) >> f->mantissa) - f->bias;
    const bool is_zero =
        (x & ~format_sign(f)) == 0; /* It would not stand out among the zeros of a replay. */
    return (is_zero ? 4 : 0) + fraction_digits(f, x) + (uint32_t)abs(exponent) / 4;
}

bool block_example_is_better(const struct block_example *example, const struct block_fault *fault) {
    const struct block_example *kept = &fault->example;
    if (!fault->count || example->awkwardness != kept->awkwardness) {
        return !fault->count || example->awkwardness < kept->awkwardness;
    }
    const uint32_t keys[][2] = {{example->global, kept->global}, {example->maximum, kept->maximum},
                                {example->scale, kept->scale},   {example->x, kept->x},
                                {example->lane, kept->lane},     {example->got, kept->got}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1];
        }
    }
    return false;
}

void block_fault_merge(struct block_fault *into, const struct block_fault *from) {
    if (!from->count) {
        return;
    }
    if (block_example_is_better(&from->example, into)) {
        into->example = from->example;
    }
    into->count += from->count;
    into->digest += from->digest;
    into->refuted |= from->refuted;
    extent_join(&into->place, from->place);
    extent_join(&into->lanes, from->lanes);
    extent_join(&into->got, from->got);
}

void block_tally_merge(struct block_tally *into, const struct block_tally *from) {
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS; region++) {
            block_fault_merge(&into->at[symptom][region], &from->at[symptom][region]);
        }
    }
}

uint64_t block_tally_count(const struct block_tally *tally, bool of_elements, enum region region) {
    uint64_t count = 0;
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        count +=
            (symptom >= FIRST_OF_ELEMENTS) == of_elements ? tally->at[symptom][region].count : 0;
    }
    return count;
}
