#include "tests/unit.h"

#include "gpu_stress/operands.h"

#include <string.h>

enum { A_NAN = -1 };

static void check(const char *name, struct contract c, uint64_t x, int64_t bits) {
    const struct operation op = operation(name);
    const struct expected expected = direct_expected(&op, &c, (struct input){.x = {x}});
    assert_int_equal(expected.rule, bits == A_NAN ? EXPECT_NAN : EXPECT_BITS);
    assert_true(bits == A_NAN || expected.bits == (uint64_t)bits);
}

TEST(published_values_come_out_right) {
    static const struct {
        const char *name;
        uint64_t x;
        int64_t expected;
    } rows[] = {
        {"f32_to_f16", 0x3F801001, 0x3C01},
        {"f16_to_e5m2", 0x4880, 0x48},
        {"f32_to_e2m1", 0x40200000, 4},
        {"f32_to_f16", 0x33000001, 1},
        {"f32_to_bf16", 0x00400000, 0x0040},
        {"f16_to_f32", 0x7C00, 0x7F800000},
        {"f64_to_f16", 0x3FF0020000000001, 0x3C01},
        {"i32_to_bf16", 0x01010001, 0x4B81},
        {"f32_to_bf16", 0x7F800001, A_NAN},
        {"e4m3_to_bf16", 0x7F, A_NAN},
        {"f16_to_e5m2", 0x7C00, 0x7C},
        {"f32_to_e4m3", 0x43E80001, A_NAN},
        {"f32_to_e4m3", 0x43E80000, 0x7E},
        {"e2m1_to_f16", 8, 0x8000},
        {"f32_to_e5m2", 0x47700000, 0x7C},
        {"f32_to_e4m3fnuz", 0x43780000, A_NAN},
        {"f32_to_e5m2fnuz", 0x80000001, 0},
        {"f32_to_e3m2", 0xFF800000, 0x3F},
        {"e2m3_to_f32", 0x1F, 0x40F00000},
        {"f32_to_tf32", 0x3F801001, 0x3F802000},
        {"i64_to_f32", 1ULL << 63, 0xDF000000},
        {"u64_to_bf16", UINT64_MAX, 0x5F80},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check(rows[i].name, (struct contract){0}, rows[i].x, rows[i].expected);
    }
}

TEST(overflow_follows_the_contract) {
    const struct contract all = {.overflow = OVERFLOW_SATURATE};
    const struct contract finite = {.overflow = OVERFLOW_SATURATE_FINITE};
    check("f32_to_f16", all, 0xFF800000, 0xFBFF);
    check("f32_to_f16", finite, 0xFF800000, 0xFC00);
    check("f32_to_f16", finite, 0x7F000000, 0x7BFF);
    check("f32_to_e4m3", finite, 0x7F800000, A_NAN);
    check("f32_to_f16", (struct contract){.round = ROUND_UP}, 0xFF000000, 0xFBFF);
}

TEST(flushing_before_and_after_rounding_differ_just_below_the_smallest_normal) {
    check("f32_to_f16", (struct contract){.flush = FLUSH_RESULTS}, 0x387FFFFF, 0x0400);
    check("f32_to_f16", (struct contract){.flush = FLUSH_TINY}, 0x387FFFFF, 0);
    check("f32_to_f16", (struct contract){.flush = FLUSH_RESULTS}, 0xB8000000, 0x8000);
    check("f32_to_bf16", (struct contract){.flush = FLUSH_INPUTS}, 0x007FFFFF, 0);
    check("f64_to_f16", (struct contract){.via = format_find("f32")}, 0x3FF0020000000001, 0x3C00);
}

TEST(ties_go_toward_zero_or_upward_and_the_rest_to_nearest) {
    const struct contract inward = {.round = ROUND_NEAREST_ZERO};
    const struct contract upward = {.round = ROUND_NEAREST_UP};
    check("f32_to_i8", inward, 0x3FC00000, 1); /* 1.5 */
    check("f32_to_i8", inward, 0xBFC00000, 0xFF);
    check("f32_to_i8", inward, 0x3FC00001, 2);
    check("f32_to_i8", upward, 0x40200000, 3); /* 2.5 */
    check("f32_to_i8", upward, 0xBFC00000, 0xFF);
    check("f32_to_i8", upward, 0xBFC00001, 0xFE);
    check("f32_to_f16", inward, 0x477FF000, 0x7BFF); /* 65520 */
}

TEST(an_earlier_rounding_may_have_its_own_mode) {
    const struct operation add = operation("bf16_add");
    const struct input one_less_a_little = {.x = {0x3F80, 0x8001}};
    struct contract c = {.round = ROUND_TOWARD_ZERO, .via = format_find("f32")};
    assert_int_equal(direct_expected(&add, &c, one_less_a_little).bits, 0x3F7F);
    c.via_has_mode = true;
    assert_int_equal(direct_expected(&add, &c, one_less_a_little).bits, 0x3F80);

    const struct operation mul = operation("f32_mul");
    const struct input both_just_over_one = {.x = {0x3F80C000, 0x3F800001}};
    c = (struct contract){.narrow = format_find("bf16"), .narrowed = "y"};
    assert_int_equal(direct_expected(&mul, &c, both_just_over_one).bits, 0x3F80C000);
    c.narrowed = NULL;
    assert_int_equal(direct_expected(&mul, &c, both_just_over_one).bits, 0x3F810000);
    c.narrow_mode = ROUND_TOWARD_ZERO;
    assert_int_equal(direct_expected(&mul, &c, both_just_over_one).bits, 0x3F800000);
}

TEST(each_nan_rule_accepts_exactly_its_patterns) {
    const struct operation op = operation("f32_to_f16");
    const uint64_t counts[] = {
        [NAN_ANY] = 2046, [NAN_QUIET] = 1024, [NAN_PAYLOAD] = 1, [NAN_PATTERN] = 1};
    for (enum nan_rule rule = NAN_ANY; rule <= NAN_PATTERN; rule++) {
        const struct expected expected =
            direct_expected(&op, &(struct contract){.nan = rule, .nan_bits = 0xFE01},
                            (struct input){.x = {0xFF802000}});
        uint64_t accepted = 0;
        for (uint64_t got = 0; got < 0x10000; got++) {
            accepted += expected_accepts(op.result, expected, got);
        }
        assert_int_equal(accepted, counts[rule]);
        assert_true(expected_accepts(op.result, expected, 0xFE01));
    }
}

TEST(a_nan_into_a_format_without_one_is_left_open) {
    const struct operation op = operation("f32_to_e2m1");
    assert_int_equal(
        direct_expected(&op, &(struct contract){0}, (struct input){.x = {0x7FC00000}}).rule,
        EXPECT_OPEN);
}

TEST(poison_is_never_accepted) {
    for (size_t i = 0; format_is_float(format_at(i)); i++) {
        const struct format *f = format_at(i);
        const struct operation op = operation_convert(format_find("f16"), f);
        for (uint64_t x = 0; x < 0x10000; x += 7) {
            const struct expected expected =
                direct_expected(&op, &(struct contract){0}, (struct input){.x = {x}});
            const uint64_t poison = ~expected.bits & bits_mask(8 * (int)f->size);
            assert_true(expected.rule == EXPECT_OPEN || !expected_accepts(f, expected, poison));
        }
    }
}

TEST(f64_sums_and_narrowings_agree_with_the_hardware) {
    const struct operation add = operation("f64_atomic_add");
    const struct operation narrow = operation("f64_to_f32");
    const struct contract c = {0};
    for (uint64_t i = 0; i < 300000; i++) {
        const struct input input = operands_boundary(add.source, 1, i);
        double x[2];
        memcpy(x, input.x, sizeof x);
        const double sum = x[0] + x[1];
        const float narrowed = (float)x[0];
        uint64_t sum_bits = 0;
        uint32_t narrowed_bits = 0;
        memcpy(&sum_bits, &sum, sizeof sum);
        memcpy(&narrowed_bits, &narrowed, sizeof narrowed);
        assert_true(expected_accepts(add.result, direct_expected(&add, &c, input), sum_bits));
        assert_true(
            expected_accepts(narrow.result, direct_expected(&narrow, &c, input), narrowed_bits));
    }
}

RUN_TESTS(
    cmocka_unit_test(published_values_come_out_right),
    cmocka_unit_test(overflow_follows_the_contract),
    cmocka_unit_test(flushing_before_and_after_rounding_differ_just_below_the_smallest_normal),
    cmocka_unit_test(ties_go_toward_zero_or_upward_and_the_rest_to_nearest),
    cmocka_unit_test(an_earlier_rounding_may_have_its_own_mode),
    cmocka_unit_test(each_nan_rule_accepts_exactly_its_patterns),
    cmocka_unit_test(a_nan_into_a_format_without_one_is_left_open),
    cmocka_unit_test(poison_is_never_accepted),
    cmocka_unit_test(f64_sums_and_narrowings_agree_with_the_hardware))
