/* Spreads a run over MPI ranks. MPI is loaded, from a module of its own, only under a launcher. */
#ifndef RUNNER_RANKS_H
#define RUNNER_RANKS_H

#include "base/json.h"
#include "runner/mpi/module.h"
#include "sweeps/inputs/domain.h"

struct ranks {
    struct share own;
    const struct mpi_module *mpi; /* NULL for a process that is alone. */
};

/* This process's place among the ranks, from the launcher's variables. It does not start MPI. */
struct share ranks_expected(void);

/* False if this is one of several tasks that have no way to share the work. */
bool ranks_can_share(struct message *error);

/* Starts MPI, if a launcher started more than one rank. */
bool ranks_start(struct ranks *ranks, struct message *error);

/* Every rank calls this with its entry for one check. Afterwards `*entry` is the merged entry on
 * rank 0, and NULL on the others. */
bool ranks_join(const struct ranks *ranks, struct share shard, json_t **entry,
                struct message *error);

/* A rank that fails does not call this, so that the launcher ends the others. */
void ranks_stop(const struct ranks *ranks);

#endif
