#include "sweeps/engine.h"

#include "oracle/format/value.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/blocks/block_judge.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/ordered.h"
#include "sweeps/judge/screen.h"
#include "sweeps/reference.h"
#include "sweeps/screened.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Threads take chunks in ascending order, and run each in batches of one call. */
enum { CHUNKS = 1024, LARGEST_CHUNK = 1 << 22 };

static const double SLICE_SECONDS = 0.1;

struct thread {
    struct worker *worker;
    const struct sweep *sweep;
    int number;
    struct ordered ordered;
    struct batch batch;
    struct blocks blocks;
    unsigned unscreened; /* Calls to make without the screen, since it has been of little use. */
    struct tally tallies[HOST_COUNT]; /* For the chunk in hand. */
};

static bool is_ordered(const struct sweep *sweep) {
    return sweep->oracle && sweep->oracle->tier == TIER_STEPS && !sweep->domain->boundaries &&
           !sweep->oracle->audits;
}

static size_t batch_size_of(const struct subject *subject, const struct sweep *sweep) {
    if (sweep->trial_size) {
        return sweep->trial_size;
    }
    return is_ordered(sweep) || subject->op.block ? subject_batch(subject)
                                                  : MIN_OF(subject->batch_size, LARGEST_BATCH);
}

static bool call_ordered(struct thread *t, enum host_env env, struct made_call *made) {
    const struct subject *subject = t->worker->subject;
    struct everyfloat_call *call = &made->call;
    call->first = domain_at(t->sweep->domain, made->indexes.first).x[0];
    if (subject->takes_ranges) {
        call->x[0] = NULL;
    } else {
        lanes_count_up(call->x[0], subject->op.source->size, call->n, call->first, 0);
    }
    if (subject->may_skip) {
        ordered_poison(&t->ordered, call->first, call->n, call->out);
    }
    return worker_call(t->worker, t->number, env, call);
}

static void judge_call(struct thread *t, const struct made_call *made, enum host_env env) {
    struct tally *tally = &t->tallies[env];
    const uint64_t before = tally->mismatches;
    if (!made->batch) {
        ordered_judge(&t->ordered, made->call.first, made->call.n, made->call.out, tally);
    } else if (t->sweep->oracle && env != HOST_OWN) {
        judge_failures(t->sweep->oracle, made->batch, made->call.out, tally);
    } else if (t->sweep->oracle) {
        judge_batch(t->sweep->oracle, made->batch, made->call.out, tally);
    }
    if (t->sweep->wrong_calls && tally->mismatches != before) {
        call_set_add(t->sweep->wrong_calls, (struct range){made->indexes.first, 1});
    }
}

static bool run_call(struct thread *t, struct range indexes, enum host_env env) {
    const struct port *port = &t->worker->ports[t->number];
    struct made_call made = {t->number,
                             indexes,
                             {port->out, {port->x[0], port->x[1], port->x[2]}, .n = indexes.count},
                             .batch = is_ordered(t->sweep) ? NULL : &t->batch};
    const bool called = made.batch ? worker_call_batch(t->worker, t->number, env, made.batch)
                                   : call_ordered(t, env, &made);
    if (called && t->sweep->visit) {
        t->sweep->visit(t->sweep->context, &made);
    } else if (called) {
        judge_call(t, &made, env);
    }
    return called;
}

static bool answer_batch(struct thread *t, struct range batch) {
    const struct oracle *oracle = t->sweep->oracle;
    struct message error;
    domain_fill(t->sweep->domain, batch, &t->batch);
    if (!oracle) { /* Outputs are then poisoned as they are for an unjudged input. */
        memset(t->batch.expected, 0, batch.count * t->batch.op.result->size);
        return true;
    }
    if (!reference_fill(t->worker, t->number, &t->batch)) {
        return false;
    }
    oracle_answer(oracle, &t->batch);
    if (oracle->audits && !oracle_audit(oracle, &t->batch, &error)) {
        return worker_report(t->worker, OUTCOME_ERROR, &error);
    }
    return true;
}

/* Makes one call under each environment. */
static bool call_blocks(struct thread *t) {
    const struct sweep *sweep = t->sweep;
    const struct operation *op = &sweep->domain->op;
    const struct blocks *blocks = &t->blocks;
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        struct block_results results;
        struct message error;
        if (!sweep->tallies[env]) {
            continue;
        }
        if (!block_call(t->worker, t->number, env, blocks, &results)) {
            return false;
        }
        if (sweep->oracle &&
            !blocks_judge(
                &(struct block_judge){&sweep->oracle->blocks, sweep->facts, sweep->oracle->audits},
                blocks, &results, &t->tallies[env], &error)) {
            return worker_report(t->worker, OUTCOME_ERROR, &error);
        }
        if (sweep->digests_outputs) {
            t->tallies[env].outputs +=
                lanes_digest_all(results.out, op->result->size, blocks->count * op->block_size,
                                 blocks->first * op->block_size) +
                lanes_digest_all(results.scales, operand_format(op, OPERAND_SCALES)->size,
                                 blocks->count, blocks->first);
        }
    }
    return true;
}

static bool run_blocks(struct thread *t, struct range batch) {
    const size_t longest = t->worker->subject->longest_call;
    for (uint64_t at = 0; at < batch.count; at += t->blocks.count) {
        const uint64_t left = batch.count - at;
        blocks_fill(t->sweep->domain,
                    (struct range){batch.first + at, longest ? MIN_OF(left, longest) : left},
                    &t->blocks);
        if (!call_blocks(t)) {
            return false;
        }
    }
    return true;
}

/* Whether this is a plain sweep of consecutive inputs, whose oracle has a screen. */
static bool may_screen(const struct sweep *sweep) {
    bool has_other_hosts = false;
    for (enum host_env env = HOST_OWN + 1; env < HOST_COUNT; env++) {
        has_other_hosts |= sweep->tallies[env] != NULL;
    }
    return sweep->oracle && screen_serves(sweep->oracle) && !sweep->domain->boundaries &&
           (!sweep->visit || sweep->visits_only_wrong) && !has_other_hosts;
}

static bool run_in_full(struct thread *t, struct range batch) {
    const struct sweep *sweep = t->sweep;
    t->unscreened -= t->unscreened > 0;
    if (!is_ordered(sweep) && !answer_batch(t, batch)) {
        return false;
    }
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        const bool is_wanted = sweep->visit ? env == HOST_OWN : sweep->tallies[env] != NULL;
        if (is_wanted && !run_call(t, batch, env)) {
            return false;
        }
    }
    return true;
}

static bool run_screened(struct thread *t, struct range batch) {
    enum { REST = 15 };
    struct tally *tally = &t->tallies[HOST_OWN];
    const uint64_t before = tally->mismatches;
    struct screening screening = {&t->batch, .tally = tally};
    const bool called = screened_call(t->worker, t->number, t->sweep, batch, &screening);
    if (t->sweep->wrong_calls && tally->mismatches != before) {
        call_set_add(t->sweep->wrong_calls, (struct range){batch.first, 1});
    }
    t->unscreened = screening.taken < batch.count / 4 ? REST : 0;
    return called && (!screening.is_refused || run_in_full(t, batch));
}

static bool run_batch(struct thread *t, struct range batch) {
    const struct sweep *sweep = t->sweep;
    if (sweep->calls && !call_set_has(sweep->calls, (struct range){batch.first, 1})) {
        return true;
    }
    t->worker->status->slots[t->number].range = batch;
    if (sweep->domain->op.block) {
        return run_blocks(t, batch);
    }
    if (sweep->trial) {
        domain_fill(sweep->domain, batch, &t->batch);
        return sweep->trial(sweep->context, t->worker, t->number, &t->batch, &t->tallies[HOST_OWN]);
    }
    const bool screens = !t->unscreened && may_screen(sweep);
    if (screens ? !run_screened(t, batch) : !run_in_full(t, batch)) {
        return false;
    }
    if (sweep->digests_outputs) {
        t->tallies[HOST_OWN].outputs +=
            lanes_digest_all(t->worker->ports[t->number].out, sweep->domain->op.result->size,
                             batch.count, batch.first);
    }
    return true;
}

/* Returns whether it found a mismatch. */
static bool run_chunk(struct thread *t, struct range chunk, size_t batch_size) {
    const uint64_t end = chunk.first + chunk.count;
    const bool is_skipped = t->sweep->calls && !call_set_has(t->sweep->calls, chunk);
    for (uint64_t at = chunk.first; at < end && !is_skipped;) {
        const struct range batch = {
            at, MIN_OF(end - at, domain_call_length(t->sweep->domain, at, batch_size))};
        if (t->worker->outcome != OUTCOME_DONE || !run_batch(t, batch)) {
            break; /* What was seen before the subject stopped still counts. */
        }
        at += batch.count;
    }
    if (t->worker->outcome == OUTCOME_DONE) {
        t->worker->status->slots[t->number].range = (struct range){0};
        t->worker->status->done += chunk.count;
    }
    bool wrong = false;
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        if (t->sweep->tallies[env]) {
#pragma omp critical(everyfloat_tally)
            tally_merge(t->sweep->tallies[env], &t->tallies[env]);
            wrong = wrong || tally_failures(&t->tallies[env]);
            tally_clear(&t->tallies[env]);
        }
    }
    return wrong;
}

static void run_thread(struct worker *worker, const struct sweep *sweep, struct range range,
                       _Atomic uint64_t *next) {
    const struct domain *domain = sweep->domain;
    const bool ordered = is_ordered(sweep);
    const size_t batch_size = batch_size_of(worker->subject, sweep);
    const uint64_t size =
        MAX_OF(MIN_OF(range.count / CHUNKS, LARGEST_CHUNK) / batch_size, 1) * batch_size;
    struct thread *t = allocate(1, sizeof *t);
    t->worker = worker;
    t->sweep = sweep;
    t->number = omp_get_thread_num();
    t->ordered.oracle = sweep->oracle;
    t->batch = batch_make(&domain->op, ordered ? 0 : batch_size);
    t->blocks = blocks_make(&domain->op, domain->op.block ? batch_size : 0);
    if (sweep->visit) { /* Then only the screen uses the tally. */
        screen_set_no_records(&t->tallies[HOST_OWN]);
    }
    while (worker->outcome == OUTCOME_DONE) {
        const uint64_t at = atomic_fetch_add(next, size);
        if (at >= range.count) {
            break;
        }
        const uint64_t first =
            at ? domain_call_start(domain, range.first + at, batch_size) : range.first;
        const uint64_t end = at + size < range.count
                                 ? domain_call_start(domain, range.first + at + size, batch_size)
                                 : range.first + range.count;
        if (run_chunk(t, (struct range){first, end - first}, batch_size) && sweep->stop_early) {
            *next = range.count;
        }
    }
    batch_free(&t->batch);
    blocks_free(&t->blocks);
    free(t);
}

/* No example is shown on a fast tier's word alone. */
static bool confirm(const struct oracle *oracle, const struct tally *tally, struct message *error) {
    struct example examples[TALLY_EXAMPLES];
    const size_t n = tally_examples(tally, examples);
    for (size_t i = 0; i < n; i++) {
        const struct expected expected =
            direct_expected(&oracle->op, &oracle->contract, examples[i].input);
        if (!expected_agree(oracle->op.result, expected, examples[i].expected) ||
            ulps_passes(&oracle->op, &oracle->contract, examples[i].input, expected,
                        examples[i].got)) {
            return fail(error, "internal error: MPFR does not confirm the mismatch at %s",
                        value_operands(&oracle->op, examples[i].input).text);
        }
    }
    return true;
}

static enum tier tier_that_pays(const struct domain *domain, enum oracle_choice choice) {
    /* An audit costs as much as this many direct answers, and building steps far more. */
    const uint64_t few = domain->op.function->filtered ? 1 << 15 : 1 << 16;
    if (choice == ORACLE_DIRECT ||
        (choice == ORACLE_AUTO && domain->count <= few && !domain->op.block)) {
        return TIER_DIRECT;
    }
    const bool is_long_run = !domain->boundaries && domain->count >= 1 << 20;
    return is_long_run ? TIER_STEPS : TIER_EXACT;
}

bool engine_oracle(struct worker *worker, const struct domain *domain, const struct contract *c,
                   enum oracle_choice choice, struct oracle *oracle) {
    *oracle = oracle_open(&domain->op, c, tier_that_pays(domain, choice));
    if (oracle->tier == TIER_DIRECT) {
        return true;
    }
    oracle->audits = choice == ORACLE_AUDIT;
    if (domain->op.block) { /* It is audited as the sweep goes. */
        return true;
    }
    const struct domain sample = domain_sample(domain);
    struct batch batch = batch_make(&domain->op, sample.count);
    struct message error;
    domain_fill(&sample, (struct range){0, sample.count}, &batch);
    text_set(&worker->status->doing, "on a sample of inputs");
    if (!reference_fill_apart(worker, &batch)) {
        batch_free(&batch);
        return false;
    }
    const bool agreed =
        oracle_audit(oracle, &batch, &error) &&
        (oracle->tier != TIER_STEPS || steps_audit(&oracle->steps, &domain->op, c, NULL, &error)) &&
        (!screen_serves(oracle) || screen_audit(oracle, domain->seed, &error));
    batch_free(&batch);
    return worker_report(worker, agreed ? OUTCOME_DONE : OUTCOME_ERROR, &error);
}

struct range engine_range(const struct subject *subject, const struct domain *domain,
                          struct share share) {
    return share.count ? domain_share(domain, share, subject_batch(subject))
                       : (struct range){0, domain->count};
}

static void run_range(struct worker *worker, const struct sweep *sweep, struct range range) {
    _Atomic uint64_t next = 0;
#pragma omp parallel num_threads(sweep->one_thread ? 1 : worker->threads)
    run_thread(worker, sweep, range, &next);
}

/* After each slice, the tally covers exactly the range's first inputs, so a run can resume from it.
 */
static void run_slices(struct worker *worker, const struct sweep *sweep, struct range range) {
    const struct tally *tally = sweep->tallies[HOST_OWN];
    const size_t batch_size = subject_batch(worker->subject);
    worker->status->done = tally->inputs;
    for (uint64_t length = 2 * batch_size * (uint64_t)worker->threads;
         worker->outcome == OUTCOME_DONE && tally->inputs < range.count;) {
        const double began = process_clock();
        const uint64_t first = range.first + tally->inputs;
        const uint64_t end = MIN_OF(domain_call_start(sweep->domain, first + length, batch_size),
                                    range.first + range.count);
        run_range(worker, sweep, (struct range){first, end - first});
        if (worker->outcome == OUTCOME_DONE) {
            status_save(worker->status, tally);
        }
        length *= process_clock() - began < SLICE_SECONDS ? 2 : 1;
    }
}

bool engine_sweep(struct worker *worker, const struct sweep *sweep) {
    const struct range range = engine_range(worker->subject, sweep->domain, sweep->share);
    worker->status->domain = *sweep->domain;
    status_set_stage(worker->status, sweep->stage, range.count);
    if (sweep->saves) {
        run_slices(worker, sweep, range);
    } else {
        run_range(worker, sweep, range);
    }
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        const struct tally *tally = sweep->tallies[env];
        struct message error;
        if (!tally) {
            continue;
        }
        const bool stopped = sweep->stop_early && tally_failures(tally);
        if (tally->inputs != range.count && !stopped) {
            text_set(&error, "internal error: the sweep ran %s of its %s inputs",
                     text_count(tally->inputs).text, text_count(range.count).text);
            worker_report(worker, OUTCOME_ERROR, &error);
        } else if (sweep->oracle && !confirm(sweep->oracle, tally, &error)) {
            worker_report(worker, OUTCOME_ERROR, &error);
        }
    }
    return worker->outcome == OUTCOME_DONE;
}

struct call_set engine_calls(const struct subject *subject, const struct sweep *sweep) {
    return call_set_make(engine_range(subject, sweep->domain, sweep->share),
                         batch_size_of(subject, sweep));
}

bool engine_visit(struct worker *worker, const struct sweep *sweep) {
    worker->status->domain = *sweep->domain;
    status_set_stage(worker->status, sweep->stage, sweep->calls->range.count);
    run_range(worker, sweep, sweep->calls->range);
    return worker->outcome == OUTCOME_DONE;
}

bool engine_outputs(struct worker *worker, const char *stage, const struct domain *domain,
                    struct range range, uint32_t *digest) {
    struct tally *tally = allocate(1, sizeof *tally);
    worker->status->domain = *domain;
    status_set_stage(worker->status, stage, range.count);
    run_range(worker,
              &(struct sweep){stage, .domain = domain, .digests_outputs = true, .tallies = {tally}},
              range);
    *digest = tally->outputs;
    free(tally);
    return worker->outcome == OUTCOME_DONE;
}
