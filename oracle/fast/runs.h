/* Finds where a run of inputs with one property ends. */
#ifndef ORACLE_FAST_RUNS_H
#define ORACLE_FAST_RUNS_H

#include <stdbool.h>
#include <stdint.h>

/* The last x in [first, limit] for which `same` holds. It must hold at `first` and, once it has
 * failed, never hold again. If the answer is first + guess, `same` is called only twice. */
static inline uint64_t run_end(bool (*same)(const void *context, uint64_t x), const void *context,
                               uint64_t first, uint64_t limit, uint64_t guess) {
    uint64_t low = first;
    uint64_t high = limit;
    uint64_t probe = guess < limit - first ? first + guess : limit;
    uint64_t stride = 1;
    /* Move away from the guess in doubling strides, until bisection would take a shorter step. */
    while (low < high) {
        const bool inside = same(context, probe);
        if (inside) {
            low = probe;
        } else {
            high = probe - 1;
        }
        const uint64_t half = (high - low) / 2;
        if (stride > half) {
            probe = high - half;
        } else {
            probe = inside ? low + stride : high + 1 - stride;
        }
        if (stride < half) {
            stride *= 2;
        }
    }
    return low;
}

#endif
