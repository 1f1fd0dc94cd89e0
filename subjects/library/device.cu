/* The library's device code, compiled into kernels for the harness to check. */
#include "cuda_sweep.cuh"
#include "subjects/adapter/launch.cuh"
#include "subjects/library/device.h"
#include "subjects/library/wrappers.h"

/* bits_of<Type> is the unsigned integer of the same size. */
template <size_t size> struct sized;
template <> struct sized<1> { typedef uint8_t bits; };
template <> struct sized<2> { typedef uint16_t bits; };
template <> struct sized<4> { typedef uint32_t bits; };
template <> struct sized<8> { typedef uint64_t bits; };
template <class Type> using bits_of = typename sized<sizeof(Type)>::bits;

/* Defines FUNCTION_on_bits, which a kernel calls for each element. */
#define DEFINE_SCALAR(function, In, Out, operands)                                                 \
    EVERYFLOAT_BODY bits_of<Out> function##_on_bits(const bits_of<In> *input,                      \
                                                    everyfloat_constants, uint64_t *misfit) {      \
        *misfit = 0;                                                                               \
        In x[operands];                                                                            \
        bits_of<Out> bits;                                                                         \
        memcpy(x, input, sizeof x);                                                                \
        const Out result = ef_##function(OPERANDS_##operands(x[0], x[1], x[2]));                   \
        memcpy(&bits, &result, sizeof bits);                                                       \
        return bits;                                                                               \
    }
#define DEFINE_FORMAT(T, ...) FORMAT_CONVERSIONS(T, DEFINE_SCALAR, SKIP_ROW, SKIP_ROW, SKIP_ROW)

EF_FORMATS_(DEFINE_FORMAT)
CASTS(DEFINE_SCALAR)
ARITHMETIC(DEFINE_SCALAR)
ATOMICS(DEFINE_UPDATER)
DEVICE_ATOMICS(DEFINE_UPDATER)

/* A scaled conversion has one constant, or two. A block format has scales, and perhaps a constant.
 */
static everyfloat_signature quantiser_signature(size_t block, bool quantises) {
    const everyfloat_operand x = {EVERYFLOAT_ELEMENT, quantises ? sizeof(float) : 1};
    const everyfloat_operand constant = {EVERYFLOAT_CONSTANT, sizeof(float)};
    const everyfloat_operand scales = {EVERYFLOAT_SCALES, 1};
    return {quantises ? 1 : sizeof(float),
            3,
            {x, block > 1 ? scales : constant, constant},
            block > 1 ? block : 0};
}

/* Each thread takes one value, or one block. */
#define DEFINE_QUANTISER(row, operation, variant, block, step, arguments)                          \
    static __global__ void row##_kernel(quantiser_call c, size_t steps) {                          \
        const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;                            \
        if (i < steps) {                                                                           \
            step;                                                                                  \
        }                                                                                          \
    }                                                                                              \
    static void row##_launch(void *out, void *const *x, size_t n) {                                \
        const size_t steps = n / (block);                                                          \
        row##_kernel<<<(unsigned)(steps / 128 + 1), 128, 0, cudaStreamPerThread>>>(                \
            quantiser_call_of(out, x, n, block), steps);                                           \
    }                                                                                              \
    static const char *row##_on_device(const everyfloat_call *call) {                              \
        const everyfloat_signature signature = quantiser_signature(block, #operation[0] == 'f');   \
        return everyfloat_cuda_array(call, &signature, row##_launch);                              \
    }

QUANTISERS(DEFINE_QUANTISER)

#define SET_QUANTISER(row, ...) library->row##_run = row##_on_device;
#define SET_SCALAR(function, In, Out, operands)                                                    \
    library->function##_run =                                                                      \
        everyfloat_cuda_scalar<bits_of<In>, bits_of<Out>, function##_on_bits, operands, false>;
#define SET_FORMAT(T, ...) FORMAT_CONVERSIONS(T, SET_SCALAR, SKIP_ROW, SKIP_ROW, SKIP_ROW)
#define SET_ATOMIC(function, ...)                                                                  \
    library->function##_subject.returns_old = true;                                                \
    library->function##_subject.launch = everyfloat_cuda_launch<function##_updater>;

void device_library_fill(struct device_library *library) {
    *library = {};
    library->probe = everyfloat_cuda_device;
    EF_FORMATS_(SET_FORMAT)
    CASTS(SET_SCALAR)
    ARITHMETIC(SET_SCALAR)
    QUANTISERS(SET_QUANTISER)
    ATOMICS(SET_ATOMIC)
    DEVICE_ATOMICS(SET_ATOMIC)
}
