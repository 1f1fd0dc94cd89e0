/* The library's device code, compiled into kernels for the harness to check. */
#include "cuda_sweep.cuh"
#include "subjects/adapter/launch.cuh"
#include "subjects/library/forms.h"

DEVICE_FORMS(ADDER)

template <size_t size> struct sized;
template <> struct sized<1> { typedef uint8_t bits; };
template <> struct sized<2> { typedef uint16_t bits; };
template <> struct sized<4> { typedef uint32_t bits; };
template <> struct sized<8> { typedef uint64_t bits; };
#define BITS(Type) sized<sizeof(Type)>::bits

#define SCALAR(op, In, Out, operands)                                                              \
    EVERYFLOAT_BODY BITS(Out) op(const BITS(In) * input, uint64_t * misfit) {                      \
        *misfit = 0;                                                                               \
        In x[operands];                                                                            \
        BITS(Out) bits;                                                                            \
        memcpy(x, input, sizeof x);                                                                \
        const Out result = ef_##op(OPERANDS_##operands(x[0], x[1], x[2]));                         \
        memcpy(&bits, &result, sizeof bits);                                                       \
        return bits;                                                                               \
    }

#define SCALARS(T, Bits, exponent, mantissa, family) BOTH_WAYS(SCALAR, T)
EF_FORMATS_(SCALARS)
CASTS(SCALAR)
ARITHMETIC(SCALAR)

#define ATOMIC_ROW(T, Type, Bits, form) {true, NULL, NULL, everyfloat_cuda_launch<T##form##_adder>},
#define ROW(op, In, Out, operands) everyfloat_cuda_scalar<BITS(In), BITS(Out), op, operands, false>,
#define ROWS(T, Bits, exponent, mantissa, family) BOTH_WAYS(ROW, T)

const struct device_library *device_library(void) {
    static const everyfloat_atomic atomics[] = {DEVICE_FORMS(ATOMIC_ROW)};
    static everyfloat_run *const scalars[] = {EF_FORMATS_(ROWS) CASTS(ROW) ARITHMETIC(ROW)};
    static const struct device_library library = {everyfloat_cuda_device, atomics, scalars};
    return &library;
}
