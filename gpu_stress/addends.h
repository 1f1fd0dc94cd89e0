/* The values that the workloads start from and add. All are functions of a seed. */
#ifndef GPU_STRESS_ADDENDS_H
#define GPU_STRESS_ADDENDS_H

#include "oracle/operation/operation.h"

/* The most adds in a round. 512 steps of one unit take a bf16 exactly from -256 to 256. */
enum { ROUND_ADDS = 512 };

/* What the values of one round have in common. */
struct scale {
    const struct format *format;
    uint64_t seed;
    bool normal_only; /* The contract flushes, so stay clear of subnormals. */
};

/* Up to ROUND_ADDS of these, added to the start in any order, make only exact sums. They all have
 * one sign and none is zero, so a lost or doubled update cannot hide. */
uint64_t addends_sum_start(struct scale scale);
uint64_t addends_sum(struct scale scale, size_t i);

/* Arbitrary values of either sign, close enough in size that most adds change the cell. */
uint64_t addends_chain(struct scale scale, size_t i);

/* Pair i of a sequence: each special value with each, then pairs built to tie, cancel, overflow
 * and underflow. */
struct input addends_boundary(const struct format *f, uint64_t seed, uint64_t i);

enum { FILL_COUNT = 5 };

/* Eight bytes to surround cells with: 00, FF, A5, -0 or a signalling NaN. */
uint64_t addends_fill(const struct format *f, size_t which);

#endif
