/* Runs the user's reference, in a second worker beside the subject's. Each function does nothing if
 * there is none. */
#ifndef SWEEPS_REFERENCE_H
#define SWEEPS_REFERENCE_H

#include "sweeps/worker.h"

/* Loads it, and gives the subject's operation its format. Close it even if this fails. */
bool reference_open(struct worker *worker);

void reference_close(struct worker *worker);

/* Fills in what it gives for a batch's inputs. */
bool reference_fill(struct worker *worker, int thread, struct batch *batch);

/* The same outside a sweep: see worker_apart. */
bool reference_fill_apart(struct worker *worker, struct batch *batch);

#endif
