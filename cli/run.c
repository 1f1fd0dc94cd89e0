#include "cli/run.h"

#include "cli/job.h"
#include "cli/outputs.h"
#include "cli/ranks.h"
#include "cli/resume.h"
#include "cli/split.h"
#include "reports/terminal.h"
#include "sweeps/vector_check.h"

struct order {
    const struct settings *settings;
    struct task *task;
    struct share share;
    struct resume *resume; /* NULL without --resume. */
};

static void check_work(struct rig *rig, const void *context, struct check *check) {
    const struct order *order = context;
    const struct settings *s = order->settings;
    const struct task *task = order->task;
    if (task->vectors) {
        vector_check(rig, task->vectors, s->tiny_before, check);
    } else if (check->op.kind == OPERATION_ATOMIC_ADD) {
        stress_check(rig, &(struct stress_plan){s->effort, s->memory, s->seed, s->oracle}, check);
    } else {
        const struct values_plan plan = {
            task->domain,          s->effort,         s->oracle, order->share,
            order->resume != NULL, task->from_library};
        values_check(rig, &plan, check);
    }
}

static void save_progress(const struct watch *watch, const void *context) {
    const struct order *order = context;
    resume_look(order->resume, &order->task->check, watch);
}

/* Returns the entry for this process's share of a task. */
static json_t *run_task(const struct order *order) {
    struct task *task = order->task;
    json_t *entry = order->resume ? resume_begin(order->resume, &task->check) : NULL;
    if (entry) {
        return entry;
    }
    if (process_interrupted()) {
        text_set(&task->check.reason, "interrupted before it began");
        return entry_write(&task->check);
    }
    const struct settings *s = order->settings;
    run_job(&(struct job){&task->subject, s->threads, s->host_env, check_work, order,
                          order->resume ? save_progress : NULL},
            task);
    entry = entry_write(&task->check);
    /* A hang may only have been a short --timeout, so it is tried again. */
    if (order->resume && !process_interrupted() && !task->check.findings[FINDING_HANG].count) {
        resume_keep(order->resume, entry);
    }
    return entry;
}

static bool device_was_there(const json_t *record, const struct settings *settings,
                             struct message *error) {
    FOR_EACH(entry, record_checks(record)) {
        if (settings->device == DEVICE_CUDA && entry_status(entry) == STATUS_SKIPPED &&
            !get_flag(json_object_get(entry, "part"), "idle")) {
            return fail(error, "%s has no answer: %s", get_text(entry, "id"),
                        get_text(entry, "reason"));
        }
    }
    return true;
}

static enum exit_code conclude(const struct options *options, const struct settings *settings,
                               const struct terminal *terminal, json_t *record,
                               struct message *error) {
    json_t *records = json_pack("[O]", record);
    if (terminal->id_width) {
        fprintf(terminal->file, "%s\n", view_totals(records).text);
    }
    enum exit_code code = outputs_verdict(records, error);
    code = code == EXIT_WRONG || device_was_there(record, settings, error) ? code : EXIT_UNANSWERED;
    code = outputs_write(options, records, error) ? code : EXIT_UNANSWERED;
    json_decref(records);
    return code;
}

enum exit_code run_tasks(const struct options *options, const struct settings *settings,
                         struct task *tasks, size_t count, int id_width, struct message *error) {
    struct ranks ranks;
    struct resume resume = {0};
    const char *saved = option(options, OPTION_RESUME);
    if (!ranks_start(&ranks, error) ||
        (ranks.own.index == 0 && !outputs_writable(options, error))) {
        return EXIT_UNANSWERED;
    }
    const struct share share = split_share(settings->shard, ranks.own);
    bool ok = (share.count == 1 && !saved) || split_tasks(settings, ranks.own, tasks, count, error);
    ok = ok && (!saved || resume_open(&resume, saved, settings, ranks.own, tasks, count, error));
    const struct terminal terminal = terminal_open(outputs_text_stream(options), id_width);
    json_t *record = record_new(settings->seed, settings->threads);
    if (ranks.own.count > 1) {
        json_object_set_new(json_object_get(record, "environment"), "ranks",
                            json_count(ranks.own.count));
    }
    for (size_t i = 0; ok && i < count; i++) {
        const bool quiet = process_interrupted();
        json_t *entry =
            run_task(&(struct order){settings, &tasks[i], share, saved ? &resume : NULL});
        ok = ranks_join(&ranks, settings->shard, &entry, error);
        if (entry && !quiet) {
            terminal_check(&terminal, entry);
        }
        record_add(record, entry);
    }
    enum exit_code code = ok ? EXIT_PASS : EXIT_UNANSWERED;
    if (ok && ranks.own.index == 0) {
        code = conclude(options, settings, &terminal, record, error);
    }
    code = resume_close(&resume, error) ? code : EXIT_UNANSWERED;
    if (ok) {
        ranks_stop(&ranks);
    }
    json_decref(record);
    return code;
}
