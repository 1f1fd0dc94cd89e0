/* Judges a subject's results for a batch of inputs against the batch's expected results. */
#ifndef SWEEPS_JUDGE_JUDGE_BATCH_H
#define SWEEPS_JUDGE_JUDGE_BATCH_H

#include "oracle/oracle.h"
#include "results/tally.h"

/* The most inputs in one batch. */
enum { LARGEST_BATCH = 1 << 16 };

/* Adds the batch to a tally. `out` holds the subject's results. */
void judge_batch(const struct oracle *oracle, const struct batch *batch, const void *out,
                 struct tally *tally);

/* The same, but it leaves out the sizes of the errors, which can be slow to measure. */
void judge_failures(const struct oracle *oracle, const struct batch *batch, const void *out,
                    struct tally *tally);

/* Only marks the wrong results, with 1, and the others with 0. Returns how many are wrong. */
size_t judge_marks(const struct oracle *oracle, const struct batch *batch, const void *out,
                   uint8_t *wrong);

#endif
