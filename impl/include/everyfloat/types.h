/* The value types, the rounding modes, and the layouts that the generic routines take.
 * Throughout the library, a name that ends in an underscore is private.
 *
 * These headers are compiled with their user's flags. Under -ffast-math a compiler may assume that
 * a float is never NaN, Inf or -0, so values travel between the private routines as bits. */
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

/* Inline PTX needs a real CUDA compiler, which a host build of the device code is not. */
#if defined(__CUDA_ARCH__) && (defined(__NVCC__) || defined(__NVPTX__)) && !defined(EF_NO_PTX_)
#define EF_PTX_ARCH_ __CUDA_ARCH__
#else
#define EF_PTX_ARCH_ 0
#endif

#define EF_USUALLY_(condition) __builtin_expect(!!(condition), 1)

typedef enum ef_family_ {
    EF_IEEE_,  /* The top exponent holds Inf and the NaNs. */
    EF_FN_,    /* No Inf; all ones is NaN. */
    EF_FNUZ_,  /* No Inf; the code of -0 is the one NaN; the bias is one more. */
    EF_FINITE_ /* No Inf and no NaN. */
} ef_family_;

/* The narrow formats: X(name, bits of storage, exponent bits, mantissa bits, family).
 * Each is a type ef_NAME with one member, `bits`. A tf32 lies in the top bits of its storage, as
 * in an f32; the 6- and 4-bit formats lie in the low bits. Bits outside a format are ignored. */
#define EF_FORMATS_(X)                                                                             \
    X(f16, 16, 5, 10, EF_IEEE_)                                                                    \
    X(bf16, 16, 8, 7, EF_IEEE_)                                                                    \
    X(tf32, 32, 8, 10, EF_IEEE_)                                                                   \
    X(e5m2, 8, 5, 2, EF_IEEE_)                                                                     \
    X(e4m3, 8, 4, 3, EF_FN_)                                                                       \
    X(e5m2fnuz, 8, 5, 2, EF_FNUZ_)                                                                 \
    X(e4m3fnuz, 8, 4, 3, EF_FNUZ_)                                                                 \
    X(e3m2, 8, 3, 2, EF_FINITE_)                                                                   \
    X(e2m3, 8, 2, 3, EF_FINITE_)                                                                   \
    X(e2m1, 8, 2, 1, EF_FINITE_)

#define EF_TYPE_(T, Bits, exponent, mantissa, family)                                              \
    typedef struct ef_##T {                                                                        \
        uint##Bits##_t bits;                                                                       \
    } ef_##T;

EF_FORMATS_(EF_TYPE_)

/* Two values in an aligned word, as in CUDA's __half2 and __nv_bfloat162. */
typedef struct __attribute__((aligned(4))) ef_f16x2 {
    ef_f16 x, y;
} ef_f16x2;

typedef struct __attribute__((aligned(4))) ef_bf16x2 {
    ef_bf16 x, y;
} ef_bf16x2;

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
    ef_family_ family;
    int pad; /* Unused bits below the mantissa. */
} ef_layout_;

#define EF_LAYOUT_(T, Bits, exponent, mantissa, family)                                            \
    EF_INLINE ef_layout_ ef_##T##_layout_(void) {                                                  \
        const ef_layout_ layout = {exponent, mantissa, family,                                     \
                                   (Bits) == 32 && (exponent) ? 23 - (mantissa) : 0};              \
        return layout;                                                                             \
    }

EF_FORMATS_(EF_LAYOUT_)
EF_LAYOUT_(f32, 32, 8, 23, EF_IEEE_)
EF_LAYOUT_(f64, 64, 11, 52, EF_IEEE_)
EF_LAYOUT_(int8, 8, 0, 8, EF_FINITE_)
EF_LAYOUT_(int16, 16, 0, 16, EF_FINITE_)
EF_LAYOUT_(int32, 32, 0, 32, EF_FINITE_)
EF_LAYOUT_(int64, 64, 0, 64, EF_FINITE_)

EF_INLINE int ef_width_(ef_layout_ f) {
    return f.exponent ? 1 + f.exponent + f.mantissa : f.mantissa;
}

EF_INLINE int ef_bias_(ef_layout_ f) {
    return (1 << (f.exponent - 1)) - (f.family != EF_FNUZ_);
}

EF_INLINE uint64_t ef_infinity_(ef_layout_ f) {
    return ((UINT64_C(1) << f.exponent) - 1) << f.mantissa;
}

/* The magnitude of the largest finite value of a narrow format. */
EF_INLINE uint32_t ef_largest_(ef_layout_ f) {
    const uint32_t ones = (UINT32_C(1) << (f.exponent + f.mantissa)) - 1;
    return f.family == EF_IEEE_ ? (uint32_t)ef_infinity_(f) - 1 : ones - (f.family == EF_FN_);
}

EF_INLINE int ef_leading_zeros_(uint64_t x) {
#ifdef __CUDA_ARCH__
    return __clzll((long long)x);
#else
    return __builtin_clzll(x);
#endif
}

EF_INLINE uint32_t ef_f32_bits_(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

EF_INLINE uint64_t ef_f64_bits_(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

EF_INLINE double ef_f64_from_bits_(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

EF_INLINE float ef_f32_from_bits_(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#endif
