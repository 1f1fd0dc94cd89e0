/* Array arithmetic on f16 and bf16, done in f32. An f32 has at least 2p + 2 bits, where p is the
 * format's precision, so rounding a sum or a product twice is the same as rounding it once. */
#ifndef IMPL_KERNELS_ARITHMETIC_H
#define IMPL_KERNELS_ARITHMETIC_H

#include "axpy.h"

enum arithmetic { ADD, SUB, MUL, FMA };

enum { ARITHMETIC_BLOCK = 32 };

/* x * y + z, rounded to odd, so that it may be rounded again. Two-sum tells what the rounding lost.
 * A product of bf16s may leave f32's range. If it overflows, a finite sum is exact, and `lost` is a
 * NaN. If it underflows, the sum is no midpoint, and its last bit does not matter. */
EF_INLINE float fused_to_odd(float x, float y, float z) {
    const float sum = fused(x, y, z);
    const float from_product = sum - z;
    const float lost = (x * y - from_product) + (z - (sum - from_product));
    const uint32_t bits = ef_f32_bits_(sum);
    const uint32_t is_inexact = __builtin_fabsf(lost) > 0 ? 1 : 0;
    const uint32_t went_outward = (bits ^ ef_f32_bits_(lost)) >> 31 & is_inexact;
    return ef_f32_from_bits_((bits - went_outward) | is_inexact);
}

EF_INLINE float operate(enum arithmetic how, float x, float y, float z) {
    switch (how) {
    case ADD:
        return x + y;
    case SUB:
        return x - y;
    case MUL:
        return x * y;
    default:
        return fused_to_odd(x, y, z);
    }
}

typedef void block_kernel(enum arithmetic how, uint16_t *out, const uint16_t *x, const uint16_t *y,
                          const uint16_t *z);

/* The compiler keeps each vector in a register. */
EF_INLINE void f16_block(enum arithmetic how, uint16_t *out, const uint16_t *x, const uint16_t *y,
                         const uint16_t *z) {
    const uint16_t *const operands[] = {x, y, z};
    float wide[3][ARITHMETIC_BLOCK];
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        const ef_f16 *halves = (const ef_f16 *)operands[i];
        for (size_t k = widen_vectors(wide[i], halves, ARITHMETIC_BLOCK); k < ARITHMETIC_BLOCK;
             k++) {
            wide[i][k] = ef_f16_to_f32(halves[k]);
        }
    }
    for (size_t k = 0; k < ARITHMETIC_BLOCK; k++) {
        wide[0][k] = operate(how, wide[0][k], wide[1][k], wide[2][k]);
    }
    ef_f16 *results = (ef_f16 *)out;
    for (size_t k = narrow_vectors(results, wide[0], ARITHMETIC_BLOCK, false); k < ARITHMETIC_BLOCK;
         k++) {
        results[k] = ef_f32_to_f16(wide[0][k]);
    }
}

/* Two bf16s. Each is widened where it lies, or by a shift, so that no lanes have to be packed. */
typedef uint32_t bf16_pair __attribute__((aligned(2), may_alias));

/* The top half of the result is the rounded bf16. A NaN is quiet and has nothing in its low half,
 * so it needs no case of its own. */
EF_INLINE uint32_t on_top_halves(enum arithmetic how, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t bits =
        ef_f32_bits_(operate(how, ef_f32_from_bits_(x & 0xFFFF0000),
                             ef_f32_from_bits_(y & 0xFFFF0000), ef_f32_from_bits_(z & 0xFFFF0000)));
    return bits + 0x7FFF + (bits >> 16 & 1);
}

EF_INLINE void bf16_block(enum arithmetic how, uint16_t *out, const uint16_t *x, const uint16_t *y,
                          const uint16_t *z) {
    uint32_t results[ARITHMETIC_BLOCK / 2];
    for (size_t k = 0; k < ARITHMETIC_BLOCK / 2; k++) {
        const uint32_t a = ((const bf16_pair *)x)[k];
        const uint32_t b = ((const bf16_pair *)y)[k];
        const uint32_t c = ((const bf16_pair *)z)[k];
        results[k] = (on_top_halves(how, a, b, c) & 0xFFFF0000) |
                     on_top_halves(how, a << 16, b << 16, c << 16) >> 16;
    }
    for (size_t k = 0; k < ARITHMETIC_BLOCK / 2; k++) {
        ((bf16_pair *)out)[k] = results[k];
    }
}

/* A block reads all of its operands before it writes, so `out` may be one of them. */
EF_INLINE void in_blocks(block_kernel *block, enum arithmetic how, uint16_t *out, const uint16_t *x,
                         const uint16_t *y, const uint16_t *z, size_t n) {
    const uint64_t host = enter_host();
    size_t i = 0;
    for (; i + ARITHMETIC_BLOCK <= n; i += ARITHMETIC_BLOCK) {
        block(how, out + i, x + i, y + i, z + i);
    }
    if (i < n) {
        const size_t bytes_left = (n - i) * sizeof *out;
        uint16_t rest[3][ARITHMETIC_BLOCK] = {{0}};
        memcpy(rest[0], x + i, bytes_left);
        memcpy(rest[1], y + i, bytes_left);
        memcpy(rest[2], z + i, bytes_left);
        block(how, rest[0], rest[0], rest[1], rest[2]);
        memcpy(out + i, rest[0], bytes_left);
    }
    leave_host(host);
}

#define OF_TWO(T, name, how)                                                                       \
    static void T##_##name(ef_##T *out, const ef_##T *x, const ef_##T *y, size_t n) {              \
        in_blocks(T##_block, how, (void *)out, (const void *)x, (const void *)y, (const void *)y,  \
                  n);                                                                              \
    }

#define ARITHMETIC_KERNELS(T)                                                                      \
    OF_TWO(T, add, ADD)                                                                            \
    OF_TWO(T, sub, SUB)                                                                            \
    OF_TWO(T, mul, MUL)                                                                            \
    static void T##_fma(ef_##T *out, const ef_##T *x, const ef_##T *y, const ef_##T *z,            \
                        size_t n) {                                                                \
        in_blocks(T##_block, FMA, (void *)out, (const void *)x, (const void *)y, (const void *)z,  \
                  n);                                                                              \
    }

ARITHMETIC_KERNELS(f16)
ARITHMETIC_KERNELS(bf16)

#endif
