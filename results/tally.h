/* Counts and examples for a set of inputs. Tallies merge in any order to the same result. */
#ifndef RESULTS_TALLY_H
#define RESULTS_TALLY_H

#include "oracle/operation/classes.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/expected.h"

enum { EXAMPLES_KEPT = 3, TALLY_BINS = 4096, TALLY_ROWS = 512 };

/* The distance of a result that cannot be compared with the right one, such as a NaN. */
#define DISTANCE_NONE UINT64_MAX

struct example {
    struct input input;
    uint64_t got;
    struct expected expected;
    bool shows_alone; /* `explain` was seen to give a wrong result for it. */
    int64_t misfit;   /* If not 0, the value that it got, of which `got` holds the low bits. */
};

struct class_tally {
    uint64_t mismatches;
    uint32_t digest;
    size_t kept;
    struct example first[EXAMPLES_KEPT]; /* The lowest inputs, in order. */
};

/* The errors against the exact values, where those are measured. */
struct accuracy {
    uint64_t misrounded;  /* Finite results that are not the right one, within a bound or not. */
    uint64_t specials;    /* Results that ulps_special holds for, which have no error. */
    double error;         /* The largest, in ulps. */
    struct example worst; /* The lowest input that has it, if it is not 0. */
    bool worst_fails;
    float rows[TALLY_ROWS]; /* The largest in each row of the bins. */
};

struct tally {
    uint64_t inputs;
    uint64_t unjudged;
    uint64_t mismatches;
    struct class_tally classes[CLASS_COUNT];
    struct example worst;      /* The lowest of the inputs that are furthest off. */
    uint64_t distance;         /* How far that is, in places of the result's format. */
    struct accuracy accuracy;  /* Where this is in use, `worst` and `distance` are not. */
    uint32_t digest;           /* The sum of tally_mix over the mismatches. */
    uint32_t outputs;          /* A digest of every result, in a sweep that is asked for one. */
    uint64_t bins[TALLY_BINS]; /* Mismatches by the top bits of x and y. */
};

/* A mismatch's key is the sum of a term for each operand, and one for the result that it got. */
static inline uint32_t tally_term(int column, uint32_t low, uint32_t high) {
    const uint32_t factors[] = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F};
    return (low + high * 0x165667B1) * factors[column];
}

static inline uint32_t tally_mix(uint32_t key) {
    const uint32_t x = (key ^ key >> 16) * 0x7FEB352D;
    return x ^ x >> 15;
}

/* The bins are a grid, with a row for each value of x's top bits and a column for each of y's.
 * Those are the sign and the exponent, or as many as fit: 9 bits of one operand, or 6 of two. */
struct tally_axis {
    int shift;
    size_t length;
};

/* Axis 0 is x, and axis 1 is y. One operand has a single column. */
struct tally_axis tally_axis(const struct operation *op, int axis);

size_t tally_bin(const struct operation *op, struct input input);

/* How many consecutive inputs, from this one, are sure to share its bin. */
uint64_t tally_bin_run(const struct operation *op, struct input input);

/* Counts n mismatches that share a class and a bin. */
void tally_count(struct tally *tally, enum input_class category, size_t bin, uint64_t n,
                 uint32_t digest);

/* Counts a mismatch, and keeps it if it is among the first of its class. */
void tally_add(struct tally *tally, const struct operation *op, enum input_class category,
               const struct example *example);

/* Judges one result by the direct tier, and adds whatever there is to add but the input itself. */
void tally_judge(struct tally *tally, const struct operation *op, const struct contract *c,
                 const struct example *example);

/* Keeps a result if its error is the largest. */
void accuracy_offer(struct accuracy *accuracy, const struct example *example, double error,
                    bool fails);

/* Keeps a mismatch if it is among the first of its class. */
void tally_offer_first(struct tally *tally, enum input_class category,
                       const struct example *example);

/* Keeps a mismatch if it is the worst. */
void tally_offer_worst(struct tally *tally, const struct example *example, uint64_t distance);

/* Empties a tally that has been merged, quickly if it has no mismatches. It keeps its largest
 * errors, which do no harm if they are merged again, and spare MPFR the lesser ones. */
void tally_clear(struct tally *tally);

void tally_merge(struct tally *into, const struct tally *from);

/* What a mismatch adds to a digest. */
uint32_t example_digest(const struct example *example);

/* "0x3C00 = 1", or "-56 (outside u8)". */
struct word example_got(const struct format *result, const struct example *example);

/* How far a wrong result is from the right one. */
uint64_t example_distance(const struct format *result, const struct example *example);

enum { TALLY_EXAMPLES = CLASS_COUNT * EXAMPLES_KEPT + 1 };

/* Every example that was kept, once each, ordered by input. Returns how many. */
size_t tally_examples(const struct tally *tally, struct example out[TALLY_EXAMPLES]);

/* The next run of rows with mismatches, from `*row`, as inclusive bounds on x. */
bool tally_next_range(const struct tally *tally, const struct operation *op, size_t *row,
                      uint64_t bounds[2], uint64_t *mismatches);

#endif
