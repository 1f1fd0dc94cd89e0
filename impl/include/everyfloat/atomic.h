/* Atomics, for host code and for CUDA kernels in global or shared memory.
 *
 *   T ef_T_atomic_add(T *p, T x)    for T in i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
 *   ef_T_atomic_min, ef_T_atomic_max and ef_T_atomic_exchange, likewise
 *   ef_f16x2_atomic_add and ef_bf16x2_atomic_add, in which each half is atomic by itself
 *
 * Each returns the old value, and orders no other memory. Integers wrap. A float sum rounds once to
 * nearest-even and keeps subnormals. A minimum or a maximum passes over a single NaN, and puts -0
 * below +0. A NaN result of those is quiet. No neighbouring bit changes.
 * On a GPU, the aligned 32-bit word around an 8- or 16-bit cell must be accessible.
 *
 * Two more forms of the add give the same results, and differ only on a GPU:
 *   ef_T_atomic_add_cas          a plain compare-and-swap loop: 8- and 16-bit types, and f64
 *   ef_T_atomic_add_coalesced    one compare-and-swap for each word of a warp: 8- and 16-bit types,
 *                                for which a CUDA compiler uses it by default
 */
#ifndef EVERYFLOAT_ATOMIC_H
#define EVERYFLOAT_ATOMIC_H

#include "atomic_device.h"

#ifndef __CUDA_ARCH__
/* The host's compare-and-swap has the cell's own width, so no neighbour is touched. */
#define EF_HOST_UPDATE_(Bits)                                                                      \
    EF_INLINE uint64_t ef_host_update_##Bits##_(ef_update_ u, void *p, uint64_t x) {               \
        typedef uint##Bits##_t __attribute__((may_alias)) cell;                                    \
        if (u.action == EF_EXCHANGE_) {                                                            \
            return __atomic_exchange_n((cell *)p, (cell)x, __ATOMIC_RELAXED);                      \
        }                                                                                          \
        if (u.action == EF_ADD_ && u.f.exponent == 0) {                                            \
            return __atomic_fetch_add((cell *)p, (cell)x, __ATOMIC_RELAXED);                       \
        }                                                                                          \
        cell old = __atomic_load_n((cell *)p, __ATOMIC_RELAXED);                                   \
        for (;;) {                                                                                 \
            const cell next = (cell)ef_updated_(u, old, x);                                        \
            if ((ef_is_extreme_(u) && next == old) ||                                              \
                __atomic_compare_exchange_n((cell *)p, &old, next, true, __ATOMIC_RELAXED,         \
                                            __ATOMIC_RELAXED)) {                                   \
                return old;                                                                        \
            }                                                                                      \
        }                                                                                          \
    }

EF_HOST_UPDATE_(8)
EF_HOST_UPDATE_(16)
EF_HOST_UPDATE_(32)
EF_HOST_UPDATE_(64)

#define EF_PERFORM_(form, Bits) ef_host_update_##Bits##_
#else
#define EF_PERFORM_(form, Bits) ef_device_##form##_
#endif

#define EF_ATOMIC_(name, form, action, Type, Bits, layout, is_signed)                              \
    EF_INLINE Type ef_##name(Type *p, Type x) { /* NOLINT(bugprone-macro-parentheses) */           \
        const ef_update_ u = {ef_##layout##_layout_(), is_signed, action};                         \
        uint##Bits##_t bits;                                                                       \
        memcpy(&bits, &x, sizeof bits);                                                            \
        bits = (uint##Bits##_t)EF_PERFORM_(form, Bits)(u, p, bits);                                \
        memcpy(&x, &bits, sizeof x);                                                               \
        return x;                                                                                  \
    }

#define EF_ATOMICS_(T, ...)                                                                        \
    EF_ATOMIC_(T##_atomic_add, default, EF_ADD_, __VA_ARGS__)                                      \
    EF_ATOMIC_(T##_atomic_min, default, EF_MIN_, __VA_ARGS__)                                      \
    EF_ATOMIC_(T##_atomic_max, default, EF_MAX_, __VA_ARGS__)                                      \
    EF_ATOMIC_(T##_atomic_exchange, default, EF_EXCHANGE_, __VA_ARGS__)

#define EF_NARROW_ATOMICS_(T, ...)                                                                 \
    EF_ATOMICS_(T, __VA_ARGS__)                                                                    \
    EF_ATOMIC_(T##_atomic_add_cas, cas, EF_ADD_, __VA_ARGS__)                                      \
    EF_ATOMIC_(T##_atomic_add_coalesced, coalesced, EF_ADD_, __VA_ARGS__)

EF_NARROW_ATOMICS_(i8, int8_t, 8, int8, true)
EF_NARROW_ATOMICS_(u8, uint8_t, 8, int8, false)
EF_NARROW_ATOMICS_(i16, int16_t, 16, int16, true)
EF_NARROW_ATOMICS_(u16, uint16_t, 16, int16, false)
EF_NARROW_ATOMICS_(f16, ef_f16, 16, f16, true)
EF_NARROW_ATOMICS_(bf16, ef_bf16, 16, bf16, true)
EF_ATOMICS_(i32, int32_t, 32, int32, true)
EF_ATOMICS_(u32, uint32_t, 32, int32, false)
EF_ATOMICS_(i64, int64_t, 64, int64, true)
EF_ATOMICS_(u64, uint64_t, 64, int64, false)
EF_ATOMICS_(f32, float, 32, f32, true)
EF_ATOMICS_(f64, double, 64, f64, true)
EF_ATOMIC_(f64_atomic_add_cas, cas, EF_ADD_, double, 64, f64, true)
EF_ATOMIC_(f16x2_atomic_add, default, EF_ADD_PAIR_, ef_f16x2, 32, f16, true)
EF_ATOMIC_(bf16x2_atomic_add, default, EF_ADD_PAIR_, ef_bf16x2, 32, bf16, true)

#endif
