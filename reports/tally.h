/* Counts and examples for a set of inputs. Tallies merge in any order to the same result. */
#ifndef REPORTS_TALLY_H
#define REPORTS_TALLY_H

#include "oracle/classes.h"
#include "oracle/want.h"

enum { EXAMPLES_KEPT = 3, TALLY_BINS = 512 };

/* The distance of a result that cannot be compared with the right one, such as a NaN. */
#define DISTANCE_NONE UINT64_MAX

struct example {
    struct input input;
    uint64_t got;
    struct want want;
};

struct class_tally {
    uint64_t mismatches;
    size_t kept;
    struct example first[EXAMPLES_KEPT]; /* The lowest inputs, in order. */
};

struct tally {
    uint64_t inputs;
    uint64_t unjudged;
    uint64_t mismatches;
    struct class_tally classes[CLASS_COUNT];
    struct example worst;      /* The lowest of the inputs that are furthest off. */
    uint64_t distance;         /* How far that is, in places of the result's format. */
    uint64_t bins[TALLY_BINS]; /* Mismatches by the top bits of the input. */
};

/* An input's bin is its bits shifted right by this: its sign and exponent, or its top 9 bits. */
int tally_bin_shift(const struct format *f);

/* Counts n mismatches that share a class, and the bin of input x. */
void tally_count(struct tally *tally, const struct format *source, enum input_class category,
                 uint64_t x, uint64_t n);

/* Keeps a mismatch if it is among the first of its class. */
void tally_offer_first(struct tally *tally, enum input_class category,
                       const struct example *example);

/* Keeps a mismatch if it is the worst. */
void tally_offer_worst(struct tally *tally, const struct example *example, uint64_t distance);

void tally_merge(struct tally *into, const struct tally *from);

/* How far a wrong result is from the right one. */
uint64_t example_distance(const struct format *result, const struct example *example);

enum { TALLY_EXAMPLES = CLASS_COUNT * EXAMPLES_KEPT + 1 };

/* Every example that was kept, once each, ordered by input. Returns how many. */
size_t tally_examples(const struct tally *tally, struct example out[TALLY_EXAMPLES]);

/* The next run of bins with mismatches, from `*bin`, as inclusive bounds on the input. */
bool tally_next_range(const struct tally *tally, const struct format *source, size_t *bin,
                      uint64_t bounds[2], uint64_t *mismatches);

#endif
