/* Names the cause of a failure, by a search for the contract that the subject does keep. */
#ifndef SWEEPS_CAUSE_DIAGNOSE_H
#define SWEEPS_CAUSE_DIAGNOSE_H

#include "results/check.h"
#include "sweeps/arrays/shape.h"
#include "sweeps/call_set.h"

/* Fills the check's cause, summary and patterns. `pass` is how its shapes were run. A cause is
 * named only if the whole check passes under it. False if the subject could not be run. */
bool diagnose(struct worker *worker, const struct shape_pass *pass, struct share share,
              const struct call_set *wrong_calls, struct check *check);

#endif
