/* The vectorised loops of an ordered sweep, over arrays of elements of `size` bytes. */
#ifndef SWEEPS_LANES_H
#define SWEEPS_LANES_H

#include "oracle/want.h"

/* first, first + 1, and so on, as 4- or 8-byte elements. */
void lanes_count_up(void *array, size_t size, size_t n, uint64_t first);

/* The rest take results of at most 4 bytes. */
void lanes_fill(void *array, size_t size, size_t n, uint64_t value);

/* Whether every element is exactly `value`. */
bool lanes_all_equal(const void *array, size_t size, size_t n, uint64_t value);

struct misses {
    uint64_t count;
    uint64_t distance; /* The largest, as example_distance measures it. */
};

/* Sums up the elements that one answer does not accept. */
struct misses lanes_misses(const void *array, const struct format *f, size_t n, struct want want);

#endif
