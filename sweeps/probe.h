/* Asks a subject about one input, as `explain` does. */
#ifndef SWEEPS_PROBE_H
#define SWEEPS_PROBE_H

#include "sweeps/worker.h"

/* Compilers and array functions treat a lone input and a full vector differently. So the input goes
 * alone, and then in longer calls, until its result is wrong. Fills in the rest of the example, and
 * `*length` with that of the last call. False if the subject could not be run. */
bool probe_input(struct worker *worker, const struct contract *c, enum host_env env,
                 struct example *example, size_t *length);

#endif
