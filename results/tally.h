/* Counts and examples for a set of inputs. Tallies merge in any order to the same result. */
#ifndef RESULTS_TALLY_H
#define RESULTS_TALLY_H

#include "oracle/format/x_range.h"
#include "oracle/operation/batch.h"
#include "oracle/operation/classes.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/expected.h"
#include "results/block_tally.h"
#include "results/error_sizes.h"
#include "results/faults.h"

enum { EXAMPLES_KEPT = 3, TALLY_BINS = 4096, TALLY_ROWS = 512 };

/* The distance of a result that cannot be compared with the expected one, such as a NaN. */
#define DISTANCE_NONE UINT64_MAX

struct example {
    struct input input;
    uint64_t got;
    struct expected expected;
    bool shows_alone; /* The `explain` command reproduces the wrong result. */
    int64_t misfit;   /* If not 0, a result outside the format. `got` has its low bits. */
};

/* Input i of a batch that has its answers, with the result that `out` has for it. */
static inline struct example example_in(const struct batch *batch, const void *out, size_t i) {
    return (struct example){batch_input(batch, i), bits_load(out, batch->op.result->size, i),
                            .expected = batch_expected(batch, i)};
}

struct class_tally {
    uint64_t mismatches;
    uint32_t digest;
    size_t kept;
    struct example first[EXAMPLES_KEPT]; /* The lowest inputs, in order. */
};

/* The errors against the exact values, where those are measured. */
struct accuracy {
    uint64_t misrounded;  /* Finite results that are not the expected one, even if in bound. */
    uint64_t specials;    /* Wrong results with no error in ulps; see ulps_special. */
    double error;         /* The largest, in ulps. */
    struct example worst; /* The lowest input with that error, unless it is 0. */
    bool worst_fails;
    float rows[TALLY_ROWS]; /* The largest error in each row of the bins. */
    struct error_sizes sizes;
};

struct tally {
    uint64_t inputs;
    uint64_t unjudged;
    uint64_t mismatches;
    struct class_tally classes[CLASS_COUNT];
    struct extent wrong_x[2];  /* On each side. */
    struct example worst;      /* The lowest input with the largest distance. */
    uint64_t distance;         /* That distance, as example_distance gives it. */
    struct accuracy accuracy;  /* Replaces `worst` and `distance` if errors are measured. */
    uint32_t digest;           /* The sum of tally_mix over the mismatches. */
    uint32_t outputs;          /* A digest of every result, if the sweep was asked for one. */
    struct block_tally blocks; /* For a block format, in place of the classes and the bins. */
    struct faults faults;      /* They are not among the mismatches. */
    uint64_t bins[TALLY_BINS]; /* Mismatches by the top bits of x and y. */
};

static inline uint64_t tally_failures(const struct tally *tally) {
    return tally->mismatches + tally->faults.count;
}

/* A mismatch is hashed as tally_mix of a sum of terms. The operands are columns 0 to 2, and the
 * result is column MAX_OPERANDS. `low` and `high` are the halves of a 64-bit pattern. */
static inline uint32_t tally_term(int column, uint32_t low, uint32_t high) {
    const uint32_t factors[] = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F};
    return (low + high * 0x165667B1) * factors[column];
}

static inline uint32_t tally_mix(uint32_t key) {
    const uint32_t x = (key ^ key >> 16) * 0x7FEB352D;
    return x ^ x >> 15;
}

/* The bins form a grid, with a row for each value of x's top bits and a column for each value of
 * y's. The top bits are the sign and the exponent, cut to at most 9 bits if there is one operand,
 * and 6 if there are more. */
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

/* Notes that an input with this x is wrong. */
static inline void tally_place(struct tally *tally, const struct operation *op, uint64_t x) {
    extent_add(&tally->wrong_x[side_of_bits(op->source, x)], x);
}

/* How many mismatches have an x on one side. */
uint64_t tally_on_side(const struct tally *tally, const struct operation *op, int side);

/* Counts a mismatch, and keeps it if it is among the first of its class. */
void tally_add(struct tally *tally, const struct operation *op, enum input_class category,
               const struct example *example);

/* Judges one result by the direct tier, and records any mismatch and error. The caller counts the
 * input. */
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

/* Empties a tally after it has been merged; this is fast if it has no mismatches. The largest
 * errors are kept. Merging them again changes nothing, and they save measuring smaller ones with
 * MPFR. */
void tally_clear(struct tally *tally);

void tally_merge(struct tally *into, const struct tally *from);

/* What a mismatch adds to a digest. */
uint32_t example_digest(const struct example *example);

/* "0x3C00 = 1", or "-56 (outside u8)". */
struct word example_got(const struct format *result, const struct example *example);

/* The format_distance from a wrong result to the expected one, or DISTANCE_NONE. */
uint64_t example_distance(const struct format *result, const struct example *example);

enum { TALLY_EXAMPLES = CLASS_COUNT * EXAMPLES_KEPT + 1 };

/* Every example that was kept, once each, ordered by input. Returns how many. */
size_t tally_examples(const struct tally *tally, struct example out[TALLY_EXAMPLES]);

/* Finds the next run of rows with mismatches, starting at `*row`, and moves `*row` past it.
 * `bounds` gets its first and last x. Returns false if there is none. */
bool tally_next_range(const struct tally *tally, const struct operation *op, size_t *row,
                      uint64_t bounds[2], uint64_t *mismatches);

#endif
