/* Runs work in a forked worker and watches it, so that a crash or a hang is a finding. This side
 * never uses OpenMP or CUDA, because neither survives a fork. */
#ifndef RUNNER_SUPERVISOR_H
#define RUNNER_SUPERVISOR_H

#include "results/check.h"
#include "sweeps/worker.h"

struct job {
    struct subject *subject;
    int threads;
    enum host_env env;
    void (*work)(struct worker *worker, const void *context, struct check *check);
    const void *context;
    /* If set, the supervisor calls this now and then while the worker runs. */
    void (*look)(const struct worker_status *status, const void *context);
    /* If set, it calls this as the worker starts, to do other work meanwhile. */
    void (*meanwhile)(const void *context);
};

/* What a worker leaves behind, in memory that it shares with the supervisor. */
struct worker_report {
    struct check check;
    struct worker_status status;
    bool finished;
    double finished_at; /* By process_clock. */
    bool exited;        /* It ended by a call to exit, and not by a signal. */
    enum ending ending;
    struct message how;     /* The error, or how the subject died: "exited with status 3". */
    int suspect;            /* The thread that was stuck or inside the subject; -1 if none was. */
    char bindings[1 << 20]; /* The subject's, as JSON. */
};

/* Whether the thread that is suspected was in the user's reference. */
static inline bool report_suspects_reference(const struct worker_report *report) {
    return report->suspect >= 0 && report->status.slots[report->suspect].in_reference;
}

static inline const char *report_side(const struct worker_report *report) {
    return report_suspects_reference(report) ? "reference" : "subject";
}

/* Runs the job on a copy of the check. Free the result with supervisor_free. */
struct worker_report *supervise(const struct job *job, const struct check *check);

void supervisor_free(struct worker_report *report);

#endif
