/* f32 to bf16 array functions with planted faults. */
#ifndef TESTS_FAULTS_ARRAYS_H
#define TESTS_FAULTS_ARRAYS_H

#include "values.h"

#include <signal.h>

static inline void right_array(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = right_bf16(x[i]);
    }
}

static inline void truncates_everywhere(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = bf16_truncates(x[i]);
    }
}

/* As after a 256-bit pack with no permute: the middle quarters of each 16 change places. */
static inline void swaps_lanes(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n);
    for (size_t i = 0; i + 16 <= n; i += 16) {
        right_array(out + i + 4, x + i + 8, 4);
        right_array(out + i + 8, x + i + 4, 4);
    }
}

static inline void tail_truncates(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n);
    truncates_everywhere(out + n / 8 * 8, x + n / 8 * 8, n % 8);
}

static inline void skips_tail(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n / 8 * 8);
}

/* The block before leaves the right result in that place, unless the output is poisoned. */
static inline void skips_one_store(uint16_t *out, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (bits_of(x[i]) != 0x3F802345) {
            out[i] = right_bf16(x[i]);
        }
    }
}

static inline void wrong_when_large(uint16_t *out, const float *x, size_t n) {
    (n > 10000000 ? swaps_lanes : right_array)(out, x, n);
}

/* From `from` elements up to twice that, it takes a blocked path that drops its tail. */
static inline void drops_tail_from(size_t from, uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n >= from && n < 2 * from ? n / 16 * 16 : n);
}

/* As a streaming path does that forgets the elements before its first aligned store. */
static inline void drops_head_from(size_t from, uint16_t *out, const float *x, size_t n) {
    const size_t head = n >= from ? (0 - (uintptr_t)out) % 32 / sizeof *out : 0;
    right_array(out + head, x + head, n - head);
}

static inline void writes_past_the_end(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n);
    if (n % 2) {
        out[n] = 0;
    }
}

static inline void writes_before_the_start(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n);
    if ((uintptr_t)out % 4) {
        out[-1] = 0;
    }
}

static inline void wipes_its_input(uint16_t *out, float *x, size_t n) {
    right_array(out, x, n);
    memset(x, 0, n * sizeof *x);
}

static inline void reads_past_the_end(uint16_t *out, const float *x, size_t n) {
    right_array(out, x, n);
    if (n % 2) {
        (void)*(const volatile float *)&x[n];
    }
}

/* As an aligned vector load does. */
static inline void needs_alignment(uint16_t *out, const float *x, size_t n) {
    if (n >= 4 && (uintptr_t)x % 16) {
        raise(SIGSEGV);
    }
    right_array(out, x, n);
}

#endif
