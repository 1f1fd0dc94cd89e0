/* The number formats, as a table, and what their bit patterns mean. */
#ifndef ORACLE_FORMAT_FORMAT_H
#define ORACLE_FORMAT_FORMAT_H

#include "base/bits.h"
#include "base/text.h"

/* Which codes of a float are NaNs. */
enum nan_codes {
    NANS_NONE,
    NANS_WITH_PAYLOAD,   /* The top exponent, except for Inf, as in IEEE 754. */
    NANS_ALL_ONES,       /* The greatest magnitude, under either sign. */
    NANS_FOR_MINUS_ZERO, /* The one code that would be -0. */
};

/* A value's *code* has `width` bits. Its *bits*, as stored in memory, are the code shifted left by
 * `pad`. A float's *magnitude code* is its code without the sign. */
struct format {
    char name[24];
    int width;
    size_t size; /* Bytes in memory. */
    int pad;
    bool is_signed; /* Signed integers are in two's complement. */

    bool is_float;
    int mantissa;
    int bias;
    bool has_infinity; /* Its code is the one after the largest value. */
    enum nan_codes nans;
    bool lacks_zero; /* Exponent 0 is as any other, so there is no zero and no subnormal. */

    const char *c_type; /* What a C expression sees. */
    const char *dtype;  /* What a NumPy expression sees. */
};

enum number_kind { NUMBER_ZERO, NUMBER_FINITE, NUMBER_INFINITY, NUMBER_NAN };

/* significand * 2^exponent when finite. A NaN's significand is its payload, aligned to bit 63. */
struct number {
    enum number_kind kind;
    bool negative;
    bool subnormal;
    uint64_t significand;
    int exponent;
};

/* The result of a comparison. No name selects it. */
extern const struct format format_bool;

/* Row i of the table, or NULL past its end. */
const struct format *format_at(size_t i);

/* Finds a format by its name, an alias such as e4m3fn, or a name that spells out its fields, as
 * named.h describes. Case is ignored. NULL if there is none. */
const struct format *format_find(const char *name);

/* The two steps of that: the name that an alias stands for, or else the name itself; and a row of
 * the table by its own name, or NULL. */
const char *format_own_name(const char *name);
const struct format *format_in_table(const char *name);

/* As format_find, with an error that gives the reason or suggests the nearest name. */
const struct format *format_parse(const char *name, struct message *error);

/* The name of its own dtype in NumPy, ml_dtypes and PyTorch, or "" if they have none. */
const char *format_own_dtype(const struct format *f);

struct number format_decode(const struct format *f, uint64_t bits);

/* The bits of a float with this sign and magnitude code. A format without -0 gives +0. */
uint64_t format_join(const struct format *f, bool negative, uint64_t magnitude);

/* The magnitude code of the largest finite float. */
uint64_t format_largest(const struct format *f);

/* The bits of a number, rounded toward zero and clamped to the format's finite range. */
uint64_t format_truncate(const struct format *f, struct number x);

/* Numbers the floats and their midpoints from zero. An even k gives the float whose magnitude code
 * is k / 2, and an odd k the midpoint just above that. The exponent has no upper limit here. */
struct number format_half_step(const struct format *f, bool negative, uint64_t k);

/* The bits of a quiet NaN, keeping what fits of `nan`'s sign and payload. */
uint64_t format_nan(const struct format *f, struct number nan);

/* How many steps apart two patterns are in numerical order. -0 and +0 are one step apart. */
uint64_t format_distance(const struct format *f, uint64_t a, uint64_t b);

static inline bool format_is_float(const struct format *f) {
    return f->is_float;
}

/* Whether C has the float as a type of its own. */
static inline bool format_is_native(const struct format *f) {
    return f->nans == NANS_WITH_PAYLOAD && f->is_signed &&
           (f->width == 64 || (f->width == 32 && f->bias == 127));
}

static inline int format_exponent_width(const struct format *f) {
    return f->width - f->is_signed - f->mantissa;
}

static inline bool format_has_nan(const struct format *f) {
    return f->nans != NANS_NONE;
}

/* Whether its NaNs have payloads, and so may be quiet or signalling. */
static inline bool format_has_payloads(const struct format *f) {
    return f->nans == NANS_WITH_PAYLOAD;
}

static inline bool format_has_minus_zero(const struct format *f) {
    return f->is_float && f->is_signed && f->nans != NANS_FOR_MINUS_ZERO;
}

static inline bool format_is_signalling(const struct format *f, struct number x) {
    return x.kind == NUMBER_NAN && format_has_payloads(f) && !(x.significand >> 63);
}

/* The top bit; or 0, for a float that has no sign. */
static inline uint64_t format_sign(const struct format *f) {
    return f->is_float && !f->is_signed ? 0 : bits_one(f->width + f->pad - 1);
}

/* How many bits a float's magnitude code has. */
static inline int format_magnitude_width(const struct format *f) {
    return f->is_float ? f->width - f->is_signed : f->width - 1;
}

/* The bits that a value of the format may have set. */
static inline uint64_t format_mask(const struct format *f) {
    return bits_mask(f->width) << f->pad;
}

/* The greatest magnitude that an integer of this sign can have. */
static inline uint64_t format_integer_limit(const struct format *f, bool negative) {
    if (f->is_signed) {
        return bits_mask(f->width - 1) + negative;
    }
    return negative ? 0 : bits_mask(f->width);
}

/* The smallest normal is 2 to this power. */
static inline int format_normal_exponent(const struct format *f) {
    return (f->lacks_zero ? 0 : 1) - f->bias;
}

/* The smallest subnormal, and the step between the smallest normals, is 2 to this power. */
static inline int format_least_exponent(const struct format *f) {
    return format_normal_exponent(f) - f->mantissa;
}

/* Rounding counts steps up from zero. In a format that lacks zero, this many have no code. */
static inline uint64_t format_missing_codes(const struct format *f) {
    return f->lacks_zero ? bits_one(f->mantissa) : 0;
}

/* The magnitude code that is so many steps from zero, or the lowest. */
static inline uint64_t format_code_at(const struct format *f, uint64_t steps) {
    return MAX_OF(steps, format_missing_codes(f)) - format_missing_codes(f);
}

#endif
