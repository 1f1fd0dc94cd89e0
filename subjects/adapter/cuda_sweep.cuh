/* Runs the calls of a sweep on a GPU. The results come back to be judged like any others. */
#ifndef EVERYFLOAT_ADAPTER_CUDA_SWEEP_CUH
#define EVERYFLOAT_ADAPTER_CUDA_SWEEP_CUH

#include "cuda_status.cuh"

/* The operands' arrays lie one after another in x. */
template <class X, class Out, Out scalar(const X *, everyfloat_constants, uint64_t *), int operands>
static __global__ void everyfloat_map(Out *out, const X *x, uint64_t first, size_t n,
                                      everyfloat_constants constants, uint64_t *any_misfit) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        X input[operands];
        for (int k = 0; k < operands; k++) {
            input[k] = x ? x[k * n + i] : (X)(first + i);
        }
        uint64_t misfit;
        const Out bits = scalar(input, constants, &misfit);
        if (misfit) {
            *any_misfit = misfit;
        } else {
            out[i] = bits;
        }
    }
}

/* An everyfloat_run for calls of at most EVERYFLOAT_DEVICE_BATCH elements. */
template <class X, class Out, Out scalar(const X *, everyfloat_constants, uint64_t *), int operands,
          bool may_misfit, int with_constants = operands>
static const char *everyfloat_cuda_scalar(const everyfloat_call *call) {
    static __thread everyfloat_buffer x, out;
    static __thread uint64_t *misfit;
    if (!misfit) {
        EVERYFLOAT_TRY(cudaHostAlloc(&misfit, sizeof *misfit, cudaHostAllocMapped));
    }
    *misfit = 0;
    if (!call->x[0]) {
        /* The copy back is the whole cost of a long sweep, and is quickest to pinned memory. */
        cudaPointerAttributes attributes;
        EVERYFLOAT_TRY(cudaPointerGetAttributes(&attributes, call->out));
        if (attributes.type == cudaMemoryTypeUnregistered) {
            EVERYFLOAT_TRY(cudaHostRegister(call->out, EVERYFLOAT_DEVICE_BATCH * sizeof(Out), 0));
        }
    } else {
        const size_t bytes = call->n * sizeof(X);
        EVERYFLOAT_TRY(everyfloat_reserve(&x, operands * bytes));
        for (int k = 0; k < operands; k++) {
            EVERYFLOAT_TRY(everyfloat_copy(x.memory + k * bytes, call->x[k], bytes));
        }
    }
    EVERYFLOAT_TRY(everyfloat_reserve(&out, call->n * sizeof(Out)));
    if (may_misfit) {
        EVERYFLOAT_TRY(everyfloat_copy(out.memory, call->out, call->n * sizeof(Out)));
    }
    everyfloat_map<X, Out, scalar, operands>
        <<<(unsigned)(call->n / 256 + 1), 256, 0, cudaStreamPerThread>>>(
            (Out *)out.memory, call->x[0] ? (const X *)x.memory : NULL, call->first, call->n,
            everyfloat_constants_of(call, operands, with_constants), misfit);
    EVERYFLOAT_TRY(cudaGetLastError());
    EVERYFLOAT_TRY(everyfloat_copy(call->out, out.memory, call->n * sizeof(Out)));
    EVERYFLOAT_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    *call->misfit |= *misfit;
    return NULL;
}

/* Calls host code that launches its own kernels, on device copies of the arrays. The copies keep
 * the alignment of the originals, and the output's guards travel with it. */
static inline const char *everyfloat_cuda_array(const everyfloat_call *call,
                                                const everyfloat_signature *signature,
                                                everyfloat_array_function *function) {
    static __thread everyfloat_buffer x_buffers[3], out_buffer;
    void *x[3] = {};
    for (int k = 0; k < signature->count; k++) {
        const size_t bytes = call->n * signature->operands[k].size;
        if (signature->operands[k].role == EVERYFLOAT_ELEMENT) {
            EVERYFLOAT_TRY(everyfloat_reserve(&x_buffers[k], bytes + 256));
            x[k] = x_buffers[k].memory + (uintptr_t)call->x[k] % 256;
            EVERYFLOAT_TRY(everyfloat_copy(x[k], call->x[k], bytes));
        }
    }
    /* The scales may be written too, so their guards travel with them. */
    const size_t scale_bytes =
        signature->block
            ? call->n / signature->block * signature->operands[1].size + 2 * EVERYFLOAT_GUARD
            : 0;
    if (scale_bytes) {
        EVERYFLOAT_TRY(everyfloat_reserve(&x_buffers[1], scale_bytes + 256));
        x[1] = x_buffers[1].memory + (uintptr_t)call->x[1] % 256 + EVERYFLOAT_GUARD;
        EVERYFLOAT_TRY(everyfloat_copy((char *)x[1] - EVERYFLOAT_GUARD,
                                       (char *)call->x[1] - EVERYFLOAT_GUARD, scale_bytes));
    }
    everyfloat_start_output(call, signature);
    const size_t guarded = call->n * signature->out_size + 2 * EVERYFLOAT_GUARD;
    char *host = (char *)call->out - EVERYFLOAT_GUARD;
    EVERYFLOAT_TRY(everyfloat_reserve(&out_buffer, guarded + 256));
    char *out = out_buffer.memory + (uintptr_t)host % 256;
    EVERYFLOAT_TRY(everyfloat_copy(out, host, guarded));
    EVERYFLOAT_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    everyfloat_call_runs(call, signature, function, out + EVERYFLOAT_GUARD, x);
    /* A grid sized from a length of zero is refused, which does no harm. */
    const cudaError_t launch = cudaGetLastError();
    if (launch != cudaSuccess && call->n) {
        static __thread char text[256];
        snprintf(text, sizeof text, "!could not run its kernel on %zu elements (%s)", call->n,
                 cudaGetErrorString(launch));
        return text;
    }
    EVERYFLOAT_TRY(cudaDeviceSynchronize());
    EVERYFLOAT_TRY(everyfloat_copy(host, out, guarded));
    if (scale_bytes) {
        EVERYFLOAT_TRY(everyfloat_copy((char *)call->x[1] - EVERYFLOAT_GUARD,
                                       (char *)x[1] - EVERYFLOAT_GUARD, scale_bytes));
    }
    /* The shape pass, whose lengths are seldom a power of two, looks for writes to an operand. */
    const bool is_power_of_two = (call->n & (call->n - 1)) == 0;
    for (int k = 0; k < signature->count && !is_power_of_two; k++) {
        if (signature->operands[k].role == EVERYFLOAT_ELEMENT) {
            const size_t bytes = call->n * signature->operands[k].size;
            EVERYFLOAT_TRY(everyfloat_copy(call->x[k], x[k], bytes));
        }
    }
    EVERYFLOAT_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return NULL;
}

#endif
