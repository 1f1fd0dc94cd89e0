/* The functions that no check covers, over every pattern of f16 and bf16. */
#include "tests/unit.h"

#include <complex.h>
#include <everyfloat/everyfloat.h>
#include <math.h>
#include <stdlib.h>

static ef_class class_by_oracle(const char *name, uint16_t bits) {
    const struct number x = format_decode(format_find(name), bits);
    return x.kind == NUMBER_ZERO       ? EF_CLASS_ZERO
           : x.kind == NUMBER_NAN      ? EF_CLASS_NAN
           : x.kind == NUMBER_INFINITY ? EF_CLASS_INFINITE
           : x.subnormal               ? EF_CLASS_SUBNORMAL
                                       : EF_CLASS_NORMAL;
}

#define CHECK_PATTERN(T)                                                                           \
    static void check_##T(uint16_t bits) {                                                         \
        const ef_##T x = ef_##T##_from_bits(bits);                                                 \
        const ef_class expected = class_by_oracle(#T, bits);                                       \
        assert_int_equal(ef_##T##_classify(x), expected);                                          \
        assert_int_equal(ef_##T##_iszero(x), expected == EF_CLASS_ZERO);                           \
        assert_int_equal(ef_##T##_issubnormal(x), expected == EF_CLASS_SUBNORMAL);                 \
        assert_int_equal(ef_##T##_isnormal(x), expected == EF_CLASS_NORMAL);                       \
        assert_int_equal(ef_##T##_isinf(x), expected == EF_CLASS_INFINITE);                        \
        assert_int_equal(ef_##T##_isnan(x), expected == EF_CLASS_NAN);                             \
        assert_int_equal(ef_##T##_isfinite(x),                                                     \
                         expected != EF_CLASS_INFINITE && expected != EF_CLASS_NAN);               \
        assert_int_equal(ef_##T##_signbit(x), bits >= 0x8000);                                     \
        assert_int_equal(ef_##T##_neg(x).bits, bits ^ 0x8000);                                     \
        assert_int_equal(ef_##T##_abs(x).bits, bits & 0x7FFF);                                     \
        const float real = ef_##T##_to_f32(x);                                                     \
        const float complex small = ef_##T##_to_cf32(x);                                           \
        const double complex large = ef_##T##_to_cf64(x);                                          \
        assert_int_equal(ef_f32_bits_(crealf(small)), ef_f32_bits_(real));                         \
        assert_int_equal(ef_f64_bits_(creal(large)), ef_f64_bits_(real));                          \
        assert_int_equal(ef_f32_bits_(cimagf(small)) | ef_f64_bits_(cimag(large)), 0);             \
        assert_int_equal(ef_cf32_to_##T(small - 3 * I).bits, ef_f32_to_##T(real).bits);            \
        assert_int_equal(ef_cf64_to_##T(large - 3 * I).bits, ef_f32_to_##T(real).bits);            \
    }

CHECK_PATTERN(f16)
CHECK_PATTERN(bf16)

TEST(every_pattern_is_classified_and_goes_through_complex_numbers) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        check_f16((uint16_t)bits);
        check_bf16((uint16_t)bits);
    }
    assert_int_equal(ef_cf64_to_f16(1 + 0x1p-11 + 0x1p-50 + I).bits, 0x3C01);
}

static int compare(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

TEST(only_the_two_zeros_hash_alike) {
    static size_t hashes[1 << 16];
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        hashes[bits] = ef_f16_hash(ef_f16_from_bits((uint16_t)bits));
        assert_int_equal(hashes[bits], ef_bf16_hash(ef_bf16_from_bits((uint16_t)bits)));
    }
    assert_int_equal(hashes[0], hashes[0x8000]);
    qsort(hashes, COUNT_OF(hashes), sizeof *hashes, compare);
    size_t repeats = 0;
    for (size_t i = 1; i < COUNT_OF(hashes); i++) {
        repeats += hashes[i] == hashes[i - 1];
    }
    assert_int_equal(repeats, 1);
}

TEST(the_constants_have_their_values) {
    assert_true(ef_f16_to_f32(ef_f16_epsilon()) == 0x1p-10F);
    assert_true(ef_f16_to_f32(ef_f16_largest()) == 65504);
    assert_true(ef_f16_to_f32(ef_f16_min_normal()) == 0x1p-14F);
    assert_true(ef_f16_to_f32(ef_f16_min_subnormal()) == 0x1p-24F);
    assert_true(ef_f16_to_f32(ef_f16_infinity()) == INFINITY);
    assert_int_equal(ef_f16_nan().bits, 0x7E00);
    assert_true(ef_bf16_to_f32(ef_bf16_epsilon()) == 0x1p-7F);
    assert_true(ef_bf16_to_f32(ef_bf16_largest()) == 0x1.FEp127F);
    assert_true(ef_bf16_to_f32(ef_bf16_min_normal()) == 0x1p-126F);
    assert_true(ef_bf16_to_f32(ef_bf16_min_subnormal()) == 0x1p-133F);
    assert_true(ef_bf16_to_f32(ef_bf16_infinity()) == INFINITY);
    assert_int_equal(ef_bf16_nan().bits, 0x7FC0);
}

TEST(inputs_that_other_libraries_got_wrong_are_right) {
    assert_int_equal(ef_f16_fma((ef_f16){0x520B}, (ef_f16){0x00E9}, (ef_f16){0x2FF6}).bits, 0x3001);
    assert_true(ef_f16_to_f32(ef_f16_fma(ef_i32_to_f16(3), ef_i32_to_f16(683), (ef_f16){1})) ==
                2050);
    assert_true(ef_bf16_to_f32(ef_bf16_fma(ef_i32_to_bf16(7), ef_i32_to_bf16(37),
                                           ef_f32_to_bf16(-0x1p-100F))) == 258);
    assert_int_equal(ef_f16_nextafter((ef_f16){0}, (ef_f16){0x8000}).bits, 0x8000);
    assert_int_equal(ef_f64_to_f16(ef_f64_from_bits_(0x3FF0020000000001)).bits, 0x3C01);
    assert_int_equal(ef_i32_to_bf16(0x01010001).bits, 0x4B81);
    assert_int_equal(ef_f32_to_e2m1(2.5F).bits, 4);
    assert_int_equal(ef_f32_to_e4m3(ef_f32_from_bits_(0x43E80001)).bits, 0x7F);
}

/* The shape pass makes one call this long, but only with aligned arrays. */
TEST(a_streamed_array_may_start_and_end_anywhere) {
    enum { N = (1 << 23) + 77 };
    float *wide = allocate(N + 3, sizeof *wide);
    ef_bf16 *narrow = allocate(N + 3, sizeof *narrow);
    for (uint32_t i = 0; i < N; i++) {
        wide[1 + i] = ef_f32_from_bits_(i % 0x7F7F << 16 | 0x8001);
    }
    ef_f32_to_bf16_array(narrow + 1, wide + 1, N);
    ef_bf16_to_f32_array(wide + 1, narrow + 1, N);
    size_t wrong = 0;
    for (uint32_t i = 0; i < N; i++) {
        wrong += ef_f32_bits_(wide[1 + i]) != (i % 0x7F7F + 1) << 16;
    }
    assert_int_equal(wrong, 0);
    assert_int_equal(
        narrow[0].bits | narrow[N + 1].bits | ef_f32_bits_(wide[0]) | ef_f32_bits_(wide[N + 1]), 0);
    free(wide);
    free(narrow);
}

TEST(an_f32_axpy_may_add_an_array_to_itself) {
    float y[100];
    for (int i = 0; i < 100; i++) {
        y[i] = (float)i;
    }
    ef_f32_axpy(100, 2, y, y);
    for (int i = 0; i < 100; i++) {
        assert_true(y[i] == (float)(3 * i));
    }
}

RUN_TESTS(cmocka_unit_test(every_pattern_is_classified_and_goes_through_complex_numbers),
          cmocka_unit_test(only_the_two_zeros_hash_alike),
          cmocka_unit_test(the_constants_have_their_values),
          cmocka_unit_test(inputs_that_other_libraries_got_wrong_are_right),
          cmocka_unit_test(a_streamed_array_may_start_and_end_anywhere),
          cmocka_unit_test(an_f32_axpy_may_add_an_array_to_itself))
