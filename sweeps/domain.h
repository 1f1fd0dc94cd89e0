/* Numbered sequences of inputs for a conversion. A range of indexes is the only unit of work. */
#ifndef SWEEPS_DOMAIN_H
#define SWEEPS_DOMAIN_H

#include "oracle/operation.h"

struct range {
    uint64_t first;
    uint64_t count;
};

/* Every pattern from `low` to `high`, or the boundaries among them. */
struct domain {
    struct operation op;
    uint64_t low;
    uint64_t high;
    uint64_t seed;
    bool quick; /* Boundaries are thinned sooner. */
    bool boundaries;
    uint64_t count;
};

/* Every pattern in the inclusive bounds, if there are at most 2^32 of them (2^20 when `quick`).
 * Otherwise the boundaries: each result and midpoint, plus and minus every single lower bit; the
 * same around the start of each binade of the source; and a seeded sample. */
struct domain domain_make(const struct operation *op, uint64_t low, uint64_t high, bool quick,
                          uint64_t seed);

/* The quick form of a domain. */
struct domain domain_quick(const struct domain *domain);

bool domain_is_exhaustive(const struct domain *domain);

/* "exhaustive", "boundaries" or "range 0x00:0x7F". */
struct word domain_describe(const struct domain *domain);

void domain_fill(const struct domain *domain, struct range range, struct input *inputs);

struct input domain_at(const struct domain *domain, uint64_t index);

/* The inputs that a sweep of the whole format, `batch` at a time, sends in one call with x. */
struct domain domain_block(const struct operation *op, uint64_t x, size_t batch);

#endif
