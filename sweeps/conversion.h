/* The whole check of a conversion: sweep, shapes, host environments and diagnosis. */
#ifndef SWEEPS_CONVERSION_H
#define SWEEPS_CONVERSION_H

#include "reports/check.h"
#include "sweeps/rig.h"

enum effort { EFFORT_NORMAL, EFFORT_QUICK, EFFORT_FULL };

struct conversion_plan {
    struct domain domain;
    enum effort effort;
    bool direct; /* MPFR judges every input itself. */
    bool strict; /* Dependence on the host environment is a failure, not a note. */
};

/* Fills in the check and gives it a status, unless the rig reports that something went wrong. */
void conversion_check(struct rig *rig, const struct conversion_plan *plan, struct check *check);

#endif
