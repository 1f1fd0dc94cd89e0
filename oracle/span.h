/* The patterns that x may have: one or two ascending intervals, with both ends included. */
#ifndef ORACLE_SPAN_H
#define ORACLE_SPAN_H

#include "oracle/format.h"

struct span {
    size_t count;
    struct interval {
        uint64_t low;
        uint64_t high;
    } at[2];
};

static inline struct span span_between(uint64_t low, uint64_t high) {
    return (struct span){1, {{low, high}}};
}

static inline struct span span_whole(const struct format *f) {
    return span_between(0, format_mask(f));
}

static inline bool span_holds(const struct span *span, uint64_t x) {
    const struct interval *last = &span->at[span->count - 1];
    return (x >= span->at[0].low && x <= span->at[0].high) || (x >= last->low && x <= last->high);
}

/* A pattern of the span, picked by x. Different values of x spread evenly over the patterns. */
uint64_t span_scatter(const struct span *span, const struct format *f, uint64_t x);

/* x if the span holds it, or else some pattern that it does hold. */
static inline uint64_t span_fold(const struct span *span, const struct format *f, uint64_t x) {
    return span_holds(span, x) ? x : span_scatter(span, f, x);
}

/* End k of the span, in ascending order. It has two for each interval, and they repeat after. */
static inline uint64_t span_end(const struct span *span, uint64_t k) {
    const struct interval *interval = &span->at[k / 2 % span->count];
    return k % 2 ? interval->high : interval->low;
}

/* Reads LO:HI, as two bit patterns or as two values. Values stand for every number between them,
 * and an end that the format cannot hold is rounded to nearest first. */
bool span_parse(const struct format *f, const char *text, struct span *span, struct message *error);

#endif
