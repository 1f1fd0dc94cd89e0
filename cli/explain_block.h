/* everyfloat explain, for a block format: shows one block, and judges what a subject makes of it.
 */
#ifndef CLI_EXPLAIN_BLOCK_H
#define CLI_EXPLAIN_BLOCK_H

#include "cli/command.h"
#include "runner/task.h"

enum exit_code explain_block(const struct options *options, struct task *task,
                             struct message *error);

#endif
