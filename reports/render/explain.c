#include "reports/render/explain.h"
#include "oracle/operation/function.h"

#include "oracle/format/value.h"
#include "oracle/reference/mpfr_number.h"
#include "oracle/reference/ulps.h"

#include <inttypes.h>
#include <stdlib.h>

#include <stdarg.h>
#include <stdio.h>

void explain_row(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("  %-13s ", label);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

static struct word binary(uint64_t x, int digits) {
    struct word word = {{0}};
    for (int i = 0; i < digits; i++) {
        word.text[i] = x >> (digits - 1 - i) & 1 ? '1' : '0';
    }
    return word;
}

static struct word exponent_meaning(const struct format *f, struct number x) {
    if (x.kind == NUMBER_FINITE) {
        return text_word("%s2^%d", x.subnormal ? "subnormal, " : "", x.exponent + f->mantissa);
    }
    if (x.kind == NUMBER_NAN) {
        return text_word("%s NaN", format_is_signalling(f, x) ? "signalling" : "quiet");
    }
    return text_word("%s", x.kind == NUMBER_ZERO ? "zero" : "infinity");
}

void explain_operand(const char *label, const struct format *f, uint64_t bits, const char *typed) {
    const struct number x = format_decode(f, bits);
    const uint64_t code = bits >> f->pad;
    explain_row(label, "%s", value_text(f, bits).text);
    if (typed) {
        explain_row("note", "%s is not exact in %s, so it was first rounded to nearest", typed,
                    f->name);
    }
    if (!format_is_float(f)) {
        explain_row("bits", "%s", binary(code, f->width).text);
        return;
    }
    const struct word meaning = exponent_meaning(f, x);
    explain_row("fields", "%sexponent %s (%s)%s%s",
                f->is_signed ? text_word("sign %d, ", x.negative).text : "",
                binary(code >> f->mantissa, format_exponent_width(f)).text, meaning.text,
                f->mantissa ? ", mantissa " : "", binary(code, f->mantissa).text);
    if (x.kind == NUMBER_FINITE) {
        explain_row("exact value", "%s", value_exact(x).text);
    }
}

static void neighbour_row(const char *label, const struct format *f, bool negative, uint64_t k) {
    const struct message exact = value_exact(format_half_step(f, negative, k));
    if (k % 2) {
        explain_row(label, "%s", exact.text);
    } else if (k / 2 > format_largest(f)) {
        explain_row(label, "%s, which %s cannot hold, so rounding to it overflows", exact.text,
                    f->name);
    } else {
        const char *parity = k / 2 % 2 ? " (odd)" : " (even)";
        explain_row(label, "%s = %s%s", value_hex(f, format_join(f, negative, k / 2)).text,
                    exact.text, f->mantissa ? parity : "");
    }
}

static void print_place(const struct format *f, struct number x) {
    struct place p = class_place(f, x);
    if ((x.negative && !f->is_signed) || p.below < format_missing_codes(f)) {
        explain_row("too low", "it lies below the least %s, %s", f->name, value_text(f, 0).text);
        return;
    }
    p.below -= format_missing_codes(f);
    if (p.below > format_largest(f)) {
        explain_row("overflow", "it lies beyond the largest %s, %s", f->name,
                    value_text(f, format_join(f, x.negative, format_largest(f))).text);
    } else if (!p.round && !p.sticky) {
        explain_row("rounding", "round bit 0, sticky bit 0: %s holds it exactly", f->name);
    } else {
        const uint64_t inner = 2 * p.below; /* In half steps from zero. */
        const uint64_t outer = inner + 2;
        const char *nearer =
            p.round == x.negative ? "nearer to the one below" : "nearer to the one above";
        neighbour_row("below", f, x.negative, x.negative ? outer : inner);
        neighbour_row("midpoint", f, x.negative, inner + 1);
        neighbour_row("above", f, x.negative, x.negative ? inner : outer);
        explain_row("rounding", "round bit %d, sticky bit %d: %s", p.round, p.sticky,
                    p.sticky ? nearer : "a tie, exactly on the midpoint");
    }
}

/* A value whose last bit is set was rounded to odd, so only its first digits are right. */
static void print_result(const char *label, struct number x) {
    if (abs(x.exponent) == REAL_FAR) {
        explain_row(label, "%s than 2^%d in size", x.exponent < 0 ? "less" : "more",
                    x.exponent + 63 + (x.exponent < 0));
    } else if (x.significand & 1 && x.significand >> 63) {
        explain_row(label, "%s...", value_leading(x).text);
    } else {
        explain_row(label, "%s", value_exact(x).text);
    }
}

void explain_rounding(const struct operation *op, const struct contract *c, struct input input) {
    const bool wraps = operation_is_bitwise(op);
    struct contract exact = *c;
    exact.flush = FLUSH_NONE;
    struct number x = {0};
    if (!wraps) {
        x = direct_value(op, c->unfused ? c : &exact, input);
    }
    if (op->reference) {
        putchar('\n');
        explain_row("reference", "%s, from the user's code and not from MPFR",
                    value_text(op->reference, input.reference).text);
    }
    if (op->reference == op->result) {
        return;
    }
    if (x.kind == NUMBER_FINITE && format_is_float(op->result)) {
        if (op->kind != OPERATION_CONVERT && !op->reference) {
            putchar('\n');
            print_result(c->unfused ? "unfused sum" : "exact result", x);
        }
        print_place(op->result, x);
    }
    putchar('\n');
    if (wraps || op->kind == OPERATION_COMPARE) {
        explain_row(wraps ? "wrapped sum" : "result", "%s",
                    value_expected(op->result, direct_expected(op, c, input)).text);
        return;
    }
    for (enum rounding mode = 0; mode < ROUND_COUNT; mode++) {
        struct contract each = *c;
        each.round = mode;
        explain_row(rounding_names[mode], "%s%s",
                    value_expected(op->result, direct_expected(op, &each, input)).text,
                    mode == c->round ? "   <- the contract" : "");
    }
}

bool explain_verdict(const struct operation *op, const struct contract *c, const char *label,
                     const struct example *example) {
    const struct format *f = op->result;
    const bool right = expected_accepts(f, example->expected, example->got);
    const bool passes = ulps_passes(op, c, example->input, example->expected, example->got);
    putchar('\n');
    const char *verdict = passes ? "within the bound" : "WRONG";
    if (right) {
        verdict = example->expected.rule == EXPECT_OPEN ? "unjudged" : "right";
    }
    explain_row(label, "%s: %s", value_text(f, example->got).text, verdict);
    if (right) {
        return true;
    }
    explain_row("want", "%s", value_expected(f, example->expected).text);
    const uint64_t distance = example_distance(f, example);
    if (distance != DISTANCE_NONE) {
        struct message text;
        text_set(&text, "%s ulp from the right result", text_count(distance).text);
        const double error =
            format_is_float(f) && format_decode(f, example->got).kind <= NUMBER_FINITE
                ? ulps_of(op, c, example->input, example->got)
                : ULPS_MOST;
        if (error < ULPS_MOST) {
            text_add(&text, ", and %.6g ulp from the exact value", error);
        }
        explain_row("off by", "%s", text.text);
        if (format_decode(f, example->got).kind <= NUMBER_FINITE && ulps_measured(op, c)) {
            const struct error sizes = error_of(op, c, example->input, example->got);
            explain_row("error", "absolute %.4g, relative %.4g", sizes.in[BOUND_ABS],
                        sizes.in[BOUND_REL]);
        }
    }
    return passes;
}
