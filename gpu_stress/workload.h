/* The workloads: which cells are updated, with what, and what lies around them. */
#ifndef GPU_STRESS_WORKLOAD_H
#define GPU_STRESS_WORKLOAD_H

#include "gpu_stress/operands.h"
#include "oracle/oracle.h"
#include "subjects/adapter/atomic.h"

/* The bytes of fill before a round's first word. */
enum { MARGIN = 16 };

struct workload {
    const char *name; /* "one hot cell". */
    enum values values;
    size_t cells;   /* The array's length. 0 means as many as fill a 32-bit word, but at least 2. */
    size_t stride;  /* Cells 0, stride, 2 * stride and so on are updated. The rest hold the fill. */
    size_t updates; /* In each round. */
};

/* A launch, and what its judges need to know. */
struct trial {
    struct operation op;
    struct contract contract;
    const struct oracle *fast; /* If set, a quick first judge for VALUES_EVERY_PAIR. */
    struct workload workload;
    struct everyfloat_launch launch;
    unsigned char *before; /* The memory as it started. */
    const bool *raced;     /* For each round, whether its updates could race. NULL if none could. */
    struct message where;  /* "one hot cell in shared memory". */
};

/* The cells in a 32-bit word, but at least 2. */
static inline size_t workload_lanes(const struct everyfloat_launch *launch) {
    return MAX_OF(4 / launch->size, 2);
}

/* Makes rounds `first` to `first + rounds` of a trial whose op, contract and workload are set.
 * The array's start and the fill around it change from round to round. */
void trial_make(struct trial *trial, uint64_t seed, uint64_t first, size_t rounds);

void trial_free(struct trial *trial);

#endif
