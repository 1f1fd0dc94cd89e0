/* Kernels, with planted faults. */
#ifndef TESTS_FAULTS_KERNELS_CUH
#define TESTS_FAULTS_KERNELS_CUH

#include <cuda_fp16.h>
#include <cuda_fp8.h>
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

/* MXFP8 with a warp for each block, as real kernels have. With `lanes` at 16, the planted fault is
 * a maximum over half of the block. */
static __global__ void mxfp8_kernel(uint8_t *out, uint8_t *scales, const float *x, int lanes) {
    const size_t i = (size_t)blockIdx.x * 32 + threadIdx.x;
    unsigned most = __float_as_uint(x[i]) & 0x7FFFFFFF;
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        most = max(most, __shfl_xor_sync(0xFFFFFFFF, most, distance));
    }
    const int scale =
        __shfl_sync(0xFFFFFFFF, most >= 0x7F800000 ? 255 : max((int)(most >> 23) - 8, 0), 0);
    out[i] = __nv_cvt_float_to_fp8(ldexpf(x[i], 127 - scale), __NV_SATFINITE, __NV_E4M3);
    if (threadIdx.x == 0) {
        scales[blockIdx.x] = (uint8_t)scale;
    }
}

static inline void mxfp8(uint8_t *out, uint8_t *scales, const float *x, size_t n, int lanes) {
    mxfp8_kernel<<<(unsigned)(n / 32), 32>>>(out, scales, x, lanes);
}

static __global__ void sum_kernel(float *total, const float *x, size_t n) {
    float sum = 0;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) {
        sum += x[i];
    }
    atomicAdd(total, sum);
}

/* The atomic add flushes subnormals. */
static inline float sum(const float *x, size_t n) {
    static float *total;
    if (!total) {
        cudaMallocManaged(&total, sizeof *total);
    }
    *total = 0;
    sum_kernel<<<1, 256>>>(total, x, n);
    cudaDeviceSynchronize();
    return *total;
}

/* With `fused` false, the planted fault is a product that is rounded before the add. */
static __global__ void axpy_kernel(size_t n, float a, const uint16_t *x, float *y, bool fused) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const float wide = __half2float(__ushort_as_half(x[i]));
        y[i] = fused ? fmaf(a, wide, y[i]) : __fadd_rn(__fmul_rn(a, wide), y[i]);
    }
}

static inline void axpy(size_t n, float a, const uint16_t *x, float *y, bool fused) {
    axpy_kernel<<<(unsigned)(n / 256 + 1), 256>>>(n, a, x, y, fused);
}

#endif
