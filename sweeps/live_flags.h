/* Judges the IEEE exceptions that a compiled subject raises. */
#ifndef SWEEPS_LIVE_FLAGS_H
#define SWEEPS_LIVE_FLAGS_H

#include "results/check.h"
#include "sweeps/engine.h"

/* Runs a share of a domain again, and adds the wrong flags to the check's tally. An input whose
 * value is wrong is passed over. False if the subject could not be run. */
bool live_flags_try(struct worker *worker, const struct domain *domain, struct share share,
                    enum oracle_choice choice, struct check *check);

#endif
