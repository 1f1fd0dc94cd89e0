#include "runner/job.h"

#include "runner/postmortem.h"

#include <stdlib.h>
#include <string.h>

/* Wrong results that were seen make a failure, however the check ends. */
static void end_early(struct check *check, enum status otherwise, const char *reason) {
    check->stopped = true;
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
    check->summary.text[0] = '\0';
    check->exhaustive = check->diagnosed = false;
}

/* Returns whether to run the check again, with shorter calls. */
static bool record_death(const struct job *job, const struct check *asked,
                         const struct worker_report *report, struct check *check) {
    struct message reason;
    if (!report->finished && report->suspect < 0) {
        check->status = STATUS_ERROR;
        text_set(&check->reason,
                 "the worker %s outside any call to the subject, which may have "
                 "overwritten its memory",
                 report->how.text);
        return false;
    }
    if (report->status.loading && report->exited) {
        text_set(&reason, "the subject %s instead of loading", report->how.text);
        end_early(check, STATUS_ERROR, reason.text);
        return false;
    }
    const struct postmortem found = postmortem(job, asked, report);
    const bool stalled = report->ending == ENDED_HANG;
    if (stalled && process_interrupted()) {
        end_early(check, STATUS_INCOMPLETE, "interrupted while a stall was being looked into");
    } else if (found.blame == BLAME_SLOWNESS) {
        job->subject->longest_call = found.longest_call;
        return true;
    } else if (found.blame == BLAME_NOBODY) {
        text_set(
            &reason,
            "%s. On a busy machine, raise --timeout; if it is not thread-safe, use --threads 1",
            found.finding.text.text);
        end_early(check, STATUS_INCOMPLETE, reason.text);
    } else {
        check->status = STATUS_FAIL;
        check->stopped = true;
        check->findings[stalled ? FINDING_HANG : FINDING_CRASH] = found.finding;
    }
    return false;
}

static bool record_ending(const struct job *job, const struct check *asked,
                          const struct worker_report *report, struct check *check) {
    struct message reason;
    switch (report->ending) {
    case ENDED_WELL:
        break;
    case ENDED_CRASH:
    case ENDED_HANG:
        return record_death(job, asked, report, check);
    case ENDED_INTERRUPT:
        check->stopped = true;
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
    const double began = process_clock();
    for (bool again = true; again;) {
        struct worker_report *report = supervise(job, check);
        struct check *found = memcpy(allocate(1, sizeof *found), &report->check, sizeof *found);
        again = record_ending(job, check, report, found);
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
    if (check->status == STATUS_FAIL && !check->coverage.text[0]) {
        check->coverage = text_word("stopped early");
    }
    check->seconds += process_clock() - began;
}
