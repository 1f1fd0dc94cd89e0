/* Runs a subject again on the calls of a sweep, and shows the results to a finder. */
#ifndef SWEEPS_PATTERNS_RERUN_H
#define SWEEPS_PATTERNS_RERUN_H

#include "sweeps/engine.h"
#include "sweeps/patterns/finder.h"

struct rerun {
    struct worker *worker;
    struct finder *finder;
    struct sweep sweep; /* Its oracle, domain and share are those of the check. */
};

/* Of the wrong results of some calls. */
struct seen {
    uint64_t count;
    uint32_t digest;
};

/* Gives the finder a sample from these calls. False, in each of these, if the subject could not be
 * run. */
bool rerun_sample(const struct rerun *rerun, const struct call_set *calls, struct seen *seen);

/* Makes these calls on one thread, and only sums them up. */
bool rerun_alone(const struct rerun *rerun, const struct call_set *calls, struct seen *seen);

/* Has the finder count the results of these calls. `left` gains those that still have wrong results
 * that no rule takes. */
bool rerun_count(const struct rerun *rerun, const struct call_set *calls, struct call_set *left);

#endif
