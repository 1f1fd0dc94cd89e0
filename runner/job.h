/* Runs one task in a worker. */
#ifndef RUNNER_JOB_H
#define RUNNER_JOB_H

#include "runner/resume.h"
#include "runner/supervisor.h"

/* Gives the task's check its status, however the worker ends. */
void run_job(const struct job *job, struct task *task);

/* Runs the task's method, and returns the entry for this process's share. `resume` may be NULL.
 * It builds the task if need be, and the next one while this one runs. */
json_t *run_task(const struct tasks *tasks, size_t i, struct resume *resume);

#endif
