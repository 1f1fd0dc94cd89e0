/* Makes and judges one call of a sweep that has a screen. */
#ifndef SWEEPS_SCREENED_H
#define SWEEPS_SCREENED_H

#include "sweeps/engine.h"

struct screening {
    struct batch *batch; /* Room to work in. */
    struct tally *tally;
    size_t taken;    /* How many results the screen has taken. */
    bool is_refused; /* Some may be unwritten, so a visitor has been shown nothing. */
};

/* What the screen does not take goes to the judge, or to the sweep's visitor if it has one. */
bool screened_call(struct worker *worker, int thread, const struct sweep *sweep,
                   struct range indexes, struct screening *screening);

#endif
