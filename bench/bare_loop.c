/* Only calls a conversion on all 2^32 inputs: the inline one or, with an argument, the shared one.
 */
#include "bench/subject.h"

#include <everyfloat/convert.h>
#include <stdio.h>

enum { CHUNK = 1 << 22 };

int main(int argc, char **argv) {
    (void)argv;
    uint32_t sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (uint64_t first = 0; first <= UINT32_MAX; first += CHUNK) {
        for (uint32_t i = 0; argc > 1 && i < CHUNK; i++) {
            sum += subject_f16(ef_f32_from_bits_((uint32_t)first + i));
        }
        for (uint32_t i = 0; argc == 1 && i < CHUNK; i++) {
            sum += ef_f32_to_f16(ef_f32_from_bits_((uint32_t)first + i)).bits;
        }
    }
    printf("%u\n", sum);
    return 0;
}
