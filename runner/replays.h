/* Tries examples in a new worker, just as `explain` would, before that is given as their replay. */
#ifndef RUNNER_REPLAYS_H
#define RUNNER_REPLAYS_H

#include "runner/supervisor.h"

/* Marks the wrong values of a failed sweep that show alone. */
void replays_try(const struct job *job, struct check *check);

/* Whether the subject crashes or hangs when it gets only this input. */
bool replays_die(const struct job *job, const struct check *check, struct input input,
                 enum host_env env);

#endif
