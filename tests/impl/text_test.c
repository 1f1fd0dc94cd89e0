/* Printing and parsing, against MPFR's reading of the same text. */
#include "tests/unit.h"

#include "oracle/format/value.h"
#include "oracle/reference/mpfr_number.h"

#include <ctype.h>
#include <everyfloat/text.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct format *format_of(int which) {
    return format_find(which ? "bf16" : "f16");
}

static uint16_t parse(int which, const char *text, const char **end) {
    return which ? ef_bf16_parse(text, end).bits : ef_f16_parse(text, end).bits;
}

static uint64_t parse_by_mpfr(int which, const char *text) {
    uint64_t bits = 0;
    bool rounded = false;
    struct message error;
    /* With a sign, a decimal such as 3E00 cannot be taken for bits. */
    text += strspn(text, " ");
    char *signed_text = allocate(strlen(text) + 2, 1);
    sprintf(signed_text, "%s%s", isdigit((unsigned char)text[0]) ? "+" : "", text);
    assert_true(value_parse(format_of(which), signed_text, &bits, &rounded, &error));
    free(signed_text);
    return bits;
}

static int significant_digits(const char *text) {
    int count = 0;
    for (int seen = 0; *text && *text != 'e'; text++) {
        seen += *text >= (seen ? '0' : '1');
        count = *text >= '1' ? seen : count;
    }
    return count;
}

/* Whether the value, cut to so many digits in a mode, reads back. Leaves the text. */
static bool reads_back(int which, uint16_t bits, int digits, mpfr_rnd_t mode, struct word *text) {
    struct real real;
    mpfr_snprintf(text->text, sizeof text->text, "%.*R*e", digits - 1, mode,
                  real_set(&real, format_decode(format_of(which), bits), 64));
    return parse_by_mpfr(which, text->text) == bits;
}

/* The same digits as printf lays them out: plain, unless an exponent makes them shorter. */
static void check_layout(const char *text, int digits) {
    struct message scientific;
    struct message plain;
    const double value = strtod(text, NULL);
    text_set(&scientific, "%.*e", digits - 1, value);
    const int places = digits - 1 - (int)strtol(strchr(scientific.text, 'e') + 1, NULL, 10);
    text_set(&plain, "%.*f", places > 0 ? places : 0, value);
    assert_string_equal(text, strlen(scientific.text) < strlen(plain.text) ? scientific.text
                                                                           : plain.text);
}

TEST(every_pattern_prints_as_the_nearest_of_the_shortest_decimals) {
    for (uint32_t i = 0; i < 1 << 17; i++) {
        const int which = (int)(i >> 16);
        const uint16_t bits = (uint16_t)i;
        char text[EF_TEXT_SIZE];
        const size_t length = which ? ef_bf16_print(text, sizeof text, (ef_bf16){bits})
                                    : ef_f16_print(text, sizeof text, (ef_f16){bits});
        assert_int_equal(length, strlen(text));
        const enum number_kind kind = format_decode(format_of(which), bits).kind;
        if (kind == NUMBER_NAN) {
            assert_string_equal(text, bits >> 15 ? "-nan" : "nan");
            continue;
        }
        assert_int_equal(parse_by_mpfr(which, text), bits);
        assert_int_equal(parse(which, text, NULL), bits);
        const int digits = significant_digits(text);
        struct word other;
        if (kind == NUMBER_FINITE && digits > 0) {
            check_layout(text, digits);
        }
        if (kind == NUMBER_FINITE && digits > 1) {
            assert_false(reads_back(which, bits, digits - 1, MPFR_RNDD, &other));
            assert_false(reads_back(which, bits, digits - 1, MPFR_RNDU, &other));
        }
        if (kind == NUMBER_FINITE && reads_back(which, bits, digits, MPFR_RNDN, &other)) {
            assert_true(strtod(text, NULL) == strtod(other.text, NULL));
        }
    }
}

TEST(every_midpoint_and_the_decimals_just_beside_it_parse_correctly) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    for (int which = 0; which < 2; which++) {
        const struct format *f = format_of(which);
        for (uint64_t code = 0; code <= format_largest(f); code++) {
            struct real real;
            struct message text;
            mpfr_ptr midpoint = real_set(&real, format_half_step(f, false, 2 * code + 1), 64);
            fesetround(modes[code % 3]);
            mpfr_snprintf(text.text, sizeof text.text, "%.150Re", midpoint);
            assert_int_equal(parse(which, text.text, NULL), code + code % 2);
            char *digit = strchr(text.text, 'e') - 1;
            *digit = '1';
            assert_int_equal(parse(which, text.text, NULL), code + 1);
            for (*digit = '0'; *digit == '0' || *digit == '.'; digit--) {
                *digit = *digit == '.' ? '.' : '9';
            }
            --*digit;
            assert_int_equal(parse(which, text.text, NULL), code);
            mpfr_snprintf(text.text, sizeof text.text, "%.30Ra", midpoint);
            assert_int_equal(parse(which, text.text, NULL), code + code % 2);
            strchr(text.text, 'p')[-1] = '1';
            assert_int_equal(parse(which, text.text, NULL), code + 1);
        }
    }
    fesetround(FE_TONEAREST);
}

TEST(every_exponent_parses_correctly_far_past_both_ends_of_the_range) {
    static const char *const starts[] = {"0x1p", "0x1.8p", "0x0.0ffp", "1e", "9.9e", "0.0034e"};
    for (int exponent = -1100; exponent <= 1100; exponent++) {
        for (size_t i = 0; i < 2 * COUNT_OF(starts); i++) {
            const int which = (int)(i % 2);
            struct message text;
            text_set(&text, "%s%d", starts[i / 2], exponent);
            assert_int_equal(parse(which, text.text, NULL), parse_by_mpfr(which, text.text));
        }
    }
}

TEST(random_text_ends_where_strtod_ends) {
    static const char *const parts[] = {"0",
                                        "0",
                                        "1",
                                        "9",
                                        "65",
                                        "504",
                                        ".",
                                        ".",
                                        "e",
                                        "E",
                                        "-",
                                        "+",
                                        "x",
                                        "0x",
                                        "p",
                                        "f",
                                        " ",
                                        "inf",
                                        "INITY",
                                        "nan",
                                        "00000000000000000000",
                                        "99999999999999999999"};
    for (uint64_t seed = 0; seed < 100000; seed++) {
        struct message text = {{0}};
        for (uint64_t k = 0; k < seed % 8; k++) {
            text_add(&text, "%s", parts[bits_random(seed, k) % COUNT_OF(parts)]);
        }
        char *expected = NULL;
        const char *end = NULL;
        const double value = strtod(text.text, &expected);
        const int which = (int)(seed / 8 % 2);
        const uint16_t bits = parse(which, text.text, &end);
        assert_ptr_equal(end, expected);
        if (strpbrk(text.text, "xX") || end == text.text) {
            text_set(&text, "%a", value);
        } else {
            *expected = '\0';
        }
        assert_int_equal(bits, parse_by_mpfr(which, text.text));
    }
}

TEST(text_has_the_documented_form_and_is_cut_as_snprintf_cuts) {
    static const char *const texts[] = {"0.1",  "65500", "6e-08", "-0",
                                        "-inf", "0.001", "1e-04", "12.5"};
    char text[EF_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ef_f16_print(text, sizeof text, ef_f16_parse(texts[i], NULL));
        assert_string_equal(text, texts[i]);
    }
    assert_int_equal(ef_bf16_print(text, 4, (ef_bf16){0x7F7F}), strlen("3.39e+38"));
    assert_string_equal(text, "3.3");
}

RUN_TESTS(cmocka_unit_test(every_pattern_prints_as_the_nearest_of_the_shortest_decimals),
          cmocka_unit_test(every_midpoint_and_the_decimals_just_beside_it_parse_correctly),
          cmocka_unit_test(every_exponent_parses_correctly_far_past_both_ends_of_the_range),
          cmocka_unit_test(random_text_ends_where_strtod_ends),
          cmocka_unit_test(text_has_the_documented_form_and_is_cut_as_snprintf_cuts))
