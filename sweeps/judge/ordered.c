#include "sweeps/judge/ordered.h"

#include "sweeps/judge/lanes.h"

/* Moves to the step that holds x, and returns how many of the n inputs from x lie in it. */
static size_t enter_step(struct ordered *judge, uint64_t x, size_t n, struct expected *expected) {
    const struct steps *steps = &judge->oracle->steps;
    judge->step = steps_find(steps, x, judge->step);
    *expected = step_expected(&steps->at[judge->step]);
    return MIN_OF(n - 1, steps->at[judge->step].last - x) + 1;
}

/* The same for the run of one class that holds x. */
static size_t enter_class(struct ordered *judge, uint64_t x, size_t n) {
    if (!judge->has_class || x < judge->class_first || x > judge->class_last) {
        const struct operation *op = &judge->oracle->op;
        judge->has_class = true;
        judge->category = class_of(op, (struct input){.x = {x}});
        judge->class_first = x;
        judge->class_last = class_run_end(op, x, UINT64_MAX, judge->class_guess);
        if (judge->category == CLASS_NORMAL) {
            judge->class_guess = judge->class_last - x;
        }
    }
    return MIN_OF(n - 1, judge->class_last - x) + 1;
}

void ordered_poison(struct ordered *judge, uint64_t first, size_t n, void *out) {
    const size_t size = judge->oracle->op.result->size;
    const size_t start = judge->step;
    for (size_t i = 0, length = 0; i < n; i += length) {
        struct expected expected;
        length = enter_step(judge, first + i, n - i, &expected);
        lanes_fill((char *)out + i * size, size, length, ~expected.bits);
    }
    judge->step = start;
}

void ordered_answer(struct ordered *judge, uint64_t first, struct batch *batch) {
    const size_t size = batch->op.result->size;
    lanes_count_up(batch->x[0], batch->op.source->size, batch->n, first, 0);
    batch->consecutive = true;
    batch->open = 0;
    for (size_t i = 0, length = 0; i < batch->n; i += length) {
        struct expected expected;
        length = enter_step(judge, first + i, batch->n - i, &expected);
        lanes_fill((char *)batch->expected + i * size, size, length, expected.bits);
        memset(batch->rules + i, (int)expected.rule, length);
        batch->open += expected_is_unjudged(expected.rule) ? length : 0;
    }
}

size_t ordered_alike(struct ordered *judge, uint64_t first, size_t n, struct expected *expected) {
    return enter_class(judge, first, enter_step(judge, first, n, expected));
}

/* Notes the lowest and the highest x whose result is wrong, in a run that has one. */
static void place_run(const struct operation *op, uint64_t first, size_t n, const char *out,
                      struct expected expected, struct tally *tally) {
    enum { STRIDE = 64 };
    const size_t size = op->result->size;
    size_t low = 0;
    size_t high = n;
    const bool has_lower = tally->wrong_x[side_of_bits(op->source, first)].any;
    while (!has_lower && expected_accepts(op->result, expected, bits_load(out, size, low))) {
        low++;
    }
    while (high > STRIDE &&
           lanes_all_equal(out + (high - STRIDE) * size, size, STRIDE, expected.bits)) {
        high -= STRIDE;
    }
    while (expected_accepts(op->result, expected, bits_load(out, size, high - 1))) {
        high--;
    }
    tally_place(tally, op, first + (has_lower ? high - 1 : low));
    tally_place(tally, op, first + high - 1);
}

/* Tallies a run with one expected result and one class. Its results are examined one by one only
 * while they could still give an example, so that a sweep that fails everywhere stays fast. */
static void judge_run(const struct ordered *judge, uint64_t first, size_t n, const void *out,
                      struct expected expected, struct tally *tally) {
    const struct operation *op = &judge->oracle->op;
    const struct misses misses = lanes_misses(out, op->result, n, expected, first);
    if (!misses.count) {
        return;
    }
    tally_count(tally, judge->category, tally_bin(op, (struct input){.x = {first}}), misses.count,
                misses.digest);
    place_run(op, first, n, out, expected, tally);
    const struct accepted accepted = expected_accepted(op->result, expected);
    const size_t *kept = &tally->classes[judge->category].kept;
    uint64_t left = misses.count;
    for (size_t i = 0; i < n && left; i++) {
        if (*kept >= EXAMPLES_KEPT && tally->distance >= misses.distance) {
            break;
        }
        const uint64_t got = bits_load(out, op->result->size, i);
        if ((got & accepted.mask) - accepted.low > accepted.width) {
            const struct example example = {{.x = {first + i}}, got, .expected = expected};
            tally_offer_first(tally, judge->category, &example);
            tally_offer_worst(tally, &example, example_distance(op->result, &example));
            left--;
        }
    }
}

void ordered_judge(struct ordered *judge, uint64_t first, size_t n, const void *out,
                   struct tally *tally) {
    const size_t size = judge->oracle->op.result->size;
    for (size_t i = 0, length = 0; i < n; i += length) {
        const char *results = (const char *)out + i * size;
        struct expected expected;
        length = enter_step(judge, first + i, n - i, &expected);
        if (expected.rule != EXPECT_OPEN &&
            !lanes_all_equal(results, size, length, expected.bits)) {
            length = enter_class(judge, first + i, length);
            judge_run(judge, first + i, length, results, expected, tally);
        }
        tally->unjudged += expected_is_unjudged(expected.rule) ? length : 0;
        tally->inputs += length;
    }
}
