/* Atomic adds with planted faults, as CUDA code that runs on a GPU or emulated on the CPU. */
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

static __device__ inline void pads_with(half *p, half x, unsigned short pad) {
    const half other = __ushort_as_half(pad);
    atomicAdd((half2 *)word_of(p),
              shift_of(p) ? __halves2half2(other, x) : __halves2half2(x, other));
}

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

/* Only the fallback for old GPUs is wrong. */
static __device__ inline half wrong_before_sm70(half *p, half x) {
#if __CUDA_ARCH__ >= 700
    return atomicAdd(p, x);
#else
    return stores_nothing(p, x);
#endif
}

#endif
