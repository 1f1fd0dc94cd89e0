#include "sweeps/stochastic/neighbours.h"

#include "oracle/fast/doubles.h"
#include "oracle/format/value.h"
#include "sweeps/inputs/stochastic.h"
#include "sweeps/judge/lanes.h"

#include <math.h>

static uint64_t least_beyond(const struct operation *op) {
    if (!format_is_float(op->result)) {
        return UINT64_MAX;
    }
    const struct number limit =
        format_half_step(op->result, false, 2 * format_largest(op->result) + 2);
    const uint64_t below = format_truncate(op->source, limit);
    return double_of(format_decode(op->source, below)) == double_of(limit) ? below : below + 1;
}

bool neighbours_open(struct worker *worker, const struct domain *domain, const struct contract *c,
                     enum oracle_choice choice, struct neighbours *neighbours) {
    const struct operation plain = operation_convert(domain->op.source, domain->op.result);
    const struct domain of_plain =
        domain_make(&plain, domain->x_range, MIN_OF(domain->density, DENSITY_QUICK), domain->seed);
    struct contract directed = *c;
    directed.stochastic = false;
    directed.random_bits = 0;
    *neighbours = (struct neighbours){domain->op, .beyond = least_beyond(&plain)};
    directed.round = ROUND_DOWN;
    const bool opened = engine_oracle(worker, &of_plain, &directed, choice, &neighbours->down);
    directed.round = ROUND_UP;
    return opened && engine_oracle(worker, &of_plain, &directed, choice, &neighbours->up);
}

void neighbours_close(struct neighbours *neighbours) {
    oracle_close(&neighbours->down);
    oracle_close(&neighbours->up);
}

static struct neighbour_pair pair_of(const struct neighbours *neighbours, uint64_t x,
                                     struct expected down, struct expected up) {
    const struct operation *op = &neighbours->op;
    const bool negative = side_of_bits(op->source, x);
    struct neighbour_pair pair = {negative ? up : down, .outward = negative ? down : up};
    if ((x & ~format_sign(op->source)) >= neighbours->beyond) {
        pair.inward = pair.outward;
    }
    return pair;
}

struct neighbour_pair neighbours_of(const struct neighbours *neighbours, uint64_t x) {
    const struct operation *op = &neighbours->down.op;
    const struct input input = {.x = {x}};
    struct neighbour_pair pair =
        pair_of(neighbours, x, direct_expected(op, &neighbours->down.contract, input),
                direct_expected(op, &neighbours->up.contract, input));
    if (pair.inward.bits != pair.outward.bits) {
        const double magnitude = fabs(double_of(format_decode(op->source, x)));
        const double steps = magnitude / stochastic_step(op->result, magnitude);
        pair.fraction = steps - floor(steps);
    }
    return pair;
}

bool neighbours_accept(const struct format *f, const struct neighbour_pair *pair, uint64_t got) {
    return expected_accepts(f, pair->inward, got) || expected_accepts(f, pair->outward, got);
}

void neighbours_add_fault(const struct neighbours *neighbours, const struct neighbour_pair *pair,
                          struct input input, uint64_t got, struct tally *tally) {
    const struct operation *op = &neighbours->op;
    const struct format *f = op->result;
    const enum number_kind x = format_decode(op->source, input.x[0]).kind;
    enum fault_kind kind =
        pair->inward.bits == pair->outward.bits ? FAULT_MOVES : FAULT_NO_NEIGHBOUR;
    if (x == NUMBER_NAN || x == NUMBER_INFINITY) {
        kind = x == NUMBER_NAN ? FAULT_NAN : FAULT_INFINITY;
    }
    const uint64_t mantissa = bits_mask(f->mantissa) << f->pad;
    const bool carries = format_is_float(f) && (pair->inward.bits & mantissa) == mantissa;
    const bool is_zero = format_decode(f, got).kind == NUMBER_ZERO;
    faults_add(&tally->faults, op, kind,
               &(struct fault_example){input, got, pair->inward.bits, pair->outward.bits},
               (unsigned)carries << TRAIT_CARRY | (unsigned)is_zero << TRAIT_ZERO);
}

enum { PIECE = 4096 };

/* The answers of the two oracles for a piece of a batch. */
struct answers {
    struct batch batches[2];
    uint32_t bits[2][PIECE];
    uint8_t rules[2][PIECE];
    double values[PIECE];
};

static void answer(const struct neighbours *neighbours, const struct batch *inputs,
                   struct answers *a) {
    for (int k = 0; k < 2; k++) {
        const struct oracle *oracle = k ? &neighbours->up : &neighbours->down;
        a->batches[k] = (struct batch){oracle->op,
                                       inputs->n,
                                       inputs->consecutive,
                                       {inputs->x[0]},
                                       .expected = a->bits[k],
                                       .rules = a->rules[k],
                                       .values = a->values};
        oracle_answer(oracle, &a->batches[k]);
    }
}

static struct neighbour_pair pair_at(const struct neighbours *neighbours, const struct answers *a,
                                     size_t i) {
    const uint64_t x = bits_load(a->batches->x[0], neighbours->op.source->size, i);
    return pair_of(neighbours, x, batch_expected(&a->batches[0], i),
                   batch_expected(&a->batches[1], i));
}

static inline bool either_loop(const void *got, size_t n, uint32_t a, uint32_t b, size_t size) {
    uint8_t is_other = 0;
    for (size_t i = 0; i < n; i++) {
        const uint32_t bits = (uint32_t)bits_load(got, size, i);
        is_other |= (bits != a) & (bits != b);
    }
    return !is_other;
}

VECTORISED static bool all_are_either(const void *got, size_t size, size_t n, uint32_t a,
                                      uint32_t b) {
    return BITS_SIZED(size, either_loop, got, n, a, b);
}

/* Rounding is monotone. So if the second and the last of consecutive finite inputs have the same
 * neighbours, so have all between. */
static bool rest_are_right(const struct neighbours *neighbours, const struct batch *inputs,
                           const void *got, struct answers *a) {
    const struct operation *op = &neighbours->op;
    uint64_t room[2];
    struct batch ends = {neighbours->down.op, 2, .x = {room}};
    if (!inputs->consecutive || inputs->n < 2) {
        return false;
    }
    const uint64_t x[] = {batch_input(inputs, 1).x[0], batch_input(inputs, inputs->n - 1).x[0]};
    bits_store(room, op->source->size, 0, x[0]);
    bits_store(room, op->source->size, 1, x[1]);
    answer(neighbours, &ends, a);
    const struct neighbour_pair first = pair_at(neighbours, a, 0);
    const struct neighbour_pair last = pair_at(neighbours, a, 1);
    for (size_t i = 0; i < 2; i++) {
        if (format_decode(op->source, x[i]).kind != NUMBER_FINITE ||
            side_of_bits(op->source, x[i]) !=
                side_of_bits(op->source, batch_input(inputs, 0).x[0])) {
            return false;
        }
    }
    const bool is_level =
        expected_equal(first.inward, last.inward) && expected_equal(first.outward, last.outward) &&
        !expected_is_unjudged(first.inward.rule) && !expected_is_unjudged(first.outward.rule);
    return is_level &&
           all_are_either((const char *)got + op->result->size, op->result->size, inputs->n - 1,
                          (uint32_t)first.inward.bits, (uint32_t)first.outward.bits);
}

static void judge_piece(const struct neighbours *neighbours, struct batch inputs, const void *got,
                        struct tally *tally) {
    const struct format *f = neighbours->op.result;
    struct answers a;
    tally->inputs += inputs.n;
    inputs.n = rest_are_right(neighbours, &inputs, got, &a) ? 1 : inputs.n;
    answer(neighbours, &inputs, &a);
    for (size_t i = 0; i < inputs.n; i++) {
        const struct neighbour_pair pair = pair_at(neighbours, &a, i);
        const uint64_t bits = bits_load(got, f->size, i);
        tally->unjudged +=
            expected_is_unjudged(pair.inward.rule) || expected_is_unjudged(pair.outward.rule);
        if (bits != pair.inward.bits && bits != pair.outward.bits &&
            !neighbours_accept(f, &pair, bits)) {
            neighbours_add_fault(neighbours, &pair, batch_input(&inputs, i), bits, tally);
        }
    }
}

/* The outputs start as the complements of the batch's expected results. Those of the lower
 * neighbours would not do, since that of -1 is 0. */
static void choose_poison(const struct neighbours *neighbours, struct batch batch) {
    batch.op = neighbours->down.op;
    oracle_answer(&neighbours->down, &batch);
    uint8_t *restrict bytes = batch.expected;
    for (size_t i = 0, n = batch.n * batch.op.result->size; i < n; i++) {
        bytes[i] ^= 2;
    }
}

static bool audit(struct worker *worker, const struct oracle *oracle, struct batch batch) {
    struct message error;
    batch.op = oracle->op;
    oracle_answer(oracle, &batch);
    return oracle_audit(oracle, &batch, &error) || worker_report(worker, OUTCOME_ERROR, &error);
}

bool neighbours_confirm(struct worker *worker, const struct neighbours *neighbours,
                        const struct faults *faults) {
    const struct operation *op = &neighbours->op;
    for (enum fault_kind kind = FAULT_NAN; kind < FAULT_KINDS; kind++) {
        const struct fault_example *e = &faults->at[kind].example;
        const struct neighbour_pair pair = neighbours_of(neighbours, e->input.x[0]);
        if (kind != FAULT_FREQUENCY && faults->at[kind].count &&
            neighbours_accept(op->result, &pair, e->got)) {
            struct message error;
            text_set(&error, "internal error: MPFR does not confirm the mismatch at %s",
                     value_operands(op, e->input).text);
            return worker_report(worker, OUTCOME_ERROR, &error);
        }
    }
    return true;
}

bool neighbours_try(const void *context, struct worker *worker, int thread, struct batch *batch,
                    struct tally *tally) {
    const struct neighbours *neighbours = context;
    const size_t size = neighbours->op.result->size;
    const size_t n = batch->n;
    while (worker->subject->array &&
           batch->n % 64) { /* A fault of a short tail is the shape pass's to find. */
        batch_set_input(batch, batch->n++, batch_input(batch, n - 1));
        batch->consecutive = false;
    }
    if (neighbours->down.audits &&
        !(audit(worker, &neighbours->down, *batch) && audit(worker, &neighbours->up, *batch))) {
        return false;
    }
    if (worker->subject->may_skip) {
        choose_poison(neighbours, *batch);
    }
    if (!worker_call_batch(worker, thread, HOST_OWN, batch)) {
        return false;
    }
    for (size_t at = 0; at < n; at += PIECE) {
        judge_piece(neighbours, batch_slice(batch, at, MIN_OF(PIECE, n - at)),
                    worker->ports[thread].out + at * size, tally);
    }
    return true;
}
