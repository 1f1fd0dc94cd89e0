#include "cli/job.h"

#include "cli/postmortem.h"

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
    check->seconds += process_clock() - began;
    supervisor_free(remains);
}
