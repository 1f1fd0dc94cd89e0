/* The CUDA launcher: runs the body in adapter/atomic.h on GPU threads. */
#ifndef EVERYFLOAT_GPU_STRESS_LAUNCH_CUH
#define EVERYFLOAT_GPU_STRESS_LAUNCH_CUH

#include "atomic.h"
#include "cuda_status.cuh"

template <everyfloat_updater updater>
EVERYFLOAT_BODY void everyfloat_take_turn(const everyfloat_launch &launch, unsigned char *memory,
                                          size_t i) {
    const unsigned turns = launch.divergent ? 3 : 1;
    const unsigned mine = ((unsigned)i * 2654435761U >> 16) % turns;
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        if (turn == mine) {
            everyfloat_perform(&launch, updater, memory, i);
        }
        asm volatile("" ::: "memory"); /* Keeps the turns from being merged into one. */
    }
}

template <everyfloat_updater updater>
static __global__ void everyfloat_in_global(everyfloat_launch launch) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < launch.rounds * launch.round_updates;
         i += gridDim.x * blockDim.x) {
        everyfloat_take_turn<updater>(
            launch, launch.memory + i / launch.round_updates * launch.round_bytes, i);
    }
}

template <everyfloat_updater updater>
static __global__ void everyfloat_in_shared(everyfloat_launch launch) {
    extern __shared__ __align__(16) unsigned char everyfloat_memory[];
    for (size_t round = blockIdx.x; round < launch.rounds; round += gridDim.x) {
        unsigned char *global = launch.memory + round * launch.round_bytes;
        for (size_t i = threadIdx.x; i < launch.round_bytes; i += blockDim.x) {
            everyfloat_memory[i] = global[i];
        }
        __syncthreads();
        for (size_t i = threadIdx.x; i < launch.round_updates; i += blockDim.x) {
            everyfloat_take_turn<updater>(launch, everyfloat_memory,
                                          round * launch.round_updates + i);
        }
        __syncthreads();
        for (size_t i = threadIdx.x; i < launch.round_bytes; i += blockDim.x) {
            global[i] = everyfloat_memory[i];
        }
    }
}

template <everyfloat_updater updater>
static const char *everyfloat_cuda_launch(const everyfloat_launch *host) {
    static everyfloat_buffer memory, updates, seen;
    const size_t bytes = host->rounds * host->round_bytes;
    const size_t count = host->rounds * host->round_updates;
    EVERYFLOAT_TRY(everyfloat_reserve(&memory, bytes));
    EVERYFLOAT_TRY(everyfloat_reserve(&updates, count * sizeof *host->updates));
    EVERYFLOAT_TRY(everyfloat_reserve(&seen, count * sizeof *host->seen));
    everyfloat_launch launch = *host;
    launch.memory = (unsigned char *)memory.memory;
    launch.updates = (everyfloat_update *)updates.memory;
    launch.seen = (everyfloat_seen *)seen.memory;
    EVERYFLOAT_TRY(everyfloat_copy(launch.memory, host->memory, bytes));
    EVERYFLOAT_TRY(everyfloat_copy(launch.updates, host->updates, count * sizeof *host->updates));
    if (launch.shared) {
        everyfloat_in_shared<updater>
            <<<launch.grid, launch.block, launch.round_bytes, cudaStreamPerThread>>>(launch);
    } else {
        everyfloat_in_global<updater>
            <<<launch.grid, launch.block, 0, cudaStreamPerThread>>>(launch);
    }
    EVERYFLOAT_TRY(cudaGetLastError());
    EVERYFLOAT_TRY(everyfloat_copy(host->memory, launch.memory, bytes));
    EVERYFLOAT_TRY(everyfloat_copy(host->seen, launch.seen, count * sizeof *host->seen));
    EVERYFLOAT_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return NULL;
}

#endif
