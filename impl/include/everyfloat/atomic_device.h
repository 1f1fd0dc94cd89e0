/* The GPU side of atomic.h. */
#ifndef EVERYFLOAT_ATOMIC_DEVICE_H
#define EVERYFLOAT_ATOMIC_DEVICE_H

#include "update.h"

/* A request describes an update to one cell of a word. It holds the operand and, for an 8- or
 * 16-bit cell, the cell's bit position in bits 16 to 20. */
EF_INLINE uint64_t ef_request_(ef_update_ u, const void *p, uint64_t x) {
    return ef_cell_width_(u) < 32 ? x | ((uintptr_t)p & 3) << 19 : x;
}

EF_INLINE int ef_request_shift_(ef_update_ u, uint64_t request) {
    return ef_cell_width_(u) < 32 ? (int)((uint32_t)request >> 16) : 0;
}

/* The value of the cell that a request updates. */
EF_INLINE uint64_t ef_request_cell_(ef_update_ u, uint64_t word, uint64_t request) {
    const int width = ef_cell_width_(u);
    const uint32_t low = (uint32_t)word >> ef_request_shift_(u, request);
    return width == 64 ? word : low & (UINT32_MAX >> (32 - width));
}

/* The word after the first `count` requests, made one after another, each with its own rounding. */
EF_INLINE uint64_t ef_fold_(ef_update_ u, uint64_t word, const uint64_t *requests, int count) {
    const int width = ef_cell_width_(u);
    for (int i = 0; i < count; i++) {
        const uint64_t old = ef_request_cell_(u, word, requests[i]);
        const uint64_t next = ef_updated_(u, old, requests[i] & (UINT64_MAX >> (64 - width)));
        word = width == 64
                   ? next
                   : (uint32_t)word ^ (uint32_t)(old ^ next) << ef_request_shift_(u, requests[i]);
    }
    return word;
}

#ifdef __CUDA_ARCH__
#define EF_DEVICE_ static __device__ __forceinline__

EF_DEVICE_ void *ef_word_of_(void *p) {
    return (char *)p - ((uintptr_t)p & 3);
}

/* Applies requests to a word in one compare-and-swap, and returns the word from just before.
 * It compares bits, so a NaN cannot make it spin. */
EF_DEVICE_ uint64_t ef_commit_(ef_update_ u, void *word, const uint64_t *requests, int count) {
    const bool wide = ef_cell_width_(u) == 64;
    uint64_t old = wide ? *(volatile unsigned long long *)word : *(volatile unsigned *)word;
    for (;;) {
        const uint64_t next = ef_fold_(u, old, requests, count);
        if (ef_is_extreme_(u) && next == old) {
            return old;
        }
        const uint64_t seen = wide ? atomicCAS((unsigned long long *)word, (unsigned long long)old,
                                               (unsigned long long)next)
                                   : atomicCAS((unsigned *)word, (unsigned)old, (unsigned)next);
        if (seen == old) {
            return old;
        }
        old = seen;
    }
}

EF_DEVICE_ uint64_t ef_device_cas_(ef_update_ u, void *p, uint64_t x) {
    const uint64_t request = ef_request_(u, p, x);
    return ef_request_cell_(u, ef_commit_(u, ef_word_of_(p), &request, 1), request);
}

#if __CUDA_ARCH__ >= 600
#ifndef EF_IS_SHARED_
#if EF_PTX_ARCH_
#define EF_IS_SHARED_(p) __isShared(p)
#else
#define EF_IS_SHARED_(p) false
#endif
#endif

EF_DEVICE_ bool ef_f64_is_nan_(uint64_t x) {
    return x << 1 > ef_infinity_(ef_f64_layout_()) << 1;
}

EF_DEVICE_ bool ef_f64_is_signalling_(uint64_t x) {
    return ef_f64_is_nan_(x) && (x >> 51 & 1) == 0;
}

/* The native f64 add does not reliably quiet a signalling NaN. In global memory it leaves the NaN
 * as it is, and may return it to many threads. Each of those adds again by compare-and-swap, so
 * that only the first sees that NaN. In shared memory the native add is a loop that may quiet the
 * NaN, so there the cell is read first. */
EF_DEVICE_ uint64_t ef_device_f64_(ef_update_ u, void *p, uint64_t x) {
    const bool seen_first =
        EF_IS_SHARED_(p) && ef_f64_is_signalling_(*(volatile unsigned long long *)p);
    if (!ef_f64_is_nan_(x) && !seen_first) {
        const uint64_t was = (uint64_t)__double_as_longlong(
            atomicAdd((double *)p, __longlong_as_double((long long)x)));
        if (!ef_f64_is_signalling_(was)) {
            return was;
        }
    }
    return ef_device_cas_(u, p, x);
}
#endif

/* An update of a 32- or 64-bit integer, or an exchange of any such cell. */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone) */
#define EF_DEVICE_WORD_(Bits, Integer)                                                             \
    EF_DEVICE_ uint##Bits##_t ef_device_word_##Bits##_(ef_update_ u, void *p,                      \
                                                       unsigned Integer x) {                       \
        unsigned Integer *cell = (unsigned Integer *)p;                                            \
        if (!ef_is_extreme_(u)) {                                                                  \
            return u.action == EF_ADD_ ? atomicAdd(cell, x) : atomicExch(cell, x);                 \
        }                                                                                          \
        if (!u.is_signed) {                                                                        \
            return u.action == EF_MIN_ ? atomicMin(cell, x) : atomicMax(cell, x);                  \
        }                                                                                          \
        return (uint##Bits##_t)(u.action == EF_MIN_ ? atomicMin((Integer *)p, (Integer)x)          \
                                                    : atomicMax((Integer *)p, (Integer)x));        \
    }

EF_DEVICE_WORD_(32, int)
EF_DEVICE_WORD_(64, long long)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone) */

EF_DEVICE_ uint64_t ef_device_pair_(ef_update_ u, void *p, uint64_t x) {
#if EF_PTX_ARCH_ >= 600
    uint32_t old;
    if (u.f.exponent == 5) {
        asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
                     : "=r"(old)
                     : "l"(p), "r"((uint32_t)x)
                     : "memory");
        return old;
    }
#endif
#if EF_PTX_ARCH_ >= 900
    if (u.f.mantissa == 7) {
        asm volatile("atom.add.noftz.bf16x2 %0, [%1], %2;"
                     : "=r"(old)
                     : "l"(p), "r"((uint32_t)x)
                     : "memory");
        return old;
    }
#endif
    return ef_device_cas_(u, p, x);
}

EF_DEVICE_ uint64_t ef_device_float_add_(ef_update_ u, void *p, uint64_t x) {
    const ef_layout_ f = u.f;
    /* The native f32 add flushes subnormals, which is harmless for an addend of at least 2^-101. A
     * subnormal cell is too small to change such an addend, and its ulp is too large for the sum to
     * be subnormal. */
    if (f.mantissa == 23 && (x & 0x7FFFFFFF) >= (127 - 101) << 23) {
        return __float_as_uint(atomicAdd((float *)p, __uint_as_float((unsigned)x)));
    }
#if __CUDA_ARCH__ >= 600
    if (f.mantissa == 52) {
        return ef_device_f64_(u, p, x);
    }
#endif
#if EF_PTX_ARCH_ >= 700
    uint16_t old;
    if (f.exponent == 5) {
        asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                     : "=h"(old)
                     : "l"(p), "h"((uint16_t)x)
                     : "memory");
        return old;
    }
#endif
#if EF_PTX_ARCH_ >= 900
    if (f.mantissa == 7) {
        asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                     : "=h"(old)
                     : "l"(p), "h"((uint16_t)x)
                     : "memory");
        return old;
    }
#endif
    return ef_device_cas_(u, p, x);
}

/* The native instruction wherever it gives exactly the promised bits. */
EF_DEVICE_ uint64_t ef_device_alone_(ef_update_ u, void *p, uint64_t x) {
    const bool is_bitwise = u.f.exponent == 0 || u.action == EF_EXCHANGE_;
    if (is_bitwise && ef_cell_width_(u) == 32) {
        return ef_device_word_32_(u, p, (unsigned)x);
    }
    if (is_bitwise && ef_cell_width_(u) == 64) {
        return ef_device_word_64_(u, p, x);
    }
    if (u.action == EF_ADD_PAIR_) {
        return ef_device_pair_(u, p, x);
    }
    if (u.action == EF_ADD_ && !is_bitwise) {
        return ef_device_float_add_(u, p, x);
    }
    return ef_device_cas_(u, p, x);
}

/* Lanes that update the same word share their requests. The lowest lane commits them all, in lane
 * order. Each lane then finds its own old value by replaying the requests that come before its
 * own. */
EF_DEVICE_ uint64_t ef_device_coalesced_(ef_update_ u, void *p, uint64_t x) {
#if __CUDA_ARCH__ >= 700
    /* No address has the key's top byte. It keeps apart lanes that make different updates. */
    const unsigned type = u.f.exponent ? 2U + (u.f.exponent == 8) : u.f.mantissa == 16;
    const uint64_t kind = (uint64_t)(8 * u.action + 4 * u.is_signed + type) << 56;
    const unsigned lane =
        (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
    const unsigned active = __activemask();
    const unsigned peers = __match_any_sync(active, (unsigned long long)ef_word_of_(p) ^ kind);
    if (__any_sync(active, peers != 1U << lane)) {
        const uint64_t own = ef_request_(u, p, x);
        uint64_t requests[32];
        int count = 0;
        for (unsigned rest = peers; __any_sync(active, rest); rest &= rest - 1) {
            const unsigned next = __shfl_sync(active, (unsigned)own, __ffs((int)rest) - 1);
            if (rest) {
                requests[count++] = next;
            }
        }
        const int rank = __popc(peers & ((1U << lane) - 1));
        const uint64_t led = rank ? 0 : ef_commit_(u, ef_word_of_(p), requests, count);
        const unsigned word = __shfl_sync(active, (unsigned)led, __ffs((int)peers) - 1);
        return ef_request_cell_(u, ef_fold_(u, word, requests, rank), own);
    }
#endif
    return ef_device_alone_(u, p, x);
}

EF_DEVICE_ uint64_t ef_device_default_(ef_update_ u, void *p, uint64_t x) {
    return ef_cell_width_(u) < 32 ? ef_device_coalesced_(u, p, x) : ef_device_alone_(u, p, x);
}
#endif

#endif
