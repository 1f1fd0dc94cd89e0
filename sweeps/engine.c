#include "sweeps/engine.h"

#include "oracle/value.h"
#include "sweeps/lanes.h"
#include "sweeps/ordered.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Threads take chunks in ascending order, and run each in blocks of one call. */
enum { CHUNKS = 1024 };

struct thread {
    struct rig *rig;
    const struct sweep *sweep;
    int number;
    struct ordered ordered;
    struct input *inputs;
    struct want *wants;
    void *right; /* One right result for each input, laid out as the subject's are. */
    struct tally tallies[HOST_COUNT]; /* For the chunk in hand. */
};

static bool is_ordered(const struct sweep *sweep) {
    return sweep->oracle->steps.count && !sweep->domain->boundaries;
}

static bool run_ordered(struct thread *t, struct range block, enum host_env env) {
    const struct subject *subject = t->rig->subject;
    const struct port *port = &t->rig->ports[t->number];
    const struct everyfloat_call call = {port->out, subject->takes_ranges ? NULL : port->x,
                                         block.count, t->sweep->domain->low + block.first};
    if (call.x) {
        lanes_count_up(call.x, subject->op.source->size, call.n, call.first);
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

/* Returns how many of the inputs are unjudged. */
VECTORISED static size_t pack_wants(void *to, size_t size, const struct want *wants, size_t n) {
    size_t open = 0;
    for (size_t i = 0; i < n; i++) {
        bits_store(to, size, i, wants[i].bits);
        open += wants[i].rule == WANT_OPEN;
    }
    return open;
}

VECTORISED static void complement(unsigned char *restrict to, const unsigned char *restrict from,
                                  size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        to[i] = (unsigned char)want_poison((struct want){.bits = from[i]});
    }
}

static bool run_listed(struct thread *t, size_t n, enum host_env env) {
    const struct operation *op = &t->rig->subject->op;
    void *out = t->rig->ports[t->number].out;
    struct tally *tally = &t->tallies[env];
    complement(out, t->right, n * op->result->size);
    if (!rig_call_inputs(t->rig, t->number, env, t->inputs, n)) {
        return false;
    }
    tally->inputs += n;
    if (memcmp(out, t->right, n * op->result->size) == 0) {
        return true;
    }
    for (size_t i = 0; i < n; i++) {
        const uint64_t got = bits_load(out, op->result->size, i);
        if (!want_accepts(op->result, t->wants[i], got)) {
            const struct example example = {t->inputs[i], got, t->wants[i]};
            const enum input_class category = class_of(op, example.input.x[0]);
            tally_count(tally, op->source, category, example.input.x[0], 1);
            tally_offer_first(tally, category, &example);
            tally_offer_worst(tally, &example, example_distance(op->result, &example));
        }
    }
    return true;
}

static bool run_block(struct thread *t, struct range block) {
    const struct sweep *sweep = t->sweep;
    const bool ordered = is_ordered(sweep);
    size_t open = 0;
    t->rig->watch->slots[t->number].range = block;
    if (!ordered) {
        domain_fill(sweep->domain, block, t->inputs);
        oracle_answer(sweep->oracle, t->inputs, t->wants, block.count);
        open = pack_wants(t->right, sweep->domain->op.result->size, t->wants, block.count);
    }
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        if (sweep->tallies[env]) {
            if (!(ordered ? run_ordered(t, block, env) : run_listed(t, block.count, env))) {
                return false;
            }
            t->tallies[env].unjudged += open;
        }
    }
    return true;
}

/* Returns whether it found a mismatch. */
static bool run_chunk(struct thread *t, struct range chunk, size_t batch) {
    /* Blocks end at multiples of the batch, so an input's place in its call is always the same. */
    const struct domain *domain = t->sweep->domain;
    const uint64_t offset = domain->boundaries ? 0 : domain->low >> domain->op.source->pad;
    const uint64_t end = chunk.first + chunk.count;
    for (uint64_t at = chunk.first; at < end;) {
        const struct range block = {at, MIN_OF(end - at, batch - ((at + offset) & (batch - 1)))};
        if (t->rig->outcome != OUTCOME_DONE || !run_block(t, block)) {
            return false;
        }
        at += block.count;
    }
    t->rig->watch->slots[t->number].range = (struct range){0};
    t->rig->watch->done += chunk.count;
    bool wrong = false;
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        if (t->sweep->tallies[env]) {
#pragma omp critical(everyfloat_tally)
            tally_merge(t->sweep->tallies[env], &t->tallies[env]);
            wrong = wrong || t->tallies[env].mismatches;
            t->tallies[env] = (struct tally){0};
        }
    }
    return wrong;
}

static void run_thread(struct rig *rig, const struct sweep *sweep, _Atomic uint64_t *next) {
    const struct domain *domain = sweep->domain;
    const bool ordered = is_ordered(sweep);
    const size_t batch = ordered ? rig->subject->batch : MIN_OF(rig->subject->batch, LISTED_BLOCK);
    const uint64_t size =
        (domain->count / CHUNKS / batch + (domain->count < CHUNKS * batch)) * batch;
    struct thread t = {rig, sweep, omp_get_thread_num(), .ordered = {.oracle = sweep->oracle}};
    if (!ordered) {
        t.inputs = allocate(batch, sizeof *t.inputs);
        t.wants = allocate(batch, sizeof *t.wants);
        t.right = allocate(batch, domain->op.result->size);
    }
    while (rig->outcome == OUTCOME_DONE) {
        const uint64_t first = atomic_fetch_add(next, size);
        if (first >= domain->count) {
            break;
        }
        const struct range chunk = {first, MIN_OF(size, domain->count - first)};
        if (run_chunk(&t, chunk, batch) && sweep->stop_early) {
            *next = domain->count;
        }
    }
    free(t.inputs);
    free(t.wants);
    free(t.right);
}

/* No example is shown on a fast tier's word alone. */
static bool confirm(const struct oracle *oracle, const struct tally *tally, struct message *error) {
    struct example examples[TALLY_EXAMPLES];
    const size_t n = tally_examples(tally, examples);
    for (size_t i = 0; i < n; i++) {
        const struct want want = direct_want(&oracle->op, &oracle->contract, examples[i].input);
        if (!want_equal(want, examples[i].want) ||
            want_accepts(oracle->op.result, want, examples[i].got)) {
            return fail(error, "internal error: MPFR does not confirm the mismatch at %s",
                        value_hex(oracle->op.source, examples[i].input.x[0]).text);
        }
    }
    return true;
}

bool engine_sweep(struct rig *rig, const struct sweep *sweep) {
    rig->watch->domain = *sweep->domain;
    watch_stage(rig->watch, sweep->stage, sweep->domain->count);
    _Atomic uint64_t next = 0;
#pragma omp parallel num_threads(rig->threads)
    run_thread(rig, sweep, &next);
    for (enum host_env env = 0; env < HOST_COUNT; env++) {
        const struct tally *tally = sweep->tallies[env];
        struct message error;
        if (!tally) {
            continue;
        }
        const bool stopped = sweep->stop_early && tally->mismatches;
        if (!(tally->inputs == sweep->domain->count || stopped ||
              fail(&error, "internal error: the sweep ran %s of its %s inputs",
                   text_count(tally->inputs).text, text_count(sweep->domain->count).text)) ||
            !confirm(sweep->oracle, tally, &error)) {
            rig_report(rig, OUTCOME_ERROR, &error);
        }
    }
    return rig->outcome == OUTCOME_DONE;
}
