/* One check that is ready to run: its subject, its inputs, and the text that its entry points to.
 */
#ifndef RUNNER_TASK_H
#define RUNNER_TASK_H

#include "runner/settings.h"
#include "subjects/library/library.h"
#include "subjects/spec.h"

struct task {
    struct subject subject;
    struct domain domain;
    struct check check;
    bool from_library; /* So dependence on the host environment is a failure. */
    const char *absent;
    const char *vectors; /* The file that stands for the subject, if one does. */
    struct spec spec;
    json_t *symbols;
    struct strings owned;
};

/* A check of the library. Free the task even if this fails. */
bool task_from_library(const struct options *options, const struct settings *settings,
                       const struct library_entry *entry, struct task *task, struct message *error);

/* A check of the subject that the options describe. */
bool task_from_options(const struct options *options, const struct settings *settings,
                       const struct operation *op, struct task *task, struct message *error);

/* Compiles the subject, if it is an expression. One that needs a sanitizer's runtime starts the
 * whole program again. */
bool task_build(const struct options *options, struct task *task, struct message *error);

/* Whether the options describe a subject at all. */
bool task_has_subject(const struct options *options);

void task_free(struct task *task);

#endif
