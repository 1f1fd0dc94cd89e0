/* An atomic add with a bug: the sum comes from a second reading of the cell. */
#include <stdint.h>

static inline uint16_t add(volatile uint16_t *p, uint16_t x) {
    uint16_t old;
    do {
        old = *p;
    } while (!__sync_bool_compare_and_swap(p, old, *p + x));
    return old;
}
