/* A request that is ready to run: with its method, its subject, and the check that it will fill. */
#ifndef RUNNER_TASK_H
#define RUNNER_TASK_H

#include "methods/method.h"

struct task {
    struct request request;
    const struct method *method;
    struct subject subject;
    struct subject reference;
    struct check check;
    const char *absent;     /* Why it is skipped, or NULL. */
    bool was_built;         /* Or that was tried. */
    struct message unbuilt; /* Why it did not build, or empty. */
    uint64_t object;        /* As in struct compiled. */
    size_t branch; /* How many of the tasks just before it are other branches of its code. */
    json_t *symbols;
};

/* Fills in the rest from the request, which must name a subject. */
bool task_plan(struct task *task, struct message *error);

/* Compiles the subject, if it is an expression. One that needs a sanitizer's runtime starts the
 * whole program again. */
bool task_build(struct task *task, struct message *error);

void task_free(struct task *task);

#endif
