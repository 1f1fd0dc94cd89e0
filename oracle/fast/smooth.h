/* How smooth each math function is. These facts are what make polynomial.c's error bound a proof.
 */
#ifndef ORACLE_FAST_SMOOTH_H
#define ORACLE_FAST_SMOOTH_H

#include "oracle/operation/function.h"

enum behaviour {
    SMOOTH_UNKNOWN,
    SMOOTH_UNDEFINED, /* Every value is NaN. */
    SMOOTH_ANALYTIC,
    /* The function is monotone. It is either within 2^-50 of a straight line, relative to its size,
     * or is all over 2^130 in size, or all under 2^-175. */
    SMOOTH_TAIL,
};

/* In SMOOTH_ANALYTIC, take any interval that is no longer than `radius`, and any real x in it. Then
 * at every complex z within `radius` of the interval, the function is analytic, and
 * |f(z)| <= scale * |f(x)| + offset. */
struct smoothness {
    enum behaviour behaviour;
    double radius;
    double scale;
    double offset;
};

/* For the x between a and b, which have one sign. */
struct smoothness smooth_between(const struct function *f, double a, double b);

/* Whether the function is monotone between a and b, and so is its distance from any line that it
 * approaches there. */
bool smooth_is_monotone(const struct function *f, double a, double b);

#endif
