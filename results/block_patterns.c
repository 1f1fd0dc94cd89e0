#include "results/block_patterns.h"

#include "oracle/format/value.h"

#include <stdlib.h>

/* Fewer faults than this could share a lane or a sign by chance, and than this a filler. */
enum { MANY = 256, SEVERAL = 12 };

static bool holds(const struct block_fault *fault, enum fact fact) {
    const bool may_be_chance =
        (fact == FACT_UNWRITTEN || fact == FACT_SHARED) && fault->count < SEVERAL;
    return fault->count && !may_be_chance && !(fault->refuted & bits_one((int)fact));
}

/* The fact, of those that stand alone, that is true of the most faults; or FACTS. */
static enum fact widest_fact(const struct block_tally *left, bool only_contracts) {
    enum fact widest = FACTS;
    uint64_t most = 0;
    for (enum fact fact = 0; fact < FACT_ONE_STEP; fact++) {
        uint64_t count = 0;
        for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
            for (enum region region = 0; region < REGIONS; region++) {
                count +=
                    holds(&left->at[symptom][region], fact) ? left->at[symptom][region].count : 0;
            }
        }
        if (count > most && (!only_contracts || fact_rows[fact].option)) {
            widest = fact;
            most = count;
        }
    }
    return widest;
}

/* Moves faults into a pattern. */
static void take(struct block_pattern *p, enum symptom symptom, struct block_fault *fault) {
    if (fault->count && block_example_is_better(&fault->example, &p->fault)) {
        p->symptom = symptom;
    }
    block_fault_merge(&p->fault, fault);
    fault->count = 0;
}

static struct block_pattern take_fact(struct block_tally *left, enum fact fact) {
    struct block_pattern p = {.fact = fact};
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS; region++) {
            if (holds(&left->at[symptom][region], fact)) {
                take(&p, symptom, &left->at[symptom][region]);
            }
        }
    }
    return p;
}

struct block_patterns block_patterns_of(const struct block_tally *tally) {
    struct block_patterns patterns = {0};
    struct block_tally left = *tally;
    for (enum fact fact = widest_fact(&left, false); fact != FACTS;
         fact = widest_fact(&left, false)) {
        patterns.at[patterns.count++] = take_fact(&left, fact);
    }
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        /* Without the usual region, the others are far apart. */
        const bool is_one = left.at[symptom][REGION_USUAL].count || symptom == SYMPTOM_ZERO_BLOCK;
        for (enum region region = 0; region < REGIONS; region++) {
            struct block_pattern p = {.fact = FACTS};
            for (enum region other = region; other < (is_one ? REGIONS : region + 1); other++) {
                take(&p, symptom, &left.at[symptom][other]);
            }
            if (p.fault.count) {
                patterns.at[patterns.count++] = p;
            }
        }
    }
    for (size_t i = 1; i < patterns.count; i++) {
        const struct block_pattern next = patterns.at[i];
        size_t at = i;
        for (; at > 0 && patterns.at[at - 1].fault.count < next.fault.count; at--) {
            patterns.at[at] = patterns.at[at - 1];
        }
        patterns.at[at] = next;
    }
    return patterns;
}

bool block_likely_cause(const struct block_tally *tally, const struct operation *op,
                        struct contract *c) {
    struct block_tally left = *tally;
    for (enum fact fact = widest_fact(&left, true); fact != FACTS;
         fact = widest_fact(&left, true)) {
        take_fact(&left, fact);
        fact_contract(fact, op, c);
    }
    for (enum region region = 0; region < REGIONS; region++) {
        if (block_tally_count(&left, false, region) || block_tally_count(&left, true, region)) {
            return false;
        }
    }
    return true;
}

static const struct format *format_of_result(const struct operation *op, enum symptom symptom) {
    return symptom < FIRST_OF_ELEMENTS ? operand_format(op, OPERAND_SCALES) : op->result;
}

struct word block_code_text(const struct operation *op, const struct format *f, uint32_t bits) {
    if (op->block->is_offset && f->width == 4) {
        return text_word("%s = %d", value_hex(f, bits).text, (int)bits - 8);
    }
    const int exponent = (int)bits - f->bias;
    if (f->lacks_zero && abs(exponent) > 10 && bits <= format_largest(f)) {
        return text_word("%s = 2^%d", value_hex(f, bits).text, exponent);
    }
    return text_word("%s = %s", value_hex(f, bits).text, value_in_prose(f, bits).text);
}

const char *const symptom_texts[SYMPTOMS] = {
    "the scale wraps round to a huge one, where it should stop at the least",
    "a finite block gets a scale that is not finite",
    "the scale has the wrong sign",
    "the scale is too large",
    "the scale is too small",
    "a block of zeros does not decode to zeros",
    "a NaN vanishes: it decodes to a number",
    "an element that should be a number is NaN or infinite",
    "a byte has bits set above its element's",
    "an element that should be NaN or infinite is not",
    "a zero has the wrong sign",
    "an element has the wrong sign",
    "an element becomes zero",
    "an element is too large",
    "an element is too small",
};

static struct message symptom_text(const struct block_pattern *p, const struct operation *op) {
    const struct block_fault *fault = &p->fault;
    const bool is_of_size =
        p->symptom == SYMPTOM_SCALE_LARGER || p->symptom == SYMPTOM_SCALE_SMALLER;
    const bool is_plain = p->symptom == SYMPTOM_ZERO_BLOCK || p->symptom == SYMPTOM_NAN_LOST ||
                          p->symptom == SYMPTOM_ZERO_SIGN || p->symptom == SYMPTOM_ZEROED;
    struct message text;
    if (is_of_size && holds(fault, FACT_ONE_STEP)) {
        text_set(&text, "the scale is one step too %s",
                 p->symptom == SYMPTOM_SCALE_LARGER ? "large" : "small");
    } else {
        text_set(&text, "%s", symptom_texts[p->symptom]);
    }
    if (!is_plain && fault->count > 1 && fault->got.low == fault->got.high) {
        text_add(
            &text, ": it is %s",
            block_code_text(op, format_of_result(op, p->symptom), (uint32_t)fault->got.low).text);
    }
    return text;
}

static void add_place(struct message *text, const struct block_pattern *p,
                      const struct operation *op) {
    const struct format *f = operand_format(op, op->narrows ? 0 : OPERAND_SCALES);
    const struct extent place = p->fault.place;
    const bool is_special = p->symptom == SYMPTOM_ZERO_BLOCK || p->symptom == SYMPTOM_NAN_LOST;
    if (is_special || place.high - place.low > format_largest(f) - format_largest(f) / 8) {
        return;
    }
    if (place.low == place.high || place.low > format_largest(f) + 1) {
        text_add(text, ", for a %s of %s", op->narrows ? "maximum" : "scale",
                 value_in_prose(f, place.low).text);
    } else {
        text_add(text, ", for %s from %s to %s", op->narrows ? "maxima" : "scales",
                 value_in_prose(f, place.low).text, value_in_prose(f, place.high).text);
    }
}

static void add_conditions(struct message *text, const struct block_pattern *p,
                           const struct operation *op) {
    const struct block_fault *fault = &p->fault;
    const char *what = p->symptom >= FIRST_OF_ELEMENTS ? "x" : "the maximum";
    if (fault->count < MANY || p->symptom == SYMPTOM_ZERO_BLOCK) {
        return;
    }
    if (p->fact == FACTS && (holds(fault, FACT_NEGATIVE) || holds(fault, FACT_POSITIVE))) {
        text_add(text, ", where %s is %s", what,
                 holds(fault, FACT_NEGATIVE) ? "negative" : "positive");
    }
    if (fault->lanes.low == fault->lanes.high) {
        text_add(text, ", with %s in lane %u", what, (unsigned)fault->lanes.low);
    } else if (fault->lanes.high - fault->lanes.low < op->block_size / 2) {
        text_add(text, ", with %s in lanes %u to %u", what, (unsigned)fault->lanes.low,
                 (unsigned)fault->lanes.high);
    }
}

struct message block_pattern_text(const struct block_pattern *p, const struct operation *op,
                                  const struct contract *c) {
    struct contract other = *c;
    struct message text;
    if (p->fact == FACTS) {
        text = symptom_text(p, op);
    } else if (fact_contract(p->fact, op, &other)) {
        text = contract_describe(c, &other);
    } else {
        text_set(&text, "%s",
                 fact_rows[p->fact].text ? fact_rows[p->fact].text : fact_rows[p->fact].name);
    }
    add_conditions(&text, p, op);
    add_place(&text, p, op);
    return text;
}

struct message block_example_text(const struct operation *op, enum symptom symptom,
                                  const struct block_example *example) {
    const struct format *scale = operand_format(op, OPERAND_SCALES);
    struct message text = {{0}};
    if (op->block->has_global) {
        text_add(&text, "global %s, ",
                 value_decimal(operand_format(op, OPERAND_GLOBAL), example->global).text);
    }
    if (op->narrows) {
        text_add(&text, "maximum %s", block_code_text(op, op->source, example->maximum).text);
    }
    if (symptom == SYMPTOM_ZERO_BLOCK || symptom == SYMPTOM_NAN_LOST) {
        text_add(&text, "   got scale %s and element %s",
                 block_code_text(op, scale, example->scale).text,
                 block_code_text(op, op->result, example->got).text);
    } else if (symptom < FIRST_OF_ELEMENTS) {
        text_add(&text, "   got scale %s   want %s", block_code_text(op, scale, example->got).text,
                 block_code_text(op, scale, example->want).text);
    } else {
        text_add(&text, "%sscale %s, x %s   got %s   want %s", op->narrows ? ", " : "",
                 block_code_text(op, scale, example->scale).text,
                 block_code_text(op, op->source, example->x).text,
                 block_code_text(op, op->result, example->got).text,
                 block_code_text(op, op->result, example->want).text);
    }
    return text;
}
