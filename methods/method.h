/* The kinds of check. Each plans its inputs, runs them, and seeks a cause in its own way. All share
 * one runner and one kind of entry. */
#ifndef METHODS_METHOD_H
#define METHODS_METHOD_H

#include "request/request.h"
#include "results/check.h"

struct method {
    bool (*serves)(const struct request *request); /* Elements take what no other method does. */

    /* In the supervisor. It refuses options that would have no effect, and sets the check's
     * coverage. It may change the replay. */
    bool (*plan)(struct request *request, struct check *check, struct message *error);

    /* In a worker. It fills in the check and gives it a status, unless the worker reports that
     * something went wrong. */
    void (*run)(struct worker *worker, const struct request *request, struct check *check);

    /* Optional, for a method whose stalls may come from a race, and so need not come again to
     * count. It adds what the stuck thread was doing to the finding. */
    void (*describe_hang)(const struct subject *subject, const struct thread_status *thread,
                          const struct check *check, struct finding *finding);

    /* Each is NULL, or says why a user cannot do this with such a check. */
    const char *cannot_split;   /* --shard, --resume and MPI */
    const char *cannot_explain; /* Asking the subject about one input. */
    const char *cannot_list;    /* The `vectors` command. */
};

#define SCALES_HAVE_NO_VECTORS "TestFloat's layout has no place for a scale"

const struct method *method_for(const struct request *request);

#endif
