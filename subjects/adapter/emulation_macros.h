/* What nvcc defines. With these alone, a host compiler can preprocess CUDA code. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_MACROS_H
#define EVERYFLOAT_ADAPTER_EMULATION_MACROS_H

#define EVERYFLOAT_EMULATED
#define EF_NO_PTX_ /* Our own library has portable code beside each piece of PTX. */

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
#define __CUDA_FP16_TYPES_EXIST__
#define __CUDA_BF16_TYPES_EXIST__
#define __device__
#define __host__
#define __global__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

#endif
