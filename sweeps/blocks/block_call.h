/* Calls a subject on blocks. */
#ifndef SWEEPS_BLOCKS_BLOCK_CALL_H
#define SWEEPS_BLOCKS_BLOCK_CALL_H

#include "sweeps/inputs/blocks.h"
#include "sweeps/worker.h"

/* What a call gave. To dequantise, the scales are those that it was given. */
struct block_results {
    const void *out;
    const void *scales;
};

/* The byte that the results of a block hold before the call. Some are NaNs, since a block of zeros
 * is right under any other scale. */
static inline uint8_t block_filler(const struct format *f, uint64_t index) {
    return (uint8_t)(index % 5 == 4 && format_has_nan(f) ? 0xFF
                                                         : (f->width > 4 ? 0x31 : 1) + index % 5);
}

/* The fewest blocks, from `count` up, that the subject takes in a call. */
size_t block_call_length(const struct subject *subject, size_t count);

/* Sets `count` blocks of a call's arrays, from block `at`, to the first of `blocks`. */
void block_call_lay(const struct operation *op, const struct everyfloat_call *call, size_t at,
                    const struct blocks *blocks, size_t count);

/* Calls the subject at the start of its arrays. Copies of the blocks fill out the call, so that a
 * fault of a short tail is left to the shape pass. */
bool block_call(struct worker *worker, int thread, enum host_env env, const struct blocks *blocks,
                struct block_results *results);

#endif
