#include "sweeps/judge/sizes.h"

#include "oracle/fast/doubles.h"

#include <math.h>

VECTORISED static bool any_exceeds(double absolute, double relative, double normal,
                                   const double *restrict got, const double *restrict values,
                                   size_t n) {
    uint64_t any = 0;
    for (size_t i = 0; i < n; i++) {
        const double apart = fabs(got[i] - values[i]);
        const double limit =
            fabs(values[i]) < normal ? absolute : MIN_OF(absolute, relative * fabs(values[i]));
        any |= ((apart > limit) & (apart < INFINITY)) ? UINT64_MAX : 0;
    }
    return any;
}

bool sizes_may_rise(const struct error_sizes *sizes, const struct format *f, const double *got,
                    const double *values, size_t n) {
    return any_exceeds(sizes->absolute, sizes->relative, double_power(format_normal_exponent(f)),
                       got, values, n);
}

/* The largest absolute error of the misrounded results that may be past so many ulps. Errors are
 * never negative, so they can be compared as integers, which vectorises. */
VECTORISED static double largest_past(const struct estimates *e, double ulps) {
    const double least = MAX_OF(ulps - e->margin, 0);
    int64_t most = 0;
    for (size_t i = 0; i < e->n; i++) {
        const uint64_t counts = ((e->ulps[i] > least) & (e->misrounded[i] != 0)) ? UINT64_MAX : 0;
        most = MAX_OF(most, (int64_t)(double_bits(fabs(e->got[i] - e->values[i])) & counts));
    }
    return double_from_bits((uint64_t)most);
}

VECTORISED static struct error_sizes largest_of_all(const struct estimates *e, double normal) {
    int64_t absolute = 0;
    int64_t relative = 0;
    for (size_t i = 0; i < e->n; i++) {
        const double apart = fabs(e->got[i] - e->values[i]);
        const uint64_t counts = e->ulps[i] > 0 ? UINT64_MAX : 0;
        const uint64_t of_normal = fabs(e->values[i]) >= normal ? counts : 0;
        absolute = MAX_OF(absolute, (int64_t)(double_bits(apart) & counts));
        relative = MAX_OF(relative, (int64_t)(double_bits(apart / fabs(e->values[i])) & of_normal));
    }
    return (struct error_sizes){double_from_bits((uint64_t)absolute),
                                .relative =
                                    MIN_OF(double_from_bits((uint64_t)relative), ULPS_MOST)};
}

void sizes_raise(struct error_sizes *sizes, const struct format *f, const struct estimates *e) {
    struct error_sizes found = {0};
    if (sizes_may_rise(sizes, f, e->got, e->values, e->n)) {
        found = largest_of_all(e, double_power(format_normal_exponent(f)));
    }
    /* Each rung has a part of the results of the one before, so one that raises no record is the
     * last. */
    for (int rung = 0; rung < RUNGS; rung++) {
        found.past[rung] = largest_past(e, rung_ulps(rung));
        if (found.past[rung] <= sizes->past[RUNGS - 1]) {
            break;
        }
    }
    error_sizes_join(sizes, &found);
}
