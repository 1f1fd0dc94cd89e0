/* The vectorised loops of a sweep, over arrays of elements of `size` bytes. */
#ifndef SWEEPS_JUDGE_LANES_H
#define SWEEPS_JUDGE_LANES_H

#include "oracle/operation/batch.h"

/* Counts up from `first` in steps of 2^pad. */
void lanes_count_up(void *array, size_t size, size_t n, uint64_t first, int pad);

void lanes_fill(void *array, size_t size, size_t n, uint64_t value);

/* Whether every element is exactly `value`. */
bool lanes_all_equal(const void *array, size_t size, size_t n, uint64_t value);

/* Fills `to` with the complements of right results, which no answer accepts. */
void lanes_poison(void *to, const void *right, size_t bytes);

struct misses {
    uint64_t count;
    uint64_t distance; /* The largest, as example_distance measures it. */
    uint32_t digest;
};

/* Sums up the elements that one answer does not accept. They have at most 4 bytes, and are for
 * consecutive inputs from `first` that share their high 32 bits. */
struct misses lanes_misses(const void *array, const struct format *f, size_t n,
                           struct expected expected, uint64_t first);

/* The same for n elements from `first`, each with its own answer in a batch. Sets `wrong` to 1 for
 * them, and 0 elsewhere.
 */
struct misses lanes_mark(const void *array, const struct batch *batch, size_t first, size_t n,
                         uint8_t *wrong);

/* What the marked elements of one class add to a tally's digest, which lanes_mark leaves at 0. */
uint32_t lanes_digest(const void *array, const struct batch *batch, const uint8_t *wrong,
                      const uint8_t *classes, uint8_t category);

/* A digest of n results whose indexes start at `first`. Those of any ranges add up to the same. */
uint32_t lanes_digest_all(const void *array, size_t size, size_t n, uint64_t first);

#endif
