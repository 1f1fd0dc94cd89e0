/* Shows a worker's progress on standard error: a bar on a terminal, a line now and then in a log.
 */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "sweeps/watch.h"

struct progress {
    const char *label;
    bool terminal;
    bool drawn;
    double next; /* When to show it again. */
    uint64_t done;
    double stage_began;
};

struct progress progress_start(const char *label);
void progress_update(struct progress *progress, const struct watch *watch);
void progress_clear(struct progress *progress);

#endif
