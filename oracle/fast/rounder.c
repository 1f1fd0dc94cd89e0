#include "oracle/fast/rounder.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <math.h>

/* The smallest unrounded magnitude that the contract does not flush as tiny. It is 0 if the
 * contract has no tininess test. */
static double least_not_tiny(const struct format *f, const struct contract *c, bool negative) {
    const double normal = double_power(format_normal_exponent(f));
    if (!contract_flushes_as_x86(c)) {
        return c->flush == FLUSH_TINY ? normal : 0;
    }
    /* x86 detects tininess after rounding with an unbounded exponent. This is the ulp that such a
     * rounding has just below the smallest normal. */
    const double ulp = normal * double_power(-f->mantissa - 1);
    if (rounding_is_nearest(c->round)) {
        const bool tie_stays_tiny =
            c->round == ROUND_NEAREST_ZERO || (c->round == ROUND_NEAREST_UP && negative);
        return tie_stays_tiny ? nextafter(normal - ulp / 2, normal) : normal - ulp / 2;
    }
    const bool outward = c->round == (negative ? ROUND_DOWN : ROUND_UP);
    return outward ? nextafter(normal - ulp, normal) : normal;
}

struct rounder rounder_make(const struct format *f, const struct contract *c) {
    const bool flushes = (c->flush == FLUSH_RESULTS || c->flush == FLUSH_BOTH) && !f->lacks_zero;
    struct rounder r = {
        .format = f,
        .mode = c->round,
        .largest =
            format_is_float(f) ? double_of(format_decode(f, format_largest(f) << f->pad)) : 0,
        .least_kept = flushes ? (uint32_t)bits_one(f->mantissa) : 0,
        .nan = direct_round(f, c, (struct number){.kind = NUMBER_NAN}),
    };
    for (int negative = 0; negative < 2; negative++) {
        struct number x = {NUMBER_FINITE, .negative = negative, .significand = 1, .exponent = 9999};
        r.beyond[negative] = direct_round(f, c, x);
        x.kind = NUMBER_INFINITY;
        r.infinity[negative] = direct_round(f, c, x);
        r.flush_below[negative] = f->lacks_zero ? 0 : least_not_tiny(f, c, negative);
    }
    r.zero = direct_round(f, c, (struct number){.kind = NUMBER_ZERO});
    if (c->nan == NAN_PAYLOAD) { /* The result depends on each operand's payload. */
        r.nan.rule = (enum expected_rule)RULE_UNDECIDED;
    }
    return r;
}

/* Rounds the magnitude `a` to a whole number of ulps, where `big` is 2^52 ulps. The sum a + big is
 * rounded to nearest-even by the hardware, and has that number in its low bits. Returns the bits of
 * the sum, adjusted for the rounding mode. */
INLINE uint64_t round_to_ulps(double a, double big, enum rounding mode, bool negative) {
    const uint64_t sum = double_bits(a + big);
    const double nearest = (a + big) - big;
    const uint64_t inward = sum - (nearest > a);
    switch (mode) {
    case ROUND_NEAREST_EVEN:
        return sum;
    case ROUND_NEAREST_AWAY:
        return sum + (a - nearest == big * 0x1p-53);
    case ROUND_NEAREST_ZERO:
        return sum - (nearest - a == big * 0x1p-53);
    case ROUND_NEAREST_UP:
        return sum + ((a - nearest == big * 0x1p-53) & !negative) -
               ((nearest - a == big * 0x1p-53) & negative);
    case ROUND_TOWARD_ZERO:
        return inward;
    case ROUND_ODD:
        return inward | (nearest != a);
    default:
        return inward + ((nearest != a) & (negative == (mode == ROUND_DOWN)));
    }
}

/* Calls a loop with the mode as a constant, so that it is compiled once for each. */
#define IN_MODE(mode, loop, ...)                                                                   \
    ((mode) == ROUND_NEAREST_EVEN   ? loop(__VA_ARGS__, ROUND_NEAREST_EVEN)                        \
     : (mode) == ROUND_NEAREST_AWAY ? loop(__VA_ARGS__, ROUND_NEAREST_AWAY)                        \
     : (mode) == ROUND_NEAREST_ZERO ? loop(__VA_ARGS__, ROUND_NEAREST_ZERO)                        \
     : (mode) == ROUND_NEAREST_UP   ? loop(__VA_ARGS__, ROUND_NEAREST_UP)                          \
     : (mode) == ROUND_TOWARD_ZERO  ? loop(__VA_ARGS__, ROUND_TOWARD_ZERO)                         \
     : (mode) == ROUND_UP           ? loop(__VA_ARGS__, ROUND_UP)                                  \
     : (mode) == ROUND_DOWN         ? loop(__VA_ARGS__, ROUND_DOWN)                                \
                                    : loop(__VA_ARGS__, ROUND_ODD))

/* Rounds each value to a magnitude code in bits 0 to 30, with its sign in bit 31. Overflow is not
 * handled here: it gives a code above the format's largest, as Inf and NaN do. Returns the greatest
 * magnitude code. */
INLINE uint32_t code_loop(const struct rounder *r, const double *restrict values, size_t n,
                          uint32_t *restrict codes, enum rounding mode) {
    const int spare = 52 - r->format->mantissa;
    const int64_t normal = (int64_t)double_bits(double_power(format_normal_exponent(r->format)));
    const int64_t huge = (int64_t)double_bits(0x1p128);
    uint32_t greatest = 0;
    for (size_t i = 0; i < n; i++) {
        const uint64_t bits = double_bits(values[i]);
        const int64_t a = MIN_OF((int64_t)(bits & ~DOUBLE_SIGN), huge);
        const int64_t binade = MAX_OF(a & (int64_t)DOUBLE_EXPONENT, normal);
        const uint64_t sum = round_to_ulps(
            double_from_bits((uint64_t)a),
            double_from_bits((uint64_t)binade + ((uint64_t)spare << 52)), mode, values[i] < 0);
        /* Put together in 64 bits, so that a vector of them is narrowed only once. */
        const uint64_t wide =
            (sum + ((uint64_t)(binade - normal) >> spare)) | (bits >> 32 & 0x80000000);
        codes[i] = (uint32_t)wide;
        const uint32_t code = codes[i] & 0x7FFFFFFF;
        greatest = code > greatest ? code : greatest;
    }
    return greatest;
}

/* Stores codes in the format's layout, and flushes subnormal results if the contract does. */
INLINE void store_loop(const struct rounder *r, const uint32_t *restrict codes, size_t n,
                       void *restrict bits, size_t size) {
    const struct format *f = r->format;
    const int pad = f->pad;
    const int sign_shift = 32 - f->width - pad;
    const uint32_t sign = f->is_signed ? 0x80000000 : 0;
    const uint32_t least_kept = r->least_kept;
    const uint32_t zero_sign = format_has_minus_zero(f) ? 0x80000000 : 0;
    const bool plain = zero_sign && !least_kept && !pad && (f->width == 32 || size < 4);
    for (size_t i = 0; plain && i < n; i++) {
        bits_store(bits, size, i, (codes[i] & 0x80000000) >> sign_shift | codes[i]);
    }
    for (size_t i = 0; !plain && i < n; i++) {
        const uint32_t magnitude = codes[i] & 0x7FFFFFFF;
        const uint32_t kept = magnitude < least_kept ? 0 : magnitude;
        bits_store(bits, size, i,
                   (codes[i] & (kept ? sign : zero_sign)) >> sign_shift | kept << pad);
    }
}

INLINE uint64_t packed(struct expected expected) {
    return expected.bits | (uint64_t)expected.rule << 32;
}

/* Overwrites the results for overflow, Inf and NaN, and writes every rule. */
INLINE void special_loop(const struct rounder *r, const double *restrict values,
                         const uint32_t *restrict codes, size_t n, void *restrict bits,
                         uint8_t *restrict rules, size_t size) {
    const uint32_t largest = (uint32_t)format_largest(r->format);
    const uint64_t beyond[] = {packed(r->beyond[0]), packed(r->beyond[1])};
    const uint64_t infinity[] = {packed(r->infinity[0]), packed(r->infinity[1])};
    const uint64_t nan = packed(r->nan);
    for (size_t i = 0; i < n; i++) {
        const double x = values[i];
        uint64_t expected = x < 0 ? beyond[1] : beyond[0];
        expected = x == INFINITY ? infinity[0] : expected;
        expected = x == -INFINITY ? infinity[1] : expected;
        expected = x != x ? nan : expected;
        const uint32_t special = (codes[i] & 0x7FFFFFFF) > largest ? UINT32_MAX : 0;
        const uint32_t plain = (uint32_t)bits_load(bits, size, i);
        bits_store(bits, size, i, ((uint32_t)expected & special) | (plain & ~special));
        rules[i] = (uint8_t)((uint32_t)(expected >> 32) & special);
    }
}

VECTORISED static bool answer_floats(const struct rounder *r, const double *values, size_t n,
                                     void *bits, uint8_t *rules) {
    _Alignas(64) uint32_t codes[ROUNDER_PIECE];
    const size_t size = r->format->size;
    const uint32_t missing = (uint32_t)format_missing_codes(r->format);
    const bool special =
        IN_MODE(r->mode, code_loop, r, values, n, codes) > format_largest(r->format) + missing;
    for (size_t i = 0; missing && i < n; i++) {
        codes[i] = MAX_OF(codes[i] & 0x7FFFFFFF, missing) - missing;
    }
    const double flushed[] = {-r->flush_below[1], r->flush_below[0]};
    for (size_t i = 0; flushed[1] > 0 && i < n; i++) {
        codes[i] &= ((values[i] > flushed[0]) & (values[i] < flushed[1])) ? 0x80000000 : UINT32_MAX;
    }
    BITS_SIZED(size, store_loop, r, codes, n, bits);
    if (special) {
        BITS_SIZED(size, special_loop, r, values, codes, n, bits, rules);
    } else {
        memset(rules, EXPECT_BITS, n);
    }
    const bool nan_is_unsettled =
        r->nan.rule == EXPECT_OPEN || r->nan.rule == (enum expected_rule)RULE_UNDECIDED;
    return special && nan_is_unsettled;
}

/* A float with no sign is rounded as one that has, and then given its results for what is too low.
 */
INLINE void too_low_loop(const struct rounder *r, const double *restrict values, size_t n,
                         void *restrict bits, uint8_t *restrict rules, size_t size) {
    const uint64_t negative = packed(r->beyond[1]);
    const uint64_t zero = packed(r->zero);
    for (size_t i = 0; i < n; i++) {
        const uint64_t own = bits_load(bits, size, i) | (uint64_t)rules[i] << 32;
        const uint64_t expected = values[i] < 0 ? negative : values[i] == 0 ? zero : own;
        bits_store(bits, size, i, (uint32_t)expected);
        rules[i] = (uint8_t)(expected >> 32);
    }
}

VECTORISED static void answer_unsigned(const struct rounder *r, const double *values, size_t n,
                                       void *bits, uint8_t *rules) {
    answer_floats(r, values, n, bits, rules);
    BITS_SIZED(r->format->size, too_low_loop, r, values, n, bits, rules);
}

/* An f64 result needs no rounding. It comes from a narrower source, so it is never subnormal. */
VECTORISED static bool answer_doubles(const struct rounder *r, const double *restrict values,
                                      size_t n, uint64_t *restrict bits, uint8_t *restrict rules) {
    const struct expected infinity[] = {r->infinity[0], r->infinity[1]};
    const struct expected nan = r->nan;
    for (size_t i = 0; i < n; i++) {
        const double x = values[i];
        const uint64_t huge = x < 0 ? infinity[1].bits : infinity[0].bits;
        bits[i] = x != x ? nan.bits : fabs(x) == INFINITY ? huge : double_bits(x);
        rules[i] = x != x ? (uint8_t)nan.rule : EXPECT_BITS;
    }
    return true;
}

INLINE void whole_loop(const double *values, size_t n, double *wholes, enum rounding mode) {
    for (size_t i = 0; i < n; i++) {
        const double a = fabs(values[i]);
        const double rounded = double_from_bits(round_to_ulps(a, 0x1p52, mode, values[i] < 0));
        wholes[i] = copysign(a < 0x1p52 ? rounded - 0x1p52 : a, values[i]);
    }
}

/* An integer x fits the format if bounds[0] <= x < bounds[1]. */
static void integer_bounds(const struct format *f, double bounds[2]) {
    bounds[1] = double_power(f->is_signed ? f->width - 1 : f->width);
    bounds[0] = f->is_signed ? -bounds[1] : 0;
}

INLINE void integer_loop(const struct rounder *r, const double *restrict wholes, size_t n,
                         void *restrict bits, uint8_t *restrict rules, size_t size) {
    const struct rounder kept = *r;
    const uint64_t mask = format_mask(r->format);
    double bounds[2];
    integer_bounds(r->format, bounds);
    for (size_t i = 0; i < n; i++) {
        const double x = wholes[i];
        const bool fits = (x >= bounds[0]) & (x < bounds[1]);
        const uint64_t magnitude = (uint64_t)(fits ? fabs(x) : 0);
        const uint64_t outside = x < 0 ? kept.beyond[1].bits : kept.beyond[0].bits;
        const uint64_t infinite = x < 0 ? kept.infinity[1].bits : kept.infinity[0].bits;
        uint64_t result = fits ? (x < 0 ? 0 - magnitude : magnitude) : outside;
        uint64_t rule = fits ? EXPECT_BITS : kept.beyond[0].rule;
        result = fabs(x) == INFINITY ? infinite : result;
        rule = fabs(x) == INFINITY ? kept.infinity[0].rule : rule;
        bits_store(bits, size, i, x != x ? kept.nan.bits : result & mask);
        rules[i] = (uint8_t)(x != x ? kept.nan.rule : rule);
    }
}

VECTORISED static bool answer_integers(const struct rounder *r, const double *values, size_t n,
                                       void *bits, uint8_t *rules) {
    _Alignas(64) double wholes[ROUNDER_PIECE];
    IN_MODE(r->mode, whole_loop, values, n, wholes);
    BITS_SIZED(r->format->size, integer_loop, r, wholes, n, bits, rules);
    return true;
}

VECTORISED static bool answer_booleans(const double *restrict values, size_t n,
                                       uint8_t *restrict bits, uint8_t *restrict rules) {
    for (size_t i = 0; i < n; i++) {
        bits[i] = values[i] != 0;
    }
    memset(rules, EXPECT_BITS, n);
    return false;
}

bool rounder_answer(const struct rounder *r, const double *values, size_t n, void *bits,
                    uint8_t *rules) {
    if (r->format == &format_bool) {
        return answer_booleans(values, n, bits, rules);
    }
    if (!format_is_float(r->format)) {
        return answer_integers(r, values, n, bits, rules);
    }
    if (r->format->width == 64) {
        return answer_doubles(r, values, n, bits, rules);
    }
    if (!r->format->is_signed) {
        answer_unsigned(r, values, n, bits, rules);
        return true;
    }
    return answer_floats(r, values, n, bits, rules);
}

INLINE void value_loop(const struct rounder *r, double *restrict values, size_t n,
                       enum rounding mode) {
    const struct format *f = r->format;
    const double normal = double_power(format_normal_exponent(f));
    const double scale = double_power(52 - f->mantissa);
    const double largest = r->largest;
    const double flushed[] = {-r->flush_below[1], r->flush_below[0]};
    const double least_kept = r->least_kept ? normal : 0;
    const double beyond[] = {double_of(format_decode(f, r->beyond[0].bits)),
                             double_of(format_decode(f, r->beyond[1].bits))};
    const double infinity = double_of(format_decode(f, r->infinity[0].bits));
    for (size_t i = 0; i < n; i++) {
        const double x = values[i];
        const double a = fabs(x) < 0x1p128 ? fabs(x) : 0x1p128;
        const double big = double_binade(a, normal) * scale;
        const double rounded = double_from_bits(round_to_ulps(a, big, mode, x < 0)) - big;
        const double kept =
            (((x > flushed[0]) & (x < flushed[1])) | (rounded < least_kept)) ? 0 : rounded;
        const double finite = rounded > largest ? (x < 0 ? beyond[1] : beyond[0]) : kept;
        values[i] = x != x ? x : copysign(fabs(x) == INFINITY ? infinity : finite, x);
    }
}

VECTORISED static void round_each(const struct rounder *r, double *values, size_t n) {
    IN_MODE(r->mode, value_loop, r, values, n);
}

void rounder_round(const struct rounder *r, double *values, size_t n) {
    round_each(r, values, n);
}

VECTORISED static void wholes_each(enum rounding mode, double *values, size_t n) {
    IN_MODE(mode, whole_loop, values, n, values);
}

void rounder_wholes(enum rounding mode, double *values, size_t n) {
    wholes_each(mode, values, n);
}

VECTORISED static void classify(const struct rounder *r, const double *restrict values, size_t n,
                                uint8_t *restrict classes) {
    const struct format *f = r->format;
    /* An integer format is treated as a single binade whose ulp is 1. */
    const bool is_float = format_is_float(f);
    const double binade = is_float ? double_power(format_normal_exponent(f)) : 0x1p52;
    const double normal = is_float ? binade : 0;
    const double scale = is_float ? double_power(52 - f->mantissa) : 1;
    double bounds[2] = {-r->largest, r->largest};
    if (!is_float) {
        integer_bounds(f, bounds);
        bounds[1] = MIN_OF(bounds[1] - 1, bounds[1] * (1 - 0x1p-53));
    }
    for (size_t i = 0; i < n; i++) {
        const double x = values[i];
        const double a = fabs(x);
        const double big = double_binade(a, binade) * scale;
        const bool tie = (fabs((a + big) - big - a) == big * 0x1p-53) & (a < big);
        uint64_t category = tie ? CLASS_TIE : CLASS_NORMAL;
        category = ((x < bounds[0]) | (x > bounds[1])) ? CLASS_OVERFLOW : category;
        category = a < normal ? CLASS_SUBNORMAL : category;
        category = a == 0 ? CLASS_ZERO : category;
        category = a == INFINITY ? CLASS_INFINITY : category;
        classes[i] = (uint8_t)(x != x ? CLASS_NAN : category);
    }
}

/* A faster way, for floats that are all normal results: only a tie can then differ from the rest,
 * and it shows in the low bits of its double. Returns false if they are not. */
VECTORISED static bool classify_normal(const struct rounder *r, const double *restrict values,
                                       size_t n, uint8_t *restrict classes) {
    _Alignas(64) uint32_t off_tie[ROUNDER_PIECE];
    const int dropped = 52 - r->format->mantissa;
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < n; i++) {
        const int64_t a = (int64_t)(double_bits(values[i]) & ~DOUBLE_SIGN);
        const uint64_t off = (double_bits(values[i]) << (64 - dropped)) ^ DOUBLE_SIGN;
        least = MIN_OF(least, a);
        most = MAX_OF(most, a);
        off_tie[i] = (uint32_t)(off | off >> 32);
    }
    for (size_t i = 0; i < n; i++) {
        classes[i] = off_tie[i] ? CLASS_NORMAL : CLASS_TIE;
    }
    return least >= (int64_t)double_bits(double_power(format_normal_exponent(r->format))) &&
           most <= (int64_t)double_bits(r->largest);
}

void rounder_classify(const struct rounder *r, const double *values, size_t n, uint8_t *classes) {
    const bool may_be_normal =
        format_is_float(r->format) && r->format->width <= 32 && fabs(values[0]) <= r->largest;
    if (!may_be_normal || !classify_normal(r, values, n, classes)) {
        classify(r, values, n, classes);
    }
}
