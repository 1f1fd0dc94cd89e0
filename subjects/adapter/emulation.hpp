/* Lets a host compiler build CUDA atomics unchanged. Each CPU thread is a warp of one lane, memory
 * is global memory, and each primitive exists from the __CUDA_ARCH__ that has it. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_HPP

#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>

#include "atomic.h"

#define EVERYFLOAT_EMULATED
#define __CUDACC__ 1
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
#define __device__
#define __host__
#define __global__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

template <class To, class From> inline To everyfloat_cast(From x) {
    static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
    To y;
    memcpy((void *)&y, (const void *)&x, sizeof y);
    return y;
}

#include "emulation_half.hpp"

#define EVERYFLOAT_CAST(name, To, From)                                                            \
    inline To name(From x) {                                                                       \
        return everyfloat_cast<To>(x);                                                             \
    }

EVERYFLOAT_CAST(__float_as_int, int, float)
EVERYFLOAT_CAST(__float_as_uint, unsigned, float)
EVERYFLOAT_CAST(__int_as_float, float, int)
EVERYFLOAT_CAST(__uint_as_float, float, unsigned)
EVERYFLOAT_CAST(__double_as_longlong, long long, double)
EVERYFLOAT_CAST(__longlong_as_double, double, long long)
EVERYFLOAT_CAST(__half_as_short, short, __half)
EVERYFLOAT_CAST(__half_as_ushort, unsigned short, __half)
EVERYFLOAT_CAST(__short_as_half, __half, short)
EVERYFLOAT_CAST(__ushort_as_half, __half, unsigned short)
EVERYFLOAT_CAST(__bfloat16_as_short, short, __nv_bfloat16)
EVERYFLOAT_CAST(__bfloat16_as_ushort, unsigned short, __nv_bfloat16)
EVERYFLOAT_CAST(__short_as_bfloat16, __nv_bfloat16, short)
EVERYFLOAT_CAST(__ushort_as_bfloat16, __nv_bfloat16, unsigned short)

struct uint3 {
    unsigned x, y, z;
};

static const uint3 threadIdx = {0, 0, 0}, blockIdx = {0, 0, 0};
static const uint3 blockDim = {1, 1, 1}, gridDim = {1, 1, 1};
static const int warpSize = 32;

/* clang-format off */
inline float __fadd_rn(float x, float y) { return x + y; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz((unsigned)x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll((unsigned long long)x) : 64; }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) {}
template <class T> inline T __ldg(const T *p) { return *p; }
/* clang-format on */

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    const uint64_t bytes = (uint64_t)y << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        result |= (unsigned)(bytes >> (8 * (selector >> (4 * i) & 7)) & 0xFF) << (8 * i);
    }
    return result;
}

struct everyfloat_thread {
    everyfloat_emulation link;
    const void *cell; /* Of the add in hand. */
    size_t size;
};

inline everyfloat_thread *everyfloat_this_thread() {
    static __thread everyfloat_thread thread;
    return &thread;
}

inline everyfloat_emulation *everyfloat_emulation_here() {
    return &everyfloat_this_thread()->link;
}

inline void everyfloat_aim(const void *cell, size_t size) {
    everyfloat_this_thread()->cell = cell;
    everyfloat_this_thread()->size = size;
}

template <class T> inline T everyfloat_one_lane(T result) {
    everyfloat_emulation_here()->warp = true;
    return result;
}

/* clang-format off */
inline void __syncwarp(unsigned = 1) { everyfloat_one_lane(0); }
inline unsigned __activemask() { return everyfloat_one_lane(1U); }
inline unsigned __ballot_sync(unsigned, int vote) { return everyfloat_one_lane(vote != 0); }
inline int __any_sync(unsigned, int vote) { return everyfloat_one_lane(vote != 0); }
inline int __all_sync(unsigned, int vote) { return everyfloat_one_lane(vote != 0); }
template <class T> inline unsigned __match_any_sync(unsigned, T) { return everyfloat_one_lane(1U); }
template <class T> inline T __shfl_sync(unsigned, T x, int, int = 32) { return everyfloat_one_lane(x); }
/* clang-format on */

/* In the order of EVERYFLOAT_PRIMITIVES. */
enum everyfloat_primitive {
    everyfloat_atomicCAS,
    everyfloat_atomicAdd,
    everyfloat_atomicSub,
    everyfloat_atomicExch,
    everyfloat_atomicAnd,
    everyfloat_atomicOr,
    everyfloat_atomicXor,
    everyfloat_atomicMin,
    everyfloat_atomicMax
};

/* Notes that a primitive ran. The hardware faults on a misaligned address, so this does too. */
inline void everyfloat_use(everyfloat_primitive primitive, const void *p, size_t size,
                           const char *caller) {
    everyfloat_thread *thread = everyfloat_this_thread();
    assert((uintptr_t)p % size == 0 && "misaligned address");
    thread->link.used |= 1U << primitive;
    if (primitive == everyfloat_atomicAdd && p == thread->cell && size == thread->size) {
        thread->link.straight = strcmp(caller, "--expr") == 0;
    }
}

template <class T> inline T everyfloat_cas(T *p, T expected, T desired) {
    everyfloat_emulation *link = everyfloat_emulation_here();
    everyfloat_use(everyfloat_atomicCAS, p, sizeof *p, "");
    if (link->rival) {
        link->rival(link->context);
    }
    __atomic_compare_exchange_n(p, &expected, desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}

/* The global-memory f32 add flushes its operands and its result. */
inline float everyfloat_flush(float x) {
    return std::fabs(x) < FLT_MIN ? std::copysign(0.0F, x) : x;
}

/* Defines `T name(T *p, T x)`, which stores `next`, an expression in `old` and x. */
#define EVERYFLOAT_UPDATE(name, T, Bits, next)                                                     \
    inline T name(T *p, T x, const char *caller = __builtin_FILE()) {                              \
        everyfloat_use(everyfloat_##name, p, sizeof *p, caller);                                   \
        Bits bits = __atomic_load_n((Bits *)p, __ATOMIC_SEQ_CST);                                  \
        for (;;) {                                                                                 \
            const T old = everyfloat_cast<T>(bits);                                                \
            if (__atomic_compare_exchange_n((Bits *)p, &bits, everyfloat_cast<Bits>((T)(next)),    \
                                            false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {          \
                return old;                                                                        \
            }                                                                                      \
        }                                                                                          \
    }

#define EVERYFLOAT_CAS(T)                                                                          \
    inline T atomicCAS(T *p, T expected, T desired) {                                              \
        return everyfloat_cas(p, expected, desired);                                               \
    }

#define EVERYFLOAT_INTEGER_ATOMICS(T, Bits)                                                        \
    EVERYFLOAT_CAS(T)                                                                              \
    EVERYFLOAT_UPDATE(atomicAdd, T, Bits, (Bits)old + (Bits)x)                                     \
    EVERYFLOAT_UPDATE(atomicExch, T, Bits, x)                                                      \
    EVERYFLOAT_UPDATE(atomicAnd, T, Bits, old &x)                                                  \
    EVERYFLOAT_UPDATE(atomicOr, T, Bits, old | x)                                                  \
    EVERYFLOAT_UPDATE(atomicXor, T, Bits, old ^ x)                                                 \
    EVERYFLOAT_UPDATE(atomicMin, T, Bits, x < old ? x : old)                                       \
    EVERYFLOAT_UPDATE(atomicMax, T, Bits, x > old ? x : old)

EVERYFLOAT_INTEGER_ATOMICS(int, uint32_t)
EVERYFLOAT_INTEGER_ATOMICS(unsigned, uint32_t)
EVERYFLOAT_INTEGER_ATOMICS(unsigned long long, uint64_t)
EVERYFLOAT_UPDATE(atomicSub, int, uint32_t, (unsigned)old - (unsigned)x)
EVERYFLOAT_UPDATE(atomicSub, unsigned, uint32_t, old - x)
EVERYFLOAT_UPDATE(atomicExch, float, uint32_t, x)
EVERYFLOAT_UPDATE(atomicAdd, float, uint32_t,
                  everyfloat_flush(everyfloat_flush(old) + everyfloat_flush(x)))
/* There is no _block form: the harness's threads are not one block. */
#if __CUDA_ARCH__ >= 600
#define atomicAdd_system atomicAdd
#define atomicCAS_system atomicCAS
EVERYFLOAT_UPDATE(atomicAdd, double, uint64_t,
                  x != x       ? x
                  : old != old ? old
                               : old + x) /* Quiets no NaN. */
EVERYFLOAT_UPDATE(atomicAdd, __half2, uint32_t, old + x)
#endif
#if __CUDA_ARCH__ >= 700
EVERYFLOAT_CAS(unsigned short)
EVERYFLOAT_UPDATE(atomicAdd, __half, uint16_t, old + x)
EVERYFLOAT_UPDATE(atomicAdd, __nv_bfloat16, uint16_t, old + x)
EVERYFLOAT_UPDATE(atomicAdd, __nv_bfloat162, uint32_t, old + x)
#endif

#endif
