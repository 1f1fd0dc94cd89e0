#include "results/faults.h"

#include "oracle/format/value.h"
#include "oracle/reference/flags.h"
#include "results/tally.h"

#include <stdlib.h>

const char *const fault_names[FAULT_KINDS] = {"missing-inexact",
                                              "missing-underflow",
                                              "missing-overflow",
                                              "missing-divide",
                                              "missing-invalid",
                                              "spurious-inexact",
                                              "spurious-underflow",
                                              "spurious-overflow",
                                              "spurious-divide",
                                              "spurious-invalid",
                                              "nan",
                                              "infinity",
                                              "moves",
                                              "no-neighbour",
                                              "frequency"};

const char *const trait_names[TRAITS] = {"other-tininess", "zero",   "carry", "truncates",
                                         "nearest",        "seldom", "often"};

uint32_t value_awkwardness(const struct format *f, uint64_t bits) {
    const uint64_t magnitude = (bits & ~format_sign(f)) >> f->pad;
    const int digits = f->mantissa - __builtin_ctzll(magnitude | bits_one(f->mantissa));
    return (uint32_t)(digits + abs((int)(magnitude >> f->mantissa) - f->bias));
}

static void fault_merge(struct fault *into, const struct fault *from) {
    const int order = from->awkwardness == into->awkwardness
                          ? input_compare(&from->example.input, &into->example.input)
                      : from->awkwardness < into->awkwardness ? -1
                                                              : 1;
    if (from->count && (!into->count || order < 0)) {
        into->example = from->example;
        into->awkwardness = from->awkwardness;
    }
    into->count += from->count;
    into->digest += from->digest;
    into->refuted |= from->refuted;
    extent_join(&into->x[0], from->x[0]);
    extent_join(&into->x[1], from->x[1]);
}

void faults_add(struct faults *faults, const struct operation *op, enum fault_kind kind,
                const struct fault_example *example, unsigned traits) {
    const uint64_t x = example->input.x[0];
    struct fault one = {1, example_digest(&(struct example){example->input, .got = example->got}),
                        ~traits, .awkwardness = value_awkwardness(op->source, x),
                        .example = *example};
    extent_add(&one.x[side_of_bits(op->source, x)], x);
    fault_merge(&faults->at[kind], &one);
    faults->count++;
}

void faults_merge(struct faults *into, const struct faults *from) {
    for (enum fault_kind kind = 0; from->count && kind < FAULT_KINDS; kind++) {
        fault_merge(&into->at[kind], &from->at[kind]);
    }
    into->count += from->count;
    into->show_alone = into->show_alone || from->show_alone;
    if (from->frequencies.trials) {
        struct frequencies joined = from->frequencies;
        joined.inputs += into->frequencies.inputs;
        joined.bias = MAX_OF(joined.bias, into->frequencies.bias);
        into->frequencies = joined;
    }
}

static void add_range(struct message *text, const struct fault *fault, const struct format *f) {
    const struct extent *x = fault->x;
    const bool is_mirrored = x[0].any && x[1].any && (x[0].low | format_sign(f)) == x[1].low &&
                             (x[0].high | format_sign(f)) == x[1].high;
    text_add(text, ", for %s", is_mirrored ? "|x|" : "x");
    for (int side = 0; side < (is_mirrored ? 1 : 2); side++) {
        const struct word low = value_in_prose(f, x[side].low);
        const struct word high = value_in_prose(f, x[side].high);
        if (!x[side].any) {
            continue;
        }
        text_add(text, "%s", side && x[0].any ? " and" : "");
        if (strcmp(low.text, high.text) == 0) {
            text_add(text, " = %s", low.text);
        } else {
            text_add(text, " from %s to %s", low.text, high.text);
        }
    }
}

static bool has(const struct fault *fault, enum trait trait) {
    return !(fault->refuted >> trait & 1);
}

static struct message flag_text(const struct fault *fault, enum fault_kind kind,
                                const struct contract *c) {
    const bool is_missing = kind < FAULT_SPURIOUS;
    struct message text;
    text_set(&text, "the %s flag is %s", flag_names[kind % FLAG_KINDS],
             is_missing ? "missing" : "spurious");
    if (has(fault, TRAIT_OTHER_TININESS)) {
        text_add(&text, ", as with --tininess %s", c->tiny_before ? "after" : "before");
    }
    return text;
}

static const char *frequency_words(const struct fault *fault) {
    static const char *const words[TRAITS] = {
        [TRAIT_TRUNCATES] = "it never rounds away: it truncates",
        [TRAIT_NEAREST] = "it always rounds to nearest, as a plain cast does",
        [TRAIT_SELDOM] = "it rounds away too seldom",
        [TRAIT_OFTEN] = "it rounds away too often",
    };
    for (enum trait trait = TRAIT_TRUNCATES; trait < TRAITS; trait++) {
        if (has(fault, trait)) {
            return words[trait];
        }
    }
    return "it rounds away too seldom for some inputs, and too often for others";
}

struct message fault_text(const struct faults *faults, enum fault_kind kind,
                          const struct operation *op, const struct contract *c) {
    static const char *const words[FAULT_KINDS] = {
        [FAULT_NAN] = "a NaN has a wrong result",
        [FAULT_INFINITY] = "Inf has a wrong result",
        [FAULT_MOVES] = "a value that has only one right result moves",
        [FAULT_NO_NEIGHBOUR] = "a result is neither neighbour",
    };
    const struct fault *fault = &faults->at[kind];
    struct message text;
    if (kind < FAULT_NAN) {
        text = flag_text(fault, kind, c);
    } else {
        text_set(&text, "%s", kind == FAULT_FREQUENCY ? frequency_words(fault) : words[kind]);
    }
    if (has(fault, TRAIT_ZERO)) {
        text_add(&text, ": it gives zero");
    } else if (has(fault, TRAIT_CARRY) && kind == FAULT_NO_NEIGHBOUR) {
        text_add(&text, " where rounding away carries into the exponent");
    }
    if (kind != FAULT_NAN && kind != FAULT_INFINITY) {
        add_range(&text, fault, op->source);
    }
    return text;
}

struct message fault_example_text(const struct faults *faults, enum fault_kind kind,
                                  const struct operation *op) {
    const struct fault_example *e = &faults->at[kind].example;
    struct message text = value_input(op, e->input);
    if (kind < FAULT_NAN) {
        text_add(&text, "   raised %s   want %s", flags_text((unsigned)e->got).text,
                 flags_text((unsigned)e->want).text);
    } else if (kind == FAULT_FREQUENCY) {
        text_set(&text, "%s   got %s in %s of %s trials   want %s",
                 value_text(op->source, e->input.x[0]).text,
                 value_text(op->result, e->outward).text, text_count(e->got).text,
                 text_count(faults->frequencies.trials).text, text_count(e->want).text);
    } else {
        text_add(&text, "   got %s   want %s", value_text(op->result, e->got).text,
                 value_text(op->result, e->want).text);
        if (e->outward != e->want) {
            text_add(&text, " or %s", value_text(op->result, e->outward).text);
        }
    }
    return text;
}

struct message frequencies_text(const struct frequencies *f) {
    struct message text = {""};
    if (f->trials && f->are_exact) {
        text_set(&text, "every r for %s, bias up to %.3g ulp", text_count(f->inputs).text, f->bias);
    } else if (f->trials) {
        text_set(&text, "%s draws for %s: no proof, but a bias of %.2g ulp would show",
                 text_count(f->trials).text, text_count(f->inputs).text, f->bias);
    }
    return text;
}
