#include "oracle/format/format.h"

#include "base/names.h"
#include "oracle/format/named.h"

#define FLOAT .is_signed = true, .is_float = true
#define AS_IEEE .has_infinity = true, .nans = NANS_WITH_PAYLOAD
#define HELD_IN(c, numpy) .size = sizeof(c), .c_type = #c, .dtype = #numpy

/* clang-format off */
static const struct format formats[] = {
    {"f64", 64, FLOAT, .mantissa = 52, .bias = 1023, AS_IEEE, HELD_IN(double, float64)},
    {"f32", 32, FLOAT, .mantissa = 23, .bias = 127, AS_IEEE, HELD_IN(float, float32)},
    {"tf32", 19, FLOAT, .mantissa = 10, .bias = 127, AS_IEEE, HELD_IN(float, float32), .pad = 13},
    {"f16", 16, FLOAT, .mantissa = 10, .bias = 15, AS_IEEE, HELD_IN(uint16_t, uint16)},
    {"bf16", 16, FLOAT, .mantissa = 7, .bias = 127, AS_IEEE, HELD_IN(uint16_t, uint16)},
    {"e5m2", 8, FLOAT, .mantissa = 2, .bias = 15, AS_IEEE, HELD_IN(uint8_t, uint8)},
    {"e4m3", 8, FLOAT, .mantissa = 3, .bias = 7, .nans = NANS_ALL_ONES, HELD_IN(uint8_t, uint8)},
    {"e5m2fnuz", 8, FLOAT, .mantissa = 2, .bias = 16, .nans = NANS_FOR_MINUS_ZERO, HELD_IN(uint8_t, uint8)},
    {"e4m3fnuz", 8, FLOAT, .mantissa = 3, .bias = 8, .nans = NANS_FOR_MINUS_ZERO, HELD_IN(uint8_t, uint8)},
    {"e3m2", 6, FLOAT, .mantissa = 2, .bias = 3, HELD_IN(uint8_t, uint8)},
    {"e2m3", 6, FLOAT, .mantissa = 3, .bias = 1, HELD_IN(uint8_t, uint8)},
    {"e2m1", 4, FLOAT, .mantissa = 1, .bias = 1, HELD_IN(uint8_t, uint8)},
    {"i8", 8, .is_signed = true, HELD_IN(int8_t, int8)},
    {"u8", 8, HELD_IN(uint8_t, uint8)},
    {"i16", 16, .is_signed = true, HELD_IN(int16_t, int16)},
    {"u16", 16, HELD_IN(uint16_t, uint16)},
    {"i32", 32, .is_signed = true, HELD_IN(int32_t, int32)},
    {"u32", 32, HELD_IN(uint32_t, uint32)},
    {"i64", 64, .is_signed = true, HELD_IN(int64_t, int64)},
    {"u64", 64, HELD_IN(uint64_t, uint64)},
};
/* clang-format on */

const struct format format_bool = {"bool", 1, HELD_IN(uint8_t, uint8)};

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
    struct message unused;
    return named_format(name, &unused);
}

const struct format *format_parse(const char *name, struct message *error) {
    const struct format *f = format_find(name);
    if (!f) {
        const char *names[COUNT_OF(formats) + 1] = {0};
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            names[i] = formats[i].name;
        }
        name_find(names, name, "format", error); /* It fails, and writes the error. */
    }
    return f;
}

uint64_t format_largest(const struct format *f) {
    const uint64_t ones = bits_mask(f->width - 1);
    if (format_has_payloads(f)) {
        return ones - bits_one(f->mantissa);
    }
    const uint64_t below_nan = f->nans == NANS_ALL_ONES ? ones - 1 : ones;
    return f->has_infinity ? below_nan - 1 : below_nan;
}

struct number format_decode(const struct format *f, uint64_t bits) {
    const uint64_t code = (bits >> f->pad) & bits_mask(f->width);
    struct number x = {.negative = f->is_signed && (bits & format_sign(f))};
    if (!format_is_float(f)) {
        x.significand = (x.negative ? 0 - code : code) & bits_mask(f->width);
        x.kind = code ? NUMBER_FINITE : NUMBER_ZERO;
        return x;
    }
    const uint64_t magnitude = code & bits_mask(f->width - 1);
    const uint64_t fraction = magnitude & bits_mask(f->mantissa);
    const int field = (int)(magnitude >> f->mantissa);
    if (f->nans == NANS_FOR_MINUS_ZERO && x.negative && magnitude == 0) {
        x.kind = NUMBER_NAN;
    } else if (magnitude > format_largest(f)) {
        const bool infinite = f->has_infinity && magnitude == format_largest(f) + 1;
        x.kind = infinite ? NUMBER_INFINITY : NUMBER_NAN;
        x.significand = format_has_payloads(f) ? fraction << (64 - f->mantissa) : 0;
    } else if (magnitude || f->lacks_zero) {
        x.kind = NUMBER_FINITE;
        x.subnormal = field == 0 && !f->lacks_zero;
        x.significand = x.subnormal ? fraction : fraction | bits_one(f->mantissa);
        x.exponent = (x.subnormal ? 1 : field) - f->bias - f->mantissa;
    }
    return x;
}

uint64_t format_join(const struct format *f, bool negative, uint64_t magnitude) {
    const bool signed_result = negative && (magnitude || format_has_minus_zero(f));
    return (signed_result ? format_sign(f) : 0) | magnitude << f->pad;
}

/* x * 2^n, rounded toward zero. */
static uint64_t scale(uint64_t x, int n) {
    if (n >= 0) {
        return n < 64 ? x << n : 0;
    }
    return n > -64 ? x >> -n : 0;
}

uint64_t format_truncate(const struct format *f, struct number x) {
    const int top = x.significand ? x.exponent + bits_length(x.significand) : 0;
    if (!format_is_float(f)) {
        const bool is_signed = f->is_signed;
        const uint64_t limit = format_integer_limit(f, is_signed && x.negative);
        const uint64_t n = top > 64 ? limit : MIN_OF(scale(x.significand, x.exponent), limit);
        return (x.negative && is_signed ? 0 - n : n) & format_mask(f);
    }
    const int least = format_least_exponent(f);
    const int ulp_exponent = x.significand ? MAX_OF(top - 1 - f->mantissa, least) : least;
    const uint64_t magnitude = ((uint64_t)(ulp_exponent - least) << f->mantissa) +
                               scale(x.significand, x.exponent - ulp_exponent);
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
    if (f->nans == NANS_FOR_MINUS_ZERO) {
        return format_sign(f);
    }
    const uint64_t payload = (nan.significand | bits_one(63)) >> (64 - f->mantissa);
    return format_join(f, nan.negative, (format_largest(f) + 1) | payload);
}

/* An unsigned number that orders patterns as their values are ordered. */
static uint64_t rank(const struct format *f, uint64_t bits) {
    const uint64_t sign = format_sign(f);
    if (!f->is_signed) {
        return bits;
    }
    if (format_is_float(f) && (bits & sign)) { /* A larger magnitude is a smaller value. */
        return (bits ^ format_mask(f)) >> f->pad;
    }
    return (bits ^ sign) >> f->pad;
}

uint64_t format_distance(const struct format *f, uint64_t a, uint64_t b) {
    const uint64_t x = rank(f, a);
    const uint64_t y = rank(f, b);
    return x > y ? x - y : y - x;
}
