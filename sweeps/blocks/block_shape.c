#include "sweeps/blocks/block_shape.h"

#include "sweeps/blocks/block_judge.h"
#include "sweeps/judge/lanes.h"

#include <stdlib.h>

/* A call repeats a prime number of blocks, so that each comes to every place in a vector. */
enum { KEPT = 251, EVERY_COUNT_TO = 65, LAYOUTS = 4 };

struct pass {
    struct worker *worker;
    const struct shape_pass *asked;
    struct shape_results *results;
    const struct operation *op;
    struct blocks blocks;
    char *out; /* What a call like the sweep's gave for them. */
    char *scales;
    struct tally tally;
};

static size_t scale_size(const struct operation *op) {
    return operand_format(op, OPERAND_SCALES)->size;
}

/* Whether kept block k is wrong, with the results at place `at` of these. */
static bool is_wrong(struct pass *pass, size_t k, struct block_results results, size_t at) {
    const struct operation *op = pass->op;
    const struct blocks one = {pass->blocks.first + k, 1,
                               (char *)pass->blocks.in + k * op->block_size * op->source->size,
                               NULL, pass->blocks.global};
    results.out = (const char *)results.out + at * op->block_size * op->result->size;
    results.scales = op->narrows ? (const char *)results.scales + at * scale_size(op)
                                 : (char *)pass->blocks.scales + k * scale_size(op);
    struct message error;
    tally_clear(&pass->tally);
    const bool agreed = blocks_judge(&(struct block_judge){.oracle = &pass->asked->oracle->blocks},
                                     &one, &results, &pass->tally, &error);
    worker_report(pass->worker, agreed ? OUTCOME_DONE : OUTCOME_ERROR, &error);
    return pass->tally.mismatches;
}

static void take_baseline(struct pass *pass) {
    const struct operation *op = pass->op;
    const struct domain sample = domain_thinned(pass->asked->domain, DENSITY_TOUCH);
    struct block_results results;
    blocks_fill(&sample, (struct range){sample.count - KEPT, KEPT}, &pass->blocks);
    pass->blocks.count = MIN_OF(
        KEPT, pass->worker->subject->longest_call ? pass->worker->subject->longest_call : KEPT);
    text_set(&pass->worker->status->doing, "in the first call of the shape pass");
    if (!block_call(pass->worker, 0, HOST_OWN, &pass->blocks, &results)) {
        return;
    }
    memcpy(pass->out, results.out, pass->blocks.count * op->block_size * op->result->size);
    memcpy(pass->scales, results.scales, pass->blocks.count * scale_size(op));
    for (size_t k = 0; k < pass->blocks.count; k++) {
        pass->results->excused += is_wrong(pass, k, results, k);
    }
}

/* The first layout is aligned. In the last, the operands end against pages that cannot be read. */
static struct everyfloat_call lay_out(const struct pass *pass, size_t count, size_t layout) {
    const struct operation *op = pass->op;
    const struct port *port = &pass->worker->ports[0];
    const size_t n = count * op->block_size;
    const uint64_t r = layout ? bits_random(pass->asked->domain->seed + count, layout) : 0;
    const size_t skipped = layout ? (r % 8 | 1) : 0;
    struct everyfloat_call call = {port->out + skipped * op->result->size,
                                   {port->x[0] + skipped * op->source->size,
                                    port->x[1] + (r >> 8) % 8 * scale_size(op), port->x[2]},
                                   .n = n};
    if (layout == LAYOUTS - 1) {
        call.x[0] = port->x_end[0] - n * op->source->size;
        if (!op->narrows && !pass->worker->subject->probe) {
            call.x[1] = port->x_end[1] - count * scale_size(op);
        }
    }
    memset((char *)call.out - EVERYFLOAT_GUARD, GUARD_BYTE, EVERYFLOAT_GUARD);
    memset((char *)call.out + n * op->result->size, GUARD_BYTE, EVERYFLOAT_GUARD);
    if (op->narrows) {
        memset((char *)call.x[1] - EVERYFLOAT_GUARD, GUARD_BYTE,
               count * scale_size(op) + (size_t)2 * EVERYFLOAT_GUARD);
    }
    for (size_t at = 0; at < count; at += pass->blocks.count) {
        block_call_lay(op, &call, at, &pass->blocks, MIN_OF(pass->blocks.count, count - at));
    }
    return call;
}

static bool differs(const void *array, size_t at, const void *kept, size_t k, size_t bytes) {
    return memcmp((const char *)array + at * bytes, (const char *)kept + k * bytes, bytes) != 0;
}

static void judge_blocks(struct pass *pass, const struct everyfloat_call *call, size_t count) {
    const struct operation *op = pass->op;
    const struct block_results results = {call->out, call->x[1]};
    for (size_t at = 0, k = 0; at < count; at++, k = k + 1 < pass->blocks.count ? k + 1 : 0) {
        const bool has_other_scale = differs(call->x[1], at, pass->scales, k, scale_size(op));
        if (differs(call->x[0], at, pass->blocks.in, k, op->block_size * op->source->size) ||
            (has_other_scale && !op->narrows)) {
            shape_fail(pass->worker, pass->results,
                       text_word("it changes its operands, in block %zu", at).text);
            return;
        }
        const bool has_changed = has_other_scale || differs(call->out, at, pass->out, k,
                                                            op->block_size * op->result->size);
        if (has_changed && is_wrong(pass, k, results, at)) {
            const size_t bytes = op->block_size * op->result->size;
            struct message text;
            text_set(&text, "block %zu is wrong, and not as in a long, aligned call: %s", at,
                     blocks_first_example(op, &pass->tally).text);
            if (lanes_all_equal((char *)call->out + at * bytes, 1, bytes,
                                block_filler(op->result, pass->blocks.first + k))) {
                text_set(&text, "it leaves block %zu unwritten", at);
            }
            shape_fail(pass->worker, pass->results, text.text);
            return;
        }
    }
}

/* Returns the seconds that the call took. */
static double try_shape(struct pass *pass, size_t count, size_t layout) {
    struct worker *worker = pass->worker;
    const struct operation *op = pass->op;
    const struct everyfloat_call call = lay_out(pass, count, layout);
    text_set(&worker->status->doing, "in a call of %s block%s%s", text_count(count).text,
             count == 1 ? "" : "s", layout ? ", in arrays that are not aligned" : "");
    const double began = process_clock();
    const bool is_answered = worker_try_length(worker, call);
    const double seconds = process_clock() - began;
    if (is_answered) {
        shape_judge_guards(worker, pass->results, "out", call.out, call.n * op->result->size);
        if (op->narrows) {
            shape_judge_guards(worker, pass->results, "scales", call.x[1], count * scale_size(op));
        }
        judge_blocks(pass, &call, count);
        pass->results->longest_call = MAX_OF(pass->results->longest_call, call.n);
    }
    return seconds;
}

/* Every count up to a limit, and then odd ones of every scale. */
static size_t next_count(size_t count, enum shapes shapes) {
    return count < (shapes == SHAPES_FEW ? 3 : EVERY_COUNT_TO) ? count + 1 : 4 * count + 3;
}

static void run_pass(void *context) {
    struct pass *pass = context;
    struct worker *worker = pass->worker;
    const struct subject *subject = worker->subject;
    const size_t unit = block_call_length(subject, 1);
    const size_t most =
        (MIN_OF(pass->asked->longest, LARGEST_CALL - 64) / pass->op->block_size) / unit;
    take_baseline(pass);
    for (size_t count = 0; worker->outcome == OUTCOME_DONE && count <= MAX_OF(most, EVERY_COUNT_TO);
         count = next_count(count, pass->results->shapes)) {
        const size_t layouts = count == 0 || count > EVERY_COUNT_TO ? 1 : LAYOUTS;
        double seconds = 0;
        for (size_t i = 0; i < layouts && worker->outcome == OUTCOME_DONE; i++) {
            seconds = try_shape(pass, count * unit, count > EVERY_COUNT_TO ? LAYOUTS - 1 : i);
        }
        if (count > 0 && seconds > subject->timeout / 16) {
            pass->results->is_cut_short = true;
            pass->results->shapes = count < EVERY_COUNT_TO ? SHAPES_FEW : pass->results->shapes;
            return;
        }
    }
}

bool block_shape_run(struct worker *worker, const struct shape_pass *asked,
                     struct shape_results *results) {
    const struct operation *op = &worker->subject->op;
    results->shapes = asked->shapes == SHAPES_BY_COST ? SHAPES_ALL : asked->shapes;
    if (asked->shapes == SHAPES_NONE) {
        return true;
    }
    struct pass *pass = allocate(1, sizeof *pass);
    *pass = (struct pass){worker,
                          asked,
                          results,
                          op,
                          blocks_make(op, KEPT),
                          allocate(KEPT, op->block_size * op->result->size),
                          .scales = allocate(KEPT, scale_size(op))};
    status_set_stage(worker->status, "shapes", 0);
    worker_apart(worker, run_pass, pass);
    blocks_free(&pass->blocks);
    free(pass->out);
    free(pass->scales);
    free(pass);
    return worker->outcome == OUTCOME_DONE;
}
