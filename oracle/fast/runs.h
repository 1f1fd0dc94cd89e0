/* Finds where a run of inputs with one property ends. */
#ifndef ORACLE_FAST_RUNS_H
#define ORACLE_FAST_RUNS_H

#include <stdbool.h>
#include <stdint.h>

/* The last x in [first, limit] for which `same` holds. It must hold at `first` and, once it has
 * failed, never hold again. A right `guess` at the answer less `first` takes just two calls. */
static inline uint64_t run_end(bool (*same)(const void *context, uint64_t x), const void *context,
                               uint64_t first, uint64_t limit, uint64_t guess) {
    uint64_t low = first;
    uint64_t high = limit;
    uint64_t probe = guess < limit - first ? first + guess : limit;
    /* Gallop away from the guess in whichever direction it was wrong, then bisect. */
    for (uint64_t stride = 1; low < high; stride += stride < (high - low) / 2 ? stride : 0) {
        const bool inside = same(context, probe);
        low = inside ? probe : low;
        high = inside ? high : probe - 1;
        const uint64_t half = (high - low) / 2;
        probe = stride > half ? high - half : inside ? low + stride : high + 1 - stride;
    }
    return low;
}

#endif
