#include "sweeps/judge/marks.h"

#include <string.h>

VECTORISED static size_t count(const uint8_t *marks, size_t n) {
    enum { PIECE = 1 << 15 }; /* So that a count fits in 16 bits. */
    size_t total = 0;
    for (size_t at = 0; at < n; at += PIECE) {
        uint16_t part = 0;
        for (size_t i = at; i < MIN_OF(n, at + PIECE); i++) {
            part = (uint16_t)(part + marks[i]);
        }
        total += part;
    }
    return total;
}

size_t marks_count(const uint8_t *marks, size_t n) {
    return count(marks, n);
}

VECTORISED static void keep(uint8_t *restrict marks, const uint8_t *restrict others, size_t n,
                            uint8_t flip) {
    for (size_t i = 0; i < n; i++) {
        marks[i] &= others[i] ^ flip;
    }
}

void marks_keep(uint8_t *marks, const uint8_t *others, size_t n) {
    keep(marks, others, n, 0);
}

void marks_drop(uint8_t *marks, const uint8_t *others, size_t n) {
    keep(marks, others, n, 1);
}

/* Runs a statement with T as the unsigned type of this size, so that it keeps to narrow lanes. */
#define WITH_TYPE(size, statement)                                                                 \
    if ((size) == 1) {                                                                             \
        typedef uint8_t T;                                                                         \
        statement                                                                                  \
    } else if ((size) == 2) {                                                                      \
        typedef uint16_t T;                                                                        \
        statement                                                                                  \
    } else if ((size) == 4) {                                                                      \
        typedef uint32_t T;                                                                        \
        statement                                                                                  \
    } else {                                                                                       \
        typedef uint64_t T;                                                                        \
        statement                                                                                  \
    }

VECTORISED static void add_within(uint8_t *restrict marks, const void *restrict array, size_t size,
                                  size_t n, uint64_t mask, uint64_t low, uint64_t width) {
    WITH_TYPE(
        size, for (size_t i = 0; i < n; i++) {
            marks[i] |= (T)((((const T *)array)[i] & (T)mask) - (T)low) <= (T)width;
        })
}

void marks_add_within(uint8_t *marks, const void *array, size_t size, size_t n, uint64_t mask,
                      struct extent extent) {
    if (extent.any) {
        add_within(marks, array, size, n, mask, extent.low, extent.high - extent.low);
    }
}

VECTORISED static void agree(uint8_t *restrict marks, const void *restrict a,
                             const void *restrict b, size_t size, size_t n, uint64_t mask) {
    WITH_TYPE(
        size, for (size_t i = 0; i < n;
                   i++) { marks[i] = (T)((((const T *)a)[i] ^ ((const T *)b)[i]) & (T)mask) == 0; })
}

void marks_agree(uint8_t *marks, const void *a, const void *b, size_t size, size_t n,
                 uint64_t mask) {
    agree(marks, a, b, size, n, mask);
}

size_t marks_next(const uint8_t *marks, size_t from, size_t n) {
    const uint8_t *next = from < n ? memchr(marks + from, 1, n - from) : NULL;
    return next ? (size_t)(next - marks) : n;
}

size_t marks_last(const uint8_t *marks, size_t n) {
    return (size_t)((const uint8_t *)memrchr(marks, 1, n) - marks);
}

struct extent marks_extent(const uint8_t *marks, const struct batch *batch) {
    const void *x = batch->x[operation_lead(&batch->op)];
    const size_t size = batch->op.source->size;
    const size_t first = marks_next(marks, 0, batch->n);
    if (first == batch->n) {
        return (struct extent){0};
    }
    const size_t last = marks_last(marks, batch->n);
    uint64_t low = bits_load(x, size, first);
    uint64_t high = batch->consecutive ? bits_load(x, size, last) : low;
    for (size_t i = first; !batch->consecutive && i <= last; i++) {
        const uint64_t value = marks[i] ? bits_load(x, size, i) : low;
        low = MIN_OF(low, value);
        high = MAX_OF(high, value);
    }
    return extent_between(low, high);
}
