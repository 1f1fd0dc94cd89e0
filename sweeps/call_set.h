/* Some of the calls of a sweep. The indexes are cut into at most 2^20 units, each of one call or
 * more, and a set has the calls that start in certain units. */
#ifndef SWEEPS_CALL_SET_H
#define SWEEPS_CALL_SET_H

#include "sweeps/inputs/domain.h"

struct call_set {
    struct range range;
    uint64_t unit;
    size_t units;
    uint8_t *has; /* A mark for each unit. */
};

/* An empty set. Free `has`. */
struct call_set call_set_make(struct range range, size_t batch_size);

/* Adds the calls that start at these indexes. Safe to call from many threads. */
void call_set_add(struct call_set *set, struct range starts);

/* Whether it has any call that starts at these indexes. */
bool call_set_has(const struct call_set *set, struct range starts);

/* About `most` of a set's calls, from every part of the range that has any. Free `has`. */
struct call_set call_set_spread(const struct call_set *set, size_t most);

#endif
