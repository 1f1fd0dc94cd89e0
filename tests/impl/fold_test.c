#include "tests/unit.h"

#include <everyfloat/everyfloat.h>

/* A warp of each size aims at random cells of one word. The oracle adds one lane at a time. */
static void check_fold(const char *name, ef_layout_ layout) {
    const struct operation op = operation(name);
    const ef_update_ update = {layout, .action = EF_ADD_};
    const size_t size = op.source->size;
    const struct contract contract = {0};
    for (uint64_t seed = 0; seed < 6400; seed++) {
        const int lanes = (int)(seed % 32) + 1;
        const uint32_t start = (uint32_t)bits_random(seed, 99);
        _Alignas(8) uint16_t halves[4] = {0};
        unsigned char *cells = (unsigned char *)halves;
        uint64_t requests[32];
        memcpy(cells, &start, sizeof start);
        for (int lane = 0; lane < lanes; lane++) {
            const uint64_t r = bits_random(seed, (uint64_t)lane);
            const size_t cell = (r >> 32) % (4 / size);
            const struct input add = {
                .x = {bits_load(cells, size, cell), r & format_mask(op.source)}};
            requests[lane] = ef_request_(update, cells + cell * size, add.x[1]);
            const uint64_t before = ef_fold_(update, start, requests, lane);
            const uint64_t after = ef_fold_(update, start, requests, lane + 1);
            const uint64_t sum = ef_request_cell_(update, after, requests[lane]);
            assert_int_equal(ef_request_cell_(update, before, requests[lane]), add.x[0]);
            assert_true(expected_accepts(op.result, direct_expected(&op, &contract, add), sum));
            bits_store(cells, size, cell, sum);
            assert_memory_equal(cells, &(uint32_t){(uint32_t)after}, sizeof start);
        }
    }
}

TEST(the_leaders_fold_is_a_serial_order_for_1_to_32_lanes) {
    check_fold("u8_atomic_add", ef_int8_layout_());
    check_fold("i16_atomic_add", ef_int16_layout_());
    check_fold("f16_atomic_add", ef_f16_layout_());
    check_fold("bf16_atomic_add", ef_bf16_layout_());
}

/* Summing the lanes first would give 2050. */
TEST(each_addend_gets_its_own_rounding) {
    const uint64_t ones[] = {0x3C00, 0x3C00};
    assert_int_equal(
        ef_fold_((ef_update_){ef_f16_layout_(), .action = EF_ADD_}, 0x7C016800, ones, 2),
        0x7C016800);
}

RUN_TESTS(cmocka_unit_test(the_leaders_fold_is_a_serial_order_for_1_to_32_lanes),
          cmocka_unit_test(each_addend_gets_its_own_rounding))
