/* The blocks have what their coverage says. */
#include "sweeps/inputs/blocks.h"
#include "tests/unit.h"

#include <stdlib.h>

enum { ROOM = 100 };

typedef void visitor(const struct operation *op, const struct blocks *blocks, size_t b,
                     uint8_t *seen);

static void visit_all(const struct domain *domain, visitor *visit, uint8_t *seen) {
    struct blocks blocks = blocks_make(&domain->op, ROOM);
    for (uint64_t at = 0; at < domain->each; at += blocks.count) {
        blocks_fill(domain, (struct range){at, MIN_OF(ROOM, domain->each - at)}, &blocks);
        for (size_t b = 0; b < blocks.count; b++) {
            visit(&domain->op, &blocks, b, seen);
        }
    }
    blocks_free(&blocks);
}

static size_t lane_of_maximum(const uint16_t *x, size_t n) {
    size_t lane = 0;
    for (size_t i = 0; i < n; i++) {
        lane = (x[i] & 0x7FFF) > (x[lane] & 0x7FFF) ? i : lane;
    }
    return lane;
}

enum { LOW = 0x3F70, MAXIMA = 37 };

static void see_pairs(const struct operation *op, const struct blocks *blocks, size_t b,
                      uint8_t *seen) {
    const uint16_t *x = (const uint16_t *)blocks->in + b * op->block_size;
    const size_t lane = lane_of_maximum(x, op->block_size);
    const size_t row = (size_t)(x[lane] & 0x7FFF) - LOW;
    assert_in_range(row, 0, MAXIMA - 1);
    uint8_t signs = 0;
    for (size_t i = 0; i < op->block_size; i++) {
        signs |= (x[i] & 0x7FFF) == (x[lane] & 0x7FFF) ? (uint8_t)(1 + (x[i] >> 15)) : 0;
    }
    for (size_t i = 0; i < op->block_size; i++) {
        seen[row << 16 | x[i]] |= i == lane ? 0 : signs;
    }
    seen[(MAXIMA << 16) + 2 * lane + (x[lane] >> 15)] = 1;
}

TEST(every_element_meets_every_maximum) {
    static const char *const names[] = {"bf16_to_mxfp4", "f16_to_nvfp4", "bf16_to_fp8block",
                                        "f16_to_q4_0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct operation op = operation(names[i]);
        const struct domain domain =
            domain_make(&op, x_range_between(LOW, LOW + MAXIMA - 1), DENSITY_USUAL, i);
        uint8_t *seen = allocate(MAXIMA + 1, 1 << 16);
        assert_int_equal(blocks_inputs(&domain), INPUTS_PAIRS);
        visit_all(&domain, see_pairs, seen);
        for (size_t pair = 0; pair < MAXIMA << 16; pair++) {
            const bool is_smaller = (pair & 0x7FFF) < LOW + (pair >> 16);
            const bool sign_matters = op.block->largest < 0;
            assert_true(!is_smaller || (sign_matters ? seen[pair] == 3 : seen[pair] != 0));
        }
        assert_null(memchr(seen + (MAXIMA << 16), 0, 2 * op.block_size));
        free(seen);
    }
}

static void see_maxima(const struct operation *op, const struct blocks *blocks, size_t b,
                       uint8_t *seen) {
    const uint16_t *x = (const uint16_t *)blocks->in + b * op->block_size;
    seen[x[lane_of_maximum(x, op->block_size)] & 0x7FFF] = 1;
}

TEST(a_quick_check_has_every_maximum) {
    const struct operation op = operation("f16_to_mxfp8");
    const struct domain domain = domain_make(&op, x_range_whole(op.source), DENSITY_QUICK, 1);
    uint8_t seen[0x8000] = {0};
    assert_int_equal(blocks_inputs(&domain), INPUTS_MAXIMA);
    visit_all(&domain, see_maxima, seen);
    assert_null(memchr(seen, 0, 0x7C02));
}

static void see_codes(const struct operation *op, const struct blocks *blocks, size_t b,
                      uint8_t *seen) {
    const uint64_t scale = bits_load(blocks->scales, operand_format(op, OPERAND_SCALES)->size, b);
    for (size_t i = 0; i < op->block_size; i++) {
        seen[scale << op->source->width | bits_load(blocks->in, 1, b * op->block_size + i)] = 1;
    }
}

TEST(every_code_meets_every_scale) {
    static const char *const names[] = {"mxfp8_to_f32", "mxfp6_to_f16", "nvfp4_to_bf16",
                                        "q8_0_to_f32", "q4_0_to_f32"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct operation op = operation(names[i]);
        const struct domain domain = domain_make(&op, x_range_whole(op.source), DENSITY_QUICK, i);
        const size_t pairs =
            bits_one(operand_format(&op, OPERAND_SCALES)->width + op.source->width);
        uint8_t *seen = allocate(pairs, 1);
        assert_int_equal(blocks_inputs(&domain), INPUTS_CODES);
        visit_all(&domain, see_codes, seen);
        assert_null(memchr(seen, 0, pairs));
        free(seen);
    }
}

RUN_TESTS(cmocka_unit_test(every_element_meets_every_maximum),
          cmocka_unit_test(a_quick_check_has_every_maximum),
          cmocka_unit_test(every_code_meets_every_scale))
