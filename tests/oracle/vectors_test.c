/* Checks both tiers against Berkeley TestFloat's output, if EVERYFLOAT_VECTORS holds it. */
#include "tests/unit.h"

#include "base/process.h"
#include "oracle/oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void check_file(const char *file_name, enum rounding mode) {
    const struct operation op = operation(file_name);
    const struct contract c = {.round = mode, .nan = NAN_QUIET};
    struct message text;
    struct oracle oracle = oracle_open(&op, &c, TIER_STEPS);
    struct batch batch = batch_make(&op, 1);
    batch.n = 1;
    text_set(&text, "%s/%s.%s.txt", process_variable("EVERYFLOAT_VECTORS", ""), file_name,
             rounding_names[mode]);
    FILE *file = fopen(text.text, "r");
    assert_non_null(file);
    size_t lines = 0;
    for (; fgets(text.text, sizeof text.text, file); lines++) {
        struct input input = {0};
        char *at = text.text;
        for (int i = 0; i < op.operands; i++) {
            input.x[i] = strtoull(at, &at, 16);
        }
        batch_set_input(&batch, 0, input);
        oracle_answer(&oracle, &batch);
        const struct expected fast = batch_expected(&batch, 0);
        assert_true(expected_equal(fast, direct_expected(&op, &c, input)));
        assert_true(expected_accepts(op.result, fast, strtoull(at, NULL, 16)));
    }
    assert_true(lines > 300);
    fclose(file);
    batch_free(&batch);
    oracle_close(&oracle);
}

TEST(the_oracle_agrees_with_testfloat_in_every_mode) {
    for (enum rounding mode = 0; mode <= ROUND_ODD; mode++) { /* TestFloat has no others. */
        static const char *const names[] = {"f32_to_f16", "f64_to_f16", "i32_to_f16", "f16_add",
                                            "f16_mul",    "f16_div",    "f16_sqrt",   "f16_mulAdd"};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            check_file(names[i], mode);
        }
    }
}

int main(void) {
    if (access(process_variable("EVERYFLOAT_VECTORS", ""), R_OK) != 0) {
        puts("skipped: EVERYFLOAT_VECTORS names no folder");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_oracle_agrees_with_testfloat_in_every_mode)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
