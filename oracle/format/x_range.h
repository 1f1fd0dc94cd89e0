/* The bit patterns that the operand x may have: one or two ascending intervals, ends included. */
#ifndef ORACLE_FORMAT_X_RANGE_H
#define ORACLE_FORMAT_X_RANGE_H

#include "oracle/format/format.h"

struct x_range {
    size_t count;
    struct interval {
        uint64_t low;
        uint64_t high;
    } at[2];
};

/* The lowest and the highest of some bit patterns. All zeros is the extent of none. */
struct extent {
    bool any;
    uint64_t low;
    uint64_t high;
};

static inline struct extent extent_between(uint64_t low, uint64_t high) {
    return low <= high ? (struct extent){true, low, high} : (struct extent){0};
}

static inline void extent_join(struct extent *into, struct extent more) {
    if (more.any) {
        into->low = into->any ? MIN_OF(into->low, more.low) : more.low;
        into->high = MAX_OF(into->high, more.high);
        into->any = true;
    }
}

static inline void extent_add(struct extent *into, uint64_t x) {
    extent_join(into, extent_between(x, x));
}

static inline struct extent extent_common(struct extent a, struct extent b) {
    if (!a.any || !b.any) {
        return (struct extent){0};
    }
    return extent_between(MAX_OF(a.low, b.low), MIN_OF(a.high, b.high));
}

static inline bool extent_covers(struct extent outer, struct extent inner) {
    return outer.any && outer.low <= inner.low && inner.high <= outer.high;
}

static inline bool extent_holds(struct extent extent, uint64_t x) {
    return extent_covers(extent, extent_between(x, x));
}

/* A format's patterns lie on two sides: 1 for those with a sign bit that is set, or else 0. */
static inline int side_of_bits(const struct format *f, uint64_t bits) {
    return f->is_signed && (bits & format_sign(f));
}

static inline struct extent extent_of_side(const struct format *f, int side) {
    if (!f->is_signed) {
        return side ? (struct extent){0} : extent_between(0, format_mask(f));
    }
    const uint64_t sign = side ? format_sign(f) : 0;
    return extent_between(sign, sign | (format_mask(f) & ~format_sign(f)));
}

static inline struct x_range x_range_between(uint64_t low, uint64_t high) {
    return (struct x_range){1, {{low, high}}};
}

static inline struct x_range x_range_whole(const struct format *f) {
    return x_range_between(0, format_mask(f));
}

static inline bool x_range_holds(const struct x_range *x_range, uint64_t x) {
    const struct interval *last = &x_range->at[x_range->count - 1];
    return (x >= x_range->at[0].low && x <= x_range->at[0].high) ||
           (x >= last->low && x <= last->high);
}

/* Maps x to a pattern in the range. Different values of x spread evenly over the range. */
uint64_t x_range_scatter(const struct x_range *x_range, const struct format *f, uint64_t x);

/* x if it is in the range, and otherwise some pattern that is. */
static inline uint64_t x_range_fold(const struct x_range *x_range, const struct format *f,
                                    uint64_t x) {
    return x_range_holds(x_range, x) ? x : x_range_scatter(x_range, f, x);
}

/* Endpoint k of the range, in ascending order. Each interval has two, and a larger k wraps
 * round. */
static inline uint64_t x_range_end(const struct x_range *x_range, uint64_t k) {
    const struct interval *interval = &x_range->at[k / 2 % x_range->count];
    return k % 2 ? interval->high : interval->low;
}

/* Parses LO:HI, where both ends are bit patterns or both are values. Two values select every number
 * between them. An end that the format cannot represent is first rounded to nearest. */
bool x_range_parse(const struct format *f, const char *text, struct x_range *x_range,
                   struct message *error);

#endif
