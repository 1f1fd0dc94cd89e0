/* Runs emulated CUDA code as blocks of two whole warps.
 *
 * Each lane is a coroutine. It gives way before each access to the array and at each warp
 * intrinsic, and a seed picks which lane goes next and which lanes are found to be converged. So a
 * run needs no second core, and is the same every time. */
#ifndef GPU_STRESS_WARPS_H
#define GPU_STRESS_WARPS_H

#include "gpu_stress/watch.h"
#include "sweeps/worker.h"

struct warps;

/* Runs a launch. If the lanes misuse a warp intrinsic, it says how in `fault` and returns false. */
bool warps_launch(struct worker *worker, const struct everyfloat_launch *launch, uint64_t seed,
                  struct emulation_report *report, struct message *fault);

/* For the lane that is running. These are as the everyfloat_emulated_ functions of those names. */
unsigned warps_thread(const struct warps *warps);
unsigned warps_active(struct warps *warps, int line);
unsigned warps_share(struct warps *warps, unsigned mask, int intrinsic, uint64_t value,
                     uint64_t *values);

#endif
