#include "tests/unit.h"

#include "oracle/format/value.h"
#include "oracle/operation/function.h"
#include "oracle/oracle.h"
#include "sweeps/cause/search.h"
#include "sweeps/inputs/domain.h"

#include <stdlib.h>

enum { PIECES = 12, PIECE = 160 };

/* Returns whether the exact tier serves the contract. */
static bool compare_tiers(const struct operation *op, const struct contract *c, uint64_t seed) {
    const struct domain whole = domain_make(op, x_range_whole(op->source), DENSITY_USUAL, seed);
    const struct domain sample = domain_sample(&whole);
    struct oracle oracle = oracle_open(op, c, TIER_EXACT);
    struct batch batch = batch_make(op, PIECE);
    for (uint64_t k = 0; k < PIECES && oracle.vectorised; k++) {
        const struct domain *d = k % 4 ? &sample : &whole;
        const uint64_t first = bits_random(seed, k) % d->count;
        uint8_t classes[PIECE];
        domain_fill(d, (struct range){first, MIN_OF(PIECE, d->count - first)}, &batch);
        oracle_answer(&oracle, &batch);
        oracle_classify(&oracle, &batch, NULL, classes);
        for (size_t i = 0; i < batch.n; i++) {
            const struct input input = batch_input(&batch, i);
            if (!expected_equal(batch_expected(&batch, i), direct_expected(op, c, input)) ||
                classes[i] != class_of(op, input)) {
                print_error("%s %s %s\n", operation_name(op).text, value_operands(op, input).text,
                            contract_text(c, op->result).text);
                assert_true(false);
            }
        }
    }
    batch_free(&batch);
    oracle_close(&oracle);
    return oracle.vectorised;
}

static size_t compare_contracts(const char *name, uint64_t seed) {
    struct operation op;
    if (!operation_find(name, &op) || op.kind == OPERATION_ATOMIC_ADD) {
        return 0;
    }
    const struct check check = {.op = op};
    struct cause_search search = cause_search_open(&check);
    const size_t count = search.count;
    size_t served = compare_tiers(&op, &(struct contract){0}, seed);
    for (uint64_t k = 0; k < 4; k++) {
        struct contract c =
            search.candidates[bits_random(seed, k) % (k % 2 ? count : MIN_OF(count, 16))];
        c.nan = (enum nan_rule)(bits_random(~seed, k) % 4);
        served += compare_tiers(&op, &c, seed + k);
    }
    cause_search_close(&search);
    return served;
}

TEST(every_operation_agrees_with_mpfr_under_random_contracts) {
    size_t served = 0;
    for (size_t i = 0; format_at(i); i++) {
        const char *source = format_at(i)->name;
        for (size_t j = 0; format_at(j); j++) {
            served += compare_contracts(text_word("%s_to_%s", source, format_at(j)->name).text,
                                        100 * i + j);
        }
        for (size_t j = 0; function_at(j); j++) {
            served += compare_contracts(text_word("%s_%s", source, function_at(j)->name).text,
                                        10000 * i + j);
        }
    }
    assert_true(served > 2000);
}

TEST(the_audit_catches_a_tier_that_rounds_the_wrong_way) {
    const struct operation op = operation("bf16_mul");
    const struct domain whole = domain_make(&op, x_range_whole(op.source), DENSITY_USUAL, 1);
    const struct domain sample = domain_sample(&whole);
    struct oracle oracle = oracle_open(&op, &(struct contract){0}, TIER_EXACT);
    struct batch batch = batch_make(&op, sample.count);
    struct message error;
    domain_fill(&sample, (struct range){0, sample.count}, &batch);
    assert_true(oracle_audit(&oracle, &batch, &error));
    oracle.exact.result.mode = ROUND_NEAREST_AWAY;
    assert_false(oracle_audit(&oracle, &batch, &error));
    batch_free(&batch);
    oracle_close(&oracle);
}

/* A filter takes short cuts on runs of consecutive inputs, which change from binade to binade. */
TEST(each_filter_keeps_its_margin_at_both_ends_of_every_binade) {
    enum { RUN = ROUNDER_PIECE, STRIDE = 73 };
    for (size_t i = 0; function_at(i); i++) {
        if (!function_at(i)->filtered || function_at(i)->operands > 1) {
            continue;
        }
        const struct operation op = operation(text_word("f32_%s", function_at(i)->name).text);
        const struct domain all = domain_make(&op, x_range_whole(op.source), DENSITY_USUAL, 1);
        struct oracle oracle = oracle_open(&op, &(struct contract){0}, TIER_EXACT);
        struct batch batch = batch_make(&op, RUN);
        for (uint64_t k = 0; k < 1024; k++) {
            domain_fill(&all, (struct range){(k / 2 << 23) + k % 2 * ((1 << 23) - RUN), RUN},
                        &batch);
            oracle_answer(&oracle, &batch);
            for (size_t at = 0; at < RUN; at += STRIDE) {
                assert_true(oracle_agrees(&oracle, &batch, at));
            }
        }
        batch.values[1] = 3;
        batch_set_input(&batch, 1, (struct input){{0x3F000000}});
        batch_set_expected(&batch, 1,
                           direct_expected(&op, &oracle.contract, batch_input(&batch, 1)));
        assert_false(oracle_agrees(&oracle, &batch, 1));
        batch_free(&batch);
        oracle_close(&oracle);
    }
}

RUN_TESTS(cmocka_unit_test(each_filter_keeps_its_margin_at_both_ends_of_every_binade),
          cmocka_unit_test(every_operation_agrees_with_mpfr_under_random_contracts),
          cmocka_unit_test(the_audit_catches_a_tier_that_rounds_the_wrong_way))
