#include "tests/unit.h"

#include "oracle/format/value.h"

#include <string.h>

static void reads(const char *format, const char *text, uint64_t expected, bool expect_rounded) {
    uint64_t bits = 0;
    bool rounded = false;
    struct message error;
    assert_true(value_parse(format_find(format), text, &bits, &rounded, &error));
    assert_int_equal(bits, expected);
    assert_int_equal(rounded, expect_rounded);
}

static void refuses(const char *format, const char *text, const char *cause) {
    uint64_t bits = 0;
    bool rounded = false;
    struct message error;
    assert_false(value_parse(format_find(format), text, &bits, &rounded, &error));
    assert_non_null(strstr(error.text, cause));
}

TEST(every_way_of_typing_a_value_reads_the_same) {
    static const char *const texts[] = {"0x477FF000", "0X477ff000", " 0x477F_F000\r\n", "65520",
                                        "+65520.0f",  "6.552E4",    "0x1.ffep15",       "65'520"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        reads("f32", texts[i], 0x477FF000, false);
    }
    reads("f32", "-Infinity", 0xFF800000, false);
    reads("f16", "-NaN", 0xFE00, false);
    reads("f16", "-0", 0x8000, false);
    reads("i8", "-128", 0x80, false);
    reads("u64", "18446744073709551615", UINT64_MAX, false);
}

TEST(a_decimal_is_rounded_once_and_says_so) {
    reads("f32", "0.1", 0x3DCCCCCD, true);
    reads("f16", "1.00048828125", 0x3C00, true);
    reads("f16", "1.000488281250000000000000000000000001", 0x3C01, true);
    reads("f16", "1e99999999999", 0x7C00, true);
    reads("f16", "-1e-99999999999", 0x8000, true);
}

TEST(bad_or_ambiguous_text_is_refused_with_its_cause) {
    refuses("f32", "477FF000", "0x in front");
    refuses("f32", "1,5", "commas");
    refuses("f32", "-0x10", "ambiguous");
    refuses("f32", "", "not a value");
    refuses("f16", "0x10000", "lacks");
    refuses("f64", "0x10000000000000000", "lacks");
    refuses("e4m3", "inf", "no infinity");
    refuses("e2m1", "nan", "no NaN");
    refuses("i8", "128", "fits");
    refuses("u8", "-1", "fits");
    refuses("i32", "1.5", "whole");
}

TEST(every_printed_16_bit_value_reads_back) {
    for (uint64_t bits = 0; bits < 0x7C00; bits += 3) {
        for (int i = 0; i < 2; i++) {
            const struct format *f = format_find(i ? "f16" : "bf16");
            uint64_t back = 0;
            bool rounded = false;
            struct message error;
            assert_true(value_parse(f, value_decimal(f, bits).text, &back, &rounded, &error));
            assert_int_equal(back, bits);
        }
    }
}

RUN_TESTS(cmocka_unit_test(every_way_of_typing_a_value_reads_the_same),
          cmocka_unit_test(a_decimal_is_rounded_once_and_says_so),
          cmocka_unit_test(bad_or_ambiguous_text_is_refused_with_its_cause),
          cmocka_unit_test(every_printed_16_bit_value_reads_back))
