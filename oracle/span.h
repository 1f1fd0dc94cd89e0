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

/* x if the span holds it, or else some pattern that it does hold. */
static inline uint64_t span_fold(const struct span *span, uint64_t x) {
    const struct interval *last = &span->at[span->count - 1];
    const struct interval *into = x >= last->low ? last : span->at;
    return span_holds(span, x) ? x : into->low + x % (into->high - into->low + 1);
}

/* Reads LO:HI, as two bit patterns or as two values. Values stand for every number between them,
 * and an end that the format cannot hold is rounded to nearest first. */
bool span_parse(const struct format *f, const char *text, struct span *span, struct message *error);

#endif
