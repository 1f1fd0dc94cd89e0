#include "oracle/oracle.h"

#include "oracle/fast/filter.h"
#include "oracle/format/value.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"

#include <math.h>
#include <stdlib.h>

const char *const tier_names[] = {"direct", "exact", "filter", "steps"};

/* Under these contracts, a normal result is right if it is the nearest to the exact value. */
static bool polynomial_serves(const struct operation *op, const struct contract *c) {
    static const char *const parts[] = {"overflow", "flush",   "nan",    "max-ulp",
                                        "max-abs",  "max-rel", "ignore", NULL};
    return op->kind == OPERATION_MATH && op->operands == 1 && !op->has_reference &&
           !op->function->whole && op->source == format_in_table("f32") &&
           contract_uses_only(c, parts);
}

struct oracle oracle_open(const struct operation *op, const struct contract *c, enum tier most) {
    if (op->block) {
        return (struct oracle){*op, *c, MIN_OF(most, TIER_EXACT),
                               .blocks = block_oracle_open(op, c, most == TIER_DIRECT)};
    }
    struct oracle oracle = {*op, *c, .vectorised = most >= TIER_EXACT && exact_serves(op, c)};
    if (oracle.vectorised || ulps_measured(op, c)) {
        oracle.exact = exact_make(op, c);
    }
    if (oracle.vectorised) {
        oracle.tier = op->function->filtered && !op->has_reference ? TIER_FILTER : TIER_EXACT;
    }
    if (most >= TIER_STEPS && steps_serve(op, c)) {
        oracle.tier = TIER_STEPS;
        oracle.steps = steps_build(op, c);
    } else if (most >= TIER_STEPS && oracle.vectorised) {
        oracle.singles = singles_make(op, c);
        oracle.has_polynomial = polynomial_serves(op, c);
    }
    return oracle;
}

void oracle_close(struct oracle *oracle) {
    exact_free(&oracle->exact);
    singles_free(&oracle->singles);
    free(oracle->steps.at);
    block_oracle_close(&oracle->blocks);
}

/* A filter's value must be well inside its margin, wherever an f32 could tell. */
bool oracle_agrees(const struct oracle *oracle, const struct batch *sample, size_t i) {
    const struct input input = batch_input(sample, i);
    const struct number x = direct_value(&oracle->op, &oracle->contract, input);
    const double value = oracle->exact.measures ? exact_value(x) : 0;
    const bool in_range = fabs(value) > 0x1p-160 && fabs(value) < 0x1p130;
    return expected_agree(oracle->op.result,
                          direct_finish(&oracle->op, &oracle->contract, input, x),
                          batch_expected(sample, i)) &&
           (!in_range || fabs(sample->values[i] - value) <= fabs(value) * FILTER_MARGIN / 4);
}

bool oracle_audit(const struct oracle *oracle, struct batch *sample, struct message *error) {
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
    if (bad != SIZE_MAX) {
        return fail(error, "internal error: the %s tier and MPFR disagree at %s",
                    tier_names[oracle->op.function->filtered ? TIER_FILTER : TIER_EXACT],
                    value_operands(&oracle->op, batch_input(sample, bad)).text);
    }
    return true;
}

void oracle_answer(const struct oracle *oracle, struct batch *batch) {
    if (oracle->vectorised) {
        exact_answer(&oracle->exact, batch);
        return;
    }
    batch->open = 0;
    for (size_t i = 0; i < batch->n; i++) {
        const struct input input = batch_input(batch, i);
        const struct number x = direct_value(&oracle->op, &oracle->contract, input);
        const struct expected expected = direct_finish(&oracle->op, &oracle->contract, input, x);
        if (oracle->exact.measures) {
            batch->values[i] = exact_value(x);
        }
        batch_set_expected(batch, i, expected);
        batch->open += expected_is_unjudged(expected.rule);
    }
}

void oracle_classify(const struct oracle *oracle, const struct batch *batch, const uint8_t *wanted,
                     uint8_t *classes) {
    if (oracle->vectorised) {
        exact_classify(&oracle->exact, batch, classes);
        return;
    }
    for (size_t i = 0; i < batch->n; i++) {
        classes[i] = wanted[i] ? (uint8_t)class_of(&oracle->op, batch_input(batch, i)) : 0;
    }
}
