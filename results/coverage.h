/* Which inputs a check was to try, and how far it came. */
#ifndef RESULTS_COVERAGE_H
#define RESULTS_COVERAGE_H

#include "oracle/format/x_range.h"

enum input_set {
    INPUTS_UNKNOWN,
    INPUTS_ALL,        /* Every pattern whose x is in the range. */
    INPUTS_BOUNDARIES, /* The hard cases among those, which a seed picks. */
    INPUTS_LISTED,     /* Those that the user gave. */
    INPUTS_DRAWN, /* At random, for as long as it takes. They have no order, so they cannot be split
                     or classed, and the counts differ from run to run. */
    INPUTS_EVERY_X, /* Every x in the range, but not every r. */
    INPUTS_BLOCKS,  /* Blocks that have the boundaries of the scale and of the elements. */
    INPUTS_PAIRS,   /* Blocks that have every pair of a maximum and an element. */
    INPUTS_MAXIMA,  /* Blocks that have every maximum, and the boundaries of the elements. */
    INPUTS_CODES,   /* Blocks that have every pair of a scale and a code. */
    INPUT_SET_COUNT
};

enum reach { REACH_NONE, REACH_SOME, REACH_ALL, REACH_COUNT };

extern const char *const input_set_names[INPUT_SET_COUNT], *const reach_names[REACH_COUNT];

enum { MOST_EXTRAS = 6, MOST_SCALES = 64 };

/* The values of an operation's constants, as bits. The inputs are run under each. */
struct scales {
    size_t count;
    struct scale_and_zero {
        uint32_t scale;
        uint32_t zero;
    } at[MOST_SCALES];
};

struct coverage {
    enum input_set inputs;
    struct x_range x_range;
    enum reach reach;
    const char *label; /* What to call listed or drawn inputs. */
    /* What else was tried, such as "flags". A later run that lacks one covers less. */
    const char *extras[MOST_EXTRAS];
    struct scales scales;
};

void coverage_add_extra(struct coverage *coverage, const char *extra);

/* Whether its inputs cannot be split, so that one shard runs them all. */
static inline bool coverage_is_indivisible(const struct coverage *coverage) {
    return coverage->inputs == INPUTS_DRAWN || coverage->inputs == INPUTS_LISTED;
}

/* Whether it is of every bit pattern. `f` is x's format. */
bool coverage_is_exhaustive(const struct coverage *coverage, const struct format *f);

/* "exhaustive", "boundaries" or "range 0x00:0x7F", however far it came. */
struct word coverage_text(const struct coverage *coverage, const struct format *f);

#endif
