/* Finds the paths that this CPU has, and sends the array functions down the best one. */
#include <everyfloat/array.h>

#include <stdatomic.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

extern const ef_kernels ef_portable_, ef_f16c_, ef_avx2_, ef_avx512_, ef_neon_;

#ifdef __x86_64__
/* Older Clang has no name for F16C in __builtin_cpu_supports. */
static bool has_f16c(void) {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           (ecx & bit_F16C);
}
#endif

const ef_kernels *ef_path_kernels(ef_path path) {
    switch (path) {
    case EF_PATH_PORTABLE:
        return &ef_portable_;
#if defined(__x86_64__)
    case EF_PATH_F16C:
        return has_f16c() ? &ef_f16c_ : NULL;
    case EF_PATH_AVX2:
        return has_f16c() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")
                   ? &ef_avx2_
                   : NULL;
    case EF_PATH_AVX512:
        return has_f16c() && __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512vl")
                   ? &ef_avx512_
                   : NULL;
#elif defined(__aarch64__)
    case EF_PATH_NEON:
        return &ef_neon_;
#endif
    default:
        return NULL;
    }
}

ef_path ef_path_best(void) {
    int path = EF_PATH_COUNT - 1;
    while (!ef_path_kernels((ef_path)path)) {
        path--;
    }
    return (ef_path)path;
}

const char *ef_path_name(ef_path path) {
    static const char *const names[EF_PATH_COUNT] = {"portable", "f16c", "avx2", "avx512", "neon"};
    return (unsigned)path < EF_PATH_COUNT ? names[path] : NULL;
}

/* Threads that race here all store the same pointer. */
static const ef_kernels *best(void) {
    static const ef_kernels *_Atomic chosen;
    const ef_kernels *kernels = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (!kernels) {
        kernels = ef_path_kernels(ef_path_best());
        atomic_store_explicit(&chosen, kernels, memory_order_relaxed);
    }
    return kernels;
}

#define DISPATCH(name, Out, In)                                                                    \
    void ef_##name##_array(Out out[], const In *x, size_t n) {                                     \
        best()->name(out, x, n);                                                                   \
    }

#define DISPATCHES(T, Bits, exponent, mantissa, family)                                            \
    DISPATCH(f32_to_##T, ef_##T, float)                                                            \
    DISPATCH(f32_to_##T##_sat, ef_##T, float)                                                      \
    DISPATCH(T##_to_f32, float, ef_##T)

EF_FORMATS_(DISPATCHES)

#define DISPATCH_AXPY(T, Type)                                                                     \
    void ef_##T##_axpy(size_t n, float a, const Type *x, float *y) {                               \
        best()->T##_axpy(n, a, x, y);                                                              \
    }

EF_AXPYS_(DISPATCH_AXPY)

#define DISPATCH_ROW(name, parameters, arguments)                                                  \
    void ef_##name##_array parameters {                                                            \
        best()->name arguments;                                                                    \
    }

EF_QUANTISERS_(DISPATCH_ROW)
EF_ARRAY_ARITHMETIC_(DISPATCH_ROW)
