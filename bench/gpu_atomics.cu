/* Times f16 atomic adds on a GPU, side by side, and prints a table in millions of adds a second.
 * The addends have both signs, so the cells keep changing: a stalled cell makes every swap win. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <everyfloat/everyfloat.h>

enum Form { DEFAULT, COALESCED, PLAIN, NATIVE };
enum { MOST_CELLS = 1 << 26, MOST_ADDS = 1 << 25, BLOCK = 256, REPEATS = 5 };

static void require(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "gpu_atomics: %s\n", cudaGetErrorString(status));
        exit(2);
    }
}

static __device__ uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x85EBCA6BU;
    x = (x ^ x >> 13) * 0xC2B2AE35U;
    return x ^ x >> 16;
}

template <Form form>
static __global__ void add(ef_f16 *cells, uint32_t count, uint32_t adds, uint16_t *olds) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    const uint32_t r = mix(i + 1);
    ef_f16 *p = cells + __umulhi(r, count);
    const ef_f16 x = {(uint16_t)(0x3C00 | (mix(r) & 0x83FF))};
    if (i < adds) {
        olds[i] = form == DEFAULT     ? ef_f16_atomic_add(p, x).bits
                  : form == COALESCED ? ef_f16_atomic_add_coalesced(p, x).bits
                  : form == PLAIN
                      ? ef_f16_atomic_add_cas(p, x).bits
                      : __half_as_ushort(atomicAdd((__half *)p, __ushort_as_half(x.bits)));
    }
}

/* The median rate, after one run to warm up. */
template <Form form>
static double rate(ef_f16 *cells, uint32_t count, uint32_t adds, uint16_t *olds) {
    cudaEvent_t start, stop;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    float ms[REPEATS + 1];
    for (float &time : ms) {
        require(cudaMemset(cells, 0, count * sizeof *cells));
        require(cudaEventRecord(start));
        add<form><<<adds / BLOCK, BLOCK>>>(cells, count, adds, olds);
        require(cudaGetLastError());
        require(cudaEventRecord(stop));
        require(cudaEventSynchronize(stop));
        require(cudaEventElapsedTime(&time, start, stop));
    }
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    std::sort(ms + 1, ms + REPEATS + 1);
    return adds / (1e3 * ms[1 + REPEATS / 2]);
}

int main() {
    const uint32_t shapes[][2] = {{1, 1 << 15},         {2, 1 << 15},           {4, 1 << 15},
                                  {16, 1 << 15},        {256, 1 << 18},         {4096, 1 << 21},
                                  {1 << 20, MOST_ADDS}, {MOST_CELLS, MOST_ADDS}};
    ef_f16 *cells = nullptr;
    uint16_t *olds = nullptr;
    require(cudaMalloc(&cells, MOST_CELLS * sizeof *cells));
    require(cudaMalloc(&olds, MOST_ADDS * sizeof *olds));
    puts("| f16 cells | Adds | Default | Coalesced | Plain CAS | CUDA's | Coalesced / CAS | "
         "Coalesced / CUDA's |");
    puts("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (const auto &shape : shapes) {
        const double usual = rate<DEFAULT>(cells, shape[0], shape[1], olds);
        const double coalesced = rate<COALESCED>(cells, shape[0], shape[1], olds);
        const double plain = rate<PLAIN>(cells, shape[0], shape[1], olds);
        const double native = rate<NATIVE>(cells, shape[0], shape[1], olds);
        printf("| %u | %u | %.1f | %.1f | %.1f | %.1f | %.2fx | %.2fx |\n", shape[0], shape[1],
               usual, coalesced, plain, native, coalesced / plain, coalesced / native);
    }
    require(cudaFree(cells));
    require(cudaFree(olds));
    return 0;
}
