/* The CPU launcher: runs the body in adapter/atomic.h on OpenMP threads. */
#ifndef GPU_STRESS_LAUNCH_CPU_H
#define GPU_STRESS_LAUNCH_CPU_H

#include "oracle/operation/contract.h"
#include "sweeps/worker.h"

/* What the emulated CUDA primitives saw, if the subject has them. */
struct emulation_report {
    unsigned used; /* These three are as in struct everyfloat_emulation. */
    bool warp;
    bool straight;
    uint64_t forced; /* Compare-and-swaps that we preceded with a rival add, to make them fail. */
};

/* With `together`, the threads meet before each round and share its adds; otherwise each takes
 * whole rounds. Rivals' adds follow the contract. */
void launch_cpu(struct worker *worker, const struct contract *contract,
                const struct everyfloat_launch *launch, bool together,
                struct emulation_report *report);

#endif
