/* The whole check of anything but an atomic add: sweep, shapes, shuffled inputs, host
 * environments and diagnosis. */
#ifndef SWEEPS_VALUES_H
#define SWEEPS_VALUES_H

#include "results/check.h"
#include "sweeps/engine.h"

enum effort { EFFORT_NORMAL, EFFORT_QUICK, EFFORT_FULL };

struct values_plan {
    struct domain domain;
    enum effort effort;
    enum oracle_choice oracle;
    struct share share; /* The first share also has what cannot be split. */
    bool saves;         /* As for struct sweep. */
    bool strict;        /* Dependence on the host environment is a failure, not a note. */
};

/* Fills in the check and gives it a status, unless the worker reports that something went wrong. */
void values_check(struct worker *worker, const struct values_plan *plan, struct check *check);

#endif
