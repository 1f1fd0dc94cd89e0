/* The workloads: which cells are added to, with what, and what lies around them. */
#ifndef GPU_STRESS_WORKLOAD_H
#define GPU_STRESS_WORKLOAD_H

#include "oracle/oracle.h"
#include "subjects/adapter/atomic.h"

enum values {
    VALUES_BOUNDARIES, /* One add to each cell. */
    VALUES_EVERY_PAIR, /* The same, counting through every (old, addend). */
    VALUES_SUMS,       /* Every order gives the same bits. */
    VALUES_CHAIN,      /* Arbitrary. */
};

struct workload {
    const char *name; /* "one hot cell". */
    enum values values;
    size_t cells;  /* The array's length. 0 means as many as fill a 32-bit word, but at least 2. */
    size_t stride; /* Cells 0, stride, 2 * stride and so on are added to. The rest hold the fill. */
    size_t adds;   /* In each round. */
    bool rivals;   /* Some adds are made to lose their compare-and-swap. */
};

/* A launch, and what its judges need to know. */
struct trial {
    struct operation op;
    struct contract contract;
    const struct oracle *fast; /* If set, a quick first judge for VALUES_EVERY_PAIR. */
    struct workload workload;
    struct everyfloat_launch launch;
    unsigned char *before; /* The memory as it started. */
    struct message where;  /* "one hot cell in shared memory". */
};

/* Makes rounds `first` to `first + rounds` of a trial whose op, contract and workload are set.
 * The array's start and the fill around it change from round to round. */
void trial_make(struct trial *trial, uint64_t seed, uint64_t first, size_t rounds);

void trial_free(struct trial *trial);

#endif
