/* f32 to f16 on a GPU, with planted faults. */
#ifndef TESTS_FAULTS_KERNELS_CUH
#define TESTS_FAULTS_KERNELS_CUH

#include <cuda_fp16.h>
#include <stdint.h>

static __device__ inline uint16_t wrong_once(float x) {
    return __half_as_ushort(__float2half_rn(x)) ^ (__float_as_uint(x) == 0xC0490FDB);
}

static __device__ inline half traps(float x) {
    if (__float_as_uint(x) == 0x3F800123) {
        __trap();
    }
    return __float2half_rn(x);
}

static __global__ void convert_kernel(uint16_t *out, const float *x, size_t n, size_t stores) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < stores) {
        out[i] = __half_as_ushort(__float2half_rn(i < n ? x[i] : 0));
    }
}

static inline void convert(uint16_t *out, const float *x, size_t n, size_t stores) {
    convert_kernel<<<(unsigned)((stores + 255) / 256), 256>>>(out, x, n, stores);
}

#endif
