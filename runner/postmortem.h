/* Finds the input on which a subject crashed or hung. */
#ifndef RUNNER_POSTMORTEM_H
#define RUNNER_POSTMORTEM_H

#include "runner/supervisor.h"
#include "runner/task.h"

struct postmortem {
    enum {
        BLAME_SUBJECT,
        BLAME_SLOWNESS, /* It was only slow, and would keep up with calls of `longest_call`. */
        BLAME_NOBODY,   /* It stalled only once, or may only be slow to start. */
    } blame;
    bool in_reference; /* All of this is about the user's reference, and not the subject. */
    size_t longest_call;
    struct finding finding;
};

/* Describes a worker's death, running the subject again in new workers to narrow it down. */
struct postmortem postmortem(const struct job *whole, const struct task *task,
                             const struct worker_report *report);

#endif
