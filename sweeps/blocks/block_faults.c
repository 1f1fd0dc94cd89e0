#include "sweeps/blocks/block_faults.h"

#include "oracle/fast/doubles.h"

#include <float.h>
#include <math.h>

/* "Just under" and "just past" mean within this fraction. */
static const double NEAR = 0x1p-7;

static uint64_t fact_if(enum fact fact, bool is_true) {
    return (uint64_t)is_true << fact;
}

static uint32_t input_at(const struct block_case *c, size_t lane) {
    return (uint32_t)bits_load(c->block.in, c->judge->oracle->op.source->size, lane);
}

static size_t lane_of_maximum(const struct block_case *c) {
    const uint32_t sign = (uint32_t)format_sign(c->judge->oracle->wide);
    size_t lane = 0;
    while ((input_at(c, lane) & ~sign) != c->block.maximum) {
        lane++;
    }
    return lane;
}

static uint32_t scale_magnitude(const struct block_case *c) {
    return c->block.scale & ~(uint32_t)format_sign(c->judge->oracle->scale);
}

static enum region region_of(const struct block_oracle *o, double scale, double maximum) {
    if (scale < MAX_OF(double_power(format_normal_exponent(o->scale)), FLT_MIN)) {
        return REGION_TINY;
    }
    const double largest = block_scale_value(o, (uint32_t)format_largest(o->scale));
    return scale < largest && maximum < 0x1p127 ? REGION_USUAL : REGION_HUGE;
}

static uint64_t sign_facts(bool negative) {
    return fact_if(FACT_NEGATIVE, negative) | fact_if(FACT_POSITIVE, !negative);
}

static bool is_filler(const struct format *f, uint64_t index, uint32_t bits) {
    return bits == (block_filler(f, index) * UINT64_C(0x01010101) & bits_mask(8 * (int)f->size));
}

/* Returns whether it became the example. */
static inline bool add(const struct block_case *c, struct block_fault *fault,
                       const struct block_example *example, uint64_t true_facts) {
    const bool is_example = (!fault->count || example->awkwardness <= fault->example.awkwardness) &&
                            block_example_is_better(example, fault);
    const uint32_t digest =
        tally_mix(tally_term(0, example->x, example->lane) + tally_term(1, (uint32_t)c->index, 0) +
                  tally_term(MAX_OPERANDS, example->got, example->scale));
    if (is_example) {
        fault->example = *example;
    }
    fault->count++;
    fault->digest += digest;
    fault->refuted |= ~true_facts;
    extent_add(&fault->place, c->judge->oracle->op.narrows ? c->block.maximum : scale_magnitude(c));
    extent_add(&fault->lanes, example->lane);
    extent_add(&fault->got, example->got);
    c->tally->mismatches++;
    c->tally->digest += digest;
    return is_example;
}

static struct block_example example_of_block(const struct block_case *c, size_t lane) {
    const struct operation *op = &c->judge->oracle->op;
    return (struct block_example){
        .maximum = op->narrows ? input_at(c, lane) : 0,
        .x = input_at(c, lane),
        .global = c->blocks->global,
        .scale = c->block.scale,
        .got = c->block.scale,
        .lane = (uint32_t)lane,
        .awkwardness = block_awkwardness(op, op->narrows ? c->block.maximum : c->block.scale,
                                         c->blocks->global),
    };
}

void block_add_special(const struct block_case *c, enum symptom symptom, size_t lane) {
    struct block_example example = example_of_block(c, lane);
    example.got = ((const uint8_t *)c->block.got)[lane];
    const bool is_unwritten = is_filler(c->judge->oracle->op.result, c->index, example.got) ||
                              is_filler(c->judge->oracle->scale, c->index, example.scale);
    add(c, &c->tally->blocks.at[symptom][REGION_USUAL], &example,
        fact_if(FACT_UNWRITTEN, is_unwritten));
}

/* Whether it is the byte of a scale below e8m0's range, or one more, modulo 256. */
static bool wraps(const struct block_case *c, double exact) {
    const int byte = ilogb(exact) + 127;
    return c->judge->oracle->is_mx && byte < 0 && c->block.scale >= 128 &&
           c->block.scale - (uint32_t)(byte + 256) <= 1;
}

static bool is_shared(const struct block_case *c) {
    const size_t size = c->judge->oracle->scale->size;
    const size_t at = c->index - c->blocks->first;
    const bool is_at_an_end = at == 0 || at + 1 == c->blocks->count;
    return (at > 0 && bits_load(c->results->scales, size, at - 1) == c->block.scale) ||
           (at + 1 < c->blocks->count &&
            bits_load(c->results->scales, size, at + 1) == c->block.scale) ||
           (is_at_an_end && c->blocks->count == 1);
}

/* Of a finite scale that is too large or too small. */
static uint64_t size_facts(const struct block_case *c, double maximum, bool is_larger,
                           uint64_t refuted) {
    const struct block_oracle *o = c->judge->oracle;
    const struct block_facts *facts = c->judge->facts;
    const struct contract *contract = &o->rule.contract;
    const uint32_t scale = scale_magnitude(c);
    const double global = c->block.global;
    const bool is_power = o->is_mx || contract->scale_rule != SCALE_OWN;
    const uint32_t step = is_power ? 1U << o->scale->mantissa : 1;
    const uint32_t nearer = is_larger ? scale - step : scale + step;
    const bool is_one_step = nearer <= format_largest(o->scale) &&
                             block_compare_scale(o, contract, maximum, global, nearer) == 0;
    uint64_t found = fact_if(FACT_ONE_STEP, is_one_step);
    if (is_one_step && is_power && is_larger) {
        found |= fact_if(FACT_JUST_UNDER, maximum * (1 + NEAR) >= 2 * double_binade(maximum, 0));
    } else if (is_one_step && is_power) {
        found |= fact_if(FACT_JUST_PAST, block_compare_scale(o, contract, maximum * (1 - NEAR),
                                                             global, scale) == 0);
    }
    for (uint64_t left = facts ? facts->of_scales & ~refuted : 0; left; left &= left - 1) {
        const enum fact fact = (enum fact)__builtin_ctzll(left);
        found |= fact_if(fact, block_compare_scale(o, &facts->rules[fact].contract, maximum, global,
                                                   scale) == 0);
    }
    return found;
}

void block_add_scale(const struct block_case *c, enum symptom symptom) {
    const struct block_oracle *o = c->judge->oracle;
    const struct contract *contract = &o->rule.contract;
    const double maximum = block_wide_value(o, c->block.maximum);
    const double global = c->block.global;
    if (wraps(c, block_exact_scale(o, contract, maximum, global))) {
        symptom = SYMPTOM_WRAPS;
    }
    const double usual = block_exact_scale(o, &(struct contract){0}, maximum, global);
    struct block_fault *fault = &c->tally->blocks.at[symptom][region_of(o, usual, maximum)];
    struct block_example example = example_of_block(c, lane_of_maximum(c));
    const bool negative = example.maximum != c->block.maximum;
    uint64_t found = sign_facts(negative) |
                     fact_if(FACT_UNWRITTEN, is_filler(o->scale, c->index, c->block.scale));
    if (symptom == SYMPTOM_SCALE_LARGER || symptom == SYMPTOM_SCALE_SMALLER) {
        found |= size_facts(c, maximum, symptom == SYMPTOM_SCALE_LARGER, fault->refuted) |
                 fact_if(FACT_SHARED, is_shared(c));
    }
    if (add(c, fault, &example, found)) {
        const bool wants_sign = o->op.block->largest < 0 && !negative;
        fault->example.want = block_right_scale(o, contract, maximum, global) |
                              (wants_sign ? (uint32_t)format_sign(o->scale) : 0);
    }
}

static enum symptom symptom_of(double got, double want) {
    if (!isfinite(got) || !isfinite(want)) {
        if (isinf(got) && isinf(want)) {
            return SYMPTOM_SIGN;
        }
        return isfinite(want) ? SYMPTOM_NOT_FINITE : SYMPTOM_FINITE;
    }
    if (got == 0) {
        return want == 0 ? SYMPTOM_ZERO_SIGN : SYMPTOM_ZEROED;
    }
    if (got * want < 0) {
        return SYMPTOM_SIGN;
    }
    return fabs(got) > fabs(want) ? SYMPTOM_LARGER : SYMPTOM_SMALLER;
}

/* Which elements of a block each rule finds wrong. It is worked out when it is first needed. */
struct other_verdicts {
    uint64_t known;
    uint64_t all_right;
    uint8_t wrong[FACTS][LARGEST_BLOCK];
};

static uint64_t rule_facts(const struct block_case *c, size_t lane, uint64_t wanted,
                           struct other_verdicts *verdicts) {
    const struct block_oracle *o = c->judge->oracle;
    uint64_t found = verdicts->all_right;
    for (uint64_t left = wanted & ~found; left; left &= left - 1) {
        const enum fact fact = (enum fact)__builtin_ctzll(left);
        const struct block_rule *rule = &c->judge->facts->rules[fact];
        if (!(verdicts->known >> fact & 1)) {
            uint32_t want[LARGEST_BLOCK];
            verdicts->all_right |= fact_if(fact, !block_judge_under(o, rule, &c->block, c->factor,
                                                                    want, verdicts->wrong[fact]));
            verdicts->known |= fact_if(fact, true);
        }
        found |= fact_if(fact, !verdicts->wrong[fact][lane]);
    }
    return found;
}

bool block_add_elements(const struct block_case *c, const void *want, const uint8_t *wrong) {
    const struct block_oracle *o = c->judge->oracle;
    const struct operation *op = &o->op;
    const uint64_t rules = c->judge->facts && (c->factor.usual != 0 || !op->narrows)
                               ? c->judge->facts->of_elements
                               : 0;
    const double maximum = op->narrows ? block_wide_value(o, c->block.maximum) : 0;
    const enum region region = region_of(o, fabs(block_scale_value(o, c->block.scale)), maximum);
    const struct block_example of_block = example_of_block(c, op->narrows ? lane_of_maximum(c) : 0);
    struct other_verdicts verdicts;
    verdicts.known = verdicts.all_right = 0;
    bool has_example = false;
    for (size_t lane = 0; lane < op->block_size; lane++) {
        if (!wrong[lane]) {
            continue;
        }
        struct block_example example = of_block;
        example.x = input_at(c, lane);
        example.lane = (uint32_t)lane;
        example.got = (uint32_t)bits_load(c->block.got, op->result->size, lane);
        example.want = (uint32_t)bits_load(want, op->result->size, lane);
        example.awkwardness += element_awkwardness(op, example.x);
        const enum symptom symptom = example.got > format_mask(op->result)
                                         ? SYMPTOM_NO_CODE
                                         : symptom_of(block_result_value(o, example.got),
                                                      block_result_value(o, example.want));
        struct block_fault *fault = &c->tally->blocks.at[symptom][region];
        const uint64_t found =
            sign_facts(signbit(c->block.x[lane])) |
            fact_if(FACT_UNWRITTEN, is_filler(op->result, c->index, example.got)) |
            rule_facts(c, lane, rules & ~fault->refuted, &verdicts);
        has_example = add(c, fault, &example, found) || has_example;
    }
    return has_example;
}
