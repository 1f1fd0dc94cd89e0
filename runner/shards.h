/* Makes each task a part of its check, for a shard, a rank, or a run that may be resumed. */
#ifndef RUNNER_SHARDS_H
#define RUNNER_SHARDS_H

#include "runner/tasks.h"

/* "shard 2/4", or "shard 2/4, rank 0". */
struct word split_name(struct share shard, struct share rank);

bool split_tasks(struct share rank, const struct tasks *tasks, struct message *error);

#endif
