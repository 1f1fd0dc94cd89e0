/* Only makes all 2^32 inputs of one of vector_subject.h's kernels, and calls it. The argument names
 * it. */
#include "bench/vector_subject.h"

#include <stdio.h>
#include <string.h>

enum { BATCH = 4096 };

struct kernel {
    const char *name;
    unary_kernel *of_one;
    binary_kernel *of_two;
};

__attribute__((target("avx2"))) static void call(const struct kernel *kernel, uint32_t first) {
    _Alignas(64) uint32_t words[BATCH];
    _Alignas(64) uint16_t halves[3][BATCH];
    _Alignas(64) float out[BATCH];
    if (kernel->of_one) {
        for (uint32_t i = 0; i < BATCH; i++) {
            words[i] = first + i;
        }
        kernel->of_one(out, words, BATCH);
        return;
    }
    for (uint32_t i = 0; i < BATCH; i++) {
        halves[0][i] = (uint16_t)(first >> 16);
        halves[1][i] = (uint16_t)(first + i);
    }
    kernel->of_two(halves[2], halves[0], halves[1], BATCH);
}

#define ONE(name)                                                                                  \
    { #name, .of_one = (name) }
#define TWO(name)                                                                                  \
    { #name, .of_two = (name) }

int main(int argc, char **argv) {
    static const struct kernel kernels[] = {TWO(f16_add),  TWO(f16_sub),     TWO(f16_mul),
                                            TWO(f16_div),  TWO(bf16_add),    TWO(bf16_mul),
                                            ONE(f32_exp),  ONE(f32_sigmoid), ONE(f32_silu),
                                            ONE(f32_sqrt), ONE(f32_floor),   ONE(i32_to_f32)};
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        if (argc == 1) {
            puts(kernels[k].name);
        } else if (strcmp(argv[1], kernels[k].name) == 0) {
#pragma omp parallel for schedule(dynamic, 1024)
            for (uint64_t first = 0; first <= UINT32_MAX; first += BATCH) {
                call(&kernels[k], (uint32_t)first);
            }
        }
    }
    return 0;
}
