/* Atomics with planted faults, as CUDA code that runs on a GPU or emulated on the CPU. */
#ifndef TESTS_FAULTS_ATOMICS_CUH
#define TESTS_FAULTS_ATOMICS_CUH

#include <cuda_fp16.h>
#include <stdint.h>

static __device__ inline unsigned *word_of(void *p) {
    return (unsigned *)((uintptr_t)p & ~(uintptr_t)3);
}

static __device__ inline unsigned shift_of(const void *p) {
    return (unsigned)((uintptr_t)p & 3) * 8;
}

/* The usual loop. `next(word)` is the word to store; it returns the word that was replaced. */
template <class Next> static __device__ unsigned swap_in(unsigned *word, Next next) {
    unsigned old = *(volatile unsigned *)word;
    for (unsigned seen; (seen = atomicCAS(word, old, next(old))) != old;) {
        old = seen;
    }
    return old;
}

static __device__ inline unsigned byte_added(unsigned word, unsigned shift, uint8_t x) {
    return (word & ~(0xFFU << shift)) | (((word >> shift) + x) & 0xFF) << shift;
}

static __device__ inline uint8_t right_byte(uint8_t *p, uint8_t x) {
    const unsigned s = shift_of(p);
    return (uint8_t)(swap_in(word_of(p), [=](unsigned w) { return byte_added(w, s, x); }) >> s);
}

static __device__ inline uint8_t unmasked_sum(uint8_t *p, uint8_t x) {
    const unsigned s = shift_of(p);
    const auto next = [=](unsigned w) { return (w & ~(0xFFU << s)) | ((w >> s & 0xFF) + x) << s; };
    return (uint8_t)(swap_in(word_of(p), next) >> s);
}

static __device__ inline int8_t sign_extended(int8_t *p, int8_t x) {
    const unsigned s = shift_of(p);
    const auto next = [=](unsigned w) {
        return (w & ~(0xFFU << s)) | (unsigned)(int8_t)((int8_t)(w >> s) + x) << s;
    };
    return (int8_t)(swap_in(word_of(p), next) >> s);
}

/* `x + high ? a : b` was meant as `x + (high ? a : b)`. */
static __device__ inline uint16_t precedence_slip(uint16_t *p, uint16_t x) {
    const unsigned s = shift_of(p);
    const auto next = [=](unsigned w) {
        const unsigned sum = (x + s) ? w >> 16 : w & 0xFFFF;
        return (w & ~(0xFFFFU << s)) | (sum & 0xFFFF) << s;
    };
    return (uint16_t)(swap_in(word_of(p), next) >> s);
}

static __device__ inline half stores_nothing(half *p, half x) {
    return __hadd(*p, x);
}

template <class T> static __device__ T load_add_store(T *p, T x) {
    const T old = *(volatile T *)p;
    *(volatile T *)p = (T)(old + x);
    return old;
}

static __device__ inline half half_load_add_store(half *p, half x) {
    const half old = __ushort_as_half(*(volatile uint16_t *)p);
    *(volatile uint16_t *)p = __half_as_ushort(__hadd(old, x));
    return old;
}

static __device__ inline double compares_floats(double *p, double x) {
    double old = *(volatile double *)p;
    for (;;) {
        const double seen = __longlong_as_double((long long)atomicCAS(
            (unsigned long long *)p, (unsigned long long)__double_as_longlong(old),
            (unsigned long long)__double_as_longlong(old + x)));
        if (seen == old) {
            return old;
        }
        old = seen;
    }
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
static __device__ inline void pads_with(half *p, half x, unsigned short pad) {
    const half other = __ushort_as_half(pad);
    atomicAdd((half2 *)word_of(p),
              shift_of(p) ? __halves2half2(other, x) : __halves2half2(x, other));
}
#endif

static __device__ inline uint8_t lane_from_index(uint8_t *base, size_t i, uint8_t x) {
    return right_byte((uint8_t *)word_of(base + i) + i % 4, x);
}

static __device__ inline uint8_t returns_the_sum(uint8_t *p, uint8_t x) {
    return (uint8_t)(right_byte(p, x) + x);
}

/* The sum is stored atomically, but the old value is read apart from it. */
static __device__ inline unsigned returns_a_stale_value(unsigned *p, unsigned x) {
    const unsigned old = *(volatile unsigned *)p;
    swap_in(p, [=](unsigned w) { return w + x; });
    return old;
}

/* The new word is worked out once, and a retry stores it over the winner's. */
static __device__ inline uint8_t stale_retry(uint8_t *p, uint8_t x) {
    const unsigned next = byte_added(*(volatile unsigned *)word_of(p), shift_of(p), x);
    return (uint8_t)(swap_in(word_of(p), [=](unsigned) { return next; }) >> shift_of(p));
}

static __device__ inline unsigned gives_up(unsigned *p, unsigned x) {
    unsigned old = *(volatile unsigned *)p;
    for (int tries = 0; tries < 20; tries++) {
        const unsigned seen = atomicCAS(p, old, old + x);
        if (seen == old) {
            break;
        }
        old = seen;
    }
    return old;
}

/* The sum is of a second reading, which is right unless the cell changed and changed back. */
static __device__ inline unsigned reads_twice(unsigned *p, unsigned x) {
    for (;;) {
        const unsigned old = *(volatile unsigned *)p;
        if (atomicCAS(p, old, *(volatile unsigned *)p + x) == old) {
            return old;
        }
    }
}

/* Only a cell that holds 0 is updated with a plain store. */
static __device__ inline unsigned stores_into_zero(unsigned *p, unsigned x) {
    if (*(volatile unsigned *)p != 0) {
        return atomicAdd(p, x);
    }
    *(volatile unsigned *)p = x;
    return 0;
}

/* The same for -Inf, which a maximum usually starts from. A NaN operand is mishandled too. */
static __device__ inline float stores_into_infinity(float *p, float x, bool races) {
    if (races && *(volatile float *)p == -INFINITY) {
        *(volatile float *)p = x;
        return -INFINITY;
    }
    const auto next = [=](unsigned w) { return __uint_as_float(w) >= x ? w : __float_as_uint(x); };
    return __uint_as_float(swap_in((unsigned *)p, next));
}

/* A swap that lost to the other zero is taken to have won. */
static __device__ inline float confuses_zeros(float *p, float x) {
    unsigned old = *(volatile unsigned *)p;
    for (;;) {
        const float was = __uint_as_float(old);
        const unsigned seen = atomicCAS((unsigned *)p, old, __float_as_uint(__fadd_rn(was, x)));
        if (seen == old || __uint_as_float(seen) == was) {
            return was;
        }
        old = seen;
    }
}

static __device__ inline uint16_t forgets_to_align(uint16_t *p, uint16_t x) {
    const auto next = [=](unsigned w) { return (w & ~0xFFFFU) | ((w + x) & 0xFFFF); };
    return (uint16_t)swap_in((unsigned *)p, next);
}

static __device__ inline unsigned reads_the_next_cell(unsigned *p, unsigned x) {
    (void)*(volatile unsigned *)(p + 1);
    return swap_in(p, [=](unsigned w) { return w + x; });
}

/* The idioms for a float's maximum, and a right one. */
static __device__ inline float max_as_signed(float *p, float x) {
    return __int_as_float(atomicMax((int *)p, __float_as_int(x)));
}

static __device__ inline float max_as_unsigned(float *p, float x) {
    return __uint_as_float(atomicMax((unsigned *)p, __float_as_uint(x)));
}

static __device__ inline float max_by_sign(float *p, float x, bool is_positive) {
    return is_positive ? max_as_signed(p, x)
                       : __uint_as_float(atomicMin((unsigned *)p, __float_as_uint(x)));
}

static __device__ inline float min_by_sign(float *p, float x, bool is_positive) {
    return is_positive ? __int_as_float(atomicMin((int *)p, __float_as_int(x)))
                       : max_as_unsigned(p, x);
}

static __device__ inline float right_max(float *p, float x) {
    const auto next = [=](unsigned w) { return __float_as_uint(fmaxf(__uint_as_float(w), x)); };
    return __uint_as_float(swap_in((unsigned *)p, next));
}

static __device__ inline float max_compares_floats(float *p, float x) {
    float old = *(volatile float *)p;
    for (;;) {
        const float seen = __uint_as_float(
            atomicCAS((unsigned *)p, __float_as_uint(old), __float_as_uint(fmaxf(old, x))));
        if (seen == old) {
            return old;
        }
        old = seen;
    }
}

static __device__ inline void max_tests_then_stores(int *p, int x) {
    if (x > *(volatile int *)p) {
        atomicExch(p, x);
    }
}

static __device__ inline uint16_t right_exchange(uint16_t *p, uint16_t x) {
    const unsigned s = shift_of(p);
    const auto next = [=](unsigned w) { return (w & ~(0xFFFFU << s)) | (unsigned)x << s; };
    return (uint16_t)(swap_in(word_of(p), next) >> s);
}

/* It writes the neighbour back as it was when it was read. */
static __device__ inline uint16_t exchanges_the_word(uint16_t *p, uint16_t x) {
    const unsigned s = shift_of(p);
    const unsigned kept = *(volatile unsigned *)word_of(p) & ~(0xFFFFU << s);
    return (uint16_t)(atomicExch(word_of(p), kept | (unsigned)x << s) >> s);
}

/* With a mask of 0xFFFF, a swap that lost only in the high half is taken to have won. */
static __device__ inline unsigned adds_a_pair(unsigned *p, unsigned x, unsigned compared) {
    unsigned old = *(volatile unsigned *)p;
    for (;;) {
        const half2 sum = __hadd2(*(half2 *)&old, *(half2 *)&x);
        const unsigned seen = atomicCAS(p, old, *(const unsigned *)&sum);
        if (((seen ^ old) & compared) == 0) {
            return old;
        }
        old = seen;
    }
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
/* Each half is atomic by itself, which is all that a pair promises. */
static __device__ inline half2 adds_each_half(half2 *p, half2 x, bool crossed) {
    const half low = atomicAdd((half *)p, crossed ? x.y : x.x);
    return __halves2half2(low, atomicAdd((half *)p + 1, crossed ? x.x : x.y));
}

enum warp_fault { WARP_RIGHT, WARP_ONE_CELL, WARP_NO_PREFIX, WARP_FULL, WARP_ASKS_TWICE };

/* Lanes that add to one cell leave it to the lowest of them. */
static __device__ inline unsigned aggregated(unsigned *p, unsigned x, warp_fault fault) {
    const unsigned lane = threadIdx.x % 32;
    const unsigned active = fault == WARP_FULL ? 0xFFFFFFFF : __activemask();
    unsigned peers = __match_any_sync(active, (unsigned long long)p);
    if (fault == WARP_ONE_CELL || fault == WARP_FULL) {
        peers = active;
    }
    unsigned total = 0;
    unsigned prefix = 0;
    for (unsigned rest = peers; rest; rest &= rest - 1) {
        const unsigned from = __ffs((int)rest) - 1;
        const unsigned value = __shfl_sync(peers, x, (int)from);
        total += value;
        prefix += from < lane && fault != WARP_NO_PREFIX ? value : 0;
    }
    const unsigned leader = __ffs((int)peers) - 1;
    const unsigned old = lane == leader ? atomicAdd(p, total) : 0;
    return __shfl_sync(fault == WARP_ASKS_TWICE ? __activemask() : peers, old, (int)leader) +
           prefix;
}
#endif

/* Only the fallback for old GPUs is wrong. */
static __device__ inline half wrong_before_sm70(half *p, half x) {
#if __CUDA_ARCH__ >= 700
    return atomicAdd(p, x);
#else
    return stores_nothing(p, x);
#endif
}

#endif
