/* Faults that are not one wrong value: a wrong exception flag, or a wrong stochastic rounding. */
#ifndef RESULTS_FAULTS_H
#define RESULTS_FAULTS_H

#include "oracle/format/x_range.h"
#include "oracle/operation/contract.h"

enum { FLAG_KINDS = 5 };

enum fault_kind {
    FAULT_MISSING, /* One for each flag, in the order of their bits, */
    FAULT_SPURIOUS = FAULT_MISSING + FLAG_KINDS, /* and likewise. */
    FAULT_NAN = FAULT_SPURIOUS + FLAG_KINDS,
    FAULT_INFINITY,
    FAULT_MOVES,
    FAULT_NO_NEIGHBOUR,
    FAULT_FREQUENCY,
    FAULT_KINDS
};

/* What may be true of every fault of a kind. Where two are, the earlier is told. */
enum trait {
    TRAIT_OTHER_TININESS,
    TRAIT_ZERO,
    TRAIT_CARRY,
    TRAIT_TRUNCATES,
    TRAIT_NEAREST,
    TRAIT_SELDOM,
    TRAIT_OFTEN,
    TRAITS
};

extern const char *const fault_names[FAULT_KINDS], *const trait_names[TRAITS];

/* `got` and `want` are flags; or how many trials rounded away; or a result and the inward
 * neighbour. */
struct fault_example {
    struct input input;
    uint64_t got;
    uint64_t want;
    uint64_t outward; /* The other neighbour. */
};

struct fault {
    uint64_t count;
    uint32_t digest;
    unsigned refuted; /* A bit for each trait that is not true of them all. */
    struct extent x[2];
    uint32_t awkwardness; /* The example's. The one that is kept has the least. */
    struct fault_example example;
};

/* What the counts of a stochastic rounding came to. */
struct frequencies {
    uint64_t inputs;
    uint64_t trials; /* For each input. */
    bool are_exact;  /* The trials were every r. */
    double bias; /* In ulps: the largest or, if they are not exact, the least that would show. */
};

struct faults {
    uint64_t count;
    struct fault at[FAULT_KINDS];
    bool show_alone; /* A check of just an example's x shows it again. */
    struct frequencies frequencies;
};

/* How hard a value is to read. */
uint32_t value_awkwardness(const struct format *f, uint64_t bits);

/* `traits` has a bit for each that is true of it. */
void faults_add(struct faults *faults, const struct operation *op, enum fault_kind kind,
                const struct fault_example *example, unsigned traits);

void faults_merge(struct faults *into, const struct faults *from);

/* A statement that is true of every fault of a kind. */
struct message fault_text(const struct faults *faults, enum fault_kind kind,
                          const struct operation *op, const struct contract *c);

struct message fault_example_text(const struct faults *faults, enum fault_kind kind,
                                  const struct operation *op);

/* For the verdict line. It is empty if nothing was counted. */
struct message frequencies_text(const struct frequencies *frequencies);

#endif
