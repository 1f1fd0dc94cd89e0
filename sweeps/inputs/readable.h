/* Inputs that a person can read, such as 1.5 and 300, from which to draw examples. */
#ifndef SWEEPS_INPUTS_READABLE_H
#define SWEEPS_INPUTS_READABLE_H

#include "sweeps/inputs/domain.h"

enum { MOST_READABLE = 2048 };

/* Fills a batch with those whose x is in the range. */
void readable_fill(const struct x_range *x_range, struct batch *batch);

bool readable_has(const struct operation *op, struct input input);

#endif
