/* The oracle's answer for one input: the results that it accepts. */
#ifndef ORACLE_OPERATION_EXPECTED_H
#define ORACLE_OPERATION_EXPECTED_H

#include "oracle/format/format.h"

enum expected_rule {
    EXPECT_BITS,      /* These bits and no others. */
    EXPECT_NAN,       /* Any NaN. */
    EXPECT_QUIET_NAN, /* Any quiet NaN. */
    EXPECT_ZERO,      /* Either zero: its sign is unjudged. */
    EXPECT_OPEN,      /* The contract does not say, so the input is unjudged. */
};

/* `bits` is always one of the accepted results. Under EXPECT_NAN and EXPECT_QUIET_NAN it is a NaN,
 * except for inputs where direct_may_give_nan is true. */
struct expected {
    uint64_t bits;
    enum expected_rule rule;
};

/* Whether the contract leaves the result open, or any part of it. */
static inline bool expected_is_unjudged(enum expected_rule rule) {
    return rule == EXPECT_ZERO || rule == EXPECT_OPEN;
}

/* Any rule, as one test that vectorises: it accepts `got` if (got & mask) - low <= width. */
struct accepted {
    uint64_t mask;
    uint64_t low;
    uint64_t width;
};

static inline struct accepted expected_accepted(const struct format *f, struct expected expected) {
    if (expected.rule == EXPECT_BITS) {
        return (struct accepted){.mask = UINT64_MAX, .low = expected.bits};
    }
    if (expected.rule == EXPECT_OPEN) {
        return (struct accepted){0};
    }
    if (expected.rule == EXPECT_ZERO) {
        return (struct accepted){.mask = ~format_sign(f)};
    }
    /* The first NaN with a payload comes after the largest value and Inf. */
    const bool any_payload = expected.rule == EXPECT_NAN && format_has_payloads(f);
    const uint64_t low = any_payload ? (format_largest(f) + 2) << f->pad
                                     : format_nan(f, (struct number){.kind = NUMBER_NAN});
    if (f->nans == NANS_FOR_MINUS_ZERO) {
        return (struct accepted){.mask = UINT64_MAX, .low = low};
    }
    const uint64_t last = bits_mask(format_magnitude_width(f) + f->pad);
    return (struct accepted){.mask = ~format_sign(f), .low = low, .width = last - low};
}

static inline bool expected_rule_accepts(const struct format *f, struct expected expected,
                                         uint64_t got) {
    const struct accepted accepted = expected_accepted(f, expected);
    return (got & accepted.mask) - accepted.low <= accepted.width;
}

static inline bool expected_accepts(const struct format *f, struct expected expected,
                                    uint64_t got) {
    return got == expected.bits || expected_rule_accepts(f, expected, got);
}

static inline bool expected_equal(struct expected a, struct expected b) {
    return a.bits == b.bits && a.rule == b.rule;
}

/* Whether two answers accept the same results, though each may stand for them by another NaN. */
static inline bool expected_agree(const struct format *f, struct expected a, struct expected b) {
    const bool both_by_rule = a.rule != EXPECT_BITS && expected_rule_accepts(f, a, a.bits) &&
                              expected_rule_accepts(f, a, b.bits);
    return a.rule == b.rule && (a.bits == b.bits || both_by_rule);
}

#endif
