/* Runs tasks, shows their results, writes the record and the reports, and picks the exit code. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/command.h"
#include "runner/task.h"

/* `id_width` is as for struct terminal. */
enum exit_code run_tasks(const struct options *options, struct task *tasks, size_t count,
                         int id_width, struct message *error);

#endif
