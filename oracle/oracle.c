#include "oracle/oracle.h"

#include <stdlib.h>

bool oracle_open(struct oracle *oracle, const struct operation *op, const struct contract *c,
                 bool direct, uint64_t seed, struct message *error) {
    *oracle = (struct oracle){.op = *op, .contract = *c};
    if (direct || !steps_serve(op)) {
        return true;
    }
    oracle->steps = steps_build(op, c);
    return steps_audit(&oracle->steps, op, c, seed, error);
}

void oracle_close(struct oracle *oracle) {
    free(oracle->steps.at);
    oracle->steps = (struct steps){0};
}

const char *oracle_tier(const struct oracle *oracle) {
    return oracle->steps.count ? "steps" : "direct";
}

void oracle_answer(const struct oracle *oracle, const struct input *inputs, struct want *wants,
                   size_t n) {
    const struct steps steps = oracle->steps;
    if (!steps.count) {
        for (size_t i = 0; i < n; i++) {
            wants[i] = direct_want(&oracle->op, &oracle->contract, inputs[i]);
        }
        return;
    }
    for (size_t i = 0, step = 0; i < n; i++) {
        step = steps_find(&steps, inputs[i].x[0], step);
        wants[i] = step_want(&steps.at[step]);
    }
}
