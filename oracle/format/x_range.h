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
