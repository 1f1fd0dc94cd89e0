/* What an atomic makes of its cell. Cells are bit patterns here, in the low bits of a uint64_t. */
#ifndef EVERYFLOAT_UPDATE_H
#define EVERYFLOAT_UPDATE_H

#include "add.h"

typedef enum ef_action_ { EF_ADD_, EF_ADD_PAIR_, EF_MIN_, EF_MAX_, EF_EXCHANGE_ } ef_action_;

/* All of its members are constants. */
typedef struct ef_update_ {
    ef_layout_ f;
    bool is_signed;
    ef_action_ action;
} ef_update_;

EF_INLINE int ef_cell_width_(ef_update_ u) {
    return u.action == EF_ADD_PAIR_ ? 2 * ef_width_(u.f) : ef_width_(u.f);
}

/* A minimum or a maximum that would leave its cell as it is need not write it. */
EF_INLINE bool ef_is_extreme_(ef_update_ u) {
    return u.action == EF_MIN_ || u.action == EF_MAX_;
}

/* The lesser or the greater of two floats. It passes over a single NaN, and puts -0 below +0. */
EF_INLINE uint64_t ef_extreme_(ef_layout_ f, uint64_t x, uint64_t y, bool greater) {
    const uint64_t sign = UINT64_C(1) << (ef_width_(f) - 1);
    const bool x_is_nan = (x & ~sign) > ef_infinity_(f);
    const bool y_is_nan = (y & ~sign) > ef_infinity_(f);
    if (x_is_nan) {
        return y | (uint64_t)y_is_nan << (f.mantissa - 1);
    }
    /* Patterns are in the order of their values if both are positive, and otherwise reversed. */
    const bool x_is_less = (x < y) != (((x | y) & sign) != 0);
    return y_is_nan || x_is_less != greater ? x : y;
}

/* The same as ef_add_. On a GPU it uses a single instruction, if there is one that keeps subnormals
 * under every compiler flag. */
EF_INLINE uint64_t ef_cell_add_(ef_layout_ f, uint64_t x, uint64_t y) {
#if EF_PTX_ARCH_ >= 530
    uint16_t sum;
    if (f.exponent == 5) {
        asm("add.rn.f16 %0, %1, %2;" : "=h"(sum) : "h"((uint16_t)x), "h"((uint16_t)y));
        return sum;
    }
#endif
#if EF_PTX_ARCH_ >= 800
    if (f.mantissa == 7) {
        const uint16_t one = 0x3F80;
        asm("fma.rn.bf16 %0, %1, %2, %3;"
            : "=h"(sum)
            : "h"((uint16_t)x), "h"(one), "h"((uint16_t)y));
        return sum;
    }
#endif
    return ef_add_(f, x, y);
}

EF_INLINE uint64_t ef_updated_(ef_update_ u, uint64_t old, uint64_t x) {
    if (u.action == EF_ADD_) {
        return ef_cell_add_(u.f, old, x);
    }
    if (u.action == EF_ADD_PAIR_) {
        return ef_cell_add_(u.f, old & 0xFFFF, x & 0xFFFF) | ef_cell_add_(u.f, old >> 16, x >> 16)
                                                                 << 16;
    }
    if (u.action == EF_EXCHANGE_) {
        return x;
    }
    if (u.f.exponent) {
        return ef_extreme_(u.f, old, x, u.action == EF_MAX_);
    }
    const uint64_t sign = (uint64_t)u.is_signed << (ef_width_(u.f) - 1);
    return ((old ^ sign) < (x ^ sign)) == (u.action == EF_MAX_) ? x : old;
}

#endif
