/* x86's f16 conversion instructions, for scalar code that is compiled with -mf16c or a -march that
 * has them. They are written as assembly, so that -ffast-math cannot change them. */
#ifndef EVERYFLOAT_F16C_H
#define EVERYFLOAT_F16C_H

#include "types.h"

#if defined(__F16C__) && !defined(__CUDACC__) && !defined(EF_VECTORS_)
#define EF_HAS_F16C_ true
#define EF_F16C_ASM_ __asm__
#else
#define EF_HAS_F16C_ false
#define EF_F16C_ASM_(...) /* Nothing reaches the functions below. */
#endif

EF_INLINE bool ef_takes_f16c_(ef_layout_ f) {
    return EF_HAS_F16C_ && f.exponent == 5 && f.mantissa == 10;
}

/* The immediate overrides the host's rounding mode, and both conversions ignore FTZ. DAZ zeroes
 * only f32 subnormals, which round to a zero of the same sign anyway. */
EF_INLINE uint16_t ef_f16c_narrow_(float x) {
    EF_F16C_ASM_("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(x) : "x"(x));
    return (uint16_t)ef_f32_bits_(x);
}

EF_INLINE float ef_f16c_widen_(uint32_t bits) {
    float x = ef_f32_from_bits_(bits);
    EF_F16C_ASM_("vcvtph2ps {%1, %0|%0, %1}" : "=x"(x) : "x"(x));
    return x;
}

/* Arithmetic on f16s through an f32, which is never subnormal. A product is exact. So is a sum,
 * unless one term is under an eighth of the other's ulp, and a quotient is a midpoint or two of
 * f32's ulps from any. So the host's rounding mode affects only the sign of a zero sum. */
#define EF_F16C_OPERATION_(name)                                                                   \
    EF_INLINE uint16_t ef_f16c_##name##_(uint16_t x, uint16_t y) {                                 \
        float result = ef_f16c_widen_(x);                                                          \
        const float other = ef_f16c_widen_(y);                                                     \
        (void)other;                                                                               \
        EF_F16C_ASM_("v" #name "ss {%1, %0, %0|%0, %0, %1}" : "+x"(result) : "x"(other));          \
        return ef_f16c_narrow_(result);                                                            \
    }

EF_F16C_OPERATION_(add)
EF_F16C_OPERATION_(mul)
EF_F16C_OPERATION_(div)

#endif
