// A byte-wide atomic add whose carry spills into the next byte. No GPU is needed to see it:
//   everyfloat check u8_atomic_add --lang cuda --include examples/my_atomics.cuh \
//       --expr 'atomicAdd(p, x)'
#include <stdint.h>

static __device__ inline uint8_t atomicAdd(uint8_t *p, uint8_t x) {
    unsigned *word = (unsigned *)(p - (uintptr_t)p % 4);
    const unsigned shift = (uintptr_t)p % 4 * 8;
    unsigned seen = *word;
    unsigned old;
    do {
        old = seen;
        const unsigned sum = (old >> shift & 0xFF) + x;
        seen = atomicCAS(word, old, (old & ~(0xFFU << shift)) | sum << shift);
    } while (seen != old);
    return (uint8_t)(old >> shift);
}
