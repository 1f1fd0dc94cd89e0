/* The values that the workloads start from and update with. All are functions of a seed. */
#ifndef GPU_STRESS_OPERANDS_H
#define GPU_STRESS_OPERANDS_H

#include "oracle/operation/function.h"

/* The most updates in a round. 512 adds of 1 take a bf16 from -256 to 256, and all are exact. */
enum { ROUND_UPDATES = 512 };

enum values {
    VALUES_BOUNDARIES, /* One update to each cell. */
    VALUES_EVERY_PAIR, /* The same, counting through every (old, operand). */
    VALUES_SUMS,       /* Every order gives the same bits. */
    VALUES_CHAIN,      /* Arbitrary. */
};

/* What the values of one round have in common. */
struct draw {
    const struct operation *op;
    const struct contract *contract;
    enum values values; /* VALUES_SUMS or VALUES_CHAIN. */
    uint64_t seed;
};

/* Whether races are run on such values. An exchange has no sum, and a minimum or a maximum of
 * arbitrary values soon stops moving. */
bool operands_suit(const struct operation *op, enum values values);

/* What a cell starts as, and operand i of a round.
 *   An add's sums are exact in any order. The addends all have one sign and none is zero, so a lost
 *   or doubled update changes the total. Its chains have addends of either sign, close enough in
 *   size that most change the cell.
 *   The operands of a minimum or a maximum advance with i, so that the cell keeps moving. */
uint64_t operands_start(struct draw draw, size_t cell);
uint64_t operands_at(struct draw draw, size_t i);

/* Pair i of a sequence: first every pair of special values, then pairs built to tie, cancel,
 * overflow and underflow. */
struct input operands_boundary(const struct format *f, uint64_t seed, uint64_t i);

/* Eight bytes to surround cells with: 00, FF, A5, -0 or a signalling NaN. */
uint64_t operands_fill(const struct format *f, size_t which);

/* A cell that holds two values if the operation is on pairs, and otherwise just the first. */
static inline uint64_t operands_pack(const struct operation *op, uint64_t low, uint64_t high) {
    return op->is_pair ? low | high << op->source->width : low;
}

/* Value 0 or 1 of such a cell. Any other cell is given whole, with any stray bits that it has. */
static inline uint64_t operands_lane(const struct operation *op, uint64_t cell, int lane) {
    if (!op->is_pair) {
        return cell;
    }
    return lane ? cell >> op->source->width : cell & format_mask(op->source);
}

#endif
