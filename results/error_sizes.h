/* A check's largest absolute and relative errors, and the bounds that they suggest. */
#ifndef RESULTS_ERROR_SIZES_H
#define RESULTS_ERROR_SIZES_H

#include "oracle/reference/ulps.h"

/* The bounds in ulps that may be suggested beside an absolute one: 0, 1, 2, 4, 8 and 16. */
enum { RUNGS = 6 };

static inline double rung_ulps(int rung) {
    return (double)(bits_one(rung) >> 1);
}

struct error_sizes {
    double absolute;
    double
        relative; /* Where the exact value is normal. Below that, even the right result may be 0. */
    double past[RUNGS]; /* The largest absolute error of the misrounded results past each rung. */
};

void error_sizes_add(struct error_sizes *sizes, struct error error, bool misrounded);

void error_sizes_join(struct error_sizes *into, const struct error_sizes *more);

/* The tightest sensible bounds that pass every misrounded result, as a contract that has nothing
 * else. It may have none. `ulps` is the largest error. */
struct contract error_sizes_suggest(const struct error_sizes *sizes, const struct format *result,
                                    double ulps);

#endif
