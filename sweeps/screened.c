#include "sweeps/screened.h"

#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/marks.h"
#include "sweeps/judge/screen.h"

#include <stdlib.h>

/* A run that the screen refuses is tried again in parts of this many. */
enum { PART = 256 };

struct call {
    struct worker *worker;
    int thread;
    const struct sweep *sweep;
    struct range indexes;
    struct batch *batch;
    struct tally *tally;
    char *out;
    bool is_repeated;
    /* What sifting has left to be judged: each input, and its result. */
    size_t left;
    uint32_t *left_x;
    uint32_t *left_got;
};

enum { MOST_LEFT = LARGEST_BATCH / SIFTED_SHARE };

static bool make_call(const struct call *c) {
    const struct port *port = &c->worker->ports[c->thread];
    struct batch operands = {c->batch->op, .x = {port->x[0], port->x[1], port->x[2]}};
    domain_fill(c->sweep->domain, c->indexes, &operands);
    return worker_call(c->worker, c->thread, HOST_OWN,
                       &(struct everyfloat_call){
                           c->out, {port->x[0], port->x[1], port->x[2]}, .n = c->indexes.count});
}

static void answer(const struct call *c, size_t from, size_t n) {
    domain_fill(c->sweep->domain, (struct range){c->indexes.first + from, n}, c->batch);
    oracle_answer(c->sweep->oracle, c->batch);
}

/* An output that still holds the poison was either not written, or was given those very bits. So
 * the call is made again, with each such output set to a wrong result. The other results stay as
 * the first call gave them. */
static bool repeat_for_poison(struct call *c) {
    const struct format *f = c->batch->op.result;
    const size_t n = c->indexes.count;
    void *first = memcpy(allocate(n, f->size), c->out, n * f->size);
    c->is_repeated = true;
    answer(c, 0, n);
    lanes_poison(c->out, c->batch->expected, n * f->size);
    const bool called = make_call(c);
    for (size_t i = 0; i < n; i++) {
        if (bits_load(first, f->size, i) != screen_poison(f)) {
            bits_store(c->out, f->size, i, bits_load(first, f->size, i));
        }
    }
    free(first);
    return called;
}

/* Gives the batch, which has its answers, to the judge or to the sweep's visitor. */
static void hand_on(const struct call *c, void *out) {
    if (c->sweep->visit) {
        const struct made_call made = {
            c->thread, c->indexes, {out, .n = c->batch->n}, c->batch, .is_sifted = true};
        c->sweep->visit(c->sweep->context, &made);
    } else {
        judge_batch(c->sweep->oracle, c->batch, out, c->tally);
    }
}

static bool may_be_unwritten(const struct call *c, const void *out, size_t n) {
    const struct format *f = c->batch->op.result;
    return c->worker->subject->may_skip && !c->is_repeated &&
           lanes_hold(out, f->size, n, screen_poison(f));
}

static bool judge_in_full(struct call *c, size_t from, size_t end) {
    char *out = c->out + from * c->batch->op.result->size;
    if (from == end) {
        return true;
    }
    if (may_be_unwritten(c, out, end - from) && !repeat_for_poison(c)) {
        return false;
    }
    answer(c, from, end - from);
    hand_on(c, out);
    return true;
}

/* What is left is judged by the filter and not by the polynomial, so only a check that has failed
 * already is sifted. */
static bool sift(struct call *c, struct input first, size_t at, size_t *n) {
    const char *out = c->out + at * c->batch->op.result->size;
    uint8_t left[SCREEN_RUN];
    const bool has_failed = c->sweep->visit || c->tally->mismatches;
    if (!has_failed || !c->sweep->oracle->has_polynomial || may_be_unwritten(c, out, *n) ||
        !screen_sift(c->sweep->oracle, first, out, n, c->tally, left)) {
        return false;
    }
    for (size_t i = marks_next(left, 0, *n); i < *n; i = marks_next(left, i + 1, *n)) {
        c->left_x[c->left] = (uint32_t)(first.x[0] + i);
        c->left_got[c->left++] = ((const uint32_t *)out)[i];
    }
    return true;
}

static void judge_left(struct call *c) {
    if (c->left) {
        c->batch->n = c->left;
        c->batch->consecutive = false;
        memcpy(c->batch->x[0], c->left_x, c->left * sizeof *c->left_x);
        oracle_answer(c->sweep->oracle, c->batch);
        hand_on(c, c->left_got);
    }
}

bool screened_call(struct worker *worker, int thread, const struct sweep *sweep,
                   struct range indexes, struct screening *screening) {
    const struct operation *op = &screening->batch->op;
    uint32_t left_x[MOST_LEFT];
    uint32_t left_got[MOST_LEFT];
    struct call c = {worker,
                     thread,
                     sweep,
                     indexes,
                     screening->batch,
                     screening->tally,
                     worker->ports[thread].out,

                     .left_x = left_x,
                     .left_got = left_got};
    if (worker->subject->may_skip) {
        lanes_fill(c.out, op->result->size, indexes.count, screen_poison(op->result));
    }
    if (!make_call(&c)) {
        return false;
    }
    if (sweep->visit && may_be_unwritten(&c, c.out, indexes.count)) {
        screening->is_refused = true;
        return true;
    }
    struct input input = {0};
    size_t refused = 0;  /* The results from here to `at` wait to be judged in full. */
    size_t in_parts = 0; /* Up to here, the screen has refused the whole run. */
    size_t run_end = 0;
    for (size_t at = 0; at < indexes.count;) {
        uint64_t *last = &input.x[op->operands - 1];
        if (at == run_end) {
            input = domain_at(sweep->domain, indexes.first + at);
            run_end = MIN_OF(indexes.count, at + SCREEN_RUN - *last % SCREEN_RUN);
        }
        size_t n = at < in_parts ? MIN_OF(in_parts - at, PART) : run_end - at;
        if (sift(&c, input, at, &n) ||
            screen_run(sweep->oracle, input, c.out + at * op->result->size, &n, c.tally)) {
            if (!judge_in_full(&c, refused, at)) {
                return false;
            }
            screening->taken += n;
            refused = at + n;
        } else if (n > PART) {
            in_parts = at + n;
            continue;
        }
        at += n;
        *last += n;
    }
    judge_left(&c);
    return judge_in_full(&c, refused, indexes.count);
}
