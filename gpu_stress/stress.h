/* The whole check of an atomic add: every workload, on the CPU or in each CUDA geometry. */
#ifndef GPU_STRESS_STRESS_H
#define GPU_STRESS_STRESS_H

#include "request/settings.h"
#include "results/check.h"

/* Says in the check what the stress will cover. */
void stress_plan(const struct settings *settings, struct check *check);

/* Fills in the check and gives it a status, unless the worker reports that something went wrong. */
void stress_check(struct worker *worker, const struct settings *settings, struct check *check);

#endif
