/* What counts as right. A contract of all zeros is the default: IEEE 754 nearest-even, subnormals
 * kept, the format's own overflow rule, and any NaN for a NaN. */
#ifndef ORACLE_OPERATION_CONTRACT_H
#define ORACLE_OPERATION_CONTRACT_H

#include "oracle/operation/operation.h"

#include <string.h>

enum rounding {
    ROUND_NEAREST_EVEN,
    ROUND_NEAREST_AWAY,
    ROUND_TOWARD_ZERO,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_ODD,
    ROUND_NEAREST_ZERO, /* Ties go toward zero. */
    ROUND_NEAREST_UP,   /* Ties go toward +Inf, as in floor(x + 0.5). */
    ROUND_COUNT
};

enum overflow { OVERFLOW_FORMAT, OVERFLOW_SATURATE, OVERFLOW_SATURATE_FINITE };

enum flush {
    FLUSH_NONE,
    FLUSH_INPUTS,  /* Subnormal operands are read as zero. */
    FLUSH_RESULTS, /* A result that is subnormal once rounded becomes zero. */
    FLUSH_BOTH,
    FLUSH_TINY, /* As FLUSH_BOTH, but a result is judged before it is rounded. */
    /* x86's FTZ judges a result after rounding it as if the exponent had no lower limit. */
    FLUSH_X86, /* With DAZ, which flushes operands. */
    FLUSH_X86_RESULTS,
};

enum nan_rule { NAN_ANY, NAN_QUIET, NAN_PAYLOAD, NAN_PATTERN };

/* What a value below zero gives in a float that has no sign. Where it has no zero either, a zero
 * counts as such a value. */
enum negative { NEGATIVE_OPEN, NEGATIVE_NAN, NEGATIVE_ZERO, NEGATIVE_MAGNITUDE };

/* How a scale is applied. The usual way divides in f32 to narrow, and multiplies exactly to widen.
 */
enum scaling {
    SCALING_USUAL,
    SCALING_DIVIDE,
    SCALING_RECIPROCAL,
    SCALING_MULTIPLY,
    SCALING_EXACT,
    SCALING_COUNT
};

/* How a block's scale follows from its maximum. All but its format's own rule give a power of two.
 * The rules with an R round the ratio of the maximum to the largest element, and the others the
 * maximum itself. */
enum scale_rule {
    SCALE_OWN,
    SCALE_FLOOR,
    SCALE_CEIL,
    SCALE_EVEN,
    SCALE_RCEIL,
    SCALE_RFLOOR,
    SCALE_RNEAREST,
    SCALE_RLOG,
    SCALE_RULES
};

enum { IGNORE_NAN = 1, IGNORE_INF = 2, IGNORE_ZERO_SIGN = 4, IGNORE_SUBNORMAL = 8 };

enum bound_kind { BOUND_ULP, BOUND_ABS, BOUND_REL, BOUND_KINDS };

struct contract {
    enum rounding round;
    enum overflow overflow;
    bool saturates_usually; /* The operation's default is OVERFLOW_SATURATE. */
    enum flush flush;
    const struct format *via; /* If set, round to this format first, */
    bool via_has_mode;        /* in the same mode unless it has its own. */
    enum rounding via_mode;
    const struct format *narrow; /* If set, operands are first rounded to this format: */
    const char *narrowed;        /* the one of this name, or all if it is NULL. */
    enum rounding narrow_mode;
    bool unfused; /* A product is rounded before it is added: to `via`, if that is set. */
    enum nan_rule nan;
    uint64_t nan_bits; /* The result in place of a NaN, under NAN_PATTERN. */
    bool any_nan; /* NAN_ANY was asked for, against a reference that otherwise fixes the bits. */
    enum negative negative;
    enum scaling scaling;
    bool zero_first; /* The zero point is added in f32, before the rounding to an integer. */
    enum scale_rule scale_rule;
    unsigned block;       /* The size of a block, or 0 for its format's own. */
    bool stochastic;      /* In place of `round`. */
    unsigned random_bits; /* Those of the operand r, or 0 if its generator is hidden. */
    bool flags;           /* The exceptions that it raises are judged too. */
    bool
        tiny_before; /* Underflow is judged before rounding, as on Arm, and not after, as on x86. */
    const struct format *accumulate; /* For a sum. Each is NULL for operation_sum_format. */
    const struct format *result;
    unsigned ignore;
    /* A finite result also passes if its error is within any one of these. Those not given are 0.
     */
    double bounds[BOUND_KINDS];
    unsigned bounded; /* A bit for each that is given. */
};

static inline struct contract contract_default(const struct operation *op) {
    return (struct contract){.overflow = op->narrows ? OVERFLOW_SATURATE : OVERFLOW_FORMAT,
                             .saturates_usually = op->narrows};
}

static inline enum scaling contract_scaling(const struct contract *c, const struct operation *op) {
    const enum scaling usual = op->narrows ? SCALING_DIVIDE : SCALING_EXACT;
    return c->scaling == SCALING_USUAL ? usual : c->scaling;
}

/* Whether the zero point is still to be added, once the value is a whole number. */
static inline bool contract_adds_zero_last(const struct contract *c, const struct operation *op) {
    return op->kind == OPERATION_SCALED && !format_is_float(op->result) && !c->zero_first &&
           !op->has_reference;
}

static inline bool rounding_is_nearest(enum rounding mode) {
    return mode == ROUND_NEAREST_EVEN || mode == ROUND_NEAREST_AWAY || mode == ROUND_NEAREST_ZERO ||
           mode == ROUND_NEAREST_UP;
}

/* The mode of the first rounding that the exact value meets. */
static inline enum rounding contract_first_mode(const struct contract *c) {
    return c->via && c->via_has_mode ? c->via_mode : c->round;
}

static inline bool contract_narrows(const struct contract *c, const struct operation *op, int i) {
    return c->narrow && (!c->narrowed || strcmp(c->narrowed, operand_name(op, i)) == 0);
}

/* Two implementations must agree bit for bit, in their NaNs too, unless a bound or --nan says less.
 */
static inline bool contract_wants_same_nan(const struct contract *c, const struct operation *op) {
    const bool is_default = c->nan == NAN_ANY && !c->any_nan && !c->bounded;
    return op->reference == op->result && (is_default || c->nan == NAN_PAYLOAD);
}

static inline bool contract_flushes_inputs(const struct contract *c) {
    return c->flush != FLUSH_NONE && c->flush != FLUSH_RESULTS && c->flush != FLUSH_X86_RESULTS;
}

static inline bool contract_flushes_as_x86(const struct contract *c) {
    return c->flush == FLUSH_X86 || c->flush == FLUSH_X86_RESULTS;
}

/* In the order of the enum, and ended by NULL. */
extern const char *const rounding_names[], *const scale_rule_names[];

/* Reads one of those, or a name that others give it, such as rtz. -1 on an error. */
int rounding_find(const char *name, struct message *error);

/* One part of a contract, and the option that sets it. The table of these drives parsing, printing,
 * help, completion and the search for a cause. */
struct contract_part {
    const char *name;  /* The option, without its dashes. */
    const char *value; /* What the help calls its value, or NULL if it takes none. */
    const char *help;
    const char *const *choices; /* The words that it takes, ended by NULL; or NULL. */
    bool moves_rounding;        /* It changes results by about an ulp, which a bound would hide. */
    bool leaves_values;         /* It says nothing of the results. */
    bool adapts_operation;      /* The subject is built for it: see contract_adapt. */

    /* For a part that is just one of its choices: where its enum is in struct contract, and what
     * code does that keeps each. Such a part needs none of the functions below. */
    size_t offset;
    const char *const *behaviours;

    bool (*parse)(struct contract *c, const struct operation *op, const char *text,
                  struct message *error);
    /* Its value as typed, or "" for the default. */
    struct word (*print)(const struct contract *c, const struct format *result);
    /* Sets the part to value `i` of those that might explain a failure. False past the last. */
    bool (*vary)(struct contract *c, const struct operation *op, size_t i);
    struct word (*describe)(const struct contract *c);
};

enum { MOST_CONTRACT_PARTS = 24 };

/* Gives an operation the operands, result and size of block that a contract asks for. */
void contract_adapt(const struct contract *c, struct operation *op);

/* Row i of the table, or NULL past its end. */
const struct contract_part *contract_part_at(size_t i);

/* By the option's name, without its dashes. NULL if there is none. */
const struct contract_part *contract_part_find(const char *name);

/* Applies one option, named without its dashes. */
bool contract_set(struct contract *c, const struct operation *op, const char *name,
                  const char *value, struct message *error);

/* Whether two contracts differ in one part. */
bool contract_differs(const struct contract_part *part, const struct contract *a,
                      const struct contract *b);

/* Whether `c` has an earlier rounding, of the value or of an operand, that `asked` lacks. */
bool contract_rounds_earlier(const struct contract *asked, const struct contract *c);

/* In how many parts they differ. */
size_t contract_changes(const struct contract *a, const struct contract *b);

static inline bool contract_has_bound(const struct contract *c, enum bound_kind kind) {
    return c->bounded >> kind & 1;
}

/* The same contract with no bounds. */
static inline struct contract contract_unbounded(struct contract c) {
    memset(c.bounds, 0, sizeof c.bounds);
    c.bounded = 0;
    return c;
}

/* Whether each part is at its default, except for these, which end with NULL. A fast tier names the
 * parts that it serves, so that any other falls to MPFR. */
bool contract_uses_only(const struct contract *c, const char *const names[]);

/* Sets a part to value `i` of those that might explain a failure. False past the last. */
bool contract_vary(const struct contract_part *part, struct contract *c, const struct operation *op,
                   size_t i);

/* What code does that keeps `found` where `asked` was wanted: "it rounds up". */
struct message contract_describe(const struct contract *asked, const struct contract *found);

/* The command-line options that select a contract: none for the default. */
struct contract_options {
    size_t count;
    struct word words[2 * MOST_CONTRACT_PARTS];
};

struct contract_options contract_options(const struct contract *c, const struct format *result);

/* Those options on one line. */
struct message contract_text(const struct contract *c, const struct format *result);

#endif
