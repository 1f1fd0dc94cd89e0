/* Sines and cosines of consecutive f32 inputs, by the formula for a sum of angles. That holds
 * however far apart the inputs are, where no polynomial would. */
#ifndef ORACLE_FAST_ROTATION_H
#define ORACLE_FAST_ROTATION_H

#include "oracle/operation/function.h"

#include <float.h>

/* The absolute error of any value. Each of the four factors is a product of up to 24 rotations in
 * long double, and is then rounded to a double. The formula rounds three times more. */
#define ROTATION_ERROR (0x1p-51 + 128 * (double)LDBL_EPSILON)

/* The value at the kth input is a * cosines[k] + b * sines[k], for k under `count`. */
struct rotation {
    double a;
    double b;
    const double *cosines; /* These last until the thread's next call. */
    const double *sines;
    size_t count;
};

/* Whether the function is sin or cos, and x is finite and at least 4 in size. */
bool rotation_serves(const struct function *f, uint32_t x);

struct rotation rotation_at(const struct function *f, uint32_t x);

#endif
