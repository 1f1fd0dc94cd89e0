/* Finds the largest absolute and relative errors among many results at once. */
#ifndef SWEEPS_JUDGE_SIZES_H
#define SWEEPS_JUDGE_SIZES_H

#include "results/error_sizes.h"

/* A quick test, for results that are all the expected ones. */
bool sizes_may_rise(const struct error_sizes *sizes, const struct format *f, const double *got,
                    const double *values, size_t n);

struct estimates {
    size_t n;
    const double *got;
    const double *values;
    const double *ulps; /* 0 for a result whose error does not count. */
    double margin;      /* How far off each of those may be. */
    const uint8_t *misrounded;
};

void sizes_raise(struct error_sizes *sizes, const struct format *f, const struct estimates *e);

#endif
