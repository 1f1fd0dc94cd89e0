/* Numbered sequences of inputs. A range of indexes is the only unit of work. */
#ifndef SWEEPS_INPUTS_DOMAIN_H
#define SWEEPS_INPUTS_DOMAIN_H

#include "oracle/operation/batch.h"
#include "results/coverage.h"

struct range {
    uint64_t first;
    uint64_t count;
};

/* Number `index`, from 0, of `count` equal shares. */
struct share {
    uint64_t index;
    uint64_t count;
};

enum density {
    DENSITY_TOUCH, /* Every pattern up to 2^20, or some tens of thousands of boundaries. */
    DENSITY_QUICK, /* Every pattern up to 2^20, or a few million boundaries. */
    DENSITY_USUAL, /* Every pattern up to 2^32, or up to 2^26 boundaries. */
    DENSITY_FULL,  /* The same, and every x of f32_axpy. */
    DENSITY_WALK,  /* The same, and every pattern of several operands up to 2^48. */
};

/* Every input whose x is in the range, or the boundaries among them. For a block format, each index
 * is a whole block. */
struct domain {
    struct operation op;
    struct x_range x_range;
    enum density density;
    uint64_t seed;
    bool boundaries;
    uint64_t count;
    bool shuffled; /* The boundaries are those of shuffled.h, or of stochastic.h. */
    struct scales scales;
    uint64_t each; /* The count under one of those, or else all of it. */
};

struct domain domain_make(const struct operation *op, struct x_range x_range, enum density density,
                          uint64_t seed);

/* Replaces the scales that the seed picked. */
void domain_set_scales(struct domain *domain, const struct scales *scales);

/* The same domain, with another range. */
struct domain domain_within(const struct domain *domain, struct x_range x_range);

/* The same domain, at no more than this density. */
struct domain domain_thinned(const struct domain *domain, enum density most);

/* The fewest boundaries of a domain, however small the domain is. */
struct domain domain_sample(const struct domain *domain);

/* A few inputs of the range, in an order that shows up a subject which remembers its last. */
struct domain domain_shuffled(const struct domain *domain);

struct coverage domain_coverage(const struct domain *domain);

/* The inputs from `index` that go in one call. Calls end where the patterns reach a multiple of
 * the batch, so that an input's place in its call is the same however the work is split. */
size_t domain_call_length(const struct domain *domain, uint64_t index, size_t batch_size);

/* The start of the call that holds an index. */
uint64_t domain_call_start(const struct domain *domain, uint64_t index, size_t batch_size);

/* A share of the indexes, in whole calls if it is large enough for that. */
struct range domain_share(const struct domain *domain, struct share share, size_t batch_size);

/* Sets the batch's inputs. */
void domain_fill(const struct domain *domain, struct range range, struct batch *batch);

struct input domain_at(const struct domain *domain, uint64_t index);

/* No x at these indexes lies outside this. */
struct extent domain_extent(const struct domain *domain, struct range range);

/* The input at `place` among the `batch_size` consecutive ones that `input` is one of. */
struct input domain_neighbour(const struct operation *op, struct input input, size_t batch_size,
                              size_t place);

/* The place of an input among those. */
size_t domain_place(const struct operation *op, struct input input, size_t batch_size);

#endif
