#include "tests/unit.h"

#include "oracle/oracle.h"
#include "sweeps/cause/search.h"
#include "sweeps/inputs/domain.h"

#include <stdlib.h>
#include <string.h>

static void compare_tiers(const struct operation *op, const struct contract *c, uint64_t seed) {
    const struct domain domain = domain_make(op, x_range_whole(op->source), DENSITY_QUICK, seed);
    struct steps steps = steps_build(op, c);
    for (uint64_t i = 0; i < 4000; i++) {
        const struct input input = domain_at(&domain, bits_random(seed, i) % domain.count);
        const struct expected expected = step_expected(&steps.at[steps_search(&steps, input.x[0])]);
        assert_true(expected_equal(expected, direct_expected(op, c, input)));
    }
    free(steps.at);
}

TEST(steps_agree_with_mpfr_under_random_contracts) {
    static const char *const names[] = {
        "f32_to_f16",  "f32_to_bf16",  "f32_to_e4m3",      "f32_to_e5m2fnuz", "f32_to_e2m1",
        "f64_to_e5m2", "i32_to_e4m3",  "u64_to_bf16",      "f32_to_i8",       "f64_to_u16",
        "f32_to_e8m0", "f32_to_ue5m6", "f32_to_e4m3p3109", "f32_to_i4"};
    for (uint64_t seed = 0; seed < 96; seed++) {
        const struct operation op = operation(names[seed % COUNT_OF(names)]);
        const struct check check = {.op = op};
        struct cause_search search = cause_search_open(&check);
        struct contract c =
            search.candidates[bits_random(seed, 0) % (seed % 3 ? 100 : search.count)];
        c.nan = (enum nan_rule)(bits_random(seed, 1) % 4);
        compare_tiers(&op, &c, seed);
        cause_search_close(&search);
    }
}

TEST(the_audit_catches_an_edge_that_is_off_by_one) {
    const struct operation op = operation("f32_to_f16");
    const struct contract c = {0};
    struct steps steps = steps_build(&op, &c);
    struct message error;
    assert_int_equal(steps.count,
                     2 * (1 + 31744 + 2 + 1024)); /* Zero, finite, overflow, Inf, NaN runs. */
    assert_true(steps_audit(&steps, &op, &c, NULL, &error));
    const size_t edges[] = {1, 12345, 31744, 50000};
    for (size_t i = 0; i < 2 * COUNT_OF(edges); i++) {
        const uint64_t slip = i % 2 ? 1 : UINT64_MAX;
        steps.at[edges[i / 2]].last += slip;
        assert_false(steps_audit(&steps, &op, &c, NULL, &error));
        assert_non_null(strstr(error.text, "disagree"));
        steps.at[edges[i / 2]].last -= slip;
    }
    free(steps.at);
}

RUN_TESTS(cmocka_unit_test(steps_agree_with_mpfr_under_random_contracts),
          cmocka_unit_test(the_audit_catches_an_edge_that_is_off_by_one))
