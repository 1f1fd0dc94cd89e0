/* Only calls one of subject.h's f32 functions, on all 2^32 inputs. The argument names it. */
#include "bench/subject.h"

#include <everyfloat/types.h>
#include <stdio.h>

#define LOOP(name)                                                                                 \
    static uint32_t name##_loop(uint32_t first) {                                                  \
        uint32_t sum = 0;                                                                          \
        for (uint32_t i = 0; i < CHUNK; i++) {                                                     \
            sum += ef_f32_bits_(name##f(ef_f32_from_bits_(first + i)));                            \
        }                                                                                          \
        return sum;                                                                                \
    }
#define ROW(name) {#name, name##_loop},

enum { CHUNK = 1 << 22 };

SUBJECT_FUNCTIONS(LOOP)

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        uint32_t (*loop)(uint32_t first);
    } rows[] = {SUBJECT_FUNCTIONS(ROW)};
    for (size_t k = 0; k < sizeof rows / sizeof *rows; k++) {
        if (argc == 1) {
            puts(rows[k].name);
        } else if (strcmp(argv[1], rows[k].name) == 0) {
            uint32_t sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
            for (uint64_t first = 0; first <= UINT32_MAX; first += CHUNK) {
                sum += rows[k].loop((uint32_t)first);
            }
            printf("%u\n", sum);
        }
    }
    return 0;
}
