#include "tests/unit.h"

#include <everyfloat/everyfloat.h>

static float f32(uint32_t bits) {
    return ef_f32_from_bits_(bits);
}

TEST(inputs_that_other_libraries_got_wrong_narrow_correctly) {
    assert_int_equal(ef_f32_to_f16(f32(0x3F801001)).bits, 0x3C01);
    assert_int_equal(ef_f32_to_f16(f32(0x3EFFFEB0)).bits, 0x3800);
    assert_int_equal(ef_f32_to_f16(f32(0x33000001)).bits, 0x0001);
    assert_int_equal(ef_f32_to_bf16(f32(0x00400000)).bits, 0x0040);
    assert_int_equal(ef_f32_to_bf16(f32(0x007FFFFF)).bits, 0x0080);
}

TEST(specials_and_subnormals_widen_exactly) {
    assert_int_equal(ef_f32_bits_(ef_f16_to_f32((ef_f16){0x7C00})), 0x7F800000);
    assert_int_equal(ef_f32_bits_(ef_f16_to_f32((ef_f16){0x0001})), 0x33800000);
    assert_int_equal(ef_f32_bits_(ef_f16_to_f32((ef_f16){0x0000})), 0x00000000);
}

TEST(a_nan_becomes_quiet_and_keeps_its_sign_and_payload) {
    assert_int_equal(ef_f32_to_f16(f32(0x7F800001)).bits, 0x7E00);
    assert_int_equal(ef_f32_to_f16(f32(0xFF802000)).bits, 0xFE01);
    assert_int_equal(ef_f32_to_bf16(f32(0x7F800001)).bits, 0x7FC0);
    assert_int_equal(ef_f32_to_bf16(f32(0x7FFFFFFF)).bits, 0x7FFF);
    assert_int_equal(ef_f32_bits_(ef_f16_to_f32((ef_f16){0x7C01})), 0x7FC02000);
    assert_int_equal(ef_f32_bits_(ef_bf16_to_f32((ef_bf16){0xFF81})), 0xFFC10000);
}

TEST(the_best_path_is_the_last_one_that_the_cpu_has) {
    const ef_path best = ef_path_best();
    assert_non_null(ef_path_kernels(EF_PATH_PORTABLE));
    assert_non_null(ef_path_kernels(best));
    for (ef_path path = best + 1; path <= EF_PATH_COUNT; path++) {
        assert_null(ef_path_kernels(path));
    }
    assert_string_equal(ef_path_name(EF_PATH_AVX2), "avx2");
    assert_null(ef_path_name(EF_PATH_COUNT));
}

/* The conversions take a short cut there, but the routine has other callers. */
TEST(a_double_below_every_f32_rounds_to_odd_as_the_least_one) {
    for (uint64_t field = 0; field < 1023 - 149; field++) {
        assert_int_equal(ef_odd_from_f64_bits_(field << 52 | 0x1234), 1);
    }
}

TEST(array_arithmetic_may_write_over_an_operand) {
    enum { N = 75 };
    ef_f16 halves[N];
    ef_bf16 brains[N];
    for (int i = 0; i < N; i++) {
        halves[i] = ef_i32_to_f16(i % 15);
        brains[i] = ef_i32_to_bf16(i % 15);
    }
    ef_f16_fma_array(halves, halves, halves, halves, N);
    ef_bf16_mul_array(brains, brains, brains, N);
    for (int i = 0; i < N; i++) {
        assert_int_equal(ef_f16_to_i32(halves[i]), i % 15 * (i % 15 + 1));
        assert_int_equal(ef_bf16_to_i32(brains[i]), i % 15 * (i % 15));
    }
}

RUN_TESTS(cmocka_unit_test(array_arithmetic_may_write_over_an_operand),
          cmocka_unit_test(a_double_below_every_f32_rounds_to_odd_as_the_least_one),
          cmocka_unit_test(inputs_that_other_libraries_got_wrong_narrow_correctly),
          cmocka_unit_test(specials_and_subnormals_widen_exactly),
          cmocka_unit_test(a_nan_becomes_quiet_and_keeps_its_sign_and_payload),
          cmocka_unit_test(the_best_path_is_the_last_one_that_the_cpu_has))
