#include "sweeps/pool.h"

#include "oracle/ulps.h"
#include "sweeps/cases.h"
#include "sweeps/lanes.h"
#include "sweeps/listed.h"

#include <stdlib.h>
#include <string.h>

enum { IN_ORDER = 64 };

/* A result that passes is put in the block, so that the next call that gives it compares equal. */
bool pool_passes(struct pool *pool, size_t i, uint64_t got) {
    const struct operation *op = &pool->block.op;
    const bool passed =
        ulps_passes(op, pool->contract, block_input(&pool->block, i), pool->wants[i], got);
    if (passed) {
        bits_store(pool->block.right, op->result->size, i, got);
    }
    return passed;
}

/* Takes each class in turn, at random, from a sample of the boundaries. */
void pool_fill(struct pool *pool, const struct oracle *oracle, const struct domain *domain,
               uint32_t a) {
    const struct operation *op = &domain->op;
    const struct domain sample = domain_sample(domain);
    struct block all = block_make(op, sample.count);
    domain_fill(&sample, (struct range){0, sample.count}, &all);
    for (size_t i = 0; op->kind == OPERATION_AXPY && i < all.n; i++) {
        block_set_input(&all, i, cases_axpy(&sample, a, i));
    }

    uint32_t(*found)[POOL] = allocate(CLASS_COUNT, sizeof *found);
    size_t counts[CLASS_COUNT] = {0};
    uint8_t *classes = memset(allocate(all.n, 1), 1, all.n);
    oracle_answer(oracle, &all);
    oracle_classify(oracle, &all, classes, classes);
    for (size_t i = 0; i < all.n; i++) {
        /* 65537 is prime and more than the count, so this visits each input once. */
        const size_t at = i * 65537 % all.n;
        if (counts[classes[at]] < POOL) {
            found[classes[at]][counts[classes[at]]++] = (uint32_t)at;
        }
    }
    pool->block = block_make(op, POOL);
    for (uint64_t draw = 0; pool->block.n < POOL; draw++) {
        const uint64_t r = bits_random(~sample.seed, draw);
        const size_t category =
            r % (CLASS_COUNT + 3) < CLASS_COUNT ? r % (CLASS_COUNT + 3) : CLASS_NORMAL;
        if (counts[category]) {
            block_set_input(&pool->block, pool->block.n++,
                            block_input(&all, found[category][(r >> 32) % counts[category]]));
        }
    }
    free(classes);
    free(found);
    block_free(&all);
    oracle_answer(oracle, &pool->block);
    pool->contract = &oracle->contract;
    for (size_t i = 0; i < POOL; i++) {
        pool->wants[i] = block_want(&pool->block, i);
    }
    lanes_poison(pool->poison, pool->block.right, POOL * op->result->size);
}

bool pool_excuse(struct rig *rig, struct pool *pool, const struct span *span) {
    const struct operation *op = &rig->subject->op;
    const size_t each = MIN_OF(rig->subject->batch, LISTED_BLOCK) / IN_ORDER;
    struct block block = block_make(op, each * IN_ORDER);
    text_set(&rig->watch->doing, "on runs of consecutive inputs, in the shape pass");
    for (size_t first = 0; first < POOL && rig->outcome == OUTCOME_DONE; first += each) {
        block.n = MIN_OF(each, POOL - first) * IN_ORDER;
        for (size_t i = 0; i < block.n; i++) {
            const struct input input = block_input(&pool->block, first + i / IN_ORDER);
            const struct input near = domain_neighbour(op, input, IN_ORDER, i);
            block_set_input(&block, i, span_holds(span, near.x[operation_lead(op)]) ? near : input);
            block_set_want(&block, i, pool->wants[first + i / IN_ORDER]);
        }
        rig_call_apart(rig, HOST_OWN, &block);
        for (size_t i = 0; i < block.n / IN_ORDER; i++) {
            const size_t place = domain_place(op, block_input(&pool->block, first + i), IN_ORDER);
            const uint64_t got =
                bits_load(rig->ports[0].out, op->result->size, i * IN_ORDER + place);
            pool->excused[first + i] = !pool_passes(pool, first + i, got);
            bits_store(pool->block.right, op->result->size, first + i, got);
        }
    }
    block_free(&block);
    return rig->outcome == OUTCOME_DONE;
}
