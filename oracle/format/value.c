#include "oracle/format/value.h"

#include "oracle/reference/direct.h"
#include "oracle/reference/mpfr_number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Drops the space around the text, and the digit separators of C++ and Python. */
static bool tidy(const char *text, struct message *out, struct message *error) {
    size_t n = 0;
    for (const char *c = text + strspn(text, " \t\r\n"); *c; c++) {
        if (n + 1 == sizeof out->text) {
            return fail(error, "a value may have at most %zu characters", n);
        }
        if (!(n && strchr("_'", *c) && isxdigit((unsigned char)c[1]))) {
            out->text[n++] = *c;
        }
    }
    while (n && isspace((unsigned char)out->text[n - 1])) {
        n--;
    }
    out->text[n] = '\0';
    return true;
}

static bool all_hex(const char *text) {
    return *text && !text[strspn(text, "0123456789abcdefABCDEF")];
}

static bool is_binary(const char *text) {
    return strncasecmp(text, "0b", 2) == 0 && text[2] && !text[2 + strspn(text + 2, "01")];
}

static bool is_bits(const char *text) {
    return is_binary(text) || (strncasecmp(text, "0x", 2) == 0 && all_hex(text + 2));
}

/* Whether text such as 3E00, 0400 or 0B10 could as well be the format's bits without their 0x.
 * Nobody writes a decimal with a leading zero, and one such as 1e30 has a small e and is in range.
 */
static bool resembles_bits(const struct format *f, const char *text) {
    if (!all_hex(text) || strlen(text) != 2 * f->size) {
        return false;
    }
    if (text[0] == '0' || strchr(text, 'E') || strstr(text, "e0")) {
        return true;
    }
    const bool overflows = strtod(text, NULL) >= ldexp(2, f->bias + 1);
    return format_is_float(f) && strchr(text, 'e') && overflows;
}

bool value_is_bits(const char *text) {
    struct message clean;
    struct message unused;
    return tidy(text, &clean, &unused) && is_bits(clean.text);
}

bool value_parse_bits(const struct format *f, const char *text, uint64_t *bits,
                      struct message *error) {
    struct message clean;
    if (!tidy(text, &clean, error)) {
        return false;
    }
    if (!is_bits(clean.text)) {
        return fail(error, "'%s' is not a bit pattern such as %s", text,
                    value_hex(f, format_sign(f)).text);
    }
    errno = 0;
    *bits = strtoull(clean.text + 2, NULL, is_binary(clean.text) ? 2 : 16);
    if (errno || (*bits & ~format_mask(f))) {
        return fail(error, "%s has bits that %s lacks: its mask is %s", clean.text, f->name,
                    value_hex(f, format_mask(f)).text);
    }
    return true;
}

static bool parse_integer(const struct format *f, const char *text, uint64_t *bits,
                          struct message *error) {
    MPFR_DECL_INIT(read, 64);
    char *end = NULL;
    const bool exact = mpfr_strtofr(read, text, &end, 10, MPFR_RNDZ) == 0;
    struct number x = {.negative = mpfr_sgn(read) < 0};
    mpfr_abs(read, read, MPFR_RNDZ);
    if (end != text && !*end && exact && mpfr_integer_p(read) &&
        mpfr_fits_ulong_p(read, MPFR_RNDZ)) {
        x.significand = mpfr_get_ui(read, MPFR_RNDZ);
        *bits = format_truncate(f, x);
        const struct number back = format_decode(f, *bits);
        if (back.significand == x.significand && back.negative == x.negative) {
            return true;
        }
    }
    return fail(error, "'%s' is not a whole number that fits %s", text, f->name);
}

static const char *advice_for(const char *text) {
    if (all_hex(text)) {
        return "write bits with 0x in front";
    }
    if (strchr(text, ',')) {
        return "write a decimal with a point and no commas";
    }
    return "write bits (0x3C00), 1.5, 0x1.8p0, inf or nan";
}

static bool parse_float(const struct format *f, const char *text, uint64_t *bits, bool *rounded,
                        struct message *error) {
    struct real cut;
    struct real back;
    mpfr_ptr read = real_set(&cut, (struct number){0}, CUT_PRECISION);
    char *end = NULL;
    const bool inexact = mpfr_strtofr(read, text, &end, 0, MPFR_RNDZ) != 0;
    /* C's suffix for a float is taken, unless it could be the last digit of bits. */
    const bool ended = !*end || (strcasecmp(end, "f") == 0 && !all_hex(text));
    const bool mpfr_only = strchr(text, '@') || strcasestr(text, "0b") == text + strspn(text, "+-");
    if (end == text || !ended || mpfr_only) {
        return fail(error, "'%s' is not a value: %s", text, advice_for(text));
    }
    struct number x = real_to_odd(&cut, inexact);
    x.negative = text[0] == '-';
    const struct expected expected = direct_round(f, &(struct contract){.nan = NAN_PAYLOAD}, x);
    const struct number stored = format_decode(f, expected.bits);
    if ((x.kind == NUMBER_NAN || x.kind == NUMBER_INFINITY) && stored.kind != x.kind) {
        return fail(error, "%s has no %s", f->name, x.kind == NUMBER_NAN ? "NaN" : "infinity");
    }

    if (x.negative && !f->is_signed && x.kind != NUMBER_ZERO && x.kind != NUMBER_NAN) {
        return fail(error, "%s has no negative values", f->name);
    }
    *bits = expected.bits;
    *rounded = x.kind != NUMBER_NAN && (inexact || stored.kind == NUMBER_NAN ||
                                        !mpfr_equal_p(real_set(&back, stored, 64), read));
    return true;
}

bool value_parse(const struct format *f, const char *text, uint64_t *bits, bool *rounded,
                 struct message *error) {
    struct message clean;
    *rounded = false;
    if (!tidy(text, &clean, error)) {
        return false;
    }
    const char *s = clean.text;
    if (resembles_bits(f, s)) {
        return fail(error, "'%s' is ambiguous: write bits as 0x%s, or a value with a point", s, s);
    }
    if (is_bits(s)) {
        return value_parse_bits(f, s, bits, error);
    }
    if ((s[0] == '-' || s[0] == '+') && is_bits(s + 1)) {
        return fail(error, "'%s' is ambiguous: bits take no sign, and a hex float needs a p", s);
    }
    return format_is_float(f) ? parse_float(f, s, bits, rounded, error)
                              : parse_integer(f, s, bits, error);
}

struct word value_hex(const struct format *f, uint64_t bits) {
    return text_word("0x%0*" PRIX64, 2 * (int)f->size, bits);
}

struct word value_operands(const struct operation *op, struct input input) {
    struct message text = {{0}};
    for (int i = 0; i < op->operands; i++) {
        text_add(&text, "%s%s", i ? " " : "", value_hex(operand_format(op, i), input.x[i]).text);
    }
    return text_word("%s", text.text);
}

struct message value_input(const struct operation *op, struct input input) {
    const bool named = operation_shows_names(op);
    struct message text = {{0}};
    for (int i = 0; i < op->operands; i++) {
        if (i > 0) {
            text_add(&text, "%s", named ? ", " : " with ");
        }
        if (named) {
            text_add(&text, "%s ", operand_name(op, i));
        }
        text_add(&text, "%s", value_text(operand_format(op, i), input.x[i]).text);
    }
    return text;
}

struct message value_exact(struct number x) {
    struct message text = {"NaN"};
    if (x.kind != NUMBER_NAN) {
        struct real real;
        mpfr_ptr value = real_set(&real, x, 64);
        /* An f64 has at most 767 significant digits, and %g drops the zeros after them. */
        mpfr_snprintf(text.text, sizeof text.text, "%.800Rg", value);
    }
    return text;
}

struct word value_leading(struct number x) {
    struct word word;
    struct real real;
    mpfr_snprintf(word.text, sizeof word.text, "%#.18RZg", real_set(&real, x, 64));
    return word;
}

static struct word shortest_from(const struct format *f, uint64_t bits, int least_digits) {
    const struct number x = format_decode(f, bits);
    struct real real;
    mpfr_ptr value = real_set(&real, x, 64);
    if (x.kind != NUMBER_FINITE || !format_is_float(f) ||
        (mpfr_integer_p(value) && mpfr_get_exp(value) <= 24)) {
        return text_word("%s", value_exact(x).text);
    }
    struct word word;
    for (int digits = least_digits; digits <= 17; digits++) {
        mpfr_snprintf(word.text, sizeof word.text, "%.*Rg", digits, value);
        uint64_t back = 0;
        bool rounded = false;
        struct message unused;
        if (parse_float(f, word.text, &back, &rounded, &unused) && back == bits) {
            break;
        }
    }
    return word;
}

struct word value_decimal(const struct format *f, uint64_t bits) {
    return shortest_from(f, bits, 1);
}

struct word value_in_prose(const struct format *f, uint64_t bits) {
    enum { SHORT = 10, LEAST_DIGITS = 4 };
    const struct number x = format_decode(f, bits);
    const struct message exact = value_exact(x);
    if (x.kind == NUMBER_INFINITY) {
        return text_word("%sInf", x.negative ? "-" : "");
    }
    return strlen(exact.text) - x.negative <= SHORT ? text_word("%s", exact.text)
                                                    : shortest_from(f, bits, LEAST_DIGITS);
}

struct word value_text(const struct format *f, uint64_t bits) {
    /* A subject gives an i4 as an int8_t. We hold its 8 to 15 as 0xF8 to 0xFF, having swapped them
     * with its negative values. */
    if (f == format_in_table("i4") && bits > format_mask(f)) {
        return text_word("%d (outside i4)", bits >= 0xF8 ? (int)(bits & 0xF) : (int8_t)bits);
    }
    return bits & ~format_mask(f)
               ? text_word("%s (bits outside %s)", value_hex(f, bits).text, f->name)
               : text_word("%s = %s", value_hex(f, bits).text, value_decimal(f, bits).text);
}

struct word value_expected(const struct format *f, struct expected expected) {
    static const char *const rules[] = {[EXPECT_NAN] = "a NaN",
                                        [EXPECT_QUIET_NAN] = "a quiet NaN",
                                        [EXPECT_ZERO] = "either zero",
                                        [EXPECT_OPEN] = "anything (unjudged)"};
    if (expected.rule == EXPECT_BITS) {
        return value_text(f, expected.bits);
    }
    if (!expected_rule_accepts(f, expected, expected.bits)) {
        return text_word("%s, or %s", value_text(f, expected.bits).text, rules[expected.rule]);
    }
    return text_word("%s", rules[expected.rule]);
}
