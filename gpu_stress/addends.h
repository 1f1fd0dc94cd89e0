/* The values that the workloads start from and add. All are functions of a seed. */
#ifndef GPU_STRESS_ADDENDS_H
#define GPU_STRESS_ADDENDS_H

#include "oracle/operation/operation.h"

/* The most adds in a round. 512 adds of 1 take a bf16 from -256 to 256, and all are exact. */
enum { ROUND_ADDS = 512 };

/* What the values of one round have in common. */
struct scale {
    const struct format *format;
    uint64_t seed;
    bool normal_only; /* The contract flushes, so stay clear of subnormals. */
};

/* A cell's start and addend i, for a round in which every partial sum is exact, in any order. The
 * addends all have one sign and none is zero, so a lost or doubled update changes the total. */
uint64_t addends_sum_start(struct scale scale);
uint64_t addends_sum(struct scale scale, size_t i);

/* Arbitrary values of either sign, close enough in size that most adds change the cell. */
uint64_t addends_chain(struct scale scale, size_t i);

/* Pair i of a sequence: first every pair of special values, then pairs built to tie, cancel,
 * overflow and underflow. */
struct input addends_boundary(const struct format *f, uint64_t seed, uint64_t i);

enum { FILL_COUNT = 5 };

/* Eight bytes to surround cells with: 00, FF, A5, -0 or a signalling NaN. */
uint64_t addends_fill(const struct format *f, size_t which);

#endif
