/* Stands a cubic in for a math function, over consecutive f32 inputs. Its values come from MPFR,
 * and its error is bounded by the function's row in smooth.c. */
#ifndef ORACLE_FAST_POLYNOMIAL_H
#define ORACLE_FAST_POLYNOMIAL_H

#include "oracle/operation/function.h"

enum { LONGEST_STRETCH = 4096 };

enum stretch_kind {
    STRETCH_UNKNOWN,
    STRETCH_CUBIC,
    STRETCH_LEVEL, /* Every value is NaN, or is far outside f32's range just as c[0] is. */
};

struct stretch {
    enum stretch_kind kind;
    uint32_t first; /* The bits of its first input. */
    uint32_t count;
    double c[4];  /* The coefficient of each power of t, which counts inputs from its middle. */
    double error; /* In any value. It is under a quarter of FILTER_MARGIN times the value. */
};

/* The stretch that an input is in. Each thread keeps its latest work, so ask in ascending order. */
struct stretch polynomial_at(const struct function *f, uint32_t x);

static inline int32_t stretch_place(const struct stretch *s, uint32_t x) {
    return (int32_t)(x - s->first) - (int32_t)(s->count / 2);
}

/* The values for the n inputs from x. False if any has no polynomial. */
bool polynomial_values(const struct function *f, uint32_t x, size_t n, double *values);

#endif
