/* The inputs of the shape pass: shuffled, of mixed classes, and with their answers. */
#ifndef SWEEPS_POOL_H
#define SWEEPS_POOL_H

#include "oracle/oracle.h"
#include "sweeps/rig.h"

/* The size is prime, so that repeating the pool lines up with no power of two. */
enum { POOL = 4093 };

struct pool {
    struct block block;
    const struct contract *contract;
    struct want wants[POOL];
    bool excused[POOL];    /* It is wrong in order too, so the fault is one of value. */
    uint64_t poison[POOL]; /* Packed as the subject's results are. */
};

/* `a` is the bits of every axpy's first operand. Free the block afterwards. */
void pool_fill(struct pool *pool, const struct oracle *oracle, const struct domain *domain,
               uint32_t a);

/* Whether a result for input i passes. */
bool pool_passes(struct pool *pool, size_t i, uint64_t got);

/* Runs each input among its consecutive neighbours, as the sweep does, and excuses those that are
 * wrong there. False if the subject could not be run. */
bool pool_excuse(struct rig *rig, struct pool *pool, const struct span *span);

#endif
