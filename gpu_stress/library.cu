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

#define BOTH_WAYS(T, Bits, exponent, mantissa, family)                                             \
    CONVERSION(f32_to_##T, float, 32, ef_##T, Bits)                                                \
    CONVERSION(T##_to_f32, ef_##T, Bits, float, 32)

EF_FORMATS_(BOTH_WAYS)

#define ATOMIC_ROW(T, Type, Bits, form) {true, NULL, NULL, everyfloat_cuda_launch<T##form##_adder>},
#define CONVERSION_ROWS(T, Bits, exponent, mantissa, family)                                       \
    everyfloat_cuda_scalar<uint32_t, uint##Bits##_t, f32_to_##T>,                                  \
        everyfloat_cuda_scalar<uint##Bits##_t, uint32_t, T##_to_f32>,

const struct device_library *device_library(void) {
    static const everyfloat_atomic atomics[] = {DEVICE_FORMS(ATOMIC_ROW)};
    static everyfloat_run *const conversions[] = {EF_FORMATS_(CONVERSION_ROWS)};
    static const struct device_library library = {everyfloat_cuda_device, atomics, conversions};
    return &library;
}
