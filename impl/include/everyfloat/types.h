/* The value types, the rounding modes, and the layouts that the generic routines take.
 * Throughout the library, a name that ends in an underscore is private. */
#ifndef EVERYFLOAT_TYPES_H
#define EVERYFLOAT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Inlining is what turns a routine's layout argument into constants. */
#ifdef __CUDACC__
#define EF_INLINE static __host__ __device__ __forceinline__
#else
#define EF_INLINE static inline __attribute__((always_inline, unused))
#endif

/* IEEE 754 binary16. */
typedef struct ef_f16 {
    uint16_t bits;
} ef_f16;

/* bfloat16: the top half of an f32. */
typedef struct ef_bf16 {
    uint16_t bits;
} ef_bf16;

typedef enum ef_round {
    EF_ROUND_NEAREST_EVEN,
    EF_ROUND_NEAREST_AWAY,
    EF_ROUND_TOWARD_ZERO,
    EF_ROUND_UP,
    EF_ROUND_DOWN,
    EF_ROUND_ODD
} ef_round;

/* Field widths in bits. An integer has no exponent, and its whole width as the mantissa. */
typedef struct ef_layout_ {
    int exponent;
    int mantissa;
} ef_layout_;

#define EF_LAYOUT_(name, exponent, mantissa)                                                       \
    EF_INLINE ef_layout_ ef_##name##_layout_(void) {                                               \
        const ef_layout_ layout = {exponent, mantissa};                                            \
        return layout;                                                                             \
    }

EF_LAYOUT_(f16, 5, 10)
EF_LAYOUT_(bf16, 8, 7)
EF_LAYOUT_(f32, 8, 23)
EF_LAYOUT_(f64, 11, 52)
EF_LAYOUT_(int8, 0, 8)
EF_LAYOUT_(int16, 0, 16)
EF_LAYOUT_(int32, 0, 32)
EF_LAYOUT_(int64, 0, 64)

EF_INLINE int ef_width_(ef_layout_ f) {
    return f.exponent ? 1 + f.exponent + f.mantissa : f.mantissa;
}

EF_INLINE int ef_bias_(ef_layout_ f) {
    return (1 << (f.exponent - 1)) - 1;
}

EF_INLINE uint64_t ef_infinity_(ef_layout_ f) {
    return ((UINT64_C(1) << f.exponent) - 1) << f.mantissa;
}

EF_INLINE uint32_t ef_f32_bits_(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

EF_INLINE float ef_f32_from_bits_(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#endif
