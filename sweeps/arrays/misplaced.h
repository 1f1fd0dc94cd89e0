/* What all the wrong results of a shape pass have in common: where they lie, and what they are. */
#ifndef SWEEPS_ARRAYS_MISPLACED_H
#define SWEEPS_ARRAYS_MISPLACED_H

#include "results/check.h"
#include "sweeps/arrays/array_inputs.h"

struct misplaced;

/* One wrong result. */
struct misplacement {
    size_t n; /* Its call's length. */
    size_t position;
    size_t input; /* Its index among the inputs. The call's next element has the next. */
    uint64_t got;
    bool is_aligned; /* Its call's arrays all start at multiples of 64 bytes. */
};

/* Free it with free(). */
struct misplaced *misplaced_make(void);

void misplaced_add(struct misplaced *misplaced, const struct array_inputs *inputs,
                   struct misplacement one);

struct positions misplaced_describe(const struct misplaced *misplaced, const struct check *check,
                                    const struct oracle *oracle);

#endif
