/* What a compiled atomic offers, and the one body that CPU threads and CUDA threads both run. */
#ifndef EVERYFLOAT_ADAPTER_ATOMIC_H
#define EVERYFLOAT_ADAPTER_ATOMIC_H

#include "call.h"

#include <stdbool.h>

#if defined(__NVCC__) && !defined(EVERYFLOAT_EMULATED)
#define EVERYFLOAT_NVCC
#define EVERYFLOAT_BODY static __device__ __forceinline__
#else
#define EVERYFLOAT_BODY static inline __attribute__((unused))
#endif

/* Updates element i of the n at `base` with x. Returns the old value's bits, if the subject does.
 */
typedef uint64_t everyfloat_updater(void *base, size_t i, size_t n, uint64_t x);

struct everyfloat_update {
    uint64_t operand;
    uint32_t index;
    uint16_t base; /* Where the array starts in its round's memory, in bytes. */
};

struct everyfloat_seen {
    uint64_t before; /* The cell, read just before the update. */
    uint64_t result; /* What the update returned or, if it returns nothing, the cell just after. */
};

/* Rounds that share nothing. Each has its own memory, and its updates all run at once. */
struct everyfloat_launch {
    size_t size; /* Of a cell. */
    size_t cells;
    size_t rounds;
    size_t round_bytes; /* A multiple of 16. */
    size_t round_updates;
    unsigned char *memory;
    struct everyfloat_update *updates;
    struct everyfloat_seen *seen;
    bool returns_old;

    bool shared;    /* CUDA: one block runs each round, in shared memory. */
    bool divergent; /* CUDA: the lanes of a warp take turns. */
    unsigned grid;
    unsigned block;
};

struct everyfloat_atomic {
    bool returns_old;
    everyfloat_updater *update;  /* On the CPU. */
    everyfloat_updater *watched; /* The same code, built to announce its accesses. Or NULL. */
    const char *(*launch)(const struct everyfloat_launch *); /* On a GPU; as everyfloat_run. */
};

/* Emulated CUDA code calls the next five functions, which are the program's. */
#define EVERYFLOAT_PRIMITIVES                                                                      \
    "atomicCAS", "atomicAdd", "atomicSub", "atomicExch", "atomicAnd", "atomicOr", "atomicXor",     \
        "atomicMin", "atomicMax"

enum { EVERYFLOAT_EMULATED_BLOCK = 64 };

/* These bracket a primitive, which is given by its place in that list. */
EVERYFLOAT_EXPORT void everyfloat_emulated_begin(int primitive, const void *p, size_t size,
                                                 const char *caller);
EVERYFLOAT_EXPORT void everyfloat_emulated_end(void);

/* threadIdx.x, and __activemask() as called on some line. */
EVERYFLOAT_EXPORT unsigned everyfloat_emulated_thread(void);
EVERYFLOAT_EXPORT unsigned everyfloat_emulated_active(int line);

/* Waits for the lanes of a mask to call the same intrinsic, and gives each one's value. Returns
 * those that did, since a lane may have exited. `values` has room for a warp's. */
EVERYFLOAT_EXPORT unsigned everyfloat_emulated_share(unsigned mask, int intrinsic, uint64_t value,
                                                     uint64_t *values);

EVERYFLOAT_BODY uint64_t everyfloat_peek(const void *base, size_t size, size_t i) {
    return size == 1   ? ((const volatile uint8_t *)base)[i]
           : size == 2 ? ((const volatile uint16_t *)base)[i]
           : size == 4 ? ((const volatile uint32_t *)base)[i]
                       : ((const volatile uint64_t *)base)[i];
}

/* The cell of update number i of a launch, in its round's memory. */
EVERYFLOAT_BODY unsigned char *everyfloat_cell(const struct everyfloat_launch *launch,
                                               unsigned char *memory, size_t i) {
    return memory + launch->updates[i].base + launch->updates[i].index * launch->size;
}

/* Performs that update. */
EVERYFLOAT_BODY void everyfloat_perform(const struct everyfloat_launch *launch,
                                        everyfloat_updater *updater, unsigned char *memory,
                                        size_t i) {
    const struct everyfloat_update update = launch->updates[i];
    void *base = memory + update.base;
    struct everyfloat_seen seen;
    seen.before = everyfloat_peek(base, launch->size, update.index);
    seen.result = updater(base, update.index, launch->cells, update.operand);
    if (!launch->returns_old) {
        seen.result = everyfloat_peek(base, launch->size, update.index);
    }
    launch->seen[i] = seen;
}

#endif
