/* The inputs of the shape pass: shuffled, of mixed classes, and with their answers. */
#ifndef SWEEPS_ARRAYS_ARRAY_INPUTS_H
#define SWEEPS_ARRAYS_ARRAY_INPUTS_H

#include "oracle/oracle.h"
#include "sweeps/worker.h"

/* The size is prime, so that repeating the inputs lines up with no power of two. */
enum { ARRAY_INPUTS = 4093 };

struct array_inputs {
    struct batch batch;
    const struct contract *contract;
    struct expected answers[ARRAY_INPUTS];
    bool excused[ARRAY_INPUTS];    /* It is wrong in order too, so the fault is one of value. */
    uint64_t poison[ARRAY_INPUTS]; /* Packed as the subject's results are. */
};

/* `constant` is the value of any operand that has one value for a call. Free the batch afterwards.
 */
void array_inputs_fill(struct worker *worker, struct array_inputs *inputs,
                       const struct oracle *oracle, const struct domain *domain,
                       struct number constant);

/* Whether a result for input i passes. */
bool array_inputs_passes(struct array_inputs *inputs, size_t i, uint64_t got);

/* Runs each input among its consecutive neighbours, as the sweep does, and excuses those that are
 * wrong there. False if the subject could not be run. */
bool array_inputs_excuse(struct worker *worker, struct array_inputs *inputs,
                         const struct x_range *x_range);

#endif
