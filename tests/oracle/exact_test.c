#include "tests/unit.h"

#include <stdlib.h>

#include "oracle/format/value.h"
#include "oracle/operation/function.h"
#include "oracle/oracle.h"
#include "sweeps/cause/search.h"
#include "sweeps/inputs/domain.h"

#include <stdlib.h>

enum { PIECE = 160 };

/* How many pieces of each domain are compared. `ci/test --all` asks for more. */
static uint64_t pieces(void) {
    return getenv("EVERYFLOAT_THOROUGH") ? 16 : 4;
}

/* Any result; or for a double, one at or beside a value or a midpoint of the result's format. */
static uint64_t reference_for(const struct operation *op, uint64_t r) {
    const struct format *f = op->result;
    if (op->reference == f || r % 8 == 0) {
        return bits_random(r, 0) & format_mask(op->reference);
    }
    const double value = double_of(format_decode(f, bits_random(r, 0) & format_mask(f)));
    const double next =
        double_of(format_decode(f, (bits_random(r, 0) + bits_one(f->pad)) & format_mask(f)));
    return double_bits(r & 8 ? value : value / 2 + next / 2) + (r >> 8) % 3 - 1;
}

/* Returns whether the exact tier serves the contract. */
static bool compare_tiers(const struct operation *op, const struct contract *c, uint64_t seed) {
    const struct domain whole = domain_make(op, x_range_whole(op->source), DENSITY_USUAL, seed);
    const struct domain sample = domain_sample(&whole);
    struct oracle oracle = oracle_open(op, c, TIER_EXACT);
    struct batch batch = batch_make(op, PIECE);
    for (uint64_t k = 0; k < pieces() && oracle.vectorised; k++) {
        const struct domain *d = k % 4 ? &sample : &whole;
        const uint64_t first = bits_random(seed, k) % d->count;
        uint8_t classes[PIECE];
        domain_fill(d, (struct range){first, MIN_OF(PIECE, d->count - first)}, &batch);
        for (size_t i = 0; op->reference && i < batch.n; i++) {
            bits_store(batch.reference, op->reference->size, i,
                       reference_for(op, bits_random(seed + k, i)));
        }
        oracle_answer(&oracle, &batch);
        oracle_classify(&oracle, &batch, NULL, classes);
        for (size_t i = 0; i < batch.n; i++) {
            const struct input input = batch_input(&batch, i);
            if (!expected_agree(op->result, batch_expected(&batch, i),
                                direct_expected(op, c, input)) ||
                classes[i] != class_of(op, input)) {
                print_error("%s %s %s: %s, class %d, reference %llx\n", operation_name(op).text,
                            value_operands(op, input).text, contract_text(c, op->result).text,
                            value_expected(op->result, batch_expected(&batch, i)).text, classes[i],
                            (unsigned long long)input.reference);
                assert_true(false);
            }
        }
    }
    batch_free(&batch);
    oracle_close(&oracle);
    return oracle.vectorised;
}

static size_t compare_contracts_of(const struct operation *op, uint64_t seed) {
    const struct check check = {.op = *op};
    struct cause_search search = cause_search_open(&check);
    const size_t count = search.count;
    const bool lacks_sign = format_is_float(op->result) && !op->result->is_signed;
    size_t served = compare_tiers(op, &(struct contract){0}, seed);
    for (uint64_t k = 0; k < 4; k++) {
        const uint64_t r = bits_random(~seed, k);
        struct contract c =
            search.candidates[bits_random(seed, k) % (k % 2 ? count : MIN_OF(count, 16))];
        c.nan = (enum nan_rule)(r % 4);
        c.ignore = k == 3 ? r >> 8 & 15 : 0;
        if (lacks_sign) {
            const enum negative rule = (enum negative)(r >> 16 & 3);
            c.negative = rule == NEGATIVE_NAN && !format_has_nan(op->result) ? NEGATIVE_ZERO : rule;
        }
        served += compare_tiers(op, &c, seed + k);
    }
    cause_search_close(&search);
    return served;
}

static size_t compare_contracts(const char *name, uint64_t seed) {
    struct operation op;
    return operation_find(name, &op) && op.kind != OPERATION_ATOMIC
               ? compare_contracts_of(&op, seed)
               : 0;
}

static const struct format *random_format(uint64_t seed) {
    static const char *const kinds[] = {"ieee", "fn", "finite", "fnuz", "p3109"};
    const struct format *f = NULL;
    for (uint64_t k = 0; !f; k++) {
        const uint64_t r = bits_random(seed, k);
        const int exponent = 1 + (int)(r % 8);
        const int mantissa = 1 + (int)((r >> 8) % (r & 8 ? 23 : 6));
        const struct word bias = text_word("b%d", (int)((r >> 16) % bits_one(exponent)));
        f = format_find(text_word("%se%dm%d%s%s", (r >> 32) % 4 ? "" : "u", exponent, mantissa,
                                  r & 16 ? bias.text : "", kinds[(r >> 40) % COUNT_OF(kinds)])
                            .text);
    }
    return f;
}

TEST(random_formats_agree_with_mpfr) {
    enum { FORMATS = 100, FUNCTIONS_EACH = 5 };
    size_t functions = 0;
    size_t served = 0;
    while (function_at(functions)) {
        functions++;
    }
    for (uint64_t seed = 0; seed < FORMATS; seed++) {
        const char *name = random_format(seed)->name;
        assert_ptr_equal(format_find(name), random_format(seed));
        served +=
            compare_contracts(text_word("%s_to_%s", seed % 2 ? "f32" : "f64", name).text, seed);
        served +=
            compare_contracts(text_word("%s_to_%s", name, random_format(~seed)->name).text, seed);
        for (uint64_t k = 0; k < MIN_OF(FUNCTIONS_EACH, functions); k++) {
            const struct function *function = function_at((FUNCTIONS_EACH * seed + k) % functions);
            served += compare_contracts(text_word("%s_%s", name, function->name).text, seed);
        }
    }
    assert_true(served > (size_t)20 * FORMATS);
}

TEST(scaled_conversions_agree_with_mpfr) {
    static const char *const wide[] = {"f32", "bf16"};
    static const char *const narrow[] = {"e4m3", "e5m2fnuz", "e2m1", "i8", "u8", "i4", "u16"};
    size_t served = 0;
    for (size_t i = 0; i < COUNT_OF(wide) * COUNT_OF(narrow); i++) {
        served +=
            compare_contracts(text_word("%s_to_%s_scaled", wide[i % 2], narrow[i / 2]).text, i);
        served +=
            compare_contracts(text_word("%s_to_%s_scaled", narrow[i / 2], wide[i % 2]).text, i);
    }
    assert_true(served > 100);
}

TEST(a_reference_is_rounded_as_mpfr_rounds_it) {
    size_t served = 0;
    for (size_t i = 0; format_at(i); i++) {
        struct operation op = operation(text_word("f16:%s", format_at(i)->name).text);
        op.has_reference = true;
        op.reference = op.result;
        served += compare_contracts_of(&op, i);
        op.reference = format_find("f64");
        served += compare_contracts_of(&op, i);
    }
    assert_true(served > 100);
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
        batch_set_input(
            &batch, 1,
            (struct input){.x = {strcmp(op.function->name, "acosh") ? 0x3F400000 : 0x3FA00000}});
        batch_set_expected(&batch, 1,
                           direct_expected(&op, &oracle.contract, batch_input(&batch, 1)));
        assert_false(oracle_agrees(&oracle, &batch, 1));
        batch_free(&batch);
        oracle_close(&oracle);
    }
}

RUN_TESTS(cmocka_unit_test(random_formats_agree_with_mpfr),
          cmocka_unit_test(scaled_conversions_agree_with_mpfr),
          cmocka_unit_test(a_reference_is_rounded_as_mpfr_rounds_it),
          cmocka_unit_test(each_filter_keeps_its_margin_at_both_ends_of_every_binade),
          cmocka_unit_test(every_operation_agrees_with_mpfr_under_random_contracts),
          cmocka_unit_test(the_audit_catches_a_tier_that_rounds_the_wrong_way))
