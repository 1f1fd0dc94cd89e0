/* Runs one task in a worker. */
#ifndef RUNNER_JOB_H
#define RUNNER_JOB_H

#include "runner/supervisor.h"
#include "runner/task.h"

/* Gives the task's check its status, however the worker ends. */
void run_job(const struct job *job, struct task *task);

#endif
