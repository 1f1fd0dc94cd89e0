/* The library's device code, compiled into kernels for the harness to check. */
#include "cuda_sweep.cuh"
#include "gpu_stress/launch.cuh"
#include "gpu_stress/library_forms.h"

#include <everyfloat/convert.h>

DEVICE_FORMS(ADDER)

#define CONVERSION(op, X, X_BITS, Out, OUT_BITS)                                                   \
    EVERYFLOAT_BODY uint##OUT_BITS##_t op(uint##X_BITS##_t operand, unsigned *) {                  \
        X x;                                                                                       \
        uint##OUT_BITS##_t bits;                                                                   \
        memcpy(&x, &operand, sizeof x);                                                            \
        const Out result = ef_##op(x);                                                             \
        memcpy(&bits, &result, sizeof bits);                                                       \
        return bits;                                                                               \
    }

DEVICE_CONVERSIONS(CONVERSION)

#define ATOMIC_ROW(T, Type, Bits, form) {true, NULL, NULL, everyfloat_cuda_launch<T##form##_adder>},
#define CONVERSION_ROW(op, X, X_BITS, Out, OUT_BITS)                                               \
    everyfloat_cuda_scalar<uint##X_BITS##_t, uint##OUT_BITS##_t, op>,

const struct device_library *device_library(void) {
    static const everyfloat_atomic atomics[] = {DEVICE_FORMS(ATOMIC_ROW)};
    static everyfloat_run *const conversions[] = {DEVICE_CONVERSIONS(CONVERSION_ROW)};
    static const struct device_library library = {everyfloat_cuda_device, atomics, conversions};
    return &library;
}
