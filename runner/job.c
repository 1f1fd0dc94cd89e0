#include "runner/job.h"

#include "runner/postmortem.h"
#include "runner/replays.h"

#include <stdlib.h>
#include <string.h>

/* Wrong results that were seen make a failure, however the check ends. */
static void end_early(struct check *check, enum status otherwise, const char *reason) {
    if (check_mismatches(check)) {
        check->status = STATUS_FAIL;
        text_set(check_note(check), "the check stopped early: %s", reason);
    } else {
        check->status = otherwise;
        check->exhaustive = false;
        text_set(&check->reason, "%s", reason);
    }
}

/* Results that came over a broken channel say nothing about the code. */
static void disown_results(struct check *check) {
    check->tally = (struct tally){.inputs = check->tally.inputs, .unjudged = check->tally.unjudged};
    memset(check->findings, 0, sizeof check->findings);
    check->patterns.count = 0;
    check->positions = (struct positions){0};
    check->summary.text[0] = '\0';
    check->observed = OBSERVED_NOTHING;
    check->exhaustive = check->diagnosed = false;
}

/* Returns whether to run the check again, with shorter calls. */
static bool record_death(const struct job *job, const struct task *task,
                         const struct worker_report *report, struct check *check) {
    struct message reason;
    if (!report->finished && report->suspect < 0) {
        check->ending = ENDED_ERROR;
        check->status = STATUS_ERROR;
        text_set(&check->reason,
                 "the worker %s outside any call to the subject, which may have "
                 "overwritten its memory",
                 report->how.text);
        return false;
    }
    if (report->status.loading && report->exited) {
        text_set(&reason, "the %s %s instead of loading", report_side(report), report->how.text);
        check->ending = ENDED_REFUSED;
        end_early(check, STATUS_ERROR, reason.text);
        return false;
    }
    const struct postmortem found = postmortem(job, task, report);
    const bool stalled = report->ending == ENDED_HANG;
    if (stalled && process_interrupted()) {
        check->ending = ENDED_INTERRUPT;
        end_early(check, STATUS_INCOMPLETE, "interrupted while a stall was being looked into");
    } else if (found.blame == BLAME_SLOWNESS) {
        (found.in_reference ? job->subject->reference : job->subject)->longest_call =
            found.longest_call;
        return true;
    } else if (found.in_reference) {
        text_set(&reason, "the fault is the reference's, not the subject's: %s",
                 found.finding.text.text);
        check->ending = ENDED_REFUSED;
        end_early(check, STATUS_ERROR, reason.text);
    } else if (found.blame == BLAME_NOBODY) {
        text_set(
            &reason,
            "%s. On a busy machine, raise --timeout; if it is not thread-safe, use --threads 1",
            found.finding.text.text);
        check->ending = ENDED_STOPPED;
        end_early(check, STATUS_INCOMPLETE, reason.text);
    } else {
        check->status = STATUS_FAIL;
        check->findings[stalled ? FINDING_HANG : FINDING_CRASH] = found.finding;
    }
    return false;
}

static bool record_ending(const struct job *job, const struct task *task,
                          const struct worker_report *report, struct check *check) {
    struct message reason;
    check->ending = report->ending;
    switch (report->ending) {
    case ENDED_WELL:
    case ENDING_COUNT:
        break;
    case ENDED_CRASH:
    case ENDED_HANG:
        return record_death(job, task, report, check);
    case ENDED_INTERRUPT:
        if (!report->status.settled) {
            check->status = STATUS_INCOMPLETE;
            text_set(&check->reason, "interrupted after %s inputs",
                     text_count(check->tally.inputs).text);
        }
        break;
    case ENDED_STOPPED:
        text_set(&reason, "after %s inputs, by no fault of its own, it %s",
                 text_count(check->tally.inputs).text, report->how.text);
        end_early(check, STATUS_INCOMPLETE, reason.text);
        break;
    case ENDED_REFUSED:
        end_early(check, STATUS_ERROR, report->how.text);
        break;
    case ENDED_ERROR:
    case ENDED_ABSENT:
        check->status = report->ending == ENDED_ERROR ? STATUS_ERROR : STATUS_SKIPPED;
        check->reason = report->how;
        break;
    }
    return false;
}

void run_job(const struct job *job, struct task *task) {
    struct check *check = &task->check;
    if (task->absent) {
        check->status = STATUS_SKIPPED;
        text_set(&check->reason, "%s", task->absent);
        return;
    }
    if (task->unbuilt.text[0]) {
        check->status = STATUS_ERROR;
        check->ending = ENDED_ERROR;
        check->reason = task->unbuilt;
        return;
    }
    double began = process_clock();
    for (bool again = true; again;) {
        struct worker_report *report = supervise(job, check);
        /* The time that it then waited for other work is not the check's. */
        began += report->finished_at > 0 ? process_clock() - report->finished_at : 0;
        struct check *found = memcpy(allocate(1, sizeof *found), &report->check, sizeof *found);
        again = record_ending(job, task, report, found);
        if (!again) {
            *check = *found;
            task->symbols = json_loads(report->bindings, 0, NULL);
            check->symbols = task->symbols;
        }
        free(found);
        supervisor_free(report);
    }
    if (check->status == STATUS_ERROR) {
        disown_results(check);
    }
    if (check->status == STATUS_FAIL && check->coverage.reach == REACH_NONE) {
        check->coverage.reach = REACH_SOME;
    }
    check->seconds += process_clock() - began;
}

struct running {
    const struct task *task;
    struct resume *resume;
    const struct tasks *tasks;
    size_t next;
};

static void run_method(struct worker *worker, const void *context, struct check *check) {
    const struct task *task = ((const struct running *)context)->task;
    task->method->run(worker, &task->request, check);
}

static void save_progress(const struct worker_status *status, const void *context) {
    const struct running *running = context;
    resume_look(running->resume, &running->task->check, status);
}

static void build_next(const void *context) {
    const struct running *running = context;
    if (running->next < running->tasks->count) {
        tasks_build(running->tasks, running->next);
    }
}

json_t *run_task(const struct tasks *tasks, size_t i, struct resume *resume) {
    struct task *task = tasks->at[i];
    json_t *entry = resume ? resume_begin(resume, task) : NULL;
    if (entry) {
        return entry;
    }
    if (process_interrupted()) {
        task->check.ending = ENDED_INTERRUPT;
        text_set(&task->check.reason, "interrupted before it began");
        return entry_write(&task->check);
    }
    tasks_build(tasks, i);
    const struct running running = {task, resume, tasks, i + 1};
    struct job job = {
        .subject = &task->subject,
        .threads = task->request.settings.threads,
        .env = task->request.settings.host_env,
        .work = run_method,
        .context = &running,
        .look = resume ? save_progress : NULL,
        .meanwhile = build_next,
    };
    run_job(&job, task);
    job.meanwhile = NULL;
    if (task->check.status == STATUS_FAIL && !task->method->cannot_explain &&
        !task->check.op.block) {
        replays_try(&job, &task->check);
    }
    entry = entry_write(&task->check);
    subject_close(&task->subject);
    subject_close(&task->reference);
    if (resume && !process_interrupted()) {
        resume_keep(resume, &task->check, entry);
    }
    return entry;
}
