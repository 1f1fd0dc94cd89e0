#include "sweeps/vector_check.h"

#include "oracle/format/value.h"
#include "oracle/reference/flags.h"
#include "oracle/reference/ulps.h"
#include "subjects/vector_file.h"
#include "sweeps/cause/causes.h"
#include "sweeps/judge/unjudged.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BATCH = 1 << 14 };

struct case_batch {
    size_t n;
    struct vector cases[BATCH];
    struct flagged answers[BATCH];
};

struct stream {
    struct worker_status *status;
    int fd;
    off_t start; /* Negative if it cannot be read again. */
    bool tiny_before;
    struct vector_reader reader;
    struct unjudged unjudged;
    uint64_t optional_inexact[2]; /* Lines without the flag where it is optional, and with it. */
    struct case_batch batches[2];
};

static void add_batch(struct stream *s, const struct case_batch *batch, struct check *check,
                      bool flagged) {
    const bool measured = ulps_measured(&check->op, &check->contract);
    for (size_t i = 0; i < batch->n; i++) {
        const struct vector *v = &batch->cases[i];
        const struct flagged *a = &batch->answers[i];
        const struct example example = {v->input, v->result, .expected = a->expected};
        struct finding *finding = &check->findings[FINDING_FLAGS];
        check->cases += example_digest(&(struct example){.input = v->input});
        if (a->expected.rule == EXPECT_OPEN) {
            check->tally.unjudged++;
            unjudged_add(&s->unjudged, check, v->input, v->result);
        }
        s->optional_inexact[v->flags & FLAG_INEXACT] += a->optional == FLAG_INEXACT;
        const uint64_t before = check->tally.mismatches;
        if (v->result != a->expected.bits || measured) {
            tally_judge(&check->tally, &check->op, &check->contract, &example);
        }
        if (check->tally.mismatches && !before) {
            text_set(check_note(check), "the first wrong result is on line %" PRIu64, v->line);
        }
        if (check->tally.mismatches != before || !flagged ||
            !((v->flags ^ a->flags) & ~(uint64_t)a->optional)) {
            continue;
        }
        check->tally.digest +=
            example_digest(&(struct example){v->input, ~v->flags, .expected = a->expected});
        if (!finding->count++) {
            text_set(&finding->text, "line %" PRIu64 " has the flags %s, but should have %s",
                     v->line, flags_text((unsigned)v->flags).text, flags_text(a->flags).text);
            finding->shows = SHOWS_RESULT;
            finding->example = example;
            vector_write(&check->op, v, finding->line.text)[-1] = '\0';
        }
    }
    check->tally.inputs += batch->n;
    s->status->done = s->reader.bytes;
}

/* One thread reads the next batch while the others answer this one. */
static bool judge(struct stream *s, struct check *check, bool stop_early, struct message *error) {
    s->reader = (struct vector_reader){check->op, .fd = s->fd};
    bool ok = vector_read(&s->reader, s->batches[0].cases, BATCH, &s->batches[0].n, error);
    const bool flagged = vector_has_flags(&s->reader);
    for (size_t turn = 0; ok && s->batches[turn % 2].n && !(stop_early && check_mismatches(check));
         turn++) {
        struct case_batch *batch = &s->batches[turn % 2];
        struct case_batch *next = &s->batches[1 - turn % 2];
#pragma omp parallel
        {
#pragma omp single nowait
            ok = vector_read(&s->reader, next->cases, BATCH, &next->n, error);
#pragma omp for schedule(dynamic, 256)
            for (size_t i = 0; i < batch->n; i++) {
                const struct input input = batch->cases[i].input;
                batch->answers[i] =
                    flagged ? flags_answer(&check->op, &check->contract, input, s->tiny_before)
                            : (struct flagged){
                                  .expected = direct_expected(&check->op, &check->contract, input)};
            }
        }
        add_batch(s, batch, check, flagged);
    }
    return ok;
}

static bool fits(const struct check *seen, const struct contract *c) {
    struct example examples[TALLY_EXAMPLES];
    bool all = true;
    for (size_t i = 0, n = tally_examples(&seen->tally, examples); all && i < n; i++) {
        const struct expected expected = direct_expected(&seen->op, c, examples[i].input);
        all = expected.rule != EXPECT_OPEN &&
              ulps_passes(&seen->op, c, examples[i].input, expected, examples[i].got);
    }
    return all;
}

static void diagnose_file(struct stream *s, struct check *check) {
    size_t count = 0;
    struct contract *candidates = causes_list(&check->op, &check->contract, &count);
    struct check *again = allocate(1, sizeof *again);
    struct message unused;
    for (const struct contract *c = candidates; c < candidates + count && !check->diagnosed; c++) {

        if (!fits(check, c) || !fits(again, c) || lseek(s->fd, s->start, SEEK_SET) < 0) {
            continue;
        }
        *again = (struct check){.op = check->op, .contract = *c};
        check->cause = *c;
        check->diagnosed = judge(s, again, true, &unused) && !check_mismatches(again) &&
                           again->tally.inputs == check->tally.inputs;
    }
    if (check->diagnosed) {
        check->summary = causes_describe(&check->contract, &check->cause);
    } else {
        text_set(&check->summary, "%s",
                 s->start < 0 ? "none was sought: that takes a file, which can be read again"
                              : "no single cause: no contract gives every one of its lines");
    }
    free(again);
    free(candidates);
}

static void settle(struct stream *s, struct check *check) {
    const bool flagged = vector_has_flags(&s->reader);
    check->coverage =
        text_word("vectors%s", flagged && flags_defined(&check->contract) ? ", with flags" : "");
    if (flagged && !flags_defined(&check->contract)) {
        text_set(check_note(check),
                 "the flags were not judged: IEEE 754 gives none for this contract");
    }
    if (s->reader.titles) {
        text_set(check_note(check),
                 "%" PRIu64 " line%s of words before the first case %s taken for a header",
                 s->reader.titles, s->reader.titles > 1 ? "s" : "",
                 s->reader.titles > 1 ? "were" : "was");
    }
    if (s->optional_inexact[0] && s->optional_inexact[1]) {
        text_set(check_note(check), "where inexact is optional, %s lines have it and %s do not",
                 text_count(s->optional_inexact[1]).text, text_count(s->optional_inexact[0]).text);
    }
    if (!check_mismatches(check)) {
        unjudged_note(&s->unjudged, check);
    }
    check->status = check_mismatches(check)                       ? STATUS_FAIL
                    : check->tally.inputs > check->tally.unjudged ? STATUS_PASS
                                                                  : STATUS_ERROR;
    text_set(&check->reason, "%s", check->status == STATUS_ERROR ? NOTHING_JUDGED : "");
    s->status->settled = true;
    if (check->tally.mismatches) {
        status_set_stage(s->status, "diagnosis", s->status->total);
        diagnose_file(s, check);
    }
}

void vector_check(struct worker *worker, const char *path, bool tiny_before, struct check *check) {
    struct stream *s = allocate(1, sizeof *s);
    struct message error;
    struct stat status = {0};
    s->status = worker->status;
    s->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    s->tiny_before = tiny_before;
    bool ok = (s->fd >= 0 && fstat(s->fd, &status) == 0) ||
              fail(&error, "cannot read it: %s", strerror(errno));
    s->start = S_ISREG(status.st_mode) ? lseek(s->fd, 0, SEEK_CUR) : -1;
    status_set_stage(worker->status, "vectors", (uint64_t)status.st_size);
    check->oracle = text_word("direct");
    ok = ok && (!isatty(s->fd) || fail(&error, "it is a terminal; pipe the vectors in")) &&
         judge(s, check, false, &error) && (check->tally.inputs || fail(&error, "it has no cases"));
    if (ok) {
        settle(s, check);
    } else {
        text_set(&error, "%s: %s", strcmp(path, "-") ? path : "standard input", error.text);
        check->note_count = 0;
        worker_report(worker, OUTCOME_ERROR, &error);
    }
    free(s);
}
