#include "results/statement.h"

#include "oracle/format/value.h"
#include "results/wording.h"

#include <stdlib.h>

const char *const pattern_kind_names[PATTERN_KINDS] = {
    "other",   "contract", "format", "constant", "ratio",     "ignored-bits",
    "operand", "tail",     "lanes",  "unstable", "inaccurate"};

enum pattern_kind pattern_kind_of(const struct claim *claim) {
    static const enum pattern_kind kinds[CLAIM_COUNT] = {[CLAIM_CONTRACT] = PATTERN_CONTRACT,
                                                         [CLAIM_FORMAT] = PATTERN_FORMAT,
                                                         [CLAIM_NO_SUBNORMALS] = PATTERN_FORMAT,
                                                         [CLAIM_SWAPPED_BYTES] = PATTERN_FORMAT,
                                                         [CLAIM_CONSTANT] = PATTERN_CONSTANT,
                                                         [CLAIM_MAGNITUDE] = PATTERN_CONSTANT,
                                                         [CLAIM_NAN] = PATTERN_CONSTANT,
                                                         [CLAIM_RATIO] = PATTERN_RATIO,
                                                         [CLAIM_CLEARED_BITS] =
                                                             PATTERN_IGNORED_BITS,
                                                         [CLAIM_LOST_BITS] = PATTERN_IGNORED_BITS,
                                                         [CLAIM_RETURNS] = PATTERN_OPERAND,
                                                         [CLAIM_NEIGHBOUR] = PATTERN_LANES,
                                                         [CLAIM_NEAR] = PATTERN_INACCURATE,
                                                         [CLAIM_FINITE] = PATTERN_INACCURATE,
                                                         [CLAIM_UNSTABLE] = PATTERN_UNSTABLE};
    return kinds[claim->kind];
}

/* One pattern, or two that mirror each other, among all those of a check. */
struct telling {
    const struct check *check;
    const struct patterns *all;
    const struct pattern *sides[2]; /* One may be NULL. */
    struct pattern whole;           /* The two together, but for their x. */
    bool is_alone;                  /* The check has no other failure. */
};

static struct extent sizes_together(const struct format *f, const struct pattern *const sides[2]) {
    struct extent sizes = {0};
    for (int side = 0; side < 2; side++) {
        extent_join(&sizes, sides[side] ? sizes_of(f, sides[side]->wrong) : (struct extent){0});
    }
    return sizes;
}

/* The sizes on which the claim is true on every side that is told. */
static struct extent sizes_held(const struct format *f, const struct pattern *const sides[2]) {
    struct extent held = extent_between(0, UINT64_MAX);
    for (int side = 0; side < 2; side++) {
        if (!sides[side]) {
            continue;
        }
        /* No pattern lies beyond the ends of a side, so nothing there is against the claim. */
        const struct extent ends = sizes_of(f, extent_of_side(f, side));
        struct extent sizes = sizes_of(f, sides[side]->holds);
        sizes.low = sizes.low == ends.low ? 0 : sizes.low;
        sizes.high = sizes.high == ends.high ? UINT64_MAX : sizes.high;
        held = extent_common(held, sizes);
    }
    return held;
}

static bool is_opposite_constant(const struct format *f, const struct claim *a,
                                 const struct claim *b) {
    return a->kind == CLAIM_CONSTANT && b->kind == CLAIM_CONSTANT && a->bits != b->bits &&
           !((a->bits | b->bits) & ~format_mask(f)) &&
           size_of_bits(f, a->bits) == size_of_bits(f, b->bits);
}

static bool mirror(const struct operation *op, const struct pattern *positive,
                   const struct pattern *negative) {
    const struct format *f = op->source;
    const struct pattern *const sides[2] = {positive, negative};
    const bool same_claim = claim_equal(&positive->claim, &negative->claim) ||
                            is_opposite_constant(op->result, &positive->claim, &negative->claim);
    if (positive->side != 0 || negative->side != 1 || !same_claim ||
        !condition_equal(positive->where, negative->where)) {
        return false;
    }
    const enum pattern_kind kind = pattern_kind_of(&positive->claim);
    const struct extent together = sizes_together(f, sides);
    if (kind == PATTERN_OTHER || kind == PATTERN_UNSTABLE || kind == PATTERN_LANES ||
        extent_covers(sizes_held(f, sides), together)) {
        return true;
    }
    if (op->operands > 1 && (!pattern_is_total(positive) || !pattern_is_total(negative))) {
        return true;
    }
    /* Otherwise they must mostly overlap, and give up nothing that each could say alone. */
    const struct extent shared =
        extent_common(sizes_of(f, positive->wrong), sizes_of(f, negative->wrong));
    const bool is_vague =
        !pattern_is_total(positive) || !pattern_is_total(negative) || op->operands > 1;
    return is_vague && shared.any && shared.high - shared.low >= (together.high - together.low) / 2;
}

/* Whether some of a pattern's results may have an x of these sizes. */
static bool may_lie_in(const struct operation *op, const struct pattern *p, struct extent sizes) {
    const struct format *f = op->source;
    const struct extent shared = extent_common(sizes_of(f, p->wrong), sizes);
    if (p->where.kind != WHERE_KINDS || p->where.of != operation_lead(op)) {
        return shared.any;
    }
    for (enum value_kind kind = 0; kind < VALUE_KINDS; kind++) {
        const struct extent of_kind = sizes_of(f, kind_extent(f, kind, p->side));
        if ((p->where.set & KINDS_ONE(kind, p->side)) && extent_common(of_kind, shared).any) {
            return true;
        }
    }
    return false;
}

static bool has_others_in(const struct telling *t, struct extent sizes) {
    for (const struct pattern *p = t->all->at; p < t->all->at + t->all->count; p++) {
        if (t->sides[p->side] && p != t->sides[p->side] && may_lie_in(&t->check->op, p, sizes)) {
            return true;
        }
    }
    return false;
}

static bool is_total(const struct telling *t) {
    const struct format *f = t->check->op.source;
    return extent_covers(sizes_held(f, t->sides), sizes_together(f, t->sides));
}

/* Whether the claim was seen to be true at all these sizes. */
static bool holds_at(const struct telling *t, struct extent sizes) {
    const struct check *check = t->check;
    const bool ran_every_x = !check_is_partial(check) && check->coverage.inputs != INPUTS_LISTED;
    return ran_every_x && extent_covers(sizes_held(check->op.source, t->sides), sizes) &&
           !has_others_in(t, sizes);
}

/* The size of Inf, or else of the largest value. */
static uint64_t last_number_of(const struct format *f, int side) {
    if (!format_is_float(f)) {
        return format_integer_limit(f, side == 1);
    }
    return (format_largest(f) + f->has_infinity) << f->pad;
}

static struct x_phrase phrase_of(const struct telling *t) {
    const struct format *f = t->check->op.source;
    const struct extent sizes = sizes_together(f, t->sides);
    const int side = t->sides[0] && t->sides[1] ? BOTH_SIDES : t->whole.side;
    const uint64_t last_number = last_number_of(f, side);
    struct x_phrase phrase = {side, sizes, .is_every = is_total(t)};
    phrase.has_nan = f->nans == NANS_FOR_MINUS_ZERO && t->sides[1] &&
                     extent_holds(t->sides[1]->wrong, format_sign(f));
    if (phrase.is_every) {
        phrase.from_zero = sizes.low == 0 || holds_at(t, extent_between(0, sizes.low));
        phrase.to_end =
            sizes.high >= last_number || holds_at(t, extent_between(sizes.high, last_number));
        return phrase;
    }
    /* "Some" is as true of more x, and a range that leaves out little says nothing. */
    const uint64_t little = t->check->op.operands > 1 ? last_number / 8 : 0;
    if (sizes.low <= little && sizes.high >= last_number - little) {
        phrase.from_zero = phrase.to_end = true;
    }
    return phrase;
}

/* Whether every x that ran between its first and its last was wrong. */
static bool has_no_right_result(const struct telling *t) {
    const struct operation *op = &t->check->op;
    const struct extent sizes = sizes_together(op->source, t->sides);
    const uint64_t on_each_side = ((sizes.high - sizes.low) >> op->source->pad) + 1;
    const bool are_all_nans = sizes.low > last_number_of(op->source, t->whole.side);
    return are_all_nans || t->whole.count == on_each_side * (t->sides[0] && t->sides[1] ? 2 : 1);
}

/* For a constant of either sign, says what decides the sign, if x does. */
static void tell_signs_apart(const struct telling *t, struct message *text) {
    const struct operation *op = &t->check->op;
    const uint64_t values[] = {t->whole.claim.bits, t->whole.claim.bits | format_sign(op->result)};
    struct extent by_sign[2] = {{0}};
    for (int side = 0; side < 2; side++) {
        for (int sign = 0; t->sides[side] && sign < 2; sign++) {
            extent_join(&by_sign[sign], sizes_of(op->source, t->sides[side]->by_sign[sign]));
        }
    }
    if (op->operands > 1 || !by_sign[0].any || !by_sign[1].any) {
        return;
    }
    if (!extent_common(by_sign[0], by_sign[1]).any && is_total(t) && has_no_right_result(t)) {
        const int side = phrase_of(t).side;
        text_set(text, "gives %s for %s, and %s for %s", value_in_prose(op->result, values[0]).text,
                 x_words(op, (struct x_phrase){side, .sizes = by_sign[0]}).text,
                 value_in_prose(op->result, values[1]).text,
                 x_words(op, (struct x_phrase){side, .sizes = by_sign[1]}).text);
    }
}

/* Whether the x that are told reach past the wrong ones. */
static bool takes_in_right_results(const struct telling *t) {
    const struct format *f = t->check->op.source;
    const struct x_phrase phrase = phrase_of(t);
    const bool is_range = phrase.is_every && phrase.sizes.low < phrase.sizes.high;
    return is_range && ((phrase.from_zero && phrase.sizes.low > 0) ||
                        (phrase.to_end && phrase.sizes.high < last_number_of(f, phrase.side)));
}

/* "gives -127, not -128". */
static struct message deed_words(const struct telling *t) {
    const struct pattern *p = &t->whole;
    const struct format *f = t->check->op.result;
    struct message text = claim_words(t->check, &p->claim, &p->example);
    if (t->sides[0] && t->sides[1] && !claim_equal(&t->sides[0]->claim, &t->sides[1]->claim)) {
        const bool follows_x = !side_of_bits(f, p->claim.bits);
        const struct claim positive = t->sides[follows_x ? 0 : 1]->claim;
        text = claim_words(t->check, &positive, &p->example);
        text_add(&text, ", with %s", follows_x ? "the sign of x" : "the opposite sign to x");
    } else if (p->claim.kind == CLAIM_CONSTANT && p->one_right_result &&
               !takes_in_right_results(t)) {
        const bool is_bits = p->example.expected.rule == EXPECT_BITS;
        const bool is_nan = format_decode(f, p->example.expected.bits).kind == NUMBER_NAN;
        if (is_bits && !is_nan && f != &format_bool) {
            text_add(&text, ", not %s", value_in_prose(f, p->example.expected.bits).text);
        }
    } else if (pattern_kind_of(&p->claim) == PATTERN_INACCURATE) {
        text_set(&text, "is %s", errors_words(&p->errors).text);
    } else if (p->claim.kind == CLAIM_MAGNITUDE) {
        tell_signs_apart(t, &text);
    }
    return text;
}

/* "when y is -0, for negative x it returns x". */
static struct message total_words(const struct telling *t) {
    const struct operation *op = &t->check->op;
    const struct x_phrase phrase = phrase_of(t);
    const struct message range = x_words(op, phrase);
    const struct message condition = condition_words(op, t->whole.where);
    struct message text = {{0}};
    if (condition.text[0]) {
        text_add(&text, t->is_alone ? "wrong only when %s: " : "when %s, ", condition.text);
    }
    if (range.text[0]) {
        text_add(&text, "for %s ", range.text);
    } else if (sizes_held(op->source, t->sides).high < UINT64_MAX) {
        text_add(&text, "for every %s but NaN ", operand_name(op, operation_lead(op)));
    }
    text_add(&text, "it %s", deed_words(t).text);
    if (has_others_in(t, phrase.sizes)) {
        text_add(&text, ", apart from the other patterns");
    }
    return text;
}

/* "for some x from 1 to 2 it gives half the right value, only when ...". */
static struct message partial_words(const struct telling *t) {
    const struct operation *op = &t->check->op;
    const struct pattern *p = &t->whole;
    const struct x_phrase phrase = phrase_of(t);
    const struct message range = x_words(op, phrase);
    const struct condition condition = p->where.kind != WHERE_ANY ? p->where : p->also;
    const bool is_of_x = condition.kind == WHERE_KINDS && condition.of == operation_lead(op);
    struct message text = {{0}};
    if (p->claim.kind == CLAIM_NONE && condition.kind != WHERE_ANY) {
        text_set(&text, "%swrong only when %s",
                 t->is_alone ? "" : "apart from the other patterns, ",
                 condition_words(op, condition).text);
        if (range.text[0] && !is_of_x) {
            text_add(&text, ", with %s", range.text);
        }
        return text;
    }
    const bool is_one_x = phrase.sizes.low == phrase.sizes.high;
    if (!range.text[0] || is_of_x) {
        text_set(&text, "for some inputs ");
    } else if (op->operands > 1) {
        text_set(&text, "for %s with %s ", p->count > 1 ? "some inputs" : "one input", range.text);
    } else {
        text_set(&text, "for %s%s ", is_one_x ? "" : "some ", range.text);
    }
    text_add(&text, "%sit %s", claim_is_model(&p->claim) ? "the result is as if " : "",
             deed_words(t).text);
    if (condition.kind != WHERE_ANY && p->count > 2) {
        text_add(&text, ", only when %s", condition_words(op, condition).text);
    }
    if (p->claim.kind == CLAIM_NONE && t->check->patterns.count) {
        text_add(&text, ", in no simple way");
    }
    return text;
}

static struct statement tell(const struct telling *t) {
    const struct pattern *p = &t->whole;
    const bool is_of_operand = condition_is_special_operand(p->where);
    struct statement s = {pattern_kind_of(&p->claim), p->count,
                          .claim = p->claim,          .errors = p->errors,
                          .has_example = true,        .example = p->example};
    if (is_of_operand && (s.kind == PATTERN_OTHER || s.kind == PATTERN_INACCURATE)) {
        s.kind = PATTERN_OPERAND;
    }
    for (int side = 0; side < 2; side++) {
        s.wrong_x[side] = t->sides[side] ? t->sides[side]->wrong : (struct extent){0};
    }
    if (p->claim.kind == CLAIM_UNSTABLE) {
        text_set(&s.text, "it %s", deed_words(t).text);
    } else {
        const bool says_what = p->claim.kind != CLAIM_NONE;
        s.text = says_what && is_total(t) ? total_words(t) : partial_words(t);
    }
    return s;
}

static bool is_positional(const struct pattern *p) {
    return p->where.kind == WHERE_LANES || p->claim.kind == CLAIM_NEIGHBOUR;
}

/* The wrong results of the shape pass, with those of the sweep that have the same fault. */
static struct statement tell_positions(const struct check *check, const struct patterns *patterns) {
    static const enum pattern_kind kinds[] = {[POSITIONS_ANY] = PATTERN_OTHER,
                                              [POSITIONS_TAIL] = PATTERN_TAIL,
                                              [POSITIONS_LANES] = PATTERN_LANES};
    const struct positions *positions = &check->positions;
    struct statement s = {
        kinds[positions->kind],    positions->count,
        .claim = positions->claim, .wrong_x = {positions->wrong_x[0], positions->wrong_x[1]},
        .has_example = true,       .example = positions->example};
    for (const struct pattern *p = patterns->at; p < patterns->at + patterns->count; p++) {
        if (is_positional(p)) {
            s.count += p->count;
            extent_join(&s.wrong_x[p->side], p->wrong);
        }
    }
    const bool is_alone = s.count == check_mismatches(check);
    if (positions->where.text[0]) {
        text_set(&s.text, "%swrong only in %s", is_alone ? "" : "apart from the other patterns, ",
                 positions->where.text);
    } else if (positions->claim.kind != CLAIM_NEIGHBOUR) {
        text_set(&s.text, "its result for an input depends on the array around it");
    }
    if (positions->claim.kind != CLAIM_NONE) {
        const char *joint = claim_is_model(&s.claim) ? ", where the result is as if " : ", where ";
        text_add(&s.text, "%sit %s", s.text.text[0] ? joint : "",
                 claim_words(check, &s.claim, &s.example).text);
    }
    return s;
}

static void tell_patterns(const struct check *check, const struct patterns *patterns,
                          struct statements *out) {
    bool is_told[MOST_PATTERNS] = {0};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < patterns->count; i++) {
            const struct pattern *p = &patterns->at[i];
            if (is_told[i] || p->side != side || (is_positional(p) && check->positions.count)) {
                continue;
            }
            struct telling t = {check, patterns, .whole = *p};
            t.sides[side] = p;
            for (size_t j = 0; j < patterns->count && !t.sides[1]; j++) {
                if (!is_told[j] && mirror(&check->op, p, &patterns->at[j])) {
                    t.sides[1] = &patterns->at[j];
                    pattern_join(&check->op, &t.whole, t.sides[1]);
                    is_told[j] = true;
                }
            }
            t.is_alone = t.whole.count == check_mismatches(check);
            out->at[out->count++] = tell(&t);
        }
    }
}

/* A cause gives every result of the check, whichever pass saw it. Wrong flags are told apart. */
static struct statement tell_cause(const struct check *check, const struct patterns *patterns) {
    const uint64_t count = check_mismatches(check) - check->tally.faults.count;
    struct statement s = {PATTERN_CONTRACT, count, check->summary,
                          .claim = {CLAIM_CONTRACT, .contract = check->cause}};
    for (const struct pattern *p = patterns->at; p < patterns->at + patterns->count; p++) {
        extent_join(&s.wrong_x[p->side], p->wrong);
        if (!s.has_example || example_is_plainer(&check->op, &p->example, &s.example)) {
            s.has_example = true;
            s.example = p->example;
        }
    }
    return s;
}

/* How many of a finding's failures have patterns of their own. */
static uint64_t told_elsewhere(const struct check *check, enum finding_kind kind) {
    uint64_t told = kind == FINDING_SHAPE ? check->positions.count : 0;
    for (size_t i = 0; kind == FINDING_SINGLE && i < check->patterns.count; i++) {
        told += check->patterns.at[i].count;
    }
    return MIN_OF(told, check->findings[kind].count);
}

static void tell_findings(const struct check *check, struct statements *out) {
    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        const struct finding *finding = &check->findings[kind];
        const uint64_t told = told_elsewhere(check, kind);
        const bool is_unstable = kind == FINDING_ORDER && !finding->example.shows_alone;
        struct statement s = {is_unstable ? PATTERN_UNSTABLE : PATTERN_OTHER, finding->count - told,
                              finding->text, .finding = finding_names[kind]};
        if (told && kind == FINDING_SHAPE) {
            text_set(&s.text, "it writes outside its output, or to an operand");
            s.finding = NULL;
        }
        if (s.count) {
            out->at[out->count++] = s;
        }
    }
}

static int by_size(const void *first, const void *second) {
    const struct statement *a = first;
    const struct statement *b = second;
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    return strcmp(a->text.text, b->text.text);
}

struct statements *statements_of(const struct check *check) {
    struct statements *out = allocate(1, sizeof *out);
    const struct patterns patterns = check_patterns(check);
    if (check->diagnosed && !check->op.block && !check->op.is_stochastic) {
        out->at[out->count++] = tell_cause(check, &patterns);
        return out;
    }
    tell_patterns(check, &patterns, out);
    if (check->positions.count) {
        out->at[out->count++] = tell_positions(check, &patterns);
    }
    tell_findings(check, out);
    qsort(out->at, out->count, sizeof *out->at, by_size);
    return out;
}
