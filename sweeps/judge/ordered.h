/* Judges the results for consecutive inputs against the step table, a run at a time. */
#ifndef SWEEPS_JUDGE_ORDERED_H
#define SWEEPS_JUDGE_ORDERED_H

#include "oracle/oracle.h"
#include "results/tally.h"

/* One thread's place in the table. Start with `{.oracle = oracle}`. */
struct ordered {
    const struct oracle *oracle;
    size_t step;
    bool has_class; /* Whether the next fields cache the latest run of one class. */
    enum input_class category;
    uint64_t class_first;
    uint64_t class_last;
    uint64_t class_guess; /* The last normal run's length, to speed the search for the next end. */
};

/* Fills the outputs for the n inputs from `first` with wrong results, so that any output which the
 * subject does not write will fail. */
void ordered_poison(struct ordered *judge, uint64_t first, size_t n, void *out);

/* Gives a batch the `batch->n` inputs from `first`, and their answers. */
void ordered_answer(struct ordered *judge, uint64_t first, struct batch *batch);

/* How many of the n inputs from `first` share its class and its answer. */
size_t ordered_alike(struct ordered *judge, uint64_t first, size_t n, struct expected *expected);

/* Adds the n inputs from `first` to a tally that holds only lower inputs. They must share a bin. */
void ordered_judge(struct ordered *judge, uint64_t first, size_t n, const void *out,
                   struct tally *tally);

#endif
