/* Shows a worker's progress on standard error: a bar on a terminal, or occasional lines in a log.
 */
#ifndef RUNNER_PROGRESS_H
#define RUNNER_PROGRESS_H

#include "sweeps/worker_status.h"

struct progress {
    const char *label;
    bool terminal;
    bool drawn;    /* A bar is on the screen. */
    double next;   /* When to show it again. */
    uint64_t done; /* At the last update. A fall means that a new stage has begun. */
    double stage_began;
};

struct progress progress_start(const char *label);
void progress_update(struct progress *progress, const struct worker_status *status);
void progress_clear(struct progress *progress);

#endif
