/* Runs tasks in workers, shows their results, writes the record and picks the exit code. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/command.h"
#include "cli/supervisor.h"
#include "cli/task.h"

/* Runs a job and gives the task's check its status, however the worker ends. */
void run_job(const struct job *job, struct task *task);

/* `id_width` is as for struct terminal. */
enum exit_code run_tasks(const struct options *options, const struct settings *settings,
                         struct task *tasks, size_t count, int id_width, struct message *error);

#endif
