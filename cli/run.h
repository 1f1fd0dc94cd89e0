/* Runs tasks, shows their results, writes the record and the reports, and picks the exit code. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/command.h"
#include "runner/tasks.h"

/* `id_width` is as for struct terminal. */
enum exit_code run_tasks(const struct options *options, const struct tasks *tasks, int id_width,
                         struct message *error);

#endif
