#include "sweeps/patterns/describe.h"

#include "sweeps/inputs/readable.h"
#include "sweeps/inputs/scales.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/marks.h"
#include "sweeps/reference.h"

#include <stdlib.h>

/* A share of at most this many inputs is sampled whole. */
enum { SMALL = 1 << 17 };

/* A thirtieth of the calls, or fewer, unless they are few. */
static struct call_set calls_to_sample(const struct call_set *wrong_calls) {
    const size_t least = MAX_OF((1 << 19) / wrong_calls->unit, 16);
    const size_t most = MIN_OF(MAX_OF(wrong_calls->units / 32, least), 1024);
    struct call_set calls = call_set_spread(wrong_calls, most);
    if (calls.range.count <= SMALL) {
        call_set_add(&calls, calls.range);
    }
    return calls;
}

/* Runs a batch that is no part of the sweep, and samples its results. */
static bool sample_batch(const struct rerun *rerun, struct batch *batch, bool is_readable) {
    const size_t most = (size_t)2 * SLICE;
    const struct oracle *oracle = rerun->sweep.oracle;
    struct worker *worker = rerun->worker;
    text_set(&worker->status->doing, "on a sample of inputs, in the search for patterns");
    if (!reference_fill_apart(worker, batch)) {
        return false;
    }
    oracle_answer(oracle, batch);
    if (batch->n && !worker_call_apart(worker, HOST_OWN, batch)) {
        return false;
    }
    for (size_t at = 0; at < batch->n; at += SLICE) {
        uint8_t wrong[SLICE];
        const struct results results = {batch_slice(batch, at, MIN_OF(batch->n - at, SLICE)),
                                        worker->ports[0].out + at * batch->op.result->size,
                                        .wrong = wrong};
        judge_marks(oracle, &results.batch, results.out, wrong);
        finder_sample_beside(rerun->finder, &results, most * results.batch.n / batch->n + 1,
                             is_readable);
    }
    return true;
}

/* The part of the domain's range that a share has. */
static struct x_range x_range_of(const struct domain *domain, struct range share) {
    const struct extent extent = domain_extent(domain, share);
    struct x_range x_range = {0};
    for (size_t i = 0; i < domain->x_range.count; i++) {
        const struct interval *at = &domain->x_range.at[i];
        const struct extent common = extent_common(extent, extent_between(at->low, at->high));
        if (common.any) {
            x_range.at[x_range.count++] = (struct interval){common.low, common.high};
        }
    }
    return x_range;
}

/* Boundary inputs show where a claim stops being true, and readable ones make good examples. */
static bool sample_around(const struct rerun *rerun, struct range share) {
    const struct domain *domain = rerun->sweep.domain;
    const struct domain own = domain_within(domain, x_range_of(domain, share));
    const struct domain boundaries = domain_sample(&own);
    struct batch batch = batch_make(&domain->op, MAX_OF(boundaries.count, MOST_READABLE));
    readable_fill(&own.x_range, &batch);
    if (own.scales.count) { /* They all take the first. */
        struct domain first = own;
        first.each = batch.n + 1;
        scales_fill(&first, (struct range){0, batch.n}, &batch);
    }
    bool ran = sample_batch(rerun, &batch, true);
    if (ran && share.count > SMALL) {
        domain_fill(&boundaries, (struct range){0, boundaries.count}, &batch);
        ran = sample_batch(rerun, &batch, false);
    }
    batch_free(&batch);
    return ran;
}

bool describe_sample(const struct rerun *rerun, const struct call_set *wrong_calls,
                     struct claim *unstable) {
    struct call_set calls = calls_to_sample(wrong_calls);
    struct seen first;
    struct seen second;
    const bool ran = rerun_sample(rerun, &calls, &first) && rerun_alone(rerun, &calls, &second);
    free(calls.has);
    if (ran && (first.count != second.count || first.digest != second.digest)) {
        const bool needs_threads =
            second.count == 0 && first.count >= 16 && rerun->worker->threads > 1;
        *unstable = (struct claim){CLAIM_UNSTABLE, .number = needs_threads};
        return true;
    }
    return ran && sample_around(rerun, wrong_calls->range);
}

/* Adds the calls whose right results a new rule must see. */
static void add_needed(const struct rerun *rerun, struct call_set *calls) {
    const struct domain *domain = rerun->sweep.domain;
    const uint64_t end = calls->range.first + calls->range.count;
    const uint64_t stride = MAX_OF(calls->units / 4096, 1) * calls->unit;
    for (uint64_t at = calls->range.first; at < end; at += stride) {
        /* A call that starts in these units may run on into the next. */
        const struct range reach = {at, MIN_OF(stride + calls->unit, end - at)};
        if (finder_needs(rerun->finder, domain_extent(domain, reach))) {
            call_set_add(calls, (struct range){at, MIN_OF(stride, end - at)});
        }
    }
}

/* After the first round, a rule may not cost another long sweep. */
static uint64_t most_x_to_test(const struct domain *domain, int round) {
    if (round == 0 || domain->count <= 1 << 26) {
        return UINT64_MAX;
    }
    return domain->boundaries ? 0 : bits_mask(domain->op.source->width) / 8;
}

/* Counts the results of these calls, and leaves in them those that have some unaccounted for. */
static bool count_round(const struct rerun *rerun, struct call_set *calls, bool *same) {
    struct call_set left = call_set_make(calls->range, calls->unit);
    struct message error;
    add_needed(rerun, calls);
    bool ran = rerun_count(rerun, calls, &left);
    if (ran && !finder_end_count(rerun->finder, same, &error)) {
        ran = worker_report(rerun->worker, OUTCOME_ERROR, &error);
    }
    free(calls->has);
    *calls = left;
    return ran;
}

static bool sample_again(const struct rerun *rerun, const struct call_set *left) {
    struct call_set calls = calls_to_sample(left);
    struct seen unused;
    const bool ran = rerun_sample(rerun, &calls, &unused);
    free(calls.has);
    return ran;
}

void describe_all(const struct rerun *rerun, const struct call_set *wrong_calls) {
    struct finder *finder = rerun->finder;
    struct call_set calls = call_set_make(wrong_calls->range, wrong_calls->unit);
    memcpy(calls.has, wrong_calls->has, calls.units);
    bool ran = true;
    bool same = true;
    for (int round = 0; ran && same && round < FINDER_ROUNDS && finder_left(finder); round++) {
        ran = round == 0 || sample_again(rerun, &calls);
        const bool has_rules =
            ran && finder_propose(finder, most_x_to_test(rerun->sweep.domain, round));
        /* A sample with no wrong result came from calls that a resumed run could only suspect. */
        if (!ran || (!has_rules && (round > 0 || finder_has_wrong(finder)))) {
            break;
        }
        ran = count_round(rerun, &calls, &same);
    }
    if (ran && same) {
        finder_settle(finder);
    } else if (ran) {
        finder_settle_all(finder, &(struct claim){.kind = CLAIM_UNSTABLE});
    }
    free(calls.has);
}
