/* CUDA's atomics for emulation.hpp, as they act on global memory. Each exists from the
 * __CUDA_ARCH__ that has it. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_ATOMICS_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_ATOMICS_HPP

/* In the order of EVERYFLOAT_PRIMITIVES. */
enum everyfloat_primitive {
    everyfloat_atomicCAS,
    everyfloat_atomicAdd,
    everyfloat_atomicSub,
    everyfloat_atomicExch,
    everyfloat_atomicAnd,
    everyfloat_atomicOr,
    everyfloat_atomicXor,
    everyfloat_atomicMin,
    everyfloat_atomicMax
};

/* While this lasts, the harness sees one access, and lets no other thread in. */
struct everyfloat_indivisible {
    everyfloat_indivisible(everyfloat_primitive primitive, const void *p, size_t size,
                           const char *caller) {
        everyfloat_emulated_begin(primitive, p, size, caller);
    }

    ~everyfloat_indivisible() {
        everyfloat_emulated_end();
    }
};

/* The global-memory f32 add flushes its operands and its result. */
inline float everyfloat_flush(float x) {
    return std::fabs(x) < FLT_MIN ? std::copysign(0.0F, x) : x;
}

/* Defines `T name(T *p, T x)`, which stores `next`, an expression in `old` and x. */
#define EVERYFLOAT_UPDATE(name, T, Bits, next)                                                     \
    inline T name(T *p, T x, const char *caller = __builtin_FILE()) {                              \
        const everyfloat_indivisible step(everyfloat_##name, p, sizeof *p, caller);                \
        Bits bits = __atomic_load_n((Bits *)p, __ATOMIC_SEQ_CST);                                  \
        for (;;) {                                                                                 \
            const T old = everyfloat_cast<T>(bits);                                                \
            if (__atomic_compare_exchange_n((Bits *)p, &bits, everyfloat_cast<Bits>((T)(next)),    \
                                            false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {          \
                return old;                                                                        \
            }                                                                                      \
        }                                                                                          \
    }

#define EVERYFLOAT_CAS(T)                                                                          \
    inline T atomicCAS(T *p, T expected, T desired) {                                              \
        const everyfloat_indivisible step(everyfloat_atomicCAS, p, sizeof *p, "");                 \
        return __sync_val_compare_and_swap(p, expected, desired);                                  \
    }

#define EVERYFLOAT_INTEGER_ATOMICS(T, Bits)                                                        \
    EVERYFLOAT_CAS(T)                                                                              \
    EVERYFLOAT_UPDATE(atomicAdd, T, Bits, (Bits)old + (Bits)x)                                     \
    EVERYFLOAT_UPDATE(atomicExch, T, Bits, x)                                                      \
    EVERYFLOAT_UPDATE(atomicAnd, T, Bits, old &x)                                                  \
    EVERYFLOAT_UPDATE(atomicOr, T, Bits, old | x)                                                  \
    EVERYFLOAT_UPDATE(atomicXor, T, Bits, old ^ x)                                                 \
    EVERYFLOAT_UPDATE(atomicMin, T, Bits, x < old ? x : old)                                       \
    EVERYFLOAT_UPDATE(atomicMax, T, Bits, x > old ? x : old)

EVERYFLOAT_INTEGER_ATOMICS(int, uint32_t)
EVERYFLOAT_INTEGER_ATOMICS(unsigned, uint32_t)
EVERYFLOAT_INTEGER_ATOMICS(unsigned long long, uint64_t)
EVERYFLOAT_UPDATE(atomicMin, long long, uint64_t, x < old ? x : old)
EVERYFLOAT_UPDATE(atomicMax, long long, uint64_t, x > old ? x : old)
EVERYFLOAT_UPDATE(atomicSub, int, uint32_t, (unsigned)old - (unsigned)x)
EVERYFLOAT_UPDATE(atomicSub, unsigned, uint32_t, old - x)
EVERYFLOAT_UPDATE(atomicExch, float, uint32_t, x)
EVERYFLOAT_UPDATE(atomicAdd, float, uint32_t,
                  everyfloat_flush(__fadd_rn(everyfloat_flush(old), everyfloat_flush(x))))
/* There is no _block form: the harness's threads are not one block. */
#if __CUDA_ARCH__ >= 600
#define atomicAdd_system atomicAdd
#define atomicCAS_system atomicCAS
EVERYFLOAT_UPDATE(atomicAdd, double, uint64_t,
                  x != x       ? x
                  : old != old ? old
                               : old + x) /* Quiets no NaN. */
EVERYFLOAT_UPDATE(atomicAdd, __half2, uint32_t, old + x)
#endif
#if __CUDA_ARCH__ >= 700
EVERYFLOAT_CAS(unsigned short)
EVERYFLOAT_UPDATE(atomicAdd, __half, uint16_t, old + x)
EVERYFLOAT_UPDATE(atomicAdd, __nv_bfloat16, uint16_t, old + x)
EVERYFLOAT_UPDATE(atomicAdd, __nv_bfloat162, uint32_t, old + x)
#endif

#endif
