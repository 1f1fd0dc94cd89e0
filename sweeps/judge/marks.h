/* Marks: a byte for each element of a batch, which is 0 or 1. */
#ifndef SWEEPS_JUDGE_MARKS_H
#define SWEEPS_JUDGE_MARKS_H

#include "oracle/format/x_range.h"
#include "oracle/operation/batch.h"

size_t marks_count(const uint8_t *marks, size_t n);

/* Clears each mark that `others` lacks. */
void marks_keep(uint8_t *marks, const uint8_t *others, size_t n);

/* Clears each mark that `others` has. */
void marks_drop(uint8_t *marks, const uint8_t *others, size_t n);

/* Also marks each element of an array whose bits, under the mask, lie within the extent. */
void marks_add_within(uint8_t *marks, const void *array, size_t size, size_t n, uint64_t mask,
                      struct extent extent);

/* Marks the places where two arrays agree in the bits of the mask, and no others. */
void marks_agree(uint8_t *marks, const void *a, const void *b, size_t size, size_t n,
                 uint64_t mask);

/* The index of the first mark at or after `from`, or n. */
size_t marks_next(const uint8_t *marks, size_t from, size_t n);

/* The index of the last mark. There must be one. */
size_t marks_last(const uint8_t *marks, size_t n);

/* The extent of x among the marked inputs of a batch. */
struct extent marks_extent(const uint8_t *marks, const struct batch *batch);

#endif
