/* Decides whether the updates of one cell can be put in a serial order.
 *
 * Each update is an edge from the old value that it returned to the right result. An order that
 * takes the cell from its start to its end is then an Eulerian trail, which exists exactly when the
 * edges are connected and every value is left as often as it is reached. */
#ifndef GPU_STRESS_CHAIN_H
#define GPU_STRESS_CHAIN_H

#include "gpu_stress/operands.h"

struct link {
    uint64_t old;
    uint64_t operand;
    uint64_t next;
};

/* Whether some order of the n links takes the cell from `start` to `end`. n is at most
 * ROUND_UPDATES, and all NaNs count as one value. If there is no order, and `broken` is not NULL,
 * it says which link does not fit. */
bool chain_holds(const struct format *f, uint64_t start, uint64_t end, const struct link *links,
                 size_t n, struct message *broken);

#endif
