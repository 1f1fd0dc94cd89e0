/* The shape pass. Consecutive inputs give neighbouring lanes the same result, so an ordered sweep
 * cannot see an array function swap its lanes, mishandle a tail or write out of bounds. */
#ifndef SWEEPS_SHAPE_H
#define SWEEPS_SHAPE_H

#include "oracle/oracle.h"
#include "reports/check.h"
#include "sweeps/rig.h"

struct shape_pass {
    const struct oracle *oracle;
    const struct domain *domain;
    bool clean; /* The sweep of the domain found no mismatch. */
    bool large; /* Also make one call of LARGEST_CALL elements. */
    uint64_t
        *excused; /* If set, it is given how many inputs were excused for being wrong in order. */
};

/* Calls the subject on shuffled inputs of mixed classes, at every length to 257 and every element
 * alignment. A failure is a call that touches a guard, or a wrong result for an input that the
 * subject gets right in order. False if the subject could not be run. */
bool shape_run(struct rig *rig, const struct shape_pass *pass, struct finding *finding);

#endif
