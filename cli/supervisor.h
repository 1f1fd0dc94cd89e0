/* Runs work in a forked worker and watches it, so that a crash or a hang is a finding. This side
 * never uses OpenMP or CUDA, because neither survives a fork. */
#ifndef CLI_SUPERVISOR_H
#define CLI_SUPERVISOR_H

#include "reports/check.h"
#include "sweeps/rig.h"

struct job {
    struct subject *subject;
    int threads;
    enum host_env env;
    void (*work)(struct rig *rig, const void *context, struct check *check);
    const void *context;
    /* If set, the supervisor calls this now and then while the worker runs. */
    void (*look)(const struct watch *watch, const void *context);
};

enum ending { ENDED_WELL, ENDED_ERROR, ENDED_ABSENT, ENDED_CRASH, ENDED_HANG, ENDED_INTERRUPT };

/* What a worker leaves behind, in memory that it shares with the supervisor. */
struct remains {
    struct check check;
    struct watch watch;
    bool finished;
    enum ending ending;
    struct message how; /* The error, or how the subject died: "exited with status 3". */
    int suspect;        /* The thread that was stuck or inside the subject; -1 if none was. */
};

/* Runs the job on a copy of the check. Free the result with supervisor_free. */
struct remains *supervise(const struct job *job, const struct check *check);

void supervisor_free(struct remains *remains);

#endif
