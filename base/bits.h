/* Bit patterns: masks, arrays of any element size, and seeded random numbers. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stddef.h>
#include <stdint.h>

/* Compiles a function for each x86 vector width, and picks one when the program starts. */
#if defined(__x86_64__) && defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx512bw", "avx2", "default")))
#elif defined(__x86_64__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#elif defined(__x86_64__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* For a step of a vectorised loop, which a call would keep scalar. */
#define INLINE static inline __attribute__((always_inline))

/* The low n bits, for n from 0 to 64. */
static inline uint64_t bits_mask(int n) {
    return (unsigned)n >= 64 ? UINT64_MAX : (UINT64_C(1) << n) - 1;
}

static inline uint64_t bits_one(int position) {
    return UINT64_C(1) << position;
}

/* How many bits it takes to write x. */
static inline int bits_length(uint64_t x) {
    return x ? 64 - __builtin_clzll(x) : 0;
}

/* Element i of an array of 1-, 2-, 4- or 8-byte elements. */
static inline uint64_t bits_load(const void *array, size_t size, size_t i) {
    switch (size) {
    case 1:
        return ((const uint8_t *)array)[i];
    case 2:
        return ((const uint16_t *)array)[i];
    case 4:
        return ((const uint32_t *)array)[i];
    default:
        return ((const uint64_t *)array)[i];
    }
}

/* Sets element i of such an array to the low bits of x. */
static inline void bits_store(void *array, size_t size, size_t i, uint64_t x) {
    switch (size) {
    case 1:
        ((uint8_t *)array)[i] = (uint8_t)x;
        break;
    case 2:
        ((uint16_t *)array)[i] = (uint16_t)x;
        break;
    case 4:
        ((uint32_t *)array)[i] = (uint32_t)x;
        break;
    default:
        ((uint64_t *)array)[i] = x;
    }
}

/* Calls an inline function with the element size as a constant last argument, so that the compiler
 * makes a loop for each size. It is an expression, so it cannot be a switch. */
#define BITS_SIZED(size, function, ...)                                                            \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
                   : function(__VA_ARGS__, 8))

/* Scrambles 32 bits, in a way that vectorises. */
static inline uint32_t bits_mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7FEB352D;
    x = (x ^ x >> 15) * 0x846CA68B;
    return x ^ x >> 16;
}

/* Number i of a seed's SplitMix64 sequence. There is no state, so any thread can draw any i. */
static inline uint64_t bits_random(uint64_t seed, uint64_t i) {
    uint64_t x = seed + (i + 1) * UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

#endif
