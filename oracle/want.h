/* The oracle's answer for one input: the results that it accepts. */
#ifndef ORACLE_WANT_H
#define ORACLE_WANT_H

#include "oracle/format.h"

enum want_rule {
    WANT_BITS,      /* These bits and no others. */
    WANT_NAN,       /* Any NaN. */
    WANT_QUIET_NAN, /* Any quiet NaN. */
    WANT_OPEN,      /* The contract does not say, so the input is unjudged. */
};

/* `bits` is always one of the accepted results. Under a rule for NaNs it is a NaN, except where
 * direct_may_give_nan holds. */
struct want {
    uint64_t bits;
    enum want_rule rule;
};

/* Every rule as one test that a vector unit can apply: (got & mask) - low <= span. */
struct accepted {
    uint64_t mask;
    uint64_t low;
    uint64_t span;
};

static inline struct accepted want_accepted(const struct format *f, struct want want) {
    if (want.rule == WANT_BITS) {
        return (struct accepted){.mask = UINT64_MAX, .low = want.bits};
    }
    if (want.rule == WANT_OPEN) {
        return (struct accepted){0};
    }
    const uint64_t sign = format_sign(f);
    const bool any_payload = want.rule == WANT_NAN && f->family == FAMILY_IEEE;
    const uint64_t low = any_payload ? (format_largest(f) + 2) << f->pad
                                     : format_nan(f, (struct number){.kind = NUMBER_NAN});
    return f->family == FAMILY_FNUZ ? (struct accepted){.mask = UINT64_MAX, .low = low}
                                    : (struct accepted){~sign, low, sign - 1 - low};
}

static inline bool want_rule_accepts(const struct format *f, struct want want, uint64_t got) {
    const struct accepted accepted = want_accepted(f, want);
    return (got & accepted.mask) - accepted.low <= accepted.span;
}

static inline bool want_accepts(const struct format *f, struct want want, uint64_t got) {
    return got == want.bits || want_rule_accepts(f, want, got);
}

static inline bool want_equal(struct want a, struct want b) {
    return a.bits == b.bits && a.rule == b.rule;
}

#endif
