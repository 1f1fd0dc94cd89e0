#include "sweeps/judge/screen.h"

#include "oracle/fast/rotation.h"
#include "oracle/format/value.h"
#include "oracle/reference/direct.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/screen_math.h"
#include "sweeps/judge/screen_rotation.h"

#include <stdlib.h>

/* A signalling NaN that few subjects would pass on. */
uint64_t screen_poison(const struct format *result) {
    return format_sign(result) | (format_largest(result) + 1 + 0x2B);
}

VECTORISED static bool are_all_accepted(const uint32_t *out, size_t n, struct accepted accepted,
                                        uint32_t poison) {
    const uint32_t mask = (uint32_t)accepted.mask;
    const uint32_t low = (uint32_t)accepted.low;
    uint32_t furthest = 0;
    for (size_t i = 0; i < n; i++) {
        const uint32_t distance = ((out[i] & mask) - low) | (out[i] == poison ? UINT32_MAX : 0);
        furthest = MAX_OF(furthest, distance);
    }
    return furthest <= accepted.width;
}

bool screen_level(const struct oracle *oracle, struct input first, const void *out, size_t n,
                  struct tally *tally) {
    uint32_t x = (uint32_t)first.x[0];
    uint32_t bits = 0;
    uint8_t rule = 0;
    double value = 0;
    struct batch one = {oracle->op,      1, .x = {&x}, .expected = &bits, .rules = &rule,
                        .values = &value};
    oracle_answer(oracle, &one);
    const struct format *f = oracle->op.result;
    if (!are_all_accepted(out, n, expected_accepted(f, batch_expected(&one, 0)),
                          (uint32_t)screen_poison(f))) {
        return false;
    }
    tally->inputs += n;
    tally->unjudged += one.open ? n : 0;
    return true;
}

static bool is_nan(const struct format *f, uint64_t bits) {
    return format_is_float(f) && (bits & ~format_sign(f)) > format_largest(f) + 1;
}

/* Only there can the poison be a right result. */
static bool may_give_nan(const struct operation *op, struct input first, size_t n) {
    const uint64_t size = first.x[0] & ~format_sign(op->source);
    const uint64_t last_y = (first.x[1] + n - 1) & ~format_sign(op->source);
    return size == 0 || MAX_OF(size, last_y) > format_largest(op->source);
}

bool screen_run(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                struct tally *tally) {
    const struct operation *op = &oracle->op;
    if (op->operands == 1 && is_nan(op->source, first.x[0])) {
        return screen_level(oracle, first, out, *n, tally);
    }
    if (oracle->has_polynomial && rotation_serves(op->function, (uint32_t)first.x[0])) {
        return screen_rotation(oracle, first, out, n, tally);
    }
    if (oracle->has_polynomial) {
        return screen_math(oracle, first, out, n, tally);
    }
    if (!oracle->singles.are_right(&oracle->singles, first, out, *n)) {
        return false;
    }
    if (op->operands == 2 && may_give_nan(op, first, *n) &&
        lanes_hold(out, op->result->size, *n, screen_poison(op->result))) {
        return false;
    }
    tally->inputs += *n;
    return true;
}

bool screen_sift(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                 struct tally *tally, uint8_t *left) {
    if (is_nan(oracle->op.source, first.x[0])) {
        return false;
    }
    if (rotation_serves(oracle->op.function, (uint32_t)first.x[0])) {
        return sift_rotation(oracle, first, out, n, tally, left);
    }
    return sift_math(oracle, first, out, n, tally, left);
}

void screen_set_no_records(struct tally *tally) {
    struct accuracy *known = &tally->accuracy;
    known->error = 1e30;
    known->sizes = (struct error_sizes){1e300, 1e300, {1e300, 1e300, 1e300, 1e300, 1e300, 1e300}};
    for (size_t row = 0; row < COUNT_OF(known->rows); row++) {
        known->rows[row] = 1e30F;
    }
}

/* Whether the screen takes them all as correctly rounded. */
static bool passes_as_right(const struct oracle *oracle, struct input first, const void *out,
                            size_t n, struct tally *tally) {
    const size_t asked = n;
    tally->accuracy.misrounded = 0;
    return screen_run(oracle, first, out, &n, tally) && n == asked && !tally->accuracy.misrounded;
}

bool screen_audit(const struct oracle *oracle, uint64_t seed, struct message *error) {
    enum { RUNS = 64, LENGTH = 32 };
    const struct operation *op = &oracle->op;
    struct tally *tally = allocate(1, sizeof *tally);
    bool agrees = true;
    screen_set_no_records(tally);
    for (uint64_t run = 0; agrees && run < RUNS; run++) {
        const uint64_t r = bits_random(seed, run);
        struct input first = {.x = {r & format_mask(op->source), op->operands > 1 ? r >> 48 : 0}};
        first.x[op->operands - 1] &= ~(uint64_t)(LENGTH - 1);
        struct expected expected[LENGTH];
        uint32_t out[LENGTH];
        for (size_t i = 0; i < LENGTH; i++) {
            struct input input = first;
            input.x[op->operands - 1] += i;
            expected[i] = direct_expected(op, &oracle->contract, input);
            bits_store(out, op->result->size, i, expected[i].bits);
        }
        const size_t at = r >> 32 & (LENGTH - 1);
        for (uint64_t above = 0; agrees && above < 2; above++) {
            const uint64_t wrong = (expected[at].bits - 1 + 2 * above) & format_mask(op->result);
            bits_store(out, op->result->size, at, wrong);
            agrees = expected_accepts(op->result, expected[at], wrong) ||
                     !passes_as_right(oracle, first, out, LENGTH, tally);
        }
        if (!agrees) {
            text_set(error, "internal error: the screen and MPFR disagree near %s",
                     value_operands(op, first).text);
        }
    }
    free(tally);
    return agrees;
}
