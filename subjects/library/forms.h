/* The library's atomic adds, listed once for the CPU and the CUDA registries. */
#ifndef SUBJECTS_LIBRARY_FORMS_H
#define SUBJECTS_LIBRARY_FORMS_H

#include "subjects/adapter/atomic.h"

#include "subjects/library/operations.h"

#define NARROW_TYPES(X, form)                                                                      \
    X(i8, int8_t, 8, form)                                                                         \
    X(u8, uint8_t, 8, form)                                                                        \
    X(i16, int16_t, 16, form)                                                                      \
    X(u16, uint16_t, 16, form)                                                                     \
    X(f16, ef_f16, 16, form)                                                                       \
    X(bf16, ef_bf16, 16, form)

/* X(format, C type, bits, suffix of the function's name) */
#define DEFAULT_FORMS(X)                                                                           \
    NARROW_TYPES(X, )                                                                              \
    X(i32, int32_t, 32, )                                                                          \
    X(u32, uint32_t, 32, )                                                                         \
    X(i64, int64_t, 64, )                                                                          \
    X(u64, uint64_t, 64, )                                                                         \
    X(f32, float, 32, )                                                                            \
    X(f64, double, 64, )

#define DEVICE_FORMS(X)                                                                            \
    DEFAULT_FORMS(X) NARROW_TYPES(X, _cas) X(f64, double, 64, _cas) NARROW_TYPES(X, _coalesced)

/* An everyfloat_adder. */
#define ADDER(T, Type, Bits, form)                                                                 \
    EVERYFLOAT_BODY uint64_t T##form##_adder(void *base, size_t i, size_t n, uint64_t addend) {    \
        uint##Bits##_t bits = (uint##Bits##_t)addend;                                              \
        Type x;                                                                                    \
        (void)n;                                                                                   \
        memcpy(&x, &bits, sizeof x);                                                               \
        x = ef_##T##_atomic_add##form((Type *)base + i, x);                                        \
        memcpy(&bits, &x, sizeof bits);                                                            \
        return bits;                                                                               \
    }

#define BOTH_WAYS(X, T) X(f32_to_##T, float, ef_##T, 1) X(T##_to_f32, ef_##T, float, 1)

/* What library.cu exports: in the order of DEVICE_FORMS; and of EF_FORMATS_ both ways, CASTS and
 * ARITHMETIC. */
struct device_library {
    everyfloat_device *probe;
    const struct everyfloat_atomic *atomics;
    everyfloat_run *const *scalars;
};

EVERYFLOAT_EXPORT const struct device_library *device_library(void);

#endif
