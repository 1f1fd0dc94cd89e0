/* The tasks of one command. */
#ifndef RUNNER_TASKS_H
#define RUNNER_TASKS_H

#include "runner/task.h"

/* All zeros is an empty list. A task points into itself, so each has an allocation of its own. */
struct tasks {
    size_t count;
    struct task **at;
};

/* Appends a task of all zeros. */
struct task *tasks_add(struct tasks *tasks);

/* Appends the planned tasks for the options of one `check`. That is one task, unless it is of CUDA
 * code with branches that the options do not pick from. */
bool tasks_add_check(struct tasks *tasks, const struct options *options, struct origin origin,
                     struct message *error);

/* Builds task i, unless that is done. One that does not build says why in `unbuilt`. A branch that
 * gives the same machine code as one before it is marked as absent. */
bool tasks_build(const struct tasks *tasks, size_t i);

/* Drops the tasks whose id or operation matches none of the patterns, if there are any. A pattern
 * that matches none is an error. */
bool tasks_select(struct tasks *tasks, char *const patterns[], size_t count, struct message *error);

/* The length of the longest id. */
int tasks_id_width(const struct tasks *tasks);

void tasks_free(struct tasks *tasks);

#endif
