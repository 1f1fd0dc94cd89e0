/* Saves a run's progress as a record, and goes on from one. */
#ifndef RUNNER_RESUME_H
#define RUNNER_RESUME_H

#include "reports/record/record.h"
#include "runner/tasks.h"

/* All zeros is one that saves nothing. */
struct resume {
    struct message path;
    json_t *record; /* An entry for each task, in order. */
    size_t current; /* One more than the index of the task in hand. */
    double began;   /* When that task did. */
    double due;     /* When the file may be written again. */
    struct message failure;
};

/* Reads the file if it has anything. It must be of these very tasks, which are split already.
 * If they had all finished, they start afresh. */
bool resume_open(struct resume *resume, const char *path, struct share rank,
                 const struct tasks *tasks, struct message *error);

/* Moves to the next task, and gives it what was saved. Returns its entry if it had finished and its
 * subject is sealed; any other subject may have changed since. */
json_t *resume_begin(struct resume *resume, struct task *task);

/* Saves the progress that the worker's status shows, if that is due. */
void resume_look(struct resume *resume, const struct check *check,
                 const struct worker_status *status);

/* Saves the entry of the task in hand, unless there is progress to go on from. */
void resume_keep(struct resume *resume, const struct check *check, json_t *entry);

/* Saves once more. False if that fails, or if the first save did. */
bool resume_close(struct resume *resume, struct message *error);

#endif
