/* Runs one task in a worker. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/supervisor.h"
#include "cli/task.h"

/* Gives the task's check its status, however the worker ends. */
void run_job(const struct job *job, struct task *task);

#endif
