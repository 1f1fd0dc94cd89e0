/* The batch call that every compiled subject implements, in C, C++ or CUDA. */
#ifndef EVERYFLOAT_ADAPTER_CALL_H
#define EVERYFLOAT_ADAPTER_CALL_H

#include <stddef.h>
#include <stdint.h>

enum {
    EVERYFLOAT_GUARD = 256,           /* Bytes on each side of an output that are watched. */
    EVERYFLOAT_DEVICE_BATCH = 1 << 21 /* Elements in a sweep's call to a GPU. */
};

struct everyfloat_call {
    void *out;
    void *x; /* NULL stands for the n patterns from `first`, if the subject takes ranges. */
    size_t n;
    uint64_t first;
};

/* Returns NULL, or why the call could not be made. A failure that starts with '!' is the subject's
 * own fault, such as a kernel that read a bad address. With '-', there is no device at all. */
typedef const char *everyfloat_run(const struct everyfloat_call *call);

#define EVERYFLOAT_SPILLED                                                                         \
    "the expression gave an integer with bits set beyond the result's size. If only the low "      \
    "bits are meant, cast it to an unsigned type of that size"

/* Describes the GPU in `name`, or returns a failure of the same form. */
typedef const char *everyfloat_device(char *name, size_t size);

#ifdef __cplusplus
#define EVERYFLOAT_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define EVERYFLOAT_EXPORT __attribute__((visibility("default")))
#endif

#endif
