/* The method for a file of vectors, which is judged as a stream by the direct tier. A cause is
 * sought only in a file that can be read again. */
#include "methods/method.h"
#include "oracle/format/value.h"
#include "oracle/reference/flags.h"
#include "oracle/reference/ulps.h"
#include "subjects/vector_file.h"
#include "sweeps/cause/search.h"
#include "sweeps/judge/unjudged.h"
#include "sweeps/patterns/stored.h"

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
    struct vector_reader reader;
    struct unjudged unjudged;
    FILE *copy; /* If the file cannot be read again, its wrong lines and a few right ones. */
    uint64_t right_copied;
    uint64_t optional_raised; /* Lines where inexact is optional, and that have it; */
    uint64_t optional_clear;  /* and those that do not. */
    struct case_batch batches[2];
};

/* Patterns are found from a second reading, so what cannot be read again is copied from its first
 * wrong line on. */
static void copy_line(struct stream *s, const struct check *check, const struct vector *v,
                      bool is_wrong) {
    enum { MOST_RIGHT = 1 << 18 };
    char line[VECTOR_LINE];
    if (is_wrong && check->tally.mismatches == 1) {
        s->copy = tmpfile();
    }
    if (s->copy && (is_wrong || s->right_copied++ < MOST_RIGHT)) {
        const struct vector without_flags = {v->input, .result = v->result};
        fwrite(line, 1, (size_t)(vector_write(&check->op, &without_flags, line) - line), s->copy);
    }
}

static void add_batch(struct stream *s, const struct case_batch *batch, struct check *check,
                      bool flagged) {
    const bool measured = ulps_measured(&check->op, &check->contract);
    for (size_t i = 0; i < batch->n; i++) {
        const struct vector *v = &batch->cases[i];
        const struct flagged *a = &batch->answers[i];
        const struct example example = {v->input, v->result, .expected = a->expected};
        struct finding *finding = &check->findings[FINDING_FLAGS];
        check->cases += example_digest(&(struct example){.input = v->input});
        check->tally.unjudged += expected_is_unjudged(a->expected.rule);
        if (a->expected.rule == EXPECT_OPEN) {
            unjudged_add(&s->unjudged, check, v->input, v->result);
        }
        if (a->optional == FLAG_INEXACT && (v->flags & FLAG_INEXACT)) {
            s->optional_raised++;
        } else if (a->optional == FLAG_INEXACT) {
            s->optional_clear++;
        }
        const uint64_t before = check->tally.mismatches;
        if (v->result != a->expected.bits || measured) {
            tally_judge(&check->tally, &check->op, &check->contract, &example);
        }
        if (s->start < 0) {
            copy_line(s, check, v, check->tally.mismatches != before);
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
    const bool flagged = vector_has_flags(&s->reader) && flags_defined(&check->contract);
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
                    flagged ? flags_answer(&check->op, &check->contract, input)
                            : (struct flagged){
                                  .expected = direct_expected(&check->op, &check->contract, input)};
            }
        }
        add_batch(s, batch, check, flagged);
    }
    return ok;
}

/* Whether the whole file passes under a contract, with as much of it judged as before. */
static bool holds(struct stream *s, struct cause_search *search, const struct contract *c) {
    const struct check *check = search->check;
    struct check *again = allocate(1, sizeof *again);
    struct message unused;
    *again = (struct check){.op = check->op, .contract = *c};
    const bool passed = lseek(s->fd, s->start, SEEK_SET) >= 0 && judge(s, again, true, &unused) &&
                        !check_mismatches(again) && again->tally.inputs == check->tally.inputs;
    const bool hides =
        again->tally.unjudged > check->tally.unjudged && !cause_may_leave_open(check, c);
    cause_search_learn_tally(search, &again->tally);
    free(again);
    return passed && !hides;
}

static bool read_again(void *context, uint64_t first, struct example *examples, size_t *count) {
    struct stream *s = context;
    struct vector *cases = s->batches[0].cases;
    struct message unused;
    if (first == 0) {
        s->reader = (struct vector_reader){s->reader.op, .fd = s->copy ? fileno(s->copy) : s->fd};
        if (lseek(s->reader.fd, s->copy ? 0 : s->start, SEEK_SET) < 0) {
            return false;
        }
    }
    if (!vector_read(&s->reader, cases, SLICE, count, &unused)) {
        return false;
    }
    for (size_t i = 0; i < *count; i++) {
        examples[i] = (struct example){cases[i].input, .got = cases[i].result};
    }
    return true;
}

static void diagnose_file(struct stream *s, struct check *check) {
    if (s->start < 0) {
        text_set(check_note(check),
                 "no cause was sought: that takes a file, which can be read again");
        if (s->copy && fflush(s->copy) == 0) {
            stored_patterns(&(struct store){s, read_again, .has_right_results = false}, check);
        }
        return;
    }
    struct cause_search search = cause_search_open(check);
    const struct contract *candidate = cause_search_next(&search);
    while (candidate && !holds(s, &search, candidate)) {
        candidate = cause_search_next(&search);
    }
    if (candidate) {
        cause_name(check, candidate);
    } else {
        check->observed = OBSERVED_NO_FIT;
        text_set(&check->summary, "no contract gives every one of its lines");
    }
    stored_patterns(&(struct store){s, read_again, .has_right_results = true}, check);
    cause_search_close(&search);
}

static void settle(struct stream *s, struct check *check) {
    const bool flagged = vector_has_flags(&s->reader);
    const bool judged_flags = flagged && flags_defined(&check->contract);
    check->coverage.reach = REACH_ALL;
    if (judged_flags) {
        check->coverage.label = "vectors, with flags";
        coverage_add_extra(&check->coverage, "flags");
    } else if (flagged) {
        text_set(check_note(check),
                 "the flags were not judged: IEEE 754 gives none for this contract");
    }
    if (s->reader.titles) {
        text_set(check_note(check),
                 "%" PRIu64 " line%s of words before the first case %s taken for a header",
                 s->reader.titles, s->reader.titles > 1 ? "s" : "",
                 s->reader.titles > 1 ? "were" : "was");
    }
    if (s->optional_clear && s->optional_raised) {
        text_set(check_note(check), "where inexact is optional, %s lines have it and %s do not",
                 text_count(s->optional_raised).text, text_count(s->optional_clear).text);
    }
    if (check_mismatches(check)) {
        check->status = STATUS_FAIL;
    } else if (check->contract.flags && !judged_flags) {
        check->status = STATUS_ERROR;
        text_set(&check->reason, "--flags was given, but %s",
                 flagged ? "IEEE 754 gives none for this contract" : "the lines have no flags");
    } else if (check->tally.inputs > check->tally.unjudged) {
        unjudged_note(&s->unjudged, check);
        check->status = STATUS_PASS;
    } else {
        check->status = STATUS_ERROR;
        text_set(&check->reason, NOTHING_JUDGED);
    }
    s->status->settled = true;
    if (check->tally.mismatches) {
        status_set_stage(s->status, "diagnosis", s->status->total);
        diagnose_file(s, check);
    }
}

/* A path of "-" is standard input. */
static bool judge_file(struct stream *s, const char *path, struct check *check,
                       struct message *error) {
    struct stat status;
    s->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (s->fd < 0 || fstat(s->fd, &status) != 0) {
        return fail(error, "cannot read it: %s", strerror(errno));
    }
    if (isatty(s->fd)) {
        return fail(error, "it is a terminal; pipe the vectors in");
    }
    s->start = S_ISREG(status.st_mode) ? lseek(s->fd, 0, SEEK_CUR) : -1;
    status_set_stage(s->status, "vectors", (uint64_t)status.st_size);
    if (!judge(s, check, false, error)) {
        return false;
    }
    if (!check->tally.inputs) {
        return fail(error, "it has no cases");
    }
    return true;
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    const char *path = request->spec.text;
    struct stream *s = allocate(1, sizeof *s);
    struct message error;
    s->status = worker->status;
    check->oracle = text_word("direct");
    if (judge_file(s, path, check, &error)) {
        settle(s, check);
    } else {
        text_set(&error, "%s: %s", strcmp(path, "-") ? path : "standard input", error.text);
        check->note_count = 0;
        worker_report(worker, OUTCOME_ERROR, &error);
    }
    if (s->copy) {
        fclose(s->copy);
    }
    free(s);
}

static bool serves(const struct request *request) {
    return option(&request->options, OPTION_VECTORS) != NULL;
}

/* An example is replayed by its result, and wrong flags by piping their line in again. */
static void set_replay(struct request *request, struct replay *replay) {
    struct strings words = {0};
    options_repeat(&request->options, GROUP_CONTRACT, &words);
    replay->options = request_keep_line(request, &words);
    strings_cut(&words, text_word("check %s --vectors -", operation_name(&request->op).text).text,
                " ");
    options_repeat(&request->options, GROUP_CONTRACT, &words);
    replay->rerun = request_keep_line(request, &words);
    replay->by_result = true;
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    if (request->op.kind == OPERATION_SCALED) {
        return fail(error, "%s", SCALES_HAVE_NO_VECTORS);
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option(&request->options, id) &&
            (option_row(id).group & (GROUP_PLACE | GROUP_INPUTS))) {
            return fail(error, "--%s does not go with --vectors, which judges every line",
                        option_name(id));
        }
    }
    check->coverage =
        (struct coverage){INPUTS_LISTED, x_range_whole(request->op.source), .label = "vectors"};
    check->effort = NULL;
    set_replay(request, &check->replay);
    return true;
}

const struct method vectors_method = {
    .serves = serves,
    .plan = plan,
    .run = run,
    .cannot_split = "a file of vectors is one stream, which cannot be split or resumed",
    .cannot_explain = "explain takes a result with --got, not --vectors",
};
