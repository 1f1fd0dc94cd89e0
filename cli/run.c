#include "cli/run.h"

#include "cli/postmortem.h"
#include "reports/terminal.h"

#include <stdlib.h>
#include <string.h>

static void record_death(const struct job *job, const struct remains *remains,
                         struct check *check) {
    if (!remains->finished && remains->suspect < 0) {
        check->status = STATUS_ERROR;
        text_set(&check->reason,
                 "the worker %s outside any call to the subject, which may have "
                 "overwritten its memory",
                 remains->how.text);
        return;
    }
    if (remains->watch.loading && strstr(remains->how.text, "exited")) {
        check->status = STATUS_ERROR;
        text_set(&check->reason,
                 "the subject %s instead of loading. Code built with a sanitizer needs its runtime "
                 "in LD_PRELOAD",
                 remains->how.text);
        return;
    }
    const struct finding finding = postmortem(job, remains);
    if (remains->watch.settled) {
        text_set(check_note(check), "after the verdict, during %s, %s", remains->watch.stage.text,
                 finding.text.text);
        return;
    }
    check->status = STATUS_FAIL;
    check->findings[remains->ending == ENDED_HANG ? FINDING_HANG : FINDING_CRASH] = finding;
    if (!check->coverage.text[0]) {
        check->coverage = text_word("stopped early");
    }
}

void run_job(const struct job *job, struct task *task) {
    struct check *check = &task->check;
    if (task->absent) {
        check->status = STATUS_SKIPPED;
        text_set(&check->reason, "%s", task->absent);
        return;
    }
    const double began = process_clock();
    struct remains *remains = supervise(job, check);
    *check = remains->check;
    if (remains->ending == ENDED_CRASH || remains->ending == ENDED_HANG) {
        record_death(job, remains, check);
    } else if (remains->ending == ENDED_INTERRUPT && !remains->watch.settled) {
        check->status = STATUS_INCOMPLETE;
        text_set(&check->reason, "interrupted after %s inputs",
                 text_count(check->tally.inputs).text);
    } else if (remains->ending == ENDED_ERROR || remains->ending == ENDED_ABSENT) {
        check->status = remains->ending == ENDED_ERROR ? STATUS_ERROR : STATUS_SKIPPED;
        check->reason = remains->how;
    }
    /* Results that came over a broken channel say nothing about the code. */
    if (check->status == STATUS_ERROR) {
        check->tally =
            (struct tally){.inputs = check->tally.inputs, .unjudged = check->tally.unjudged};
        memset(check->findings, 0, sizeof check->findings);
        check->summary.text[0] = '\0';
        check->exhaustive = check->diagnosed = false;
    }
    check->seconds = process_clock() - began;
    supervisor_free(remains);
}

struct order {
    const struct settings *settings;
    const struct task *task;
};

static void check_work(struct rig *rig, const void *context, struct check *check) {
    const struct order *order = context;
    const struct settings *s = order->settings;
    if (check->op.kind == OPERATION_ATOMIC_ADD) {
        stress_check(rig, &(struct stress_plan){s->effort, s->memory, s->seed}, check);
    } else {
        const struct values_plan plan = {order->task->domain, s->effort, s->direct,
                                         order->task->from_library};
        values_check(rig, &plan, check);
    }
}

static enum exit_code verdict(const struct record *record, const struct settings *settings,
                              struct message *error) {
    if (record_count(record, STATUS_FAIL)) {
        return EXIT_WRONG;
    }
    for (const struct check *c = record->checks; c < record->checks + record->count; c++) {
        if (c->status == STATUS_ERROR || c->status == STATUS_INCOMPLETE ||
            (c->status == STATUS_SKIPPED && settings->device == DEVICE_CUDA)) {
            text_set(error, "%s has no answer: %s", c->id.text, c->reason.text);
            return EXIT_UNANSWERED;
        }
    }
    if (!record_count(record, STATUS_PASS)) {
        text_set(error, "every check was skipped, so nothing has passed");
        return EXIT_UNANSWERED;
    }
    return EXIT_PASS;
}

enum exit_code run_tasks(const struct options *options, const struct settings *settings,
                         struct task *tasks, size_t count, int id_width, struct message *error) {
    const char *json = option(options, OPTION_JSON);
    if (json && !record_writable(json, error)) {
        return EXIT_UNANSWERED;
    }
    /* When the record has standard output, the text moves out of its way. */
    const struct terminal terminal =
        terminal_open(json && !strcmp(json, "-") ? stderr : stdout, id_width);
    const struct record record = {settings->seed, settings->threads, time(NULL),
                                  allocate(count, sizeof *record.checks), count};
    for (size_t i = 0; i < count; i++) {
        if (process_interrupted()) {
            text_set(&tasks[i].check.reason, "interrupted before it began");
        } else {
            const struct order order = {settings, &tasks[i]};
            run_job(&(struct job){&tasks[i].subject, settings->threads, settings->host_env,
                                  check_work, &order},
                    &tasks[i]);
            terminal_check(&terminal, &tasks[i].check);
        }
        record.checks[i] = tasks[i].check;
    }
    if (id_width) {
        terminal_summary(&terminal, &record);
    }
    enum exit_code code = verdict(&record, settings, error);
    if (json && !record_write(&record, json, error)) {
        code = EXIT_UNANSWERED;
    }
    free(record.checks);
    return code;
}
