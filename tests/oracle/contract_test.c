#include "tests/unit.h"

#include "oracle/oracle.h"
#include "sweeps/cause/search.h"

#include <stdlib.h>

static struct contract read_back(const struct contract *c, const struct operation *op) {
    const struct contract_options options = contract_options(c, op->result);
    struct contract read = {0};
    struct message error;
    for (size_t i = 0; i < options.count; i++) {
        const char *name = options.words[i].text + strlen("--");
        const char *value = contract_part_find(name)->value ? options.words[++i].text : "";
        assert_true(contract_set(&read, op, name, value, &error));
    }
    return read;
}

/* So that a user can accept whichever cause is named. */
TEST(every_candidate_cause_can_be_typed_and_has_words) {
    static const char *const names[] = {"f32_to_f16", "bf16_fma", "f16_atomic_add"};
    struct check *check = allocate(1, sizeof *check);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *check = (struct check){.op = operation(names[i]), .contract.nan = NAN_QUIET};
        struct cause_search search = cause_search_open(check);
        size_t changes = 1;
        assert_true(search.count > 100);
        for (const struct contract *c = cause_search_next(&search); c;
             c = cause_search_next(&search)) {
            const struct contract read = read_back(c, &check->op);
            assert_int_equal(contract_changes(c, &read), 0);
            assert_true(contract_changes(&check->contract, c) >= changes);
            changes = contract_changes(&check->contract, c);
            assert_true(strlen(contract_describe(&check->contract, c).text) > strlen("it "));
        }
        cause_search_close(&search);
    }
    free(check);
}

TEST(a_part_that_a_tier_does_not_name_falls_to_another) {
    const struct operation op = operation("f32_to_f16");
    const struct contract c = {.round = ROUND_UP, .bounds = {1}, .bounded = 1U << BOUND_ULP};
    assert_true(contract_uses_only(&c, (const char *const[]){"max-ulp", "round", NULL}));
    assert_false(contract_uses_only(&c, (const char *const[]){"round", "flush", NULL}));
    assert_false(steps_serve(&op, &c));
    assert_true(steps_serve(&op, &(struct contract){.round = ROUND_UP}));
}

RUN_TESTS(cmocka_unit_test(every_candidate_cause_can_be_typed_and_has_words),
          cmocka_unit_test(a_part_that_a_tier_does_not_name_falls_to_another))
