#include "oracle/format.h"

#include "base/names.h"

static const struct format formats[] = {
    /* name, family, width, mantissa, bias, size, C type, dtype, pad */
    {"f64", FAMILY_IEEE, 64, 52, 1023, 8, "double", "float64", 0},
    {"f32", FAMILY_IEEE, 32, 23, 127, 4, "float", "float32", 0},
    {"tf32", FAMILY_IEEE, 19, 10, 127, 4, "float", "float32", 13},
    {"f16", FAMILY_IEEE, 16, 10, 15, 2, "uint16_t", "uint16", 0},
    {"bf16", FAMILY_IEEE, 16, 7, 127, 2, "uint16_t", "uint16", 0},
    {"e5m2", FAMILY_IEEE, 8, 2, 15, 1, "uint8_t", "uint8", 0},
    {"e4m3", FAMILY_FN, 8, 3, 7, 1, "uint8_t", "uint8", 0},
    {"e5m2fnuz", FAMILY_FNUZ, 8, 2, 16, 1, "uint8_t", "uint8", 0},
    {"e4m3fnuz", FAMILY_FNUZ, 8, 3, 8, 1, "uint8_t", "uint8", 0},
    {"e3m2", FAMILY_FINITE, 6, 2, 3, 1, "uint8_t", "uint8", 0},
    {"e2m3", FAMILY_FINITE, 6, 3, 1, 1, "uint8_t", "uint8", 0},
    {"e2m1", FAMILY_FINITE, 4, 1, 1, 1, "uint8_t", "uint8", 0},
    {"i8", FAMILY_SIGNED, 8, 0, 0, 1, "int8_t", "int8", 0},
    {"u8", FAMILY_UNSIGNED, 8, 0, 0, 1, "uint8_t", "uint8", 0},
    {"i16", FAMILY_SIGNED, 16, 0, 0, 2, "int16_t", "int16", 0},
    {"u16", FAMILY_UNSIGNED, 16, 0, 0, 2, "uint16_t", "uint16", 0},
    {"i32", FAMILY_SIGNED, 32, 0, 0, 4, "int32_t", "int32", 0},
    {"u32", FAMILY_UNSIGNED, 32, 0, 0, 4, "uint32_t", "uint32", 0},
    {"i64", FAMILY_SIGNED, 64, 0, 0, 8, "int64_t", "int64", 0},
    {"u64", FAMILY_UNSIGNED, 64, 0, 0, 8, "uint64_t", "uint64", 0},
};

const struct format format_bool = {"bool", FAMILY_UNSIGNED, 1, 0, 0, 1, "uint8_t", "uint8", 0};

static const struct {
    const char *alias;
    const char *name;
} aliases[] = {
    {"e4m3fn", "e4m3"}, {"ui8", "u8"}, {"ui16", "u16"}, {"ui32", "u32"}, {"ui64", "u64"},
};

const struct format *format_at(size_t i) {
    return i < COUNT_OF(formats) ? &formats[i] : NULL;
}

const struct format *format_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (name_equal(name, aliases[i].alias)) {
            name = aliases[i].name;
        }
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (name_equal(name, formats[i].name)) {
            return &formats[i];
        }
    }
    return NULL;
}

const struct format *format_parse(const char *name, struct message *error) {
    const struct format *f = format_find(name);
    if (!f) {
        const char *names[COUNT_OF(formats) + 1] = {0};
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            names[i] = formats[i].name;
        }
        name_find(names, name, "format", error);
    }
    return f;
}

uint64_t format_largest(const struct format *f) {
    const uint64_t ones = bits_mask(f->width - 1);
    return f->family == FAMILY_IEEE ? ones - bits_one(f->mantissa)
                                    : ones - (f->family == FAMILY_FN);
}

struct number format_decode(const struct format *f, uint64_t bits) {
    const uint64_t code = (bits >> f->pad) & bits_mask(f->width);
    struct number x = {.negative = f->family != FAMILY_UNSIGNED && (bits & format_sign(f))};
    if (!format_is_float(f)) {
        x.significand = (x.negative ? 0 - code : code) & bits_mask(f->width);
        x.kind = code ? NUMBER_FINITE : NUMBER_ZERO;
        return x;
    }
    const uint64_t magnitude = code & bits_mask(f->width - 1);
    const uint64_t fraction = magnitude & bits_mask(f->mantissa);
    const int field = (int)(magnitude >> f->mantissa);
    if (f->family == FAMILY_FNUZ && x.negative && magnitude == 0) {
        x.kind = NUMBER_NAN;
    } else if (magnitude > format_largest(f)) {
        x.kind = fraction ? NUMBER_NAN : NUMBER_INFINITY;
        x.significand = f->family == FAMILY_IEEE ? fraction << (64 - f->mantissa) : 0;
    } else if (magnitude) {
        x.kind = NUMBER_FINITE;
        x.subnormal = field == 0;
        x.significand = field ? fraction | bits_one(f->mantissa) : fraction;
        x.exponent = format_least_exponent(f) + (field ? field - 1 : 0);
    }
    return x;
}

uint64_t format_join(const struct format *f, bool negative, uint64_t magnitude) {
    const bool signed_result = negative && (magnitude || f->family != FAMILY_FNUZ);
    return (signed_result ? format_sign(f) : 0) | magnitude << f->pad;
}

/* x * 2^n, cut toward zero. */
static uint64_t scale(uint64_t x, int n) {
    if (n >= 0) {
        return n < 64 ? x << n : 0;
    }
    return n > -64 ? x >> -n : 0;
}

uint64_t format_truncate(const struct format *f, struct number x) {
    const int top = x.significand ? x.exponent + bits_length(x.significand) : 0;
    if (!format_is_float(f)) {
        const bool is_signed = f->family == FAMILY_SIGNED;
        const uint64_t limit = format_integer_limit(f, is_signed && x.negative);
        const uint64_t n = top > 64 ? limit : MIN_OF(scale(x.significand, x.exponent), limit);
        return (x.negative && is_signed ? 0 - n : n) & format_mask(f);
    }
    const int least = format_least_exponent(f);
    const int quantum = x.significand ? MAX_OF(top - 1 - f->mantissa, least) : least;
    const uint64_t magnitude =
        ((uint64_t)(quantum - least) << f->mantissa) + scale(x.significand, x.exponent - quantum);
    return format_join(f, x.negative, MIN_OF(magnitude, format_largest(f)));
}

struct number format_half_step(const struct format *f, bool negative, uint64_t k) {
    const uint64_t binade = MAX_OF(k >> (f->mantissa + 1), 1) - 1;
    return (struct number){
        .kind = k ? NUMBER_FINITE : NUMBER_ZERO,
        .negative = negative,
        .significand = k - (binade << (f->mantissa + 1)),
        .exponent = format_least_exponent(f) + (int)binade - 1,
    };
}

uint64_t format_nan(const struct format *f, struct number nan) {
    if (f->family == FAMILY_FNUZ) {
        return format_sign(f);
    }
    const uint64_t payload = (nan.significand | bits_one(63)) >> (64 - f->mantissa);
    return format_join(f, nan.negative, (format_largest(f) + 1) | payload);
}

/* An unsigned number that orders patterns as their values are ordered. */
static uint64_t rank(const struct format *f, uint64_t bits) {
    const uint64_t sign = format_sign(f);
    if (f->family == FAMILY_UNSIGNED) {
        return bits;
    }
    return (format_is_float(f) && (bits & sign) ? bits ^ format_mask(f) : bits ^ sign) >> f->pad;
}

uint64_t format_distance(const struct format *f, uint64_t a, uint64_t b) {
    const uint64_t x = rank(f, a);
    const uint64_t y = rank(f, b);
    return x > y ? x - y : y - x;
}
