/* The vectorised judge of errors, against MPFR's verdict on each result. */
#include "tests/unit.h"

#include "oracle/format/value.h"
#include "sweeps/inputs/domain.h"
#include "sweeps/judge/judge_batch.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 600 };

static struct contract random_bounds(const struct operation *op, uint64_t r) {
    static const char *const options[][4] = {{"max-ulp", "1", "0.5", "3.25"},
                                             {"max-abs", "2^-10", "1e-6", "0"},
                                             {"max-rel", "2^-7", "1e-3", "1"},
                                             {"ignore", "zero-sign", "nan,inf", "subnormal"}};
    struct contract c = {0};
    struct message error;
    for (size_t i = 0; i < COUNT_OF(options); i++, r >>= 8) {
        if (r & 1) {
            assert_true(
                contract_set(&c, op, options[i][0], options[i][1 + (r >> 1 & 0x7F) % 3], &error));
        }
    }
    return c;
}

/* The right result, one a few steps or many from it, or a zero. */
static uint64_t spoil(const struct format *f, uint64_t right, uint64_t r) {
    const uint64_t steps = (r >> 8) % (r % 8 == 1 ? 300 : 9);
    if (r % 8 == 0) {
        return r & 8 ? format_sign(f) : 0;
    }
    return (r % 8 < 5 ? right + ((steps - 4) << f->pad) : right) & format_mask(f);
}

static void assert_close(double estimate, double exact) {
    assert_true(fabs(estimate - exact) <= exact * 0x1p-10);
}

/* Whatever is suggested must pass all but the special results. */
static void try_suggestion(const struct batch *batch, const void *out, const struct contract *asked,
                           const struct accuracy *found) {
    struct contract c = error_sizes_suggest(&found->sizes, batch->op.result, found->error);
    c.ignore = asked->ignore;
    for (size_t i = 0; c.bounded && i < batch->n; i++) {
        const uint64_t got = bits_load(out, batch->op.result->size, i);
        const struct input input = batch_input(batch, i);
        const struct expected expected = batch_expected(batch, i);
        assert_true(ulps_special(&batch->op, &c, input, expected, got) ||
                    ulps_special(&batch->op, asked, input, expected, got) ||
                    ulps_passes(&batch->op, &c, input, expected, got));
    }
}

/* Returns how many misrounded results passed. */
static uint64_t compare_judges(const char *name, uint64_t seed) {
    const struct operation op = operation(name);
    const struct contract c = random_bounds(&op, bits_random(seed, 0));
    const struct domain whole = domain_make(&op, x_range_whole(op.source), DENSITY_USUAL, seed);
    const struct domain domain = seed % 2 ? domain_sample(&whole) : whole;
    const uint64_t first = bits_random(seed, 1) % domain.count;
    struct oracle oracle = oracle_open(&op, &c, TIER_EXACT);
    struct batch batch = batch_make(&op, COUNT);
    struct tally *fast = allocate(1, sizeof *fast);
    struct tally *direct = allocate(1, sizeof *direct);
    uint64_t out[COUNT];
    domain_fill(&domain, (struct range){first, MIN_OF(COUNT, domain.count - first)}, &batch);
    oracle_answer(&oracle, &batch);
    for (size_t i = 0; i < batch.n; i++) {
        const struct expected expected = batch_expected(&batch, i);
        const uint64_t got = spoil(op.result, expected.bits, bits_random(~seed, i));
        bits_store(out, op.result->size, i, got);
        tally_judge(direct, &op, &c,
                    &(struct example){batch_input(&batch, i), got, .expected = expected});
    }
    judge_batch(&oracle, &batch, out, fast);
    if (fast->digest != direct->digest) {
        print_error("%s %s, seed %d\n", name, contract_text(&c, op.result).text, (int)seed);
    }
    assert_int_equal(fast->digest, direct->digest);
    assert_int_equal(fast->accuracy.specials, direct->accuracy.specials);
    assert_close(fast->accuracy.sizes.absolute, direct->accuracy.sizes.absolute);
    assert_close(fast->accuracy.sizes.relative, direct->accuracy.sizes.relative);
    try_suggestion(&batch, out, &c, &fast->accuracy);
    const uint64_t passed = fast->accuracy.misrounded + fast->accuracy.specials - fast->mismatches;
    free(fast);
    free(direct);
    batch_free(&batch);
    oracle_close(&oracle);
    return c.bounded ? passed : 0;
}

TEST(each_kind_of_bound_passes_just_what_mpfr_says_is_within_it) {
    static const char *const names[] = {"f32_exp",  "f32_gelu_tanh", "bf16_silu", "f16_log",
                                        "f32_sin",  "f32_tanh",      "e3m4_erf",  "bf16_pow",
                                        "f64_cbrt", "f16_recip"};
    uint64_t passed = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        passed += compare_judges(names[seed / 2 % COUNT_OF(names)], seed);
    }
    assert_true(passed > 10000);
}

RUN_TESTS(cmocka_unit_test(each_kind_of_bound_passes_just_what_mpfr_says_is_within_it))
