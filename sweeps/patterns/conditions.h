/* Tests conditions on inputs, and lists those worth trying. */
#ifndef SWEEPS_PATTERNS_CONDITIONS_H
#define SWEEPS_PATTERNS_CONDITIONS_H

#include "oracle/oracle.h"
#include "results/pattern.h"
#include "sweeps/patterns/results.h"

enum { MOST_CONDITIONS = 128 };

/* Lists the conditions that need no value to be known, the plainest first. Returns how many. */
size_t conditions_list(const struct operation *op, struct condition out[MOST_CONDITIONS]);

/* Marks the inputs that meet a condition. Those that are not `wanted` may get either mark. */
void condition_mark(struct condition condition, const struct oracle *oracle,
                    const struct results *results, const uint8_t *wanted, uint8_t *meets);

#endif
