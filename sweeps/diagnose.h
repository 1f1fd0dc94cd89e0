/* Names the cause of a failure, by a search for the contract that the subject does keep. */
#ifndef SWEEPS_DIAGNOSE_H
#define SWEEPS_DIAGNOSE_H

#include "reports/check.h"
#include "sweeps/shape.h"

/* Fills the check's cause and summary. `pass` is how its shapes were run. A cause is named only
 * if the whole check passes under it. False if the subject could not be run. */
bool diagnose(struct rig *rig, const struct shape_pass *pass, struct share share,
              struct check *check);

#endif
