/* What a compiled atomic add offers, and the one body that CPU threads and CUDA threads both run.
 */
#ifndef EVERYFLOAT_ADAPTER_ATOMIC_H
#define EVERYFLOAT_ADAPTER_ATOMIC_H

#include "call.h"

#include <stdbool.h>

#ifdef __NVCC__
#define EVERYFLOAT_BODY static __device__ __forceinline__
#else
#define EVERYFLOAT_BODY static inline __attribute__((unused))
#endif

/* Adds x to element i of the n at `base`. Returns the old value's bits, if the subject does. */
typedef uint64_t everyfloat_adder(void *base, size_t i, size_t n, uint64_t x);

struct everyfloat_add {
    uint64_t addend;
    uint32_t index;
    uint16_t base;   /* Where the array starts in its round's memory, in bytes. */
    uint16_t rivals; /* How many of the adds after this one are made to beat it to the cell. */
};

struct everyfloat_seen {
    uint64_t before; /* The cell, read just before the add. */
    uint64_t result; /* What the add returned or, if it returns nothing, the cell just after. */
};

/* Rounds that share nothing. Each has its own memory, and its adds all run at once. */
struct everyfloat_launch {
    size_t size; /* Of a cell. */
    size_t cells;
    size_t rounds;
    size_t round_bytes; /* A multiple of 16. */
    size_t round_adds;
    unsigned char *memory;
    struct everyfloat_add *adds;
    struct everyfloat_seen *seen;
    bool returns_old;

    bool shared;    /* CUDA: one block runs each round, in shared memory. */
    bool divergent; /* CUDA: the lanes of a warp take turns. */
    unsigned grid;
    unsigned block;
};

/* One thread's link with the emulated CUDA primitives. */
struct everyfloat_emulation {
    void (*rival)(void *context); /* If set, atomicCAS calls it first, and so loses the race. */
    void *context;
    unsigned
        used;  /* A bit for each primitive that has run, in the order of EVERYFLOAT_PRIMITIVES. */
    bool warp; /* A warp intrinsic has run, and had only one lane to work with. */
    bool straight; /* The expression itself handed its cell to atomicAdd. */
};

#define EVERYFLOAT_PRIMITIVES                                                                      \
    "atomicCAS", "atomicAdd", "atomicSub", "atomicExch", "atomicAnd", "atomicOr", "atomicXor",     \
        "atomicMin", "atomicMax"

struct everyfloat_atomic {
    bool returns_old;
    everyfloat_adder *add;                                   /* On the CPU. */
    struct everyfloat_emulation *(*emulation)(void);         /* If it is CUDA code on the CPU. */
    const char *(*launch)(const struct everyfloat_launch *); /* On a GPU; as everyfloat_run. */
};

EVERYFLOAT_BODY uint64_t everyfloat_peek(const void *base, size_t size, size_t i) {
    return size == 1   ? ((const volatile uint8_t *)base)[i]
           : size == 2 ? ((const volatile uint16_t *)base)[i]
           : size == 4 ? ((const volatile uint32_t *)base)[i]
                       : ((const volatile uint64_t *)base)[i];
}

/* Performs add number i of a launch on its round's memory. */
EVERYFLOAT_BODY void everyfloat_perform(const struct everyfloat_launch *launch,
                                        everyfloat_adder *adder, unsigned char *memory, size_t i) {
    const struct everyfloat_add add = launch->adds[i];
    void *base = memory + add.base;
    struct everyfloat_seen seen;
    seen.before = everyfloat_peek(base, launch->size, add.index);
    seen.result = adder(base, add.index, launch->cells, add.addend);
    if (!launch->returns_old) {
        seen.result = everyfloat_peek(base, launch->size, add.index);
    }
    launch->seen[i] = seen;
}

#endif
