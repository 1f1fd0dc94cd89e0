/* One check that is ready to run: its subject, its inputs, and the text that its entry points to.
 */
#ifndef CLI_TASK_H
#define CLI_TASK_H

#include "cli/settings.h"
#include "subjects/library.h"

struct task {
    struct subject subject;
    struct domain domain;
    struct check check;
    bool from_library; /* So dependence on the host environment is a failure. */
    const char *absent;
    const char *vectors; /* The file that stands for the subject, if one does. */
    struct strings owned;
};

/* A check of the library. Free the task even if this fails. */
bool task_from_library(const struct options *options, const struct settings *settings,
                       const struct library_entry *entry, struct task *task, struct message *error);

/* A check of the subject that the options describe, which this may compile. */
bool task_from_options(const struct options *options, const struct settings *settings,
                       const struct operation *op, struct task *task, struct message *error);

/* Whether the options describe a subject at all. */
bool task_has_subject(const struct options *options);

void task_free(struct task *task);

#endif
