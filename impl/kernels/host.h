/* Sets the thread's floating-point environment to the default, and restores it. The memory clobbers
 * keep loads and stores, and therefore the arithmetic on them, between the two calls. */
#ifndef IMPL_KERNELS_HOST_H
#define IMPL_KERNELS_HOST_H

#include <stdint.h>

#if defined(__x86_64__)

/* MXCSR's rounding mode, FTZ and DAZ. The exception flags that the work raises are kept. */
static inline uint64_t swap_host(uint64_t next) {
    enum { CONTROLS = 0xE040 };
    uint32_t csr = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(csr));
    const uint32_t old = csr & CONTROLS;
    if (old != next) {
        csr ^= old ^ (uint32_t)next;
        __asm__ volatile("ldmxcsr %0" : : "m"(csr) : "memory");
    }
    return old;
}

#elif defined(__aarch64__)

/* FPCR also holds the default-NaN and alternative-half bits, which conversions obey. */
static inline uint64_t swap_host(uint64_t next) {
    uint64_t old = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(old));
    if (old != next) {
        __asm__ volatile("msr fpcr, %0" : : "r"(next) : "memory");
    }
    return old;
}

#else
#include <fenv.h>

static inline uint64_t swap_host(uint64_t next) {
    const uint64_t old = (uint64_t)(fegetround() ^ FE_TONEAREST);
    fesetround((int)next ^ FE_TONEAREST);
    return old;
}

#endif

/* Returns what leave_host needs. */
static inline uint64_t enter_host(void) {
    return swap_host(0);
}

static inline void leave_host(uint64_t saved) {
    if (saved) {
        swap_host(saved);
    }
}

#endif
