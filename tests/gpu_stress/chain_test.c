#include "tests/unit.h"

#include "gpu_stress/chain.h"

#include <string.h>

/* A true serial order, shuffled. Returns the end value. */
static uint64_t make_chain(const struct operation *op, uint64_t seed, uint64_t start,
                           struct link *links) {
    uint64_t value = start;
    for (size_t i = 0; i < ROUND_UPDATES; i++) {
        const uint64_t addend =
            operands_at((struct draw){op, &(struct contract){0}, VALUES_CHAIN, seed}, i);
        const size_t place = bits_random(seed, i) % (i + 1);
        links[i] = links[place];
        links[place] =
            (struct link){value, addend, direct_update(op, &(struct contract){0}, value, addend)};
        value = links[place].next;
    }
    return value;
}

TEST(a_shuffled_serial_order_holds_and_one_lost_update_breaks_it) {
    static const char *const names[] = {"u8_atomic_add", "f16_atomic_add", "bf16_atomic_add",
                                        "f64_atomic_add"};
    for (uint64_t seed = 0; seed < 256; seed++) {
        const struct operation op = operation(names[seed / 64]);
        struct link links[ROUND_UPDATES] = {{0}};
        struct message broken;
        const uint64_t end = make_chain(&op, seed, 0, links);
        assert_true(chain_holds(op.source, 0, end, links, ROUND_UPDATES, NULL));
        size_t i = 0;
        while (links[i].old == links[i].next) {
            i++;
        }
        links[ROUND_UPDATES - 1 - (i == ROUND_UPDATES - 1)] = links[i];
        assert_false(chain_holds(op.source, 0, end, links, ROUND_UPDATES, &broken));
        assert_non_null(strstr(broken.text, "0x"));
    }
}

TEST(a_balanced_cycle_that_the_start_never_reaches_is_refused) {
    const struct link links[] = {{0, 1, 1}, {7, 1, 8}, {8, 255, 7}};
    struct message broken;
    assert_false(chain_holds(format_find("u8"), 0, 1, links, COUNT_OF(links), &broken));
    assert_non_null(strstr(broken.text, "no order"));
}

TEST(all_nans_are_one_value_but_the_zeros_are_two) {
    const struct link nans[] = {{0x7C01, 0, 0x7E00}, {0xFFFF, 0, 0x7E00}};
    const struct link zeros[] = {{0x8000, 0x3C00, 0x3C00}};
    assert_true(chain_holds(format_find("f16"), 0x7C01, 0x7FFF, nans, 2, NULL));
    assert_false(chain_holds(format_find("f16"), 0, 0x3C00, zeros, 1, NULL));
}

/* Adding ones would stall at 2048 in f16 and 256 in bf16, and hide every later lost update. */
TEST(the_sums_move_at_every_add_and_end_alike_in_either_order) {
    static const char *const names[] = {"f16_atomic_add", "bf16_atomic_add", "f32_atomic_add",
                                        "f64_atomic_add"};
    for (uint64_t seed = 0; seed < 400; seed++) {
        const struct operation op = operation(names[seed / 100]);
        const struct draw draw = {&op, &(struct contract){0}, VALUES_SUMS, bits_random(1, seed)};
        uint64_t sums[2] = {operands_start(draw, 0), operands_start(draw, 0)};
        for (size_t i = 0; i < (size_t)2 * ROUND_UPDATES; i++) {
            const uint64_t addend = operands_at(draw, i % 2 ? ROUND_UPDATES - 1 - i / 2 : i / 2);
            const uint64_t down =
                direct_update(&op, &(struct contract){.round = ROUND_DOWN}, sums[i % 2], addend);
            const uint64_t up =
                direct_update(&op, &(struct contract){.round = ROUND_UP}, sums[i % 2], addend);
            assert_true(up == down || up == 0);
            assert_int_not_equal(up, sums[i % 2]);
            sums[i % 2] = up;
        }
        assert_int_equal(sums[0], sums[1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_shuffled_serial_order_holds_and_one_lost_update_breaks_it),
          cmocka_unit_test(a_balanced_cycle_that_the_start_never_reaches_is_refused),
          cmocka_unit_test(all_nans_are_one_value_but_the_zeros_are_two),
          cmocka_unit_test(the_sums_move_at_every_add_and_end_alike_in_either_order))
