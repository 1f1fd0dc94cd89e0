/* Tries every schedule of other threads' updates around one call of a subject, up to a bound. It
 * needs no second core, and finds the same fault every time. */
#ifndef GPU_STRESS_INTERLEAVE_H
#define GPU_STRESS_INTERLEAVE_H

#include "gpu_stress/schedule.h"
#include "request/settings.h"
#include "results/check.h"

struct interleaving {
    uint64_t schedules;
    uint64_t events;
    const char *shortfall; /* Why it cannot show that the code is atomic, or NULL if it can. */
    bool leaves_array;     /* As in struct trace. */
    struct emulation_report emulation;
};

/* Watches lone calls at each place in short arrays, and adds any wrong access to the check. */
void interleave_watch(struct worker *worker, const struct settings *settings, struct check *check,
                      struct interleaving *found);

/* Runs the schedules, fewest events first, and adds the first that fails to the check. */
void interleave(struct worker *worker, const struct settings *settings, struct check *check,
                struct interleaving *found);

#endif
