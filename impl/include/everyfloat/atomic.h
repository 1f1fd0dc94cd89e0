/* Atomic adds, for host code and for CUDA kernels in global or shared memory.
 *
 *   T ef_T_atomic_add(T *p, T x)    for T in i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
 *
 * Each returns the old value, and orders no other memory. Integers wrap. Floats round once to
 * nearest-even and keep subnormals, and a NaN result is quiet. No neighbouring bit changes.
 * On a GPU, the aligned 32-bit word around an 8- or 16-bit cell must be accessible.
 *
 * Two more forms give the same results, and differ only on a GPU:
 *   ef_T_atomic_add_cas          a plain compare-and-swap loop: 8- and 16-bit types, and f64
 *   ef_T_atomic_add_coalesced    one compare-and-swap for each word of a warp: 8- and 16-bit types,
 *                                for which a CUDA compiler uses it by default
 */
#ifndef EVERYFLOAT_ATOMIC_H
#define EVERYFLOAT_ATOMIC_H

#include "atomic_device.h"

#ifndef __CUDA_ARCH__
/* The host's compare-and-swap has the cell's own width, so no neighbour is touched. */
#define EF_HOST_ADD_(Bits)                                                                         \
    EF_INLINE uint64_t ef_host_add_##Bits##_(ef_layout_ f, void *p, uint64_t x) {                  \
        typedef uint##Bits##_t __attribute__((may_alias)) cell;                                    \
        if (f.exponent == 0) {                                                                     \
            return __atomic_fetch_add((cell *)p, (cell)x, __ATOMIC_RELAXED);                       \
        }                                                                                          \
        cell old = __atomic_load_n((cell *)p, __ATOMIC_RELAXED);                                   \
        while (!__atomic_compare_exchange_n((cell *)p, &old, (cell)ef_add_(f, old, x), true,       \
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {                 \
        }                                                                                          \
        return old;                                                                                \
    }

EF_HOST_ADD_(8)
EF_HOST_ADD_(16)
EF_HOST_ADD_(32)
EF_HOST_ADD_(64)

#define EF_ADD_(form, Bits) ef_host_add_##Bits##_
#else
#define EF_ADD_(form, Bits) ef_device_##form##_
#endif

#define EF_ATOMIC_(name, form, Type, Bits, layout)                                                 \
    EF_INLINE Type ef_##name(Type *p, Type x) { /* NOLINT(bugprone-macro-parentheses) */           \
        uint##Bits##_t bits;                                                                       \
        memcpy(&bits, &x, sizeof bits);                                                            \
        bits = (uint##Bits##_t)EF_ADD_(form, Bits)(ef_##layout##_layout_(), p, bits);              \
        memcpy(&x, &bits, sizeof x);                                                               \
        return x;                                                                                  \
    }

#define EF_NARROW_ATOMICS_(T, Type, Bits, layout)                                                  \
    EF_ATOMIC_(T##_atomic_add, add, Type, Bits, layout)                                            \
    EF_ATOMIC_(T##_atomic_add_cas, cas, Type, Bits, layout)                                        \
    EF_ATOMIC_(T##_atomic_add_coalesced, coalesced, Type, Bits, layout)

EF_NARROW_ATOMICS_(i8, int8_t, 8, int8)
EF_NARROW_ATOMICS_(u8, uint8_t, 8, int8)
EF_NARROW_ATOMICS_(i16, int16_t, 16, int16)
EF_NARROW_ATOMICS_(u16, uint16_t, 16, int16)
EF_NARROW_ATOMICS_(f16, ef_f16, 16, f16)
EF_NARROW_ATOMICS_(bf16, ef_bf16, 16, bf16)
EF_ATOMIC_(i32_atomic_add, add, int32_t, 32, int32)
EF_ATOMIC_(u32_atomic_add, add, uint32_t, 32, int32)
EF_ATOMIC_(i64_atomic_add, add, int64_t, 64, int64)
EF_ATOMIC_(u64_atomic_add, add, uint64_t, 64, int64)
EF_ATOMIC_(f32_atomic_add, add, float, 32, f32)
EF_ATOMIC_(f64_atomic_add, add, double, 64, f64)
EF_ATOMIC_(f64_atomic_add_cas, cas, double, 64, f64)

#endif
