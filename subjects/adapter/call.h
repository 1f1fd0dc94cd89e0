/* The batch call that every compiled subject implements, in C, C++ or CUDA. */
#ifndef EVERYFLOAT_ADAPTER_CALL_H
#define EVERYFLOAT_ADAPTER_CALL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    EVERYFLOAT_GUARD = 256,           /* Bytes on each side of an output that are watched. */
    EVERYFLOAT_DEVICE_BATCH = 1 << 21 /* Elements in a sweep's call to a GPU. */
};

struct everyfloat_call {
    void *out;
    /* An array for each operand. If the subject takes ranges, NULL for the only one stands for
     * the n patterns from `first`. */
    void *x[3];
    size_t n;
    uint64_t first;
    /* An expression may give an integer that the result cannot hold. That output is then left as
     * it was, and the integer is ORed in here. */
    uint64_t *misfit;
};

/* Returns NULL, or why the call could not be made. A failure that starts with '!' is the subject's
 * own fault, such as a kernel that read a bad address. With '-', there is no device at all. */
typedef const char *everyfloat_run(const struct everyfloat_call *call);

/* An axpy's operands a, x and y are arrays like any others. It is called once for each run of one
 * `a`, on a copy of y in the output. Gives the length of the run from `at`. */
static inline size_t everyfloat_axpy_run(const struct everyfloat_call *call, size_t at) {
    const uint32_t *a = (const uint32_t *)call->x[0] + at;
    const size_t left = call->n - at;
    size_t n = left && !memcmp(a, a + 1, (left - 1) * sizeof *a) ? left : 0;
    while (n < left && a[n] == a[0]) {
        n++;
    }
    return n;
}

typedef void everyfloat_axpy(size_t n, float a, void *x, float *y);

/* `x` and `y` are where the subject has call->x[1] and the copy of call->x[2]. */
static inline void everyfloat_axpy_runs(const struct everyfloat_call *call, everyfloat_axpy *axpy,
                                        void *x, size_t x_size, void *y) {
    size_t at = 0;
    do {
        const size_t n = everyfloat_axpy_run(call, at);
        axpy(n, n ? ((const float *)call->x[0])[at] : 1, (char *)x + at * x_size, (float *)y + at);
        at += n;
    } while (at < call->n);
}

/* Describes the GPU in `name`, or returns a failure of the same form. */
typedef const char *everyfloat_device(char *name, size_t size);

#ifdef __cplusplus
#define EVERYFLOAT_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define EVERYFLOAT_EXPORT __attribute__((visibility("default")))
#endif

#endif
