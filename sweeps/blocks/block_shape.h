/* The shape pass for a block format: calls of many numbers of whole blocks, at many alignments. */
#ifndef SWEEPS_BLOCKS_BLOCK_SHAPE_H
#define SWEEPS_BLOCKS_BLOCK_SHAPE_H

#include "sweeps/arrays/shape.h"

/* A failure is a call that touches a guard or an operand, or a wrong block that has other results
 * in a call like the sweep's. False if the subject could not be run. */
bool block_shape_run(struct worker *worker, const struct shape_pass *pass,
                     struct shape_results *results);

#endif
