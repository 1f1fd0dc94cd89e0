/* What is wrong with a set of results: a claim about them, and the region where they lie. */
#ifndef RESULTS_PATTERN_H
#define RESULTS_PATTERN_H

#include "results/tally.h"

/* What a result is, other than right. Each comment gives the members of the claim that it uses. */
enum claim_kind {
    CLAIM_NONE,
    CLAIM_CONTRACT,         /* Right under `contract`. */
    CLAIM_FORMAT,           /* Right if the values at `ends` were in the format `name`. */
    CLAIM_NO_SUBNORMALS,    /* Right if an operand's exponent 0 were as any other. */
    CLAIM_SWAPPED_BYTES,    /* Right if the values at `ends` had their bytes reversed. */
    CLAIM_FUNCTION,         /* Right for the function `name`. */
    CLAIM_SWAPPED_OPERANDS, /* Right with x and y exchanged. */
    CLAIM_CONSTANT,         /* `bits`. */
    CLAIM_MAGNITUDE,        /* `bits`, with either sign. */
    CLAIM_NAN,              /* Any NaN. */
    CLAIM_RATIO,            /* The right value times 2^`number`, or its negative if `negated`. */
    CLAIM_CLEARED_BITS,     /* Right with `bits` cleared in operand `number`, or OF_ANY_OPERAND. */
    CLAIM_LOST_BITS, /* Rounded from the exact value cut `number` bits past the last place. */
    CLAIM_RETURNS,   /* Operand `number`. */
    CLAIM_NEIGHBOUR, /* Element i has the result of element (i ^ `bits`) + `number`. */
    CLAIM_UNWRITTEN, /* The output was left as it was. */
    CLAIM_NEAR,      /* A step, or at most an eighth, from the right value. */
    CLAIM_FINITE,    /* Finite, as the right value is. */
    CLAIM_UNSTABLE,  /* Not the same on a second run; on one thread, if `number` is 1. */
    CLAIM_COUNT
};

extern const char *const claim_names[CLAIM_COUNT];

enum { END_OPERANDS = 1, END_RESULT = 2 };

struct claim {
    enum claim_kind kind;
    int number;
    uint64_t bits;
    bool negated;
    int ends;
    char name[sizeof((struct format *)0)->name]; /* No pointer, since a worker may have made it. */
    struct contract contract;
};

enum condition_kind {
    WHERE_ANY,
    WHERE_KINDS,        /* Value `of` is of a kind in `set`. */
    WHERE_VALUE,        /* Operand `of` has the bits `set`. */
    WHERE_CLASS,        /* The input is of the class `of`. */
    WHERE_SIGNS_DIFFER, /* Those of x and y. */
    WHERE_SIGNS_AGREE,
    WHERE_SAME_SIZE, /* x and y have one magnitude. */
    WHERE_CARRY,     /* Rounding carries up to a power of two. */
    WHERE_LANES,     /* The element's position, modulo 64, is in `set`. */
    WHERE_COUNT
};

extern const char *const condition_names[WHERE_COUNT];

/* Besides an operand's index, WHERE_KINDS may be `of` these. */
enum { OF_RESULT = MAX_OPERANDS, OF_ANY_OPERAND };

/* The kinds of value, in order of magnitude code. A set has bit 2k for the positive values of kind
 * k, and bit 2k + 1 for the negative ones. */
enum value_kind {
    IS_ZERO,
    IS_SUBNORMAL,
    IS_NORMAL,
    IS_INFINITE,
    IS_SIGNALLING,
    IS_QUIET,
    VALUE_KINDS
};

#define KINDS_BOTH(kind) (UINT64_C(3) << 2 * (kind))
#define KINDS_ONE(kind, negative) (UINT64_C(1) << 2 * (kind) << (negative))
#define KINDS_NAN (KINDS_BOTH(IS_SIGNALLING) | KINDS_BOTH(IS_QUIET))
#define KINDS_OF_SIGN(negative)                                                                    \
    (KINDS_ONE(IS_SUBNORMAL, negative) | KINDS_ONE(IS_NORMAL, negative) |                          \
     KINDS_ONE(IS_ZERO, negative) | KINDS_ONE(IS_INFINITE, negative))

/* The patterns of a format that are of one kind and sign. */
struct extent kind_extent(const struct format *f, enum value_kind kind, bool negative);

struct condition {
    enum condition_kind kind;
    int of;
    uint64_t set;
};

/* The largest errors among some results, and which way they go. */
struct errors {
    double ulps;
    double absolute;
    double relative;
    bool inward; /* Some are nearer to zero than the right value. */
    bool outward;
};

/* Wrong results whose x all lie on one side. The two sides are put together only when they are
 * told, so that the parts of a split check can be joined. */
struct pattern {
    struct claim claim;     /* True of every one of them, */
    struct condition where; /* as is this, which limits the region, */
    struct condition also;  /* and this, which only describes them. */
    int side;
    uint64_t count;
    struct extent wrong; /* Their x. */
    /* For x within this, the claim is also true of every right result that meets `where`. */
    struct extent holds;
    struct extent by_sign[2]; /* For CLAIM_MAGNITUDE, the x of its positive and negative results. */
    bool one_right_result;    /* For a constant: all should have given what the example should. */
    struct errors errors;     /* For CLAIM_NEAR and CLAIM_FINITE. */
    struct example example;
};

enum { MOST_PATTERNS = 24 };

struct patterns {
    size_t count;
    struct pattern at[MOST_PATTERNS];
};

bool claim_equal(const struct claim *a, const struct claim *b);

/* Whether it says what the code computes, and not only what its results look like. */
bool claim_is_model(const struct claim *claim);

static inline bool claim_is_constant(const struct claim *claim) {
    return claim->kind == CLAIM_CONSTANT || claim->kind == CLAIM_MAGNITUDE;
}

static inline bool condition_equal(struct condition a, struct condition b) {
    return a.kind == b.kind && a.of == b.of && a.set == b.set;
}

/* Whether it picks out one value of an operand, or some that are not normal. */
static inline bool condition_is_special_operand(struct condition c) {
    const bool is_special = c.kind == WHERE_KINDS && !(c.set & KINDS_BOTH(IS_NORMAL));
    return c.kind == WHERE_VALUE || (is_special && c.of != OF_RESULT);
}

/* Whether the claim is true of every input between the pattern's first and its last. */
static inline bool pattern_is_total(const struct pattern *p) {
    return extent_covers(p->holds, p->wrong);
}

/* Adds more results of the same claim. What is not true of both is given up. */
void pattern_join(const struct operation *op, struct pattern *into, const struct pattern *more);

/* Adds a pattern to a list. It joins one with the same claim and side, unless each says more alone.
 * If the list is full, the smallest give up their claims to make room. */
void patterns_add(const struct operation *op, struct patterns *patterns, const struct pattern *p);

/* One claim for all of a tally's wrong results. */
struct patterns patterns_of_tally(const struct operation *op, const struct tally *tally,
                                  const struct claim *claim);

/* Joins the patterns of two parts of one check. Each extent has all the x that its part ran. */
void patterns_merge(const struct operation *op, struct patterns *into, struct extent into_x,
                    const struct patterns *more, struct extent more_x);

/* Gives all the patterns the plainest of these wrong results that lies among theirs, if any does.
 */
void patterns_take_example(const struct operation *op, struct patterns *patterns,
                           const struct example *examples, size_t count);

/* Whether a person would find `a` easier to read than `b`: 1.5 is easier than 1e-45. */
bool example_is_plainer(const struct operation *op, const struct example *a,
                        const struct example *b);

#endif
