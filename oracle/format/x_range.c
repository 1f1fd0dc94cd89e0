#include "oracle/format/x_range.h"

#include "oracle/format/value.h"

#include <string.h>

static uint64_t pattern_count(const struct format *f, struct interval interval) {
    return ((interval.high - interval.low) >> f->pad) + 1;
}

uint64_t x_range_scatter(const struct x_range *x_range, const struct format *f, uint64_t x) {
    const uint64_t in_first = pattern_count(f, x_range->at[0]);
    const uint64_t total = in_first + (x_range->count > 1 ? pattern_count(f, x_range->at[1]) : 0);
    /* The fractional parts of the golden ratio's multiples leave no large gap, and no cluster. */
    const uint64_t fraction = (x >> f->pad) * UINT64_C(0x9E3779B97F4A7C15);
    const uint64_t place = (uint64_t)(__extension__(unsigned __int128) fraction * total >> 64);
    if (place < in_first || x_range->count == 1) {
        return x_range->at[0].low + (place << f->pad);
    }
    return x_range->at[1].low + ((place - in_first) << f->pad);
}

/* The pattern of the negative value that is nearest to zero, which is -0 if the format has it. */
static uint64_t negative_nearest_zero(const struct format *f) {
    if (!format_is_float(f)) {
        return format_mask(f);
    }
    return format_has_minus_zero(f) ? format_sign(f) : format_sign(f) + 1;
}

/* The values from `low` to `high` make up to two intervals of patterns, one for each sign. If the
 * range includes zero, it includes both +0 and -0. */
static bool x_range_of_values(const struct format *f, uint64_t low, uint64_t high,
                              struct x_range *x_range, struct message *error) {
    const struct number a = format_decode(f, low);
    const struct number b = format_decode(f, high);
    if (a.kind == NUMBER_NAN || b.kind == NUMBER_NAN) {
        return fail(error, "a NaN, or a value beyond those of %s, cannot be an end", f->name);
    }
    const bool low_below_zero = a.negative && a.kind != NUMBER_ZERO;
    const bool high_below_zero = b.negative && b.kind != NUMBER_ZERO;
    *x_range = (struct x_range){0};
    if (!high_below_zero) {
        x_range->at[x_range->count++] =
            (struct interval){a.negative ? 0 : low, b.negative ? 0 : high};
    }
    if (low_below_zero || (a.kind == NUMBER_ZERO && format_has_minus_zero(f))) {
        const uint64_t inner = high_below_zero ? high : negative_nearest_zero(f);
        /* Negative floats have their patterns in order of magnitude, and integers in order of
         * value. */
        x_range->at[x_range->count++] = format_is_float(f)
                                            ? (struct interval){inner, low | format_sign(f)}
                                            : (struct interval){low, inner};
    }
    return true;
}

bool x_range_parse(const struct format *f, const char *text, struct x_range *x_range,
                   struct message *error) {
    const char *colon = strchr(text, ':');
    if (!colon) {
        return fail(error, "it needs the form LO:HI");
    }
    struct message first;
    text_set(&first, "%.*s", (int)strcspn(text, ":"), text);
    uint64_t low = 0;
    uint64_t high = 0;
    bool rounded = false;
    if (!value_parse(f, first.text, &low, &rounded, error)) {
        return false;
    }
    if (!value_parse(f, colon + 1, &high, &rounded, error)) {
        return false;
    }
    const bool bits = value_is_bits(colon + 1);
    if (bits != value_is_bits(first.text) && low != 0) {
        return fail(error, "one end is bits and the other a value; write both in one way");
    }
    *x_range = x_range_between(low, high);
    if (!bits && !x_range_of_values(f, low, high, x_range, error)) {
        return false;
    }
    bool ordered = x_range->count > 0;
    for (size_t i = 0; i < x_range->count; i++) {
        ordered = ordered && x_range->at[i].low <= x_range->at[i].high;
    }
    if (!ordered) {
        return fail(error, "it is empty, since LO is above HI");
    }
    return true;
}
