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

/* The negative and the other values from `low` to `high` are an interval of patterns each. Both
 * zeros are in, if either is. */
static bool x_range_of_values(const struct format *f, uint64_t low, uint64_t high,
                              struct x_range *x_range, struct message *error) {
    const struct number a = format_decode(f, low);
    const struct number b = format_decode(f, high);
    if (a.kind == NUMBER_NAN || b.kind == NUMBER_NAN) {
        return fail(error, "a NaN, or a value beyond those of %s, cannot be an end", f->name);
    }
    const bool a_below = a.negative && a.kind != NUMBER_ZERO;
    const bool b_below = b.negative && b.kind != NUMBER_ZERO;
    const bool is_float = format_is_float(f);
    const uint64_t sign = format_sign(f);
    *x_range = (struct x_range){0};
    if (!b_below) {
        x_range->at[x_range->count++] =
            (struct interval){a.negative ? 0 : low, b.negative ? 0 : high};
    }
    const bool minus_zero = format_has_minus_zero(f);
    if (a_below || (a.kind == NUMBER_ZERO && minus_zero)) {
        const uint64_t nearest = minus_zero ? sign : is_float ? sign + 1 : format_mask(f);
        const uint64_t inner = b_below ? high : nearest;
        x_range->at[x_range->count++] =
            is_float ? (struct interval){inner, low | sign} : (struct interval){low, inner};
    }
    return true;
}

bool x_range_parse(const struct format *f, const char *text, struct x_range *x_range,
                   struct message *error) {
    const char *colon = strchr(text, ':');
    struct message first;
    text_set(&first, "%.*s", (int)strcspn(text, ":"), text);
    uint64_t low = 0;
    uint64_t high = 0;
    bool rounded = false;
    if (!(colon || fail(error, "it needs the form LO:HI")) ||
        !value_parse(f, first.text, &low, &rounded, error) ||
        !value_parse(f, colon + 1, &high, &rounded, error)) {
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
    return ordered || fail(error, "it is empty, since LO is above HI");
}
