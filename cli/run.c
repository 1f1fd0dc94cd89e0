#include "cli/run.h"

#include "cli/outputs.h"
#include "reports/record/pairs.h"
#include "reports/render/terminal.h"
#include "runner/job.h"
#include "runner/ranks.h"
#include "runner/shards.h"

#include <stdlib.h>

static bool device_was_there(const json_t *record, const struct tasks *tasks,
                             struct message *error) {
    FOR_EACH(entry, record_checks(record)) {
        if (tasks->at[entry_at]->request.settings.device == DEVICE_CUDA &&
            entry_status(entry) == STATUS_SKIPPED &&
            !get_flag(json_object_get(entry, "part"), "idle")) {
            return fail(error, "%s has no answer: %s", get_text(entry, "id"),
                        get_text(entry, "reason"));
        }
    }
    return true;
}

static enum exit_code conclude(const struct options *options, const struct tasks *tasks,
                               const struct terminal *terminal, json_t *record,
                               struct message *error) {
    json_t *records = json_pack("[O]", record);
    if (terminal->id_width) {
        terminal_finish(terminal, records);
    }
    enum exit_code code = outputs_verdict(records, error);
    if (code != EXIT_WRONG && !device_was_there(record, tasks, error)) {
        code = EXIT_UNANSWERED;
    }
    if (!outputs_write(options, records, error)) {
        code = EXIT_UNANSWERED;
    }
    json_decref(records);
    return code;
}

/* One command's tasks, and what runs them. */
struct run {
    const struct options *options;
    const struct settings *settings; /* The command line's. */
    const struct tasks *tasks;
    json_t *baseline;
    struct ranks ranks;
    struct resume resume;
};

/* An array of one record, in which no task has an answer. */
static json_t *unanswered(const struct run *run, enum status status, const char *reason) {
    json_t *record = record_new(run->settings->seed, run->settings->threads);
    struct check *check = allocate(1, sizeof *check);
    for (size_t i = 0; i < run->tasks->count; i++) {
        const struct check *asked = &run->tasks->at[i]->check;
        *check = (struct check){asked->id,        asked->op,
                                asked->contract,  asked->subject,
                                asked->build,     .coverage = asked->coverage,
                                .status = status, .own_keys = asked->own_keys};
        text_set(&check->reason, "%s", reason);
        record_add(record, entry_write(check));
    }
    free(check);
    return json_pack("[o]", record);
}

/* From here on the files are this run's, even if it is killed before it can write them. */
static bool claim_outputs(const struct run *run, struct message *error) {
    json_t *records = unanswered(run, STATUS_INCOMPLETE, "the run has not finished");
    const bool claimed =
        outputs_writable(run->options, error) && outputs_outdate(run->options, records, error);
    json_decref(records);
    return claimed;
}

static void write_no_answer(const struct run *run, const struct message *error) {
    json_t *records = process_interrupted()
                          ? unanswered(run, STATUS_INCOMPLETE, "interrupted before it began")
                          : unanswered(run, STATUS_ERROR, error->text);
    struct message unused;
    outputs_write(run->options, records, &unused);
    json_decref(records);
}

static bool names_sanitizer(const struct spec *spec) {
    for (size_t i = 0; i < spec->cflags.count; i++) {
        if (strstr(spec->cflags.at[i], "-fsanitize")) {
            return true;
        }
    }
    return false;
}

static bool prepare(struct run *run, bool in_parts, struct message *error) {
    const char *saved = option(run->options, OPTION_RESUME);
    /* A part needs a digest of its code, and a sanitizer starts the program again. Other tasks are
     * built while the one before them runs. */
    for (size_t i = 0; i < run->tasks->count; i++) {
        struct task *task = run->tasks->at[i];
        const bool is_alone = run->tasks->count == 1;
        const bool is_needed_now = is_alone || in_parts || names_sanitizer(&task->request.spec);
        task->request.spec.wants_digest = in_parts;
        if (is_needed_now && !tasks_build(run->tasks, i) && (is_alone || process_interrupted())) {
            *error = task->unbuilt;
            return false;
        }
    }
    if (!ranks_start(&run->ranks, error)) {
        return false;
    }
    if (in_parts && !split_tasks(run->ranks.own, run->tasks, error)) {
        return false;
    }
    return !saved || resume_open(&run->resume, saved, run->ranks.own, run->tasks, error);
}

/* Returns the record, or NULL if the ranks' parts cannot be joined. */
static json_t *run_all(struct run *run, const struct terminal *terminal, struct message *error) {
    const struct settings *settings = run->settings;
    struct resume *resume = run->resume.record ? &run->resume : NULL;
    json_t *record = record_new(settings->seed, settings->threads);
    set_text(record, "title", option(run->options, OPTION_TITLE));
    if (!request_is_of_library(&run->tasks->at[0]->request)) {
        record_note_commit(record);
    }
    if (run->ranks.own.count > 1) {
        json_object_set_new(json_object_get(record, "environment"), "ranks",
                            json_count(run->ranks.own.count));
    }
    /* A later check may have the better claim to an entry of the baseline. */
    json_t *planned = unanswered(run, STATUS_INCOMPLETE, "it has not run");
    for (size_t i = 0; i < run->tasks->count; i++) {
        const bool quiet = process_interrupted();
        json_t *entry = run_task(run->tasks, i, resume);
        if (!ranks_join(&run->ranks, settings->shard, &entry, error)) {
            json_decref(planned);
            json_decref(record);
            return NULL;
        }
        const int threads = run->tasks->at[i]->request.settings.threads;
        if (entry && threads != settings->threads) {
            json_object_set_new(entry, "threads", json_integer(threads));
        }
        if (entry && run->baseline) {
            json_t *whole = json_array_get(planned, 0);
            json_array_set(record_checks(whole), i, entry);
            pairs_mark_one(run->baseline, whole, entry);
        }
        if (entry && !quiet) {
            terminal_check(terminal, entry);
        }
        record_add(record, entry);
    }
    json_decref(planned);
    return record;
}

enum exit_code run_tasks(const struct options *options, const struct tasks *tasks, int id_width,
                         struct message *error) {
    struct settings own;
    const struct settings *settings = &own;
    if (!settings_read(options, &own, error)) {
        return EXIT_UNANSWERED;
    }
    struct run run = {options, settings, .tasks = tasks};
    const bool writes = ranks_expected().index == 0;
    const bool in_parts =
        settings->shard.count > 1 || ranks_expected().count > 1 || settings->saves;
    const struct task *first = tasks->at[0];
    if (in_parts && !first->request.origin.line && first->method->cannot_split) {
        text_set(error, "%s", first->method->cannot_split);
        return EXIT_UNANSWERED;
    }
    if (!option(options, OPTION_SHARD) && !ranks_can_share(error)) {
        return EXIT_UNANSWERED;
    }
    if (writes && !claim_outputs(&run, error)) {
        return EXIT_UNANSWERED;
    }
    const struct terminal terminal = terminal_open(outputs_text_stream(options), id_width);
    const bool is_ready =
        outputs_read_baseline(options, &run.baseline, error) && prepare(&run, in_parts, error);
    json_t *record = is_ready ? run_all(&run, &terminal, error) : NULL;
    enum exit_code code = record ? EXIT_PASS : EXIT_UNANSWERED;
    if (writes && record) {
        code = conclude(options, tasks, &terminal, record, error);
    } else if (writes) {
        write_no_answer(&run, error);
    }
    if (!resume_close(&run.resume, error)) {
        code = EXIT_UNANSWERED;
    }
    if (record) {
        ranks_stop(&run.ranks);
    }
    json_decref(run.baseline);
    json_decref(record);
    return code;
}
