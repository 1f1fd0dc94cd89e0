/* Makes and judges one call of a sweep that has a screen. */
#ifndef SWEEPS_SCREENED_H
#define SWEEPS_SCREENED_H

#include "sweeps/engine.h"

/* `batch` is room to work in. `*screened` gets how many results the screen took. */
bool screened_call(struct worker *worker, int thread, const struct sweep *sweep,
                   struct range indexes, struct batch *batch, struct tally *tally,
                   size_t *screened);

#endif
