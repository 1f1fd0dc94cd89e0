#include "sweeps/blocks/block_facts.h"

/* The nibble that holds an element, counting the low one of a byte first. */
static size_t nibble_of(enum packing packing, size_t size, size_t lane) {
    if (packing == PACKING_HALVES) {
        return lane < size / 2 ? 2 * lane : 2 * (lane - size / 2) + 1;
    }
    return packing == PACKING_HIGH_FIRST ? lane ^ 1 : lane;
}

/* One side packs the codes in one order, and the other reads them in another. */
static void move_lanes(struct block_rule *rule, size_t size, enum packing written,
                       enum packing read) {
    uint16_t lane_in[LARGEST_BLOCK] = {0};
    for (size_t lane = 0; lane < size; lane++) {
        lane_in[nibble_of(written, size, lane)] = (uint16_t)lane;
    }
    for (size_t lane = 0; lane < size; lane++) {
        rule->from[lane] = lane_in[nibble_of(read, size, lane)];
    }
    rule->moves_lanes = true;
}

/* Returns whether the fact has a rule for this check. */
static bool make_rule(const struct block_oracle *o, enum packing packing, enum fact fact,
                      struct block_rule *rule) {
    struct contract c = o->rule.contract;
    *rule = o->rule;
    if (fact >= FACT_LOW_FIRST && fact <= FACT_HALVES) {
        const enum packing its_own = (enum packing)(PACKING_LOW_FIRST + (fact - FACT_LOW_FIRST));
        move_lanes(rule, o->op.block_size, o->op.narrows ? its_own : packing,
                   o->op.narrows ? packing : its_own);
        return packing != PACKING_NONE && packing != its_own;
    }
    if (fact == FACT_HALF || fact == FACT_TWICE) {
        rule->times = fact == FACT_HALF ? 0.5 : 2;
        return true;
    }
    if (!fact_contract(fact, &o->op, &c)) {
        return false;
    }
    *rule = block_rule_make(o, &c);
    return true;
}

struct block_facts *block_facts_make(const struct block_oracle *o, enum packing packing) {
    struct block_facts *facts = allocate(1, sizeof *facts);
    for (enum fact fact = FACT_FIRST_RULE; fact <= FACT_TWICE; fact++) {
        if (make_rule(o, packing, fact, &facts->rules[fact])) {
            *(fact < FACT_LOW_FIRST ? &facts->of_scales : &facts->of_elements) |=
                bits_one((int)fact);
        }
    }
    return facts;
}
