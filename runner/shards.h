/* Makes each task a part of its check, for a shard, a rank, or a run that may be resumed. */
#ifndef RUNNER_SHARDS_H
#define RUNNER_SHARDS_H

#include "runner/task.h"

/* A rank's share of a shard, as a share of the whole. */
static inline struct share split_share(struct share shard, struct share rank) {
    return (struct share){shard.index * rank.count + rank.index, shard.count * rank.count};
}

/* "shard 2/4", "rank 0" or both. */
struct word split_name(struct share shard, struct share rank);

bool split_tasks(const struct settings *settings, struct share rank, struct task *tasks,
                 size_t count, struct message *error);

#endif
