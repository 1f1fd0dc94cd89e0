#include "runner/tasks.h"

#include "request/catalogue.h"
#include "subjects/compiled/branches.h"
#include "subjects/compiled/compile_command.h"

#include <stdlib.h>

struct task *tasks_add(struct tasks *tasks) {
    tasks->at = reallocate(tasks->at, (tasks->count + 1) * sizeof(struct task *));
    tasks->at[tasks->count] = allocate(1, sizeof(struct task));
    return tasks->at[tasks->count++];
}

/* Makes a task for one branch of a check's CUDA code. */
static bool plan_branch(struct task *task, const struct options *options, struct origin origin,
                        int arch, bool is_alone, struct message *error) {
    struct options own = options_copy(options);
    if (arch) {
        strings_add(&own.values[OPTION_ARCH], "sm_%d", arch / 10);
    } else {
        strings_add(&own.values[OPTION_DEVICE], "cpu");
    }
    const bool is_read = request_read(&task->request, &own, true, error);
    options_free(&own);
    task->request.origin = origin;
    task->request.spec.has_branches = !is_alone;
    return is_read && task_plan(task, error);
}

/* Finds none for a request that leaves no choice of what to run. */
static bool find_branches(const struct request *request, struct branches *branches,
                          struct message *error) {
    const struct spec *spec = &request->spec;
    const bool wants_host = !spec->emulated && request->settings.device == DEVICE_CPU;
    *branches = (struct branches){0};
    if (spec->language != LANGUAGE_CUDA || request->kind->option != OPTION_EXPR || spec->on_gpu ||
        spec->arch || wants_host) {
        return true;
    }
    if (!branches_find(spec, &request->op, !spec->emulated, branches, error)) {
        return false;
    }
    if (branches->count == 1 && branches->at[0] == (spec->emulated ? USUAL_ARCH : 0)) {
        branches->count = 0;
    }
    return true;
}

bool tasks_add_check(struct tasks *tasks, const struct options *options, struct origin origin,
                     struct message *error) {
    struct task *first = tasks_add(tasks);
    struct branches branches;
    const bool is_read = request_read(&first->request, options, true, error);
    first->request.origin = origin;
    if (!is_read || !task_plan(first, error) || !find_branches(&first->request, &branches, error)) {
        return false;
    }
    if (branches.count) {
        task_free(first);
        *first = (struct task){0};
    }
    for (size_t i = 0; i < branches.count; i++) {
        struct task *task = i ? tasks_add(tasks) : first;
        task->branch = i;
        if (!plan_branch(task, options, origin, branches.at[i], branches.count == 1, error)) {
            return false;
        }
    }
    return true;
}

bool tasks_build(const struct tasks *tasks, size_t i) {
    struct task *task = tasks->at[i];
    struct message error = {{0}};
    if (task->was_built) {
        return !task->unbuilt.text[0];
    }
    task->was_built = true;
    if (!task_build(task, &error) && !task->absent) {
        text_set(&task->unbuilt, "%s", error.text[0] ? error.text : "it was not built");
        return false;
    }
    for (size_t k = i - task->branch; k < i && !task->absent; k++) {
        if (tasks->at[k]->object == task->object) {
            const struct word reason =
                text_word("it compiles to the same code as %.40s", tasks->at[k]->check.side.text);
            task->absent = request_keep(&task->request, reason.text);
        }
    }
    return true;
}

/* A pattern picks all of the branches of CUDA code, or none. */
static bool matches(const struct tasks *tasks, size_t i, const char *pattern) {
    const struct task *task = tasks->at[i];
    struct message id;
    text_set(&id, "%s", task->check.id);
    if (task->request.spec.has_branches && task->request.spec.emulated && strrchr(id.text, '@')) {
        *strrchr(id.text, '@') = '\0';
    }
    return catalogue_matches(pattern, id.text, &task->request.op);
}

bool tasks_select(struct tasks *tasks, char *const patterns[], size_t count,
                  struct message *error) {
    bool *is_wanted = allocate(tasks->count, sizeof *is_wanted);
    for (size_t k = 0; k < count; k++) {
        bool is_matched = false;
        for (size_t i = 0; i < tasks->count; i++) {
            if (matches(tasks, i, patterns[k])) {
                is_matched = is_wanted[i] = true;
            }
        }
        if (!is_matched) {
            free(is_wanted);
            return fail(error, "no check of the suite matches '%s'", patterns[k]);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        if (is_wanted[i] || !count) {
            tasks->at[kept++] = tasks->at[i];
        } else {
            task_free(tasks->at[i]);
            free(tasks->at[i]);
        }
    }
    tasks->count = kept;
    free(is_wanted);
    return true;
}

int tasks_id_width(const struct tasks *tasks) {
    size_t width = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        width = MAX_OF(width, strlen(tasks->at[i]->check.id));
    }
    return (int)MIN_OF(width, 48);
}

void tasks_free(struct tasks *tasks) {
    for (size_t i = 0; i < tasks->count; i++) {
        task_free(tasks->at[i]);
        free(tasks->at[i]);
    }
    free(tasks->at);
}
