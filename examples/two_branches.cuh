// An atomic add whose fallback for older GPUs is not atomic.
#include <cuda_fp16.h>

static __device__ inline half add(half *p, half x) {
#if __CUDA_ARCH__ >= 700
    unsigned short *cell = (unsigned short *)p;
    unsigned short seen = *cell;
    unsigned short old;
    do {
        old = seen;
        seen = atomicCAS(cell, old, __half_as_ushort(__hadd(__ushort_as_half(old), x)));
    } while (seen != old);
    return __ushort_as_half(old);
#else
    const half old = *p;
    *p = __float2half(__half2float(old) + __half2float(x));
    return old;
#endif
}
