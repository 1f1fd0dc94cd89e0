/* The whole check of an atomic add: every workload, on the CPU or in each CUDA geometry. */
#ifndef GPU_STRESS_STRESS_H
#define GPU_STRESS_STRESS_H

#include "sweeps/values.h"

enum memory_space { MEMORY_BOTH, MEMORY_GLOBAL, MEMORY_SHARED };

struct stress_plan {
    enum effort effort;
    enum memory_space memory;
    uint64_t seed;
    enum oracle_choice oracle;
};

/* Fills in the check and gives it a status, unless the worker reports that something went wrong. */
void stress_check(struct worker *worker, const struct stress_plan *plan, struct check *check);

#endif
