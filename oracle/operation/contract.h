/* What counts as right. A contract of all zeros is the default: IEEE 754 nearest-even, subnormals
 * kept, the format's own overflow rule, and any NaN for a NaN. */
#ifndef ORACLE_OPERATION_CONTRACT_H
#define ORACLE_OPERATION_CONTRACT_H

#include "oracle/operation/operation.h"

enum rounding {
    ROUND_NEAREST_EVEN,
    ROUND_NEAREST_AWAY,
    ROUND_TOWARD_ZERO,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_ODD,
    ROUND_COUNT
};

enum overflow { OVERFLOW_FORMAT, OVERFLOW_SATURATE, OVERFLOW_SATURATE_FINITE, OVERFLOW_COUNT };

enum flush {
    FLUSH_NONE,
    FLUSH_INPUTS,  /* Subnormal operands are read as zero. */
    FLUSH_RESULTS, /* A result that is subnormal once rounded becomes zero. */
    FLUSH_BOTH,
    FLUSH_TINY, /* As FLUSH_BOTH, but a result is judged before it is rounded. */
    /* x86's FTZ judges a result after rounding it as if the exponent had no lower limit. */
    FLUSH_X86, /* With DAZ, which flushes operands. */
    FLUSH_X86_RESULTS,
    FLUSH_COUNT
};

/* NAN_OPEN leaves NaN operands unjudged. It has no option, and serves only diagnosis. */
enum nan_rule { NAN_ANY, NAN_QUIET, NAN_PAYLOAD, NAN_PATTERN, NAN_OPEN };

struct contract {
    enum rounding round;
    enum overflow overflow;
    enum flush flush;
    const struct format *via; /* If set, round to this format first, in the same mode. */
    bool unfused; /* A product is rounded before it is added: to `via`, if that is set. */
    enum nan_rule nan;
    uint64_t nan_bits; /* The result in place of a NaN, under NAN_PATTERN. */
    bool bounded; /* A finite result also passes if it is within `bound` ulps of the exact value. */
    double bound;
};

static inline bool contract_flushes_inputs(const struct contract *c) {
    return c->flush != FLUSH_NONE && c->flush != FLUSH_RESULTS && c->flush != FLUSH_X86_RESULTS;
}

static inline bool contract_flushes_as_x86(const struct contract *c) {
    return c->flush == FLUSH_X86 || c->flush == FLUSH_X86_RESULTS;
}

/* Option values, in the order of their enums and ended by NULL. */
extern const char *const rounding_names[], *const overflow_names[], *const flush_names[],
                                                                        *const nan_names[];

/* Applies one option, named without its dashes. */
bool contract_set(struct contract *c, const struct operation *op, const char *name,
                  const char *value, struct message *error);

/* The command-line options that select a contract: none for the default. */
struct contract_options {
    size_t count;
    struct word words[13];
};

struct contract_options contract_options(const struct contract *c, const struct format *result);

/* Those options on one line. */
struct message contract_text(const struct contract *c, const struct format *result);

#endif
