/* The steps by which the patterns of a sweep are found. Each returns false if the subject could not
 * be run. */
#ifndef SWEEPS_PATTERNS_DESCRIBE_H
#define SWEEPS_PATTERNS_DESCRIBE_H

#include "sweeps/patterns/rerun.h"

/* Gives the finder its first sample, from the calls that had wrong results and from around them.
 * `*unstable` gets a claim if those calls do not give the same results twice. */
bool describe_sample(const struct rerun *rerun, const struct call_set *wrong_calls,
                     struct claim *unstable);

/* Has the finder try rules until every wrong result has one or none fits, and settles it. */
void describe_all(const struct rerun *rerun, const struct call_set *wrong_calls);

#endif
