#include "sweeps/screened.h"

#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/lanes.h"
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
};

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

static bool judge_in_full(struct call *c, size_t from, size_t end) {
    const struct format *f = c->batch->op.result;
    const char *out = c->out + from * f->size;
    if (from == end) {
        return true;
    }
    const bool may_be_unwritten = c->worker->subject->may_skip && !c->is_repeated &&
                                  lanes_hold(out, f->size, end - from, screen_poison(f));
    if (may_be_unwritten && !repeat_for_poison(c)) {
        return false;
    }
    answer(c, from, end - from);
    judge_batch(c->sweep->oracle, c->batch, out, c->tally);
    return true;
}

bool screened_call(struct worker *worker, int thread, const struct sweep *sweep,
                   struct range indexes, struct batch *batch, struct tally *tally,
                   size_t *screened) {
    const struct operation *op = &batch->op;
    struct call c = {
        worker, thread, sweep, indexes, batch, tally, .out = worker->ports[thread].out};
    if (worker->subject->may_skip) {
        lanes_fill(c.out, op->result->size, indexes.count, screen_poison(op->result));
    }
    if (!make_call(&c)) {
        return false;
    }
    struct input input = {0};
    size_t refused = 0;  /* The results from here to `at` wait to be judged in full. */
    size_t in_parts = 0; /* Up to here, the screen has refused the whole run. */
    size_t run_end = 0;
    *screened = 0;
    for (size_t at = 0; at < indexes.count;) {
        uint64_t *last = &input.x[op->operands - 1];
        if (at == run_end) {
            input = domain_at(sweep->domain, indexes.first + at);
            run_end = MIN_OF(indexes.count, at + SCREEN_RUN - *last % SCREEN_RUN);
        }
        size_t n = at < in_parts ? MIN_OF(in_parts - at, PART) : run_end - at;
        if (screen_run(sweep->oracle, input, c.out + at * op->result->size, &n, tally)) {
            if (!judge_in_full(&c, refused, at)) {
                return false;
            }
            *screened += n;
            refused = at + n;
        } else if (n > PART) {
            in_parts = at + n;
            continue;
        }
        at += n;
        *last += n;
    }
    return judge_in_full(&c, refused, indexes.count);
}
