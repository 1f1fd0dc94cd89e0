#include "cli/postmortem.h"

#include "oracle/direct.h"
#include "oracle/value.h"

#include <string.h>

/* Part of a domain, run in order on one thread, `step` inputs at a time. */
struct search {
    struct domain domain;
    struct range range;
    enum host_env env;
    size_t step;
};

static void search_work(struct rig *rig, const void *context, struct check *check) {
    enum { VECTOR = 256 }; /* A lone input is repeated, to reach an array function's main loop. */
    const struct search *search = context;
    const size_t copies = search->step == 1 && rig->subject->array ? VECTOR : 1;
    struct block inputs = block_make(&check->op, search->step * copies);
    const uint64_t end = search->range.first + search->range.count;

    watch_stage(rig->watch, "finding the input", search->range.count);
    for (uint64_t at = search->range.first; at < end; at += search->step) {
        const struct range block = {at, MIN_OF(search->step, end - at)};
        domain_fill(&search->domain, block, &inputs);
        while (inputs.n < copies) {
            block_set_input(&inputs, inputs.n++, block_input(&inputs, 0));
        }
        memset(inputs.right, 0, inputs.n * check->op.result->size); /* Nothing is judged here. */
        rig->watch->slots[0].range = block;
        if (!rig_call_block(rig, 0, search->env, &inputs)) {
            break;
        }
        rig->watch->done += block.count;
    }
    block_free(&inputs);
}

/* If the subject dies again, shrinks the range to the call in which it did. */
static bool narrow(const struct job *job, const struct check *check, struct search *search,
                   size_t step) {
    search->step = step;
    struct remains *remains =
        supervise(&(struct job){job->subject, 1, job->env, search_work, search, NULL}, check);
    const struct range last = remains->watch.slots[0].range;
    const bool died =
        last.count && (remains->ending == ENDED_CRASH || remains->ending == ENDED_HANG);
    search->range = died ? last : search->range;
    supervisor_free(remains);
    return died;
}

/* From the lowest input that any thread had in hand to the highest. */
static struct search in_hand(const struct job *job, const struct remains *remains) {
    struct search search = {.domain = remains->watch.domain, .range.first = UINT64_MAX};
    uint64_t end = 0;
    for (int i = 0; i < job->threads; i++) {
        const struct watch_slot *slot = &remains->watch.slots[i];
        if (slot->range.count && (remains->ending != ENDED_HANG || i == remains->suspect)) {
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
    finding->example = (struct example){input, 0, direct_want(&check->op, &check->contract, input)};
}

static void describe_sweep(const struct job *job, const struct remains *remains,
                           struct search *search, struct finding *finding) {
    const struct check *check = &remains->check;

    const bool recurs =
        remains->ending == ENDED_HANG || narrow(job, check, search, job->subject->batch);
    if (recurs && job->subject->foreign && remains->ending == ENDED_CRASH) {
        narrow(job, check, search, 1024); /* Its calls are slow, and its blocks are long. */
    }
    const bool alone = recurs && narrow(job, check, search, 1);
    const struct input first = domain_at(&search->domain, search->range.first);
    finding->host_env = search->env ? host_env_names[search->env] : NULL;
    if (alone) {
        text_add(&finding->text, " on the input %s", value_input(&check->op, first).text);
        blame(finding, check, first);
    } else {
        text_add(&finding->text, " among the %s inputs from %s, but not again %s",
                 text_count(search->range.count).text, value_operands(&check->op, first).text,
                 recurs ? "on any one of them alone"
                        : "on one thread. If it is not thread-safe, use --threads 1");
    }
    if (finding->host_env) {
        text_add(&finding->text, ", with --host-env %s", finding->host_env);
    }
}

struct finding postmortem(const struct job *job, const struct remains *remains) {
    const struct check *check = &remains->check;
    struct finding finding = {.count = 1};
    struct search search = in_hand(job, remains);
    text_set(&finding.text, "it %s", remains->how.text);
    if (search.range.count) {
        describe_sweep(job, remains, &search, &finding);
        return finding;
    }
    text_add(&finding.text, " %s", remains->watch.doing.text);
    /* Only a hang says which of several threads was at fault. */
    if (check->op.kind == OPERATION_ATOMIC_ADD && remains->ending == ENDED_HANG &&
        !job->subject->foreign && !remains->watch.loading) {
        const struct input input = remains->watch.slots[remains->suspect].input;
        text_add(&finding.text, ", adding %s to a cell that held %s",
                 value_text(check->op.source, input.x[1]).text,
                 value_text(check->op.source, input.x[0]).text);
        blame(&finding, check, input);
    }
    return finding;
}
