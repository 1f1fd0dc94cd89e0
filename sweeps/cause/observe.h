/* Guesses at faults that no contract describes, from the subject's results for ordinary inputs. */
#ifndef SWEEPS_CAUSE_OBSERVE_H
#define SWEEPS_CAUSE_OBSERVE_H

#include "sweeps/arrays/shape.h"
#include "sweeps/cause/search.h"

/* Sets the claim of the check's positions, if array code swaps its elements. */
void observe_swap(struct worker *worker, const struct shape_pass *pass, struct check *check);

/* Gives the check its summary, once the search has found no cause. */
void observe_failure(struct worker *worker, const struct shape_pass *pass,
                     const struct cause_search *search, struct check *check);

#endif
