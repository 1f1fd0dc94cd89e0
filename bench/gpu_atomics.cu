/* Times f16 atomic adds on a GPU, side by side, and prints a table in millions of adds a second.
 * The addends have both signs, so the cells keep changing: a stalled cell makes every swap win. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <everyfloat/everyfloat.h>

enum Form { DEFAULT, PLAIN, NATIVE, PADDED };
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

/* Adds to both halves of the word, with -0 for the neighbour. That rewrites a NaN there, so the
 * library cannot do it. */
static __device__ __half add_padded(ef_f16 *p, __half x) {
    const bool is_high = (uintptr_t)p & 2;
    const __half minus_zero = __ushort_as_half(0x8000);
    __half2 *word = (__half2 *)(p - is_high);
    const __half2 old = atomicAdd(word, is_high ? __half2(minus_zero, x) : __half2(x, minus_zero));
    return is_high ? old.y : old.x;
}

template <Form form> static __device__ uint16_t add_one(ef_f16 *p, ef_f16 x) {
    switch (form) {
    case DEFAULT:
        return ef_f16_atomic_add(p, x).bits;
    case PLAIN:
        return ef_f16_atomic_add_cas(p, x).bits;
    case NATIVE:
        return __half_as_ushort(atomicAdd((__half *)p, __ushort_as_half(x.bits)));
    default:
        return __half_as_ushort(add_padded(p, __ushort_as_half(x.bits)));
    }
}

template <Form form>
static __global__ void add(ef_f16 *cells, uint32_t count, uint32_t adds, uint16_t *olds) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    const uint32_t r = mix(i + 1);
    const ef_f16 x = {(uint16_t)(0x3C00 | (mix(r) & 0x83FF))};
    if (i < adds) {
        olds[i] = add_one<form>(cells + __umulhi(r, count), x);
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
    const uint32_t shapes[][2] = {{1, 1 << 15},           {4, 1 << 15},       {16, 1 << 15},
                                  {64, 1 << 16},          {256, 1 << 18},     {1024, 1 << 20},
                                  {4096, 1 << 21},        {1 << 16, 1 << 23}, {1 << 20, MOST_ADDS},
                                  {MOST_CELLS, MOST_ADDS}};
    ef_f16 *cells = nullptr;
    uint16_t *olds = nullptr;
    require(cudaMalloc(&cells, MOST_CELLS * sizeof *cells));
    require(cudaMalloc(&olds, MOST_ADDS * sizeof *olds));
    puts("| f16 cells | Adds | Default | Plain CAS | CUDA's | Padded pair | Default / CUDA's | "
         "Default / padded |");
    puts("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (const auto &shape : shapes) {
        const double usual = rate<DEFAULT>(cells, shape[0], shape[1], olds);
        const double plain = rate<PLAIN>(cells, shape[0], shape[1], olds);
        const double native = rate<NATIVE>(cells, shape[0], shape[1], olds);
        const double padded = rate<PADDED>(cells, shape[0], shape[1], olds);
        printf("| %u | %u | %.1f | %.1f | %.1f | %.1f | %.2fx | %.3fx |\n", shape[0], shape[1],
               usual, plain, native, padded, usual / native, usual / padded);
    }
    require(cudaFree(cells));
    require(cudaFree(olds));
    return 0;
}
