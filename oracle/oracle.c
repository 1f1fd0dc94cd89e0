#include "oracle/oracle.h"

#include "oracle/value.h"

#include <stdlib.h>

const char *const tier_names[] = {"direct", "exact", "steps"};

struct oracle oracle_open(const struct operation *op, const struct contract *c, enum tier most) {
    struct oracle oracle = {.op = *op, .contract = *c};
    if (most >= TIER_EXACT && exact_serves(op, c)) {
        oracle.tier = TIER_EXACT;
        oracle.exact = exact_make(op, c);
    }
    if (most >= TIER_STEPS && steps_serve(op)) {
        oracle.tier = TIER_STEPS;
        oracle.steps = steps_build(op, c);
    }
    return oracle;
}

void oracle_close(struct oracle *oracle) {
    free(oracle->exact.values);
    free(oracle->steps.at);
}

/* Beside steps, the exact tier answers the inputs that come in no order. */
static bool has_exact(const struct oracle *oracle) {
    return oracle->exact.op.function != NULL;
}

bool oracle_audit(const struct oracle *oracle, struct block *sample, struct message *error) {
    if (oracle->tier == TIER_STEPS &&
        !steps_audit(&oracle->steps, &oracle->op, &oracle->contract, sample, error)) {
        return false;
    }
    if (!has_exact(oracle)) {
        return true;
    }
    exact_answer(&oracle->exact, sample);
    size_t bad = SIZE_MAX;
#pragma omp parallel for schedule(static, 1024) reduction(min : bad)
    for (size_t i = 0; i < sample->n; i++) {
        const struct want want =
            direct_want(&oracle->op, &oracle->contract, block_input(sample, i));
        bad = want_equal(want, block_want(sample, i)) ? bad : MIN_OF(bad, i);
    }
    return bad == SIZE_MAX || fail(error, "internal error: the exact tier and MPFR disagree at %s",
                                   value_operands(&oracle->op, block_input(sample, bad)).text);
}

void oracle_answer(const struct oracle *oracle, struct block *block) {
    if (has_exact(oracle)) {
        exact_answer(&oracle->exact, block);
        return;
    }
    block->open = 0;
    for (size_t i = 0; i < block->n; i++) {
        const struct want want = direct_want(&oracle->op, &oracle->contract, block_input(block, i));
        block_set_want(block, i, want);
        block->open += want.rule == WANT_OPEN;
    }
}

void oracle_classify(const struct oracle *oracle, const struct block *block, const uint8_t *wanted,
                     uint8_t *classes) {
    if (has_exact(oracle)) {
        exact_classify(&oracle->exact, block, classes);
        return;
    }
    for (size_t i = 0; i < block->n; i++) {
        classes[i] = wanted[i] ? (uint8_t)class_of(&oracle->op, block_input(block, i)) : 0;
    }
}
