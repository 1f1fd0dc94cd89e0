/* The blocks that a block format is checked on. Blocks side by side have unrelated maxima, and the
 * maximum has any lane and either sign. */
#ifndef SWEEPS_INPUTS_BLOCKS_H
#define SWEEPS_INPUTS_BLOCKS_H

#include "sweeps/inputs/domain.h"

/* The inputs of some blocks that share a global scale, with a byte for each code. */
struct blocks {
    uint64_t first; /* The index of the first. */
    size_t count;
    void *in;
    void *scales; /* To dequantise. */
    uint32_t global;
};

struct blocks blocks_make(const struct operation *op, size_t room);

void blocks_free(struct blocks *blocks);

/* How many there are under each global scale. */
uint64_t blocks_count(const struct domain *domain);

enum input_set blocks_inputs(const struct domain *domain);

/* Makes the first blocks of a range, up to any change of the global scale. */
void blocks_fill(const struct domain *domain, struct range range, struct blocks *blocks);

/* Makes a block of these elements, and zeros after them. */
void blocks_set_one(const struct operation *op, const uint32_t *elements, size_t n, uint32_t scale,
                    struct blocks *blocks);

#endif
