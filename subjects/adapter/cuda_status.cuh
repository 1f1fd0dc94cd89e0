/* Finds the GPU, checks CUDA calls, and keeps device memory for each host thread. */
#ifndef EVERYFLOAT_ADAPTER_CUDA_STATUS_CUH
#define EVERYFLOAT_ADAPTER_CUDA_STATUS_CUH

#include "call.h"

#include <cuda_runtime.h>
#include <stdio.h>

/* A failure text for call.h. The errors that only a running kernel can cause are its fault. */
static inline const char *everyfloat_cuda_failure(cudaError_t status, const char *call) {
    static __thread char text[512];
    const bool fault = status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
                       status == cudaErrorAssert || status == cudaErrorLaunchFailure ||
                       (status >= cudaErrorHardwareStackError && status <= cudaErrorInvalidPc);
    if (fault) {
        snprintf(text, sizeof text, "!faulted on the device (%s)", cudaGetErrorString(status));
    } else {
        snprintf(text, sizeof text, "%s failed: %s", call, cudaGetErrorString(status));
    }
    return text;
}

#define EVERYFLOAT_TRY(call)                                                                       \
    do {                                                                                           \
        const cudaError_t everyfloat_status = (call);                                              \
        if (everyfloat_status != cudaSuccess) {                                                    \
            return everyfloat_cuda_failure(everyfloat_status, #call);                              \
        }                                                                                          \
    } while (0)

static __global__ void everyfloat_marker() {
}

/* As everyfloat_device. The architecture is that of the code which the driver picked. */
static inline const char *everyfloat_cuda_device(char *name, size_t size) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
        return "-no CUDA device: there is no NVIDIA driver, or it is too old";
    }
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
        return "-no CUDA device: the driver lists none";
    }
    if (status != cudaSuccess) {
        return everyfloat_cuda_failure(status, "cudaGetDeviceCount");
    }
    cudaDeviceProp device;
    cudaFuncAttributes code;
    EVERYFLOAT_TRY(cudaGetDeviceProperties(&device, 0));
    EVERYFLOAT_TRY(cudaFuncGetAttributes(&code, everyfloat_marker));
    snprintf(name, size, "%.50s (sm_%d%d), code for sm_%d", device.name, device.major, device.minor,
             code.ptxVersion);
    return NULL;
}

/* Device memory that only grows. The worker's exit frees it. */
struct everyfloat_buffer {
    char *memory;
    size_t size;
};

static inline cudaError_t everyfloat_reserve(everyfloat_buffer *buffer, size_t size) {
    if (size <= buffer->size) {
        return cudaSuccess;
    }
    const cudaError_t freed = cudaFree(buffer->memory);
    *buffer = everyfloat_buffer{NULL, size};
    return freed == cudaSuccess ? cudaMalloc(&buffer->memory, size) : freed;
}

static inline cudaError_t everyfloat_copy(void *to, const void *from, size_t size) {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, cudaStreamPerThread);
}

#endif
