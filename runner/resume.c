#include "runner/resume.h"

#include "base/output.h"
#include "reports/record/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Saving takes at most a twentieth of the time. */
static const double LEAST_SECONDS = 0.2;
static const double COST_FACTOR = 20;

static bool save(struct resume *resume) {
    const double began = process_clock();
    const bool warned = resume->failure.text[0];
    const bool saved =
        output_write(resume->path.text, record_print, resume->record, &resume->failure);
    if (!saved && !warned && resume->current) {
        fprintf(stderr, "everyfloat: progress is not being saved: %s\n", resume->failure.text);
    }
    resume->due = process_clock() + MAX_OF(LEAST_SECONDS, COST_FACTOR * (process_clock() - began));
    return saved;
}

static bool same_task(const json_t *saved, const json_t *fresh, struct message *error) {
    const json_t *saved_part = json_object_get(saved, "part");
    const json_t *fresh_part = json_object_get(fresh, "part");
    if (!same_member(saved, fresh, "id")) {
        return fail(error, "it is of other checks, such as %s", get_text(saved, "id"));
    }
    if (!saved_part) {
        return fail(error, "it is a record, but not one that --resume saved");
    }
    if (!same_member(saved_part, fresh_part, "code")) {
        return fail(error, "the subject's code has changed");
    }
    if (!merge_compatible(saved, fresh, error)) {
        return fail(error, "that run and this one do not match: %s", error->text);
    }
    if (!same_member(saved_part, fresh_part, "first") ||
        !same_member(saved_part, fresh_part, "count")) {
        return fail(error, "it is of %s", get_text(saved_part, "name"));
    }
    struct check *check = allocate(1, sizeof *check);
    const bool is_readable = entry_read(saved, check, error);
    free(check);
    return is_readable;
}

static bool same_tasks(const json_t *saved, const json_t *fresh, struct message *error) {
    if (json_array_size(saved) != json_array_size(fresh)) {
        return fail(error, "it is of other checks");
    }
    FOR_EACH(entry, saved) {
        if (!same_task(entry, json_array_get(fresh, entry_at), error)) {
            return false;
        }
    }
    return true;
}

static bool is_finished(const json_t *record) {
    FOR_EACH(entry, record_checks(record)) {
        if (entry_status(entry) == STATUS_INCOMPLETE) {
            return false;
        }
    }
    return true;
}

bool resume_open(struct resume *resume, const char *path, struct share rank,
                 const struct tasks *tasks, struct message *error) {
    text_set(&resume->path, rank.count > 1 ? "%s.rank%" PRIu64 : "%s", path, rank.index);
    path = resume->path.text;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!strcmp(path, "-") || (exists && !S_ISREG(status.st_mode))) {
        return fail(error, "--resume takes a plain file, not '%s'", path);
    }
    const struct settings *settings = &tasks->at[0]->request.settings;
    json_t *fresh = record_new(settings->seed, settings->threads);
    for (size_t i = 0; i < tasks->count; i++) {
        json_t *entry = entry_write(&tasks->at[i]->check);
        set_text(entry, "reason", "it has not run yet");
        record_add(fresh, entry);
    }
    const bool goes_on = exists && status.st_size;
    json_t *record = goes_on ? record_read(path, error) : json_incref(fresh);
    if (record && goes_on && !same_tasks(record_checks(record), record_checks(fresh), error)) {
        text_set(error, "cannot resume from '%s': %s. Remove it to start again", path, error->text);
        json_decref(record);
        record = NULL;
    }
    /* A stored verdict is no answer to a new run. */
    if (record && goes_on && is_finished(record)) {
        fprintf(stderr, "everyfloat: the run in '%s' had finished, so this one starts afresh\n",
                path);
        json_decref(record);
        record = json_incref(fresh);
    } else if (record && goes_on) {
        fprintf(stderr, "everyfloat: going on from '%s', begun at %s\n", path,
                get_text(json_object_get(record, "environment"), "time"));
    }
    json_decref(fresh);
    resume->record = record;
    return record && save(resume);
}

json_t *resume_begin(struct resume *resume, struct task *task) {
    struct check *check = &task->check;
    json_t *entry = json_array_get(record_checks(resume->record), resume->current++);
    resume->began = process_clock();
    if (entry_status(entry) == STATUS_PASS || entry_status(entry) == STATUS_FAIL) {
        return task->subject.sealed ? json_incref(entry) : NULL;
    }
    struct check *saved = allocate(1, sizeof *saved);
    struct message unused;
    if (entry_read(entry, saved, &unused) && saved->part.saved) {
        check->tally = saved->tally;
        check->seconds = saved->seconds;
    }
    free(saved);
    return NULL;
}

void resume_look(struct resume *resume, const struct check *check,
                 const struct worker_status *status) {
    if (process_clock() < resume->due && !process_interrupted()) {
        return;
    }
    struct check *so_far = allocate(1, sizeof *so_far);
    *so_far = *check;
    so_far->part.saved = true;
    so_far->seconds += process_clock() - resume->began;
    if (status_saved(status, &so_far->tally)) {
        text_set(&so_far->reason, "saved after %s inputs", text_count(so_far->tally.inputs).text);
        json_array_set_new(record_checks(resume->record), resume->current - 1, entry_write(so_far));
    }
    save(resume);
    free(so_far);
}

void resume_keep(struct resume *resume, const struct check *check, json_t *entry) {
    /* Only a crash is sure to end it early again. */
    if (ending_is_early(check->ending) && check->ending != ENDED_CRASH) {
        return;
    }
    json_array_set(record_checks(resume->record), resume->current - 1, entry);
    if (process_clock() >= resume->due) {
        save(resume);
    }
}

bool resume_close(struct resume *resume, struct message *error) {
    /* If the very first save failed, resume_open has said so already. */
    const bool never_opened = resume->failure.text[0] && !resume->current;
    const bool saved = !resume->record || (!never_opened && save(resume));
    json_decref(resume->record);
    if (!saved) {
        *error = resume->failure;
    }
    return saved;
}
