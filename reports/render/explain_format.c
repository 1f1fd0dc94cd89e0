/* A format's layout, limits and specials. */
#include "reports/render/explain.h"

#include "oracle/format/value.h"
#include "oracle/reference/direct.h"
#include "results/pattern.h"

#include <math.h>

static void value_row(const char *label, const struct format *f, uint64_t magnitude) {
    const uint64_t bits = format_join(f, false, magnitude);
    const struct number x = format_decode(f, bits);
    const int top = x.exponent + bits_length(x.significand) - 1;
    explain_row(label, "%s = %.*g%s", value_hex(f, bits).text, f->width > 32 ? 17 : 9,
                ldexp((double)x.significand, x.exponent),
                __builtin_popcountll(x.significand) == 1 ? text_word(" = 2^%d", top).text : "");
}

/* "0x7C01 to 0x7FFF, and 0xFC01 to 0xFFFF": the codes of the kinds from `first` to `last`. */
static void codes_row(const char *label, const struct format *f, enum value_kind first,
                      enum value_kind last) {
    struct message text = {{0}};
    for (int side = 0; side < 2; side++) {
        struct extent codes = kind_extent(f, first, side);
        extent_join(&codes, kind_extent(f, last, side));
        if (codes.any) {
            text_add(&text, "%s%s", text.text[0] ? ", and " : "", value_hex(f, codes.low).text);
        }
        if (codes.any && codes.high > codes.low) {
            text_add(&text, " to %s", value_hex(f, codes.high).text);
        }
    }
    explain_row(label, "%s", text.text[0] ? text.text : "none");
}

static void explain_float(const struct format *f) {
    explain_row("layout", "%s sign bit, %d exponent bits with bias %d, %d mantissa bits",
                f->is_signed ? "1" : "no", format_exponent_width(f), f->bias, f->mantissa);
    value_row("largest", f, format_largest(f));
    value_row("least normal", f, f->lacks_zero ? 0 : bits_one(f->mantissa));
    if (!f->lacks_zero) {
        value_row("least above 0", f, 1);
    }
    explain_row("epsilon", "2^%d", -f->mantissa);
    codes_row("zero", f, IS_ZERO, IS_ZERO);
    codes_row("Inf", f, IS_INFINITE, IS_INFINITE);
    codes_row("NaN", f, IS_SIGNALLING, IS_QUIET);
    const struct expected overflow =
        direct_round(f, &(struct contract){0},
                     (struct number){NUMBER_FINITE, .significand = 1, .exponent = 2000});
    explain_row("overflow", "gives %s, unless --overflow says otherwise",
                value_expected(f, overflow).text);
}

void explain_format(const struct format *f) {
    printf("%s\n", f->name);
    const char *place = f->pad ? "the top of " : "the bottom of ";
    explain_row("size", "%d bits, held in %s%s", f->width, f->width < 8 * (int)f->size ? place : "",
                f->c_type);
    if (format_is_float(f)) {
        explain_float(f);
    } else {
        explain_row("least", "%s", value_text(f, f->is_signed ? format_sign(f) : 0).text);
        explain_row("largest", "%s", value_text(f, format_integer_limit(f, false)).text);
    }
    if (*format_own_dtype(f)) {
        explain_row("dtype", "%s", format_own_dtype(f));
    }
}
