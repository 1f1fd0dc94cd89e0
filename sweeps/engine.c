#include "sweeps/engine.h"

#include "oracle/function.h"
#include "oracle/ulps.h"
#include "oracle/value.h"
#include "sweeps/lanes.h"
#include "sweeps/listed.h"
#include "sweeps/ordered.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Threads take chunks in ascending order, and run each in blocks of one call. */
enum { CHUNKS = 1024, LARGEST_CHUNK = 1 << 22 };

static const double SLICE_SECONDS = 0.1;

struct thread {
    struct rig *rig;
    const struct sweep *sweep;
    int number;
    struct ordered ordered;
    struct block block;
    struct tally tallies[HOST_COUNT]; /* For the chunk in hand. */
};

static bool is_ordered(const struct sweep *sweep) {
    return sweep->oracle && sweep->oracle->tier == TIER_STEPS && !sweep->domain->boundaries &&
           !sweep->oracle->audits;
}

static bool run_ordered(struct thread *t, struct range block, enum host_env env) {
    const struct subject *subject = t->rig->subject;
    const struct port *port = &t->rig->ports[t->number];
    const struct everyfloat_call call = {port->out,
                                         {subject->takes_ranges ? NULL : port->x[0]},
                                         block.count,
                                         .first = domain_at(t->sweep->domain, block.first).x[0]};
    if (call.x[0]) {
        lanes_count_up(call.x[0], subject->op.source->size, call.n, call.first, 0);
    }
    if (subject->may_skip) {
        ordered_poison(&t->ordered, call.first, call.n, call.out);
    }
    if (!rig_call(t->rig, t->number, env, &call)) {
        return false;
    }
    ordered_judge(&t->ordered, call.first, call.n, call.out, &t->tallies[env]);
    return true;
}

static bool run_listed(struct thread *t, enum host_env env) {
    if (!rig_call_block(t->rig, t->number, env, &t->block)) {
        return false;
    }
    if (t->sweep->oracle) {
        listed_judge(t->sweep->oracle, &t->block, t->rig->ports[t->number].out, &t->tallies[env]);
    }
    return true;
}

static bool answer_block(struct thread *t, struct range block) {
    const struct oracle *oracle = t->sweep->oracle;
    struct message error;
    domain_fill(t->sweep->domain, block, &t->block);
    if (!oracle) { /* Outputs are then poisoned as they are for an unjudged input. */
        memset(t->block.right, 0, block.count * t->block.op.result->size);
        return true;
    }
    oracle_answer(oracle, &t->block);
    if (oracle->audits && !oracle_audit(oracle, &t->block, &error)) {
        return rig_report(t->rig, OUTCOME_ERROR, &error);
    }
    return true;
}

static bool run_block(struct thread *t, struct range block) {
    const struct sweep *sweep = t->sweep;
    const bool ordered = is_ordered(sweep);
    t->rig->watch->slots[t->number].range = block;
    if (!ordered && !answer_block(t, block)) {
        return false;
    }
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        if (sweep->tallies[env] && !(ordered ? run_ordered(t, block, env) : run_listed(t, env))) {
            return false;
        }
    }
    if (sweep->digests_outputs) {
        t->tallies[HOST_OWN].outputs += lanes_digest_all(
            t->rig->ports[t->number].out, sweep->domain->op.result->size, block.count, block.first);
    }
    return true;
}

/* Returns whether it found a mismatch. */
static bool run_chunk(struct thread *t, struct range chunk, size_t batch) {
    const uint64_t end = chunk.first + chunk.count;
    for (uint64_t at = chunk.first; at < end;) {
        const struct range block = {
            at, MIN_OF(end - at, domain_call_length(t->sweep->domain, at, batch))};
        if (t->rig->outcome != OUTCOME_DONE || !run_block(t, block)) {
            break; /* What was seen before the subject stopped still counts. */
        }
        at += block.count;
    }
    if (t->rig->outcome == OUTCOME_DONE) {
        t->rig->watch->slots[t->number].range = (struct range){0};
        t->rig->watch->done += chunk.count;
    }
    bool wrong = false;
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        if (t->sweep->tallies[env]) {
#pragma omp critical(everyfloat_tally)
            tally_merge(t->sweep->tallies[env], &t->tallies[env]);
            wrong = wrong || t->tallies[env].mismatches;
            tally_clear(&t->tallies[env]);
        }
    }
    return wrong;
}

static void run_thread(struct rig *rig, const struct sweep *sweep, struct range range,
                       _Atomic uint64_t *next) {
    const struct domain *domain = sweep->domain;
    const bool ordered = is_ordered(sweep);
    const size_t batch = ordered ? rig->subject->batch : MIN_OF(rig->subject->batch, LISTED_BLOCK);
    const uint64_t size = MAX_OF(MIN_OF(range.count / CHUNKS, LARGEST_CHUNK) / batch, 1) * batch;
    struct thread *t = allocate(1, sizeof *t);
    t->rig = rig;
    t->sweep = sweep;
    t->number = omp_get_thread_num();
    t->ordered.oracle = sweep->oracle;
    t->block = block_make(&domain->op, ordered ? 0 : batch);
    while (rig->outcome == OUTCOME_DONE) {
        const uint64_t at = atomic_fetch_add(next, size);
        if (at >= range.count) {
            break;
        }
        const uint64_t first =
            at ? domain_call_start(domain, range.first + at, batch) : range.first;
        const uint64_t end = at + size < range.count
                                 ? domain_call_start(domain, range.first + at + size, batch)
                                 : range.first + range.count;
        if (run_chunk(t, (struct range){first, end - first}, batch) && sweep->stop_early) {
            *next = range.count;
        }
    }
    block_free(&t->block);
    free(t);
}

/* No example is shown on a fast tier's word alone. */
static bool confirm(const struct oracle *oracle, const struct tally *tally, struct message *error) {
    struct example examples[TALLY_EXAMPLES];
    const size_t n = tally_examples(tally, examples);
    for (size_t i = 0; i < n; i++) {
        const struct want want = direct_want(&oracle->op, &oracle->contract, examples[i].input);
        if (!want_equal(want, examples[i].want) ||
            ulps_passes(&oracle->op, &oracle->contract, examples[i].input, want, examples[i].got)) {
            return fail(error, "internal error: MPFR does not confirm the mismatch at %s",
                        value_operands(&oracle->op, examples[i].input).text);
        }
    }
    return true;
}

bool engine_oracle(struct rig *rig, const struct domain *domain, const struct contract *c,
                   enum oracle_choice choice, struct oracle *oracle) {
    /* An audit costs as much as this many direct answers, and building steps far more. */
    const uint64_t few = domain->op.function->filtered ? 1 << 15 : 1 << 16;
    const bool long_run = !domain->boundaries && domain->count >> 20;
    *oracle = oracle_open(&domain->op, c,
                          choice == ORACLE_DIRECT || (choice == ORACLE_AUTO && domain->count <= few)
                              ? TIER_DIRECT
                          : long_run ? TIER_STEPS
                                     : TIER_EXACT);
    if (oracle->tier == TIER_DIRECT) {
        return true;
    }
    const struct domain sample = domain_sample(domain);
    struct block block = block_make(&domain->op, sample.count);
    struct message error;
    domain_fill(&sample, (struct range){0, sample.count}, &block);
    oracle->audits = choice == ORACLE_AUDIT;
    const bool agreed =
        oracle_audit(oracle, &block, &error) &&
        (oracle->tier != TIER_STEPS || steps_audit(&oracle->steps, &domain->op, c, NULL, &error));
    block_free(&block);
    return rig_report(rig, agreed ? OUTCOME_DONE : OUTCOME_ERROR, &error);
}

struct range engine_range(const struct subject *subject, const struct domain *domain,
                          struct share share) {
    return share.count ? domain_share(domain, share, subject->batch)
                       : (struct range){0, domain->count};
}

static void run_range(struct rig *rig, const struct sweep *sweep, struct range range) {
    _Atomic uint64_t next = 0;
#pragma omp parallel num_threads(sweep->one_thread ? 1 : rig->threads)
    run_thread(rig, sweep, range, &next);
}

/* After each slice, the tally is that of the range's first inputs, and so can be gone on from. */
static void run_slices(struct rig *rig, const struct sweep *sweep, struct range range) {
    const struct tally *tally = sweep->tallies[HOST_OWN];
    const size_t batch = rig->subject->batch;
    rig->watch->done = tally->inputs;
    for (uint64_t length = 2 * batch * (uint64_t)rig->threads;
         rig->outcome == OUTCOME_DONE && tally->inputs < range.count;) {
        const double began = process_clock();
        const uint64_t first = range.first + tally->inputs;
        const uint64_t end = MIN_OF(domain_call_start(sweep->domain, first + length, batch),
                                    range.first + range.count);
        run_range(rig, sweep, (struct range){first, end - first});
        if (rig->outcome == OUTCOME_DONE) {
            watch_save(rig->watch, tally);
        }
        length *= process_clock() - began < SLICE_SECONDS ? 2 : 1;
    }
}

bool engine_sweep(struct rig *rig, const struct sweep *sweep) {
    const struct range range = engine_range(rig->subject, sweep->domain, sweep->share);
    rig->watch->domain = *sweep->domain;
    watch_stage(rig->watch, sweep->stage, range.count);
    (sweep->saves ? run_slices : run_range)(rig, sweep, range);
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        const struct tally *tally = sweep->tallies[env];
        struct message error;
        if (!tally) {
            continue;
        }
        const bool stopped = sweep->stop_early && tally->mismatches;
        if (!(tally->inputs == range.count || stopped ||
              fail(&error, "internal error: the sweep ran %s of its %s inputs",
                   text_count(tally->inputs).text, text_count(range.count).text)) ||
            !confirm(sweep->oracle, tally, &error)) {
            rig_report(rig, OUTCOME_ERROR, &error);
        }
    }
    return rig->outcome == OUTCOME_DONE;
}

bool engine_outputs(struct rig *rig, const char *stage, const struct domain *domain,
                    struct range range, uint32_t *digest) {
    struct tally *tally = allocate(1, sizeof *tally);
    rig->watch->domain = *domain;
    watch_stage(rig->watch, stage, range.count);
    run_range(rig,
              &(struct sweep){stage, .domain = domain, .digests_outputs = true, .tallies = {tally}},
              range);
    *digest = tally->outputs;
    free(tally);
    return rig->outcome == OUTCOME_DONE;
}
