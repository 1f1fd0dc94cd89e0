#include "tests/unit.h"

#include "oracle/operation/classes.h"
#include "sweeps/inputs/domain.h"

#include <stdlib.h>

static bool is_exhaustive(const struct domain *domain) {
    const struct coverage coverage = domain_coverage(domain);
    return coverage_is_exhaustive(&coverage, domain->op.source);
}

static int compare(const void *a, const void *b) {
    return input_compare(a, b);
}

TEST(the_boundaries_hold_every_midpoint_and_each_single_bit_beside_it) {
    const struct operation op = operation("f32_to_bf16");
    const struct domain domain = domain_make(&op, x_range_whole(op.source), DENSITY_QUICK, 1);
    struct input *inputs = allocate(domain.count, sizeof *inputs);
    struct batch batch = batch_make(&op, domain.count);
    domain_fill(&domain, (struct range){0, domain.count}, &batch);
    for (size_t i = 0; i < batch.n; i++) {
        inputs[i] = batch_input(&batch, i);
    }
    batch_free(&batch);
    for (uint64_t i = 0; i < domain.count; i += 9973) {
        assert_int_equal(domain_at(&domain, i).x[0], inputs[i].x[0]);
    }
    qsort(inputs, domain.count, sizeof *inputs, compare);
    for (uint64_t code = 0; code < 0x10000; code++) {
        const uint64_t bit = bits_one((int)(code % 16));
        const uint64_t midpoint = code << 16 | 0x8000;
        const struct input wanted[] = {{.x = {code << 16}},
                                       {.x = {midpoint}},
                                       {.x = {midpoint + bit}},
                                       {.x = {midpoint - bit}}};
        for (size_t i = 0; i < COUNT_OF(wanted) && (code & 0x7FFF) < 0x7F80; i++) {
            assert_non_null(bsearch(&wanted[i], inputs, domain.count, sizeof *inputs, compare));
        }
    }
    free(inputs);
}

TEST(only_every_pattern_is_called_exhaustive) {
    for (size_t i = 0; format_at(i); i++) {
        for (size_t j = 0; format_is_float(format_at(j)); j++) {
            const struct operation op = operation_convert(format_at(i), format_at(j));
            const struct domain d = domain_make(&op, x_range_whole(op.source), DENSITY_USUAL, 1);
            assert_int_equal(is_exhaustive(&d), op.source->width <= 32);
            assert_true(op.source->width <= 32 ? d.count == bits_one(op.source->width)
                                               : d.count <= 1 << 26);
        }
    }
    const struct operation op = operation("f32_to_f16");
    const struct domain short_by_one =
        domain_make(&op, x_range_between(1, UINT32_MAX), DENSITY_USUAL, 1);
    assert_false(is_exhaustive(&short_by_one));
}

TEST(folding_gives_each_pattern_of_a_x_range_an_even_share) {
    const struct format *f = format_find("tf32");
    enum { PATTERNS = 1001, SHARE = (1 << 19) / PATTERNS };
    const uint64_t minus_zero = format_sign(f);
    const struct x_range x_range = {
        2, {{0, (uint64_t)(PATTERNS - 2) << f->pad}, {minus_zero, minus_zero}}};
    unsigned counts[PATTERNS] = {0};
    for (uint64_t code = 0; code < bits_one(f->width); code++) {
        const uint64_t x = x_range_fold(&x_range, f, code << f->pad);
        assert_true(x_range_holds(&x_range, x));
        counts[x == minus_zero ? PATTERNS - 1 : x >> f->pad]++;
    }
    for (size_t i = 0; i < PATTERNS; i++) {
        assert_in_range(counts[i], SHARE - 8, SHARE + 8);
    }
}

TEST(classes_split_the_inputs_as_the_formats_say) {
    const struct operation op = operation("f32_to_bf16");
    uint64_t counts[CLASS_COUNT] = {0};
    for (uint64_t x = 0, last = 0; x <= UINT32_MAX; x = last + 1) {
        last = class_run_end(&op, x, UINT32_MAX, 0);
        counts[class_of(&op, (struct input){.x = {x}})] += last - x + 1;
    }
    assert_int_equal(counts[CLASS_ZERO], 2);
    assert_int_equal(counts[CLASS_SUBNORMAL], 2 * 0x7FFFFF);
    assert_int_equal(counts[CLASS_TIE], 2 * (254 * 128 - 1));
    assert_int_equal(counts[CLASS_OVERFLOW], 2 * 0xFFFF);
    assert_int_equal(counts[CLASS_INFINITY], 2);
    assert_int_equal(counts[CLASS_NAN], 2 * 0x7FFFFF);
}

RUN_TESTS(cmocka_unit_test(the_boundaries_hold_every_midpoint_and_each_single_bit_beside_it),
          cmocka_unit_test(only_every_pattern_is_called_exhaustive),
          cmocka_unit_test(folding_gives_each_pattern_of_a_x_range_an_even_share),
          cmocka_unit_test(classes_split_the_inputs_as_the_formats_say))
