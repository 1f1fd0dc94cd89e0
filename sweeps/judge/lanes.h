/* The vectorised loops of a sweep, over arrays of elements of `size` bytes. */
#ifndef SWEEPS_JUDGE_LANES_H
#define SWEEPS_JUDGE_LANES_H

#include "oracle/operation/batch.h"

/* Counts up from `first` in steps of 2^pad. */
void lanes_count_up(void *array, size_t size, size_t n, uint64_t first, int pad);

void lanes_fill(void *array, size_t size, size_t n, uint64_t value);

/* Whether every element is exactly `value`. */
bool lanes_all_equal(const void *array, size_t size, size_t n, uint64_t value);

/* Fills `to` with the bitwise complements of the expected results, which are far from them. */
void lanes_poison(void *to, const void *right, size_t bytes);

struct misses {
    uint64_t count;
    uint64_t distance; /* The largest, as example_distance measures it. */
    uint32_t digest;
};

/* Summarises the elements that `expected` does not accept. Elements have at most 4 bytes. They are
 * the results for consecutive inputs from `first`, which must share their high 32 bits. */
struct misses lanes_misses(const void *array, const struct format *f, size_t n,
                           struct expected expected, uint64_t first);

/* Summarises the wrong results among the n from index `first`, judging each against its expected
 * result in the batch. Sets `wrong` to 1 for those, and to 0 for the rest. The digest is left at
 * 0. */
struct misses lanes_mark(const void *array, const struct batch *batch, size_t first, size_t n,
                         uint8_t *wrong);

/* Adds to `digests` what the marked elements of each class add to a tally's digest. */
void lanes_digest(const void *array, const struct batch *batch, const uint8_t *wrong,
                  const uint8_t *classes, size_t class_count, uint32_t *digests);

/* A digest of n results whose indexes start at `first`. The digests of the parts of a range add up
 * to the digest of the whole, however it is split. */
uint32_t lanes_digest_all(const void *array, size_t size, size_t n, uint64_t first);

/* Whether any of n elements has these bits. */
bool lanes_hold(const void *array, size_t size, size_t n, uint64_t bits);

#endif
