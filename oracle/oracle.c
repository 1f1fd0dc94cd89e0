#include "oracle/oracle.h"

#include "oracle/filter.h"
#include "oracle/function.h"
#include "oracle/ulps.h"
#include "oracle/value.h"

#include <math.h>
#include <stdlib.h>

const char *const tier_names[] = {"direct", "exact", "filter", "steps"};

struct oracle oracle_open(const struct operation *op, const struct contract *c, enum tier most) {
    struct oracle oracle = {*op, *c, .vectorised = most >= TIER_EXACT && exact_serves(op, c)};
    if (oracle.vectorised || ulps_measured(op, c)) {
        oracle.exact = exact_make(op, c);
    }
    if (oracle.vectorised) {
        oracle.tier = op->function->filtered ? TIER_FILTER : TIER_EXACT;
    }
    if (most >= TIER_STEPS && steps_serve(op, c)) {
        oracle.tier = TIER_STEPS;
        oracle.steps = steps_build(op, c);
    }
    return oracle;
}

void oracle_close(struct oracle *oracle) {
    exact_free(&oracle->exact);
    free(oracle->steps.at);
}

/* A filter's value must be well inside its margin, wherever an f32 could tell. */
bool oracle_agrees(const struct oracle *oracle, const struct block *sample, size_t i) {
    const struct input input = block_input(sample, i);
    const struct number x = direct_value(&oracle->op, &oracle->contract, input);
    const double value = oracle->exact.measures ? exact_value(x) : 0;
    const bool in_range = fabs(value) > 0x1p-160 && fabs(value) < 0x1p130;
    return want_equal(direct_finish(&oracle->op, &oracle->contract, input, x),
                      block_want(sample, i)) &&
           (!in_range || fabs(sample->values[i] - value) <= fabs(value) * FILTER_MARGIN / 4);
}

bool oracle_audit(const struct oracle *oracle, struct block *sample, struct message *error) {
    if (oracle->tier == TIER_STEPS &&
        !steps_audit(&oracle->steps, &oracle->op, &oracle->contract, sample, error)) {
        return false;
    }
    if (!oracle->vectorised) {
        return true;
    }
    exact_answer(&oracle->exact, sample);
    size_t bad = SIZE_MAX;
#pragma omp parallel for schedule(static, 1024) reduction(min : bad)
    for (size_t i = 0; i < sample->n; i++) {
        bad = oracle_agrees(oracle, sample, i) ? bad : MIN_OF(bad, i);
    }
    return bad == SIZE_MAX ||
           fail(error, "internal error: the %s tier and MPFR disagree at %s",
                tier_names[oracle->op.function->filtered ? TIER_FILTER : TIER_EXACT],
                value_operands(&oracle->op, block_input(sample, bad)).text);
}

void oracle_answer(const struct oracle *oracle, struct block *block) {
    if (oracle->vectorised) {
        exact_answer(&oracle->exact, block);
        return;
    }
    block->open = 0;
    for (size_t i = 0; i < block->n; i++) {
        const struct input input = block_input(block, i);
        const struct number x = direct_value(&oracle->op, &oracle->contract, input);
        const struct want want = direct_finish(&oracle->op, &oracle->contract, input, x);
        if (oracle->exact.measures) {
            block->values[i] = exact_value(x);
        }
        block_set_want(block, i, want);
        block->open += want.rule == WANT_OPEN;
    }
}

void oracle_classify(const struct oracle *oracle, const struct block *block, const uint8_t *wanted,
                     uint8_t *classes) {
    if (oracle->vectorised) {
        exact_classify(&oracle->exact, block, classes);
        return;
    }
    for (size_t i = 0; i < block->n; i++) {
        classes[i] = wanted[i] ? (uint8_t)class_of(&oracle->op, block_input(block, i)) : 0;
    }
}
