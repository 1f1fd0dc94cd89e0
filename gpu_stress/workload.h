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
    size_t cells;  /* In the array. 0 is the lanes of one 32-bit word. */
    size_t stride; /* Only every such cell is added to; the others hold the fill. */
    size_t adds;   /* In each round. */
    bool rivals;   /* Some adds are made to lose their compare-and-swap. */
};

/* A launch, and what its judges need to know. */
struct trial {
    struct operation op;
    struct contract contract;
    const struct oracle *fast; /* If set, it passes the rounds of every pair that are right. */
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
