#include "runner/postmortem.h"

#include "oracle/format/value.h"
#include "oracle/reference/direct.h"
#include "runner/replays.h"
#include "sweeps/blocks/block_call.h"

#include <string.h>

/* Part of a domain, run in order on one thread, `step` inputs at a time. */
struct search {
    struct domain domain;
    struct range range;
    enum host_env env;
    size_t step;
    bool fills_vector; /* A lone input is repeated, to reach the code for a whole vector. */
    double patience;   /* If set, it gives up after so many seconds. */
};

static bool call_elements(struct worker *worker, const struct search *search, struct range range) {
    enum { VECTOR = 256 };
    const size_t copies = search->fills_vector ? VECTOR : 1;
    struct batch inputs = batch_make(&worker->subject->op, MAX_OF(range.count, copies));
    domain_fill(&search->domain, range, &inputs);
    while (inputs.n < copies) {
        batch_set_input(&inputs, inputs.n++, batch_input(&inputs, 0));
    }
    memset(inputs.expected, 0, inputs.n * inputs.op.result->size); /* Nothing is judged here. */
    const bool called = worker_call_batch(worker, 0, search->env, &inputs);
    batch_free(&inputs);
    return called;
}

static bool call_blocks(struct worker *worker, const struct search *search, struct range range) {
    struct blocks blocks = blocks_make(&worker->subject->op, range.count);
    struct block_results unused;
    bool called = true;
    for (uint64_t at = 0; called && at < range.count; at += blocks.count) {
        blocks_fill(&search->domain, (struct range){range.first + at, range.count - at}, &blocks);
        called = block_call(worker, 0, search->env, &blocks, &unused);
    }
    blocks_free(&blocks);
    return called;
}

static void search_work(struct worker *worker, const void *context, struct check *check) {
    const struct search *search = context;
    (void)check;
    const uint64_t end = search->range.first + search->range.count;
    const double began = process_clock();

    status_set_stage(worker->status, "finding the input", search->range.count);
    for (uint64_t at = search->range.first; at < end; at += search->step) {
        const struct range batch = {at, MIN_OF(search->step, end - at)};
        worker->status->slots[0].range = batch;
        if (!(worker->subject->op.block ? call_blocks(worker, search, batch)
                                        : call_elements(worker, search, batch))) {
            break;
        }
        worker->status->done += batch.count;
        if (search->patience > 0 && process_clock() - began > search->patience) {
            break;
        }
    }
}

/* If the subject dies again, shrinks the range to the call in which it did. `*done` is how many
 * inputs it got through. */
static bool narrow(const struct job *job, const struct check *check, struct search *search,
                   size_t step, uint64_t *done) {
    search->step = step;
    struct worker_report *report =
        supervise(&(struct job){job->subject, 1, job->env, search_work, .context = search}, check);
    const struct range last = report->status.slots[0].range;
    const bool died = last.count && (report->ending == ENDED_CRASH || report->ending == ENDED_HANG);
    if (died) {
        search->range = last;
    }
    *done = report->status.done;
    supervisor_free(report);
    return died;
}

/* From the lowest input that any thread had in hand to the highest. */
static struct search in_hand(const struct job *job, const struct worker_report *report) {
    struct search search = {.domain = report->status.domain, .range.first = UINT64_MAX};
    uint64_t end = 0;
    for (int i = 0; i < job->threads; i++) {
        const struct thread_status *slot = &report->status.slots[i];
        if (slot->range.count && (report->ending != ENDED_HANG || i == report->suspect)) {
            search.range.first = MIN_OF(search.range.first, slot->range.first);
            search.env = MAX_OF(search.env, slot->env);
            end = MAX_OF(end, slot->range.first + slot->range.count);
        }
    }
    search.range.count = end ? end - search.range.first : 0;
    return search;
}

static void blame(struct finding *finding, const struct check *check, struct input input) {
    finding->shows = SHOWS_INPUT;
    finding->example = (struct example){input, .expected.rule = EXPECT_OPEN};
    if (!check->op.has_reference) {
        finding->example.expected = direct_expected(&check->op, &check->contract, input);
    }
}

static void describe_block(const struct search *search, const char *otherwise,
                           struct finding *finding) {
    const struct operation *op = &search->domain.op;
    const struct format *scale = operand_format(op, OPERAND_SCALES);
    if (otherwise) {
        text_add(&finding->text, " among %s blocks, but not again %s",
                 text_count(search->range.count).text, otherwise);
        return;
    }
    struct blocks blocks = blocks_make(op, 1);
    blocks_fill(&search->domain, search->range, &blocks);
    uint64_t maximum = 0;
    for (size_t i = 0; i < op->block_size; i++) {
        maximum =
            MAX_OF(maximum, bits_load(blocks.in, op->source->size, i) & ~format_sign(op->source));
    }
    text_add(&finding->text, " on a block whose %s is %s", op->narrows ? "maximum" : "scale",
             op->narrows ? value_text(op->source, maximum).text
                         : value_text(scale, bits_load(blocks.scales, scale->size, 0)).text);
    blocks_free(&blocks);
}

/* Names the one input that the search has come down to, or else the inputs that remain. */
static void describe_search(const struct job *job, const struct check *check,
                            const struct search *search, const char *otherwise,
                            struct finding *finding) {
    const struct input first =
        check->op.block ? (struct input){0} : domain_at(&search->domain, search->range.first);
    if (check->op.block) {
        describe_block(search, otherwise, finding);
    } else if (otherwise) {
        text_add(&finding->text, " among the %s inputs from %s, but not again %s",
                 text_count(search->range.count).text, value_operands(&check->op, first).text,
                 otherwise);
    } else {
        blame(finding, check, first);
        finding->example.shows_alone = replays_die(job, check, first, search->env);
        text_add(&finding->text, " on the input %s%s", value_input(&check->op, first).text,
                 finding->example.shows_alone ? "" : ", after the inputs before it");
    }
    if (search->env != HOST_OWN) {
        finding->host_env = host_env_names[search->env];
        text_add(&finding->text, ", with --host-env %s", finding->host_env);
    }
}

static const char no_one_input[] = "on any one of them alone";

static void examine_crash(const struct job *job, const struct check *check, struct search *search,
                          struct finding *finding) {
    uint64_t done = 0;
    if (!narrow(job, check, search, subject_batch(job->subject), &done)) {
        describe_search(job, check, search,
                        check->op.is_stochastic
                            ? "with other random bits"
                            : "on one thread. If it is not thread-safe, use --threads 1",
                        finding);
        return;
    }
    if (job->subject->foreign) {
        narrow(job, check, search, MIN_OF(1024, subject_batch(job->subject)),
               &done); /* Its calls are slow, and its batches are long. */
    }
    search->fills_vector = job->subject->array;
    const bool alone = narrow(job, check, search, 1, &done);
    describe_search(job, check, search, alone ? NULL : no_one_input, finding);
}

/* Whether a new worker also stalls on some other input, picked at random. */
static bool stalls_elsewhere(const struct job *job, const struct check *check,
                             const struct search *search) {
    const uint64_t count = search->domain.count;
    if (count < 2) {
        return false;
    }
    const uint64_t offset = 1 + bits_random(search->domain.seed, 0) % (count - 1);
    struct search other = *search;
    uint64_t done = 0;
    other.range = (struct range){(search->range.first + offset) % count, 1};
    return narrow(job, check, &other, 1, &done);
}

/* A stall is a hang only if it comes again, and if the subject's pace does not account for it. */
static void examine_stall(const struct job *job, const struct check *check, struct search *search,
                          struct postmortem *found) {
    const uint64_t length = search->range.count;
    uint64_t done = 0;
    search->patience = job->subject->timeout / 2;
    const bool stalls_on_one = narrow(job, check, search, 1, &done);
    if (stalls_on_one && done == 0 && stalls_elsewhere(job, check, search)) {
        /* It may only be compiling itself or filling a table, as in a slow load. */
        found->blame = BLAME_NOBODY;
        text_add(&found->finding.text, " in its first call, on each of two inputs, so it may need "
                                       "a longer --timeout to start");
        return;
    }
    if (stalls_on_one) {
        describe_search(job, check, search, NULL, &found->finding);
        return;
    }
    const size_t limit = job->subject->longest_call;
    if (done > 0 && done < length && limit != 1) {
        /* Calls of about an eighth of the timeout, and shorter than they were. */
        const uint64_t fits = MIN_OF(done / 4, limit ? limit / 2 : length);
        found->blame = BLAME_SLOWNESS;
        found->longest_call = bits_one(MAX_OF(bits_length(fits), 1) - 1);
        return;
    }
    search->patience = 0;
    if (!narrow(job, check, search, length, &done)) {
        found->blame = BLAME_NOBODY;
        describe_search(job, check, search, "on one thread", &found->finding);
        return;
    }
    search->fills_vector = true;
    const bool alone = narrow(job, check, search, 1, &done);
    describe_search(job, check, search, alone ? NULL : no_one_input, &found->finding);
}

static bool stalls_again(const struct job *job, const struct check *asked) {
    struct job again = *job;
    again.look = NULL;
    struct worker_report *report = supervise(&again, asked);
    const bool stalled = report->ending == ENDED_HANG;
    supervisor_free(report);
    return stalled;
}

/* Whether the reference, on its own, dies on the inputs that were in hand. */
static bool reference_dies(const struct job *job, const struct check *check, struct search search) {
    const struct job alone = {job->subject->reference, .threads = 1};
    uint64_t done = 0;
    search.env = HOST_OWN;
    return narrow(&alone, check, &search, subject_batch(job->subject), &done);
}

/* One thread may crash in the subject while another is in the reference. */
static bool is_in_reference(const struct job *job, const struct worker_report *report,
                            const struct search *search) {
    if (!job->subject->reference) {
        return false;
    }
    if (report->ending == ENDED_HANG) {
        return report_suspects_reference(report);
    }
    if (!search->range.count) {
        return report->status.slots[0].in_reference;
    }
    bool any_in_subject = false;
    for (int i = 0; i < job->threads; i++) {
        any_in_subject |=
            report->status.slots[i].range.count && !report->status.slots[i].in_reference;
    }
    return !any_in_subject || reference_dies(job, &report->check, *search);
}

struct postmortem postmortem(const struct job *whole, const struct task *task,
                             const struct worker_report *report) {
    const struct check *check = &report->check;
    struct search search = in_hand(whole, report);
    struct postmortem found = {BLAME_SUBJECT, is_in_reference(whole, report, &search),
                               .finding = {.count = 1}};
    struct finding *finding = &found.finding;
    struct job suspect = *whole;
    if (found.in_reference && whole->subject->reference) {
        suspect = (struct job){whole->subject->reference, .threads = 1};
    }
    const struct job *job = &suspect;
    search.env = found.in_reference ? HOST_OWN : search.env;
    text_set(&finding->text, "%s %s",
             whole->subject->reference && !found.in_reference ? "the subject" : "it",
             report->how.text);
    if (search.range.count && report->ending == ENDED_HANG) {
        examine_stall(job, check, &search, &found);
        return found;
    }
    if (search.range.count) {
        examine_crash(job, check, &search, finding);
        return found;
    }
    text_add(&finding->text, " %s", report->status.doing.text);
    if (report->ending != ENDED_HANG) {
        return found;
    }
    if (task->method->describe_hang) {
        task->method->describe_hang(job->subject, &report->status.slots[report->suspect], check,
                                    finding);
    } else if (!stalls_again(whole, &task->check)) {
        found.blame = BLAME_NOBODY;
        text_add(&finding->text, ", but not again");
    }
    return found;
}
