#include "sweeps/arrays/array_inputs.h"

#include "oracle/reference/ulps.h"
#include "sweeps/inputs/cases.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/reference.h"

#include <stdlib.h>
#include <string.h>

enum { IN_ORDER = 64 };

/* A result that passes is put in the batch, so that the next call that gives it compares equal. */
bool array_inputs_passes(struct array_inputs *inputs, size_t i, uint64_t got) {
    const struct operation *op = &inputs->batch.op;
    const bool passed =
        ulps_passes(op, inputs->contract, batch_input(&inputs->batch, i), inputs->answers[i], got);
    if (passed) {
        bits_store(inputs->batch.expected, op->result->size, i, got);
    }
    return passed;
}

/* Takes each class in turn, at random, from a sample of the boundaries. */
void array_inputs_fill(struct worker *worker, struct array_inputs *inputs,
                       const struct oracle *oracle, const struct domain *domain,
                       struct number constant) {
    const struct operation *op = &domain->op;
    struct domain sample = domain_sample(domain);
    if (sample.scales.count) { /* A call has just one. */
        domain_set_scales(&sample, &(struct scales){1, {domain->scales.at[0]}});
    }
    struct batch all = batch_make(op, sample.count);
    domain_fill(&sample, (struct range){0, sample.count}, &all);
    for (size_t i = 0; operation_has(op, ROLE_CALL) && i < all.n; i++) {
        batch_set_input(&all, i, cases_with_constant(&sample, constant, i));
    }

    uint32_t(*found)[ARRAY_INPUTS] = allocate(CLASS_COUNT, sizeof *found);
    size_t counts[CLASS_COUNT] = {0};
    uint8_t *classes = memset(allocate(all.n, 1), 1, all.n);
    text_set(&worker->status->doing, "on a sample of inputs");
    reference_fill_apart(worker, &all);
    if (oracle->vectorised) { /* Only a fast tier needs the answers to tell the classes. */
        oracle_answer(oracle, &all);
    }
    oracle_classify(oracle, &all, classes, classes);
    for (size_t i = 0; i < all.n; i++) {
        /* 65537 is prime and more than the count, so this visits each input once. */
        const size_t at = i * 65537 % all.n;
        if (counts[classes[at]] < ARRAY_INPUTS) {
            found[classes[at]][counts[classes[at]]++] = (uint32_t)at;
        }
    }
    inputs->batch = batch_make(op, ARRAY_INPUTS);
    for (uint64_t draw = 0; inputs->batch.n < ARRAY_INPUTS; draw++) {
        const uint64_t r = bits_random(~sample.seed, draw);
        const size_t category =
            r % (CLASS_COUNT + 3) < CLASS_COUNT ? r % (CLASS_COUNT + 3) : CLASS_NORMAL;
        if (counts[category]) {
            batch_set_input(&inputs->batch, inputs->batch.n++,
                            batch_input(&all, found[category][(r >> 32) % counts[category]]));
        }
    }
    free(classes);
    free(found);
    batch_free(&all);
    oracle_answer(oracle, &inputs->batch);
    inputs->contract = &oracle->contract;
    for (size_t i = 0; i < ARRAY_INPUTS; i++) {
        inputs->answers[i] = batch_expected(&inputs->batch, i);
    }
    lanes_poison(inputs->poison, inputs->batch.expected, ARRAY_INPUTS * op->result->size);
}

bool array_inputs_excuse(struct worker *worker, struct array_inputs *inputs,
                         const struct x_range *x_range) {
    const struct operation *op = &worker->subject->op;
    const size_t each = MIN_OF(worker->subject->batch_size, LARGEST_BATCH) / IN_ORDER;
    struct batch batch = batch_make(op, each * IN_ORDER);
    text_set(&worker->status->doing, "on runs of consecutive inputs, in the shape pass");
    for (size_t first = 0; first < ARRAY_INPUTS && worker->outcome == OUTCOME_DONE; first += each) {
        batch.n = MIN_OF(each, ARRAY_INPUTS - first) * IN_ORDER;
        for (size_t i = 0; i < batch.n; i++) {
            const struct input input = batch_input(&inputs->batch, first + i / IN_ORDER);
            const struct input near = domain_neighbour(op, input, IN_ORDER, i);
            batch_set_input(&batch, i,
                            x_range_holds(x_range, near.x[operation_lead(op)]) ? near : input);
            batch_set_expected(&batch, i, inputs->answers[first + i / IN_ORDER]);
        }
        worker_call_apart(worker, HOST_OWN, &batch);
        for (size_t i = 0; i < batch.n / IN_ORDER; i++) {
            const size_t place = domain_place(op, batch_input(&inputs->batch, first + i), IN_ORDER);
            const uint64_t got =
                bits_load(worker->ports[0].out, op->result->size, i * IN_ORDER + place);
            inputs->excused[first + i] = !array_inputs_passes(inputs, first + i, got);
            bits_store(inputs->batch.expected, op->result->size, first + i, got);
        }
    }
    batch_free(&batch);
    return worker->outcome == OUTCOME_DONE;
}
