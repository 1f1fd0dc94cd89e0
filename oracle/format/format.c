#include "oracle/format/format.h"

#include "base/names.h"
#include "oracle/format/named.h"

#include <string.h>

#define FLOAT .is_signed = true, .is_float = true
#define UNSIGNED_FN .is_float = true, .nans = NANS_ALL_ONES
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
    {"e8m0", 8, UNSIGNED_FN, .mantissa = 0, .bias = 127, .lacks_zero = true, HELD_IN(uint8_t, uint8)},
    {"ue4m3", 7, UNSIGNED_FN, .mantissa = 3, .bias = 7, HELD_IN(uint8_t, uint8)},
    {"ue5m3", 8, UNSIGNED_FN, .mantissa = 3, .bias = 15, HELD_IN(uint8_t, uint8)},
    {"i4", 4, .is_signed = true, HELD_IN(int8_t, int8)},
    {"u4", 4, HELD_IN(uint8_t, uint8)},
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

/* Other names that people type. Where a format has a dtype in NumPy, ml_dtypes and PyTorch, that is
 * its first. */
/* clang-format off */
static const struct {
    const char *name;
    const char *aliases[5];
} other_names[] = {
    {"f64", {"float64", "double", "fp64", "binary64"}},
    {"f32", {"float32", "float", "fp32", "binary32", "single"}},
    {"f16", {"float16", "half", "fp16", "binary16"}},
    {"bf16", {"bfloat16"}},
    {"e5m2", {"float8_e5m2", "fp8_e5m2"}},
    {"e4m3", {"float8_e4m3fn", "e4m3fn", "fp8_e4m3"}},
    {"e4m3ieee", {"float8_e4m3"}},
    {"e3m4", {"float8_e3m4"}},
    {"e5m2fnuz", {"float8_e5m2fnuz"}},
    {"e4m3fnuz", {"float8_e4m3fnuz"}},
    {"e4m3b11fnuz", {"float8_e4m3b11fnuz"}},
    {"e3m2", {"float6_e3m2fn", "e3m2fn"}},
    {"e2m3", {"float6_e2m3fn", "e2m3fn"}},
    {"e2m1", {"float4_e2m1fn", "e2m1fn", "fp4"}},
    {"e8m0", {"float8_e8m0fnu", "e8m0fnu", "ue8m0"}},
    {"ue5m3", {"float8_e5m3fnu", "e5m3fnu"}},
    {"i4", {"int4"}}, {"i8", {"int8"}}, {"i16", {"int16"}}, {"i32", {"int32"}}, {"i64", {"int64"}},
    {"u4", {"uint4"}}, {"u8", {"uint8", "ui8"}}, {"u16", {"uint16", "ui16"}},
    {"u32", {"uint32", "ui32"}}, {"u64", {"uint64", "ui64"}},
};
/* clang-format on */

const struct format *format_at(size_t i) {
    return i < COUNT_OF(formats) ? &formats[i] : NULL;
}

const struct format *format_in_table(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (name_equal(name, formats[i].name)) {
            return &formats[i];
        }
    }
    return NULL;
}

const char *format_own_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        for (size_t k = 0; k < COUNT_OF(other_names[i].aliases) && other_names[i].aliases[k]; k++) {
            if (name_equal(name, other_names[i].aliases[k])) {
                return other_names[i].name;
            }
        }
    }
    return name;
}

/* As named_format, for any name. */
static const struct format *look_up(const char *name, struct message *error) {
    const struct format *f = format_in_table(name);
    if (!f) {
        f = format_in_table(format_own_name(name));
    }
    return f ? f : named_format(format_own_name(name), error);
}

const struct format *format_find(const char *name) {
    struct message unused;
    return look_up(name, &unused);
}

const struct format *format_parse(const char *name, struct message *error) {
    struct message reason;
    const struct format *f = look_up(name, &reason);
    if (!f && reason.text[0]) {
        text_set(error, "'%.40s' cannot be a format: %s", name, reason.text);
    } else if (!f) {
        const char *names[COUNT_OF(formats) + 1] = {0};
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            names[i] = formats[i].name;
        }
        name_find(names, name, "format", error); /* It fails, and writes the error. */
        text_add(error, ", and any name such as e3m4 or ue5m6");
    }
    return f;
}

const char *format_own_dtype(const struct format *f) {
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        if (strcmp(f->name, other_names[i].name) == 0) {
            return other_names[i].aliases[0];
        }
    }
    return f->pad ? f->dtype : "";
}

uint64_t format_largest(const struct format *f) {
    const uint64_t ones = bits_mask(format_magnitude_width(f));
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
    const uint64_t magnitude = code & bits_mask(format_magnitude_width(f));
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
    return format_join(f, x.negative, MIN_OF(format_code_at(f, magnitude), format_largest(f)));
}

struct number format_half_step(const struct format *f, bool negative, uint64_t k) {
    k += 2 * format_missing_codes(f);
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
    if (f->nans == NANS_ALL_ONES) {
        return format_join(f, nan.negative, bits_mask(format_magnitude_width(f)));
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
