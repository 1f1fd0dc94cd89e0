#include "cli/command.h"

const struct command *const commands[COMMAND_COUNT + 1] = {
    &verify_command, &check_command, &run_command,  &explain_command, &list_command,
    &report_command, &merge_command, &diff_command, &vectors_command};
