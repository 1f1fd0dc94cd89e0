#include "results/pattern.h"

#include "oracle/fast/doubles.h"

#include <math.h>

const char *const claim_names[CLAIM_COUNT] = {"none",
                                              "contract",
                                              "format",
                                              "no-subnormals",
                                              "swapped-bytes",
                                              "function",
                                              "swapped-operands",
                                              "constant",
                                              "magnitude",
                                              "nan",
                                              "ratio",
                                              "cleared-bits",
                                              "lost-bits",
                                              "returns",
                                              "neighbour",
                                              "unwritten",
                                              "near",
                                              "finite",
                                              "unstable"};

const char *const condition_names[WHERE_COUNT] = {
    "any", "kinds", "value", "class", "signs-differ", "signs-agree", "same-size", "carry", "lanes"};

static struct extent integer_kind_extent(const struct format *f, enum value_kind kind,
                                         bool negative) {
    const struct extent side = extent_of_side(f, negative);
    if (kind == IS_NORMAL) {
        return extent_common(side, extent_between(1, UINT64_MAX));
    }
    return kind == IS_ZERO ? extent_common(side, extent_between(0, 0)) : (struct extent){0};
}

struct extent kind_extent(const struct format *f, enum value_kind kind, bool negative) {
    if (!format_is_float(f)) {
        return integer_kind_extent(f, kind, negative);
    }
    const struct extent side = extent_of_side(f, negative);
    if (negative && f->nans == NANS_FOR_MINUS_ZERO && (kind == IS_ZERO || kind == IS_QUIET)) {
        return kind == IS_QUIET ? extent_between(side.low, side.low) : (struct extent){0};
    }
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t past = format_largest(f) + 1;
    const uint64_t nans = past + f->has_infinity;
    /* The magnitude code at which each kind starts. */
    const uint64_t starts[VALUE_KINDS + 1] = {0,
                                              !f->lacks_zero,
                                              f->lacks_zero ? 0 : normal,
                                              past,
                                              nans,
                                              format_has_payloads(f) ? past + normal / 2 : nans,
                                              ((side.high - side.low) >> f->pad) + 1};
    if (!side.any || starts[kind] >= starts[kind + 1]) {
        return (struct extent){0};
    }
    return extent_between(side.low + (starts[kind] << f->pad),
                          side.low + ((starts[kind + 1] - 1) << f->pad));
}

bool claim_equal(const struct claim *a, const struct claim *b) {
    return a->kind == b->kind && a->number == b->number && a->bits == b->bits &&
           a->negated == b->negated && a->ends == b->ends && strcmp(a->name, b->name) == 0 &&
           (a->kind != CLAIM_CONTRACT || contract_changes(&a->contract, &b->contract) == 0);
}

bool claim_is_model(const struct claim *claim) {
    switch (claim->kind) {
    case CLAIM_CONTRACT:
    case CLAIM_FORMAT:
    case CLAIM_NO_SUBNORMALS:
    case CLAIM_SWAPPED_BYTES:
    case CLAIM_FUNCTION:
    case CLAIM_SWAPPED_OPERANDS:
    case CLAIM_CLEARED_BITS:
    case CLAIM_LOST_BITS:
        return true;
    default:
        return false;
    }
}

/* Roughly how many marks it takes to write a value, with more for one far from 1. */
static double reading_cost(const struct format *f, uint64_t bits) {
    enum { MOST_DIGITS = 9, EACH_DIGIT = 4, OF_A_NAN = 40 };
    const struct number x = format_decode(f, bits);
    if (x.kind != NUMBER_FINITE) {
        const int payload = x.significand ? 64 - __builtin_ctzll(x.significand) : 0;
        return x.negative + (x.kind == NUMBER_NAN ? OF_A_NAN + payload : 5 * EACH_DIGIT);
    }
    const double size = fabs(double_of(x));
    const double half_step = format_is_float(f) ? ldexp(0.5, x.exponent) : 0.5;
    double unit = pow(10, floor(log10(size)));
    int digits = 1;
    while (digits < MOST_DIGITS && !(fabs(size - round(size / unit) * unit) < half_step)) {
        unit /= 10;
        digits++;
    }
    return x.negative + EACH_DIGIT * digits + fabs(log2(size));
}

static double example_cost(const struct operation *op, const struct example *example) {
    double cost = reading_cost(op->result, example->expected.bits) / 8;
    for (int k = 0; k < op->operands; k++) {
        cost += reading_cost(operand_format(op, k), example->input.x[k]);
    }
    return cost;
}

bool example_is_plainer(const struct operation *op, const struct example *a,
                        const struct example *b) {
    const double difference = example_cost(op, a) - example_cost(op, b);
    return difference < 0 || (difference == 0 && input_compare(&a->input, &b->input) < 0);
}

void pattern_join(const struct operation *op, struct pattern *into, const struct pattern *more) {
    if (!condition_equal(into->where, more->where)) {
        const bool is_implied = condition_equal(into->where, more->also);
        const bool implies = condition_equal(into->also, more->where);
        into->also = is_implied ? into->where : into->also;
        if (!is_implied && !implies) {
            into->also = (struct condition){0};
        }
        into->where = (struct condition){0};
        into->holds = (struct extent){0};
    } else if (!condition_equal(into->also, more->also)) {
        into->also = (struct condition){0};
    }
    into->count += more->count;
    into->holds = extent_common(into->holds, more->holds);
    extent_join(&into->wrong, more->wrong);
    extent_join(&into->by_sign[0], more->by_sign[0]);
    extent_join(&into->by_sign[1], more->by_sign[1]);
    into->one_right_result = into->one_right_result && more->one_right_result &&
                             into->example.expected.bits == more->example.expected.bits;
    struct errors *errors = &into->errors;
    errors->ulps = MAX_OF(errors->ulps, more->errors.ulps);
    errors->absolute = MAX_OF(errors->absolute, more->errors.absolute);
    errors->relative = MAX_OF(errors->relative, more->errors.relative);
    errors->inward |= more->errors.inward;
    errors->outward |= more->errors.outward;
    if (example_is_plainer(op, &more->example, &into->example)) {
        into->example = more->example;
    }
}

static bool should_join(const struct operation *op, const struct pattern *a,
                        const struct pattern *b) {
    if (a->side != b->side || !claim_equal(&a->claim, &b->claim)) {
        return false;
    }
    struct pattern joined = *a;
    pattern_join(op, &joined, b);
    if (a->claim.kind == CLAIM_NONE) { /* Its condition is all that it has to say. */
        return condition_equal(a->where, b->where);
    }
    const bool both_total = pattern_is_total(a) && pattern_is_total(b);
    const bool overlap =
        condition_equal(a->where, b->where) && extent_common(a->wrong, b->wrong).any;
    return !both_total || overlap || pattern_is_total(&joined);
}

static bool says_nothing(const struct pattern *p) {
    return p->claim.kind == CLAIM_NONE && p->where.kind == WHERE_ANY;
}

/* Takes out the smallest pattern that says anything, and gives its results with nothing said. */
static struct pattern take_smallest(struct patterns *patterns) {
    struct pattern *smallest = patterns->at;
    for (struct pattern *p = patterns->at; p < patterns->at + patterns->count; p++) {
        if (says_nothing(smallest) || (!says_nothing(p) && p->count < smallest->count)) {
            smallest = p;
        }
    }
    const struct pattern plain = {.side = smallest->side,
                                  .count = smallest->count,
                                  .wrong = smallest->wrong,
                                  .example = smallest->example};
    *smallest = patterns->at[--patterns->count];
    return plain;
}

static void join_or_append(const struct operation *op, struct patterns *patterns,
                           const struct pattern *p) {
    for (size_t i = 0; i < patterns->count; i++) {
        if (should_join(op, &patterns->at[i], p)) {
            pattern_join(op, &patterns->at[i], p);
            return;
        }
    }
    patterns->at[patterns->count++] = *p;
}

void patterns_add(const struct operation *op, struct patterns *patterns, const struct pattern *p) {
    while (patterns->count == MOST_PATTERNS) {
        const struct pattern plain = take_smallest(patterns);
        join_or_append(op, patterns, &plain);
    }
    join_or_append(op, patterns, p);
}

void patterns_take_example(const struct operation *op, struct patterns *patterns,
                           const struct example *examples, size_t count) {
    const struct example *plainest = NULL;
    for (const struct example *e = examples; e < examples + count; e++) {
        bool is_among = false;
        for (size_t i = 0; i < patterns->count; i++) {
            is_among =
                is_among || extent_holds(patterns->at[i].wrong, e->input.x[operation_lead(op)]);
        }
        if (is_among && (!plainest || example_is_plainer(op, e, plainest))) {
            plainest = e;
        }
    }
    for (size_t i = 0; plainest && i < patterns->count; i++) {
        patterns->at[i].example = *plainest;
    }
}

struct patterns patterns_of_tally(const struct operation *op, const struct tally *tally,
                                  const struct claim *claim) {
    struct example examples[TALLY_EXAMPLES] = {0};
    const size_t kept = tally_examples(tally, examples);
    struct patterns patterns = {0};
    for (int side = 0; side < 2; side++) {
        struct pattern p = {*claim, .side = side, .count = tally_on_side(tally, op, side),
                            .wrong = tally->wrong_x[side], .example = examples[0]};
        if (claim->kind == CLAIM_CONTRACT) {
            p.holds = extent_of_side(op->source, side);
        }
        if (p.count) {
            patterns.at[patterns.count++] = p;
        }
    }
    patterns_take_example(op, &patterns, examples, kept);
    return patterns;
}

/* Keeps `holds` out of the x of a part that did not test the claim. */
static void keep_clear(struct pattern *p, struct extent untested, uint64_t step) {
    if (!extent_common(p->holds, untested).any) {
        return;
    }
    if (untested.high < p->wrong.low) {
        p->holds = extent_between(untested.high + step, p->holds.high);
    } else if (untested.low > p->wrong.high) {
        p->holds = extent_between(p->holds.low, untested.low - step);
    } else {
        p->holds = (struct extent){0};
    }
}

/* The x of another part, on which this pattern's claim is not known to hold. */
static void limit_by(const struct operation *op, struct pattern *p, const struct patterns *others,
                     struct extent others_x) {
    const uint64_t step = bits_one(op->source->pad);
    for (const struct pattern *q = others->at; q < others->at + others->count; q++) {
        struct extent both = p->wrong;
        extent_join(&both, q->wrong);
        if (q->side == p->side && claim_equal(&q->claim, &p->claim) &&
            condition_equal(q->where, p->where) &&
            extent_covers(extent_common(p->holds, q->holds), both)) {
            p->holds = extent_common(p->holds, q->holds);
            return;
        }
    }
    keep_clear(p, others_x, step);
}

void patterns_merge(const struct operation *op, struct patterns *into, struct extent into_x,
                    const struct patterns *more, struct extent more_x) {
    const struct patterns before = *into;
    for (size_t i = 0; i < into->count; i++) {
        limit_by(op, &into->at[i], more, more_x);
    }
    for (size_t i = 0; i < more->count; i++) {
        struct pattern p = more->at[i];
        limit_by(op, &p, &before, into_x);
        patterns_add(op, into, &p);
    }
}
