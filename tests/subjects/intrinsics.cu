/* Runs every CUDA intrinsic that the emulation has, on a million inputs, and prints a digest of
 * each one's results. nvcc builds it to run the real ones, and a host compiler the emulated ones.
 * ci/gpu compares the two. With a row's text as its argument, it prints that row's
 * results instead. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef __NVCC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
#include "subjects/adapter/emulation.hpp"

/* In the program's place: each thread is alone in its warp. */
void everyfloat_emulated_begin(int, const void *, size_t, const char *) {
}
void everyfloat_emulated_end() {
}
unsigned everyfloat_emulated_thread() {
    return 0;
}
unsigned everyfloat_emulated_active(int) {
    return 1;
}
unsigned everyfloat_emulated_share(unsigned, int, uint64_t value, uint64_t *values) {
    values[0] = value;
    return 1;
}
#endif

enum { INPUTS = 1 << 20 };

/* The operands are the top bits of a and b. An atomic's cell starts as a. */
struct Trial {
    uint64_t a, b;
    uint64_t result;
    alignas(8) unsigned char cell[8];
};

template <class T> static __device__ T top(uint64_t bits) {
    bits >>= 64 - 8 * sizeof(T);
    T value;
    memcpy((void *)&value, &bits, sizeof value);
    return value;
}

template <class T, class Function> static __device__ void perform(Trial *trial, Function function) {
    const T x = top<T>(trial->a);
    memcpy(trial->cell, (const void *)&x, sizeof x);
    const auto result = function(x, top<T>(trial->b), (T *)trial->cell);
    memcpy(&trial->result, (const void *)&result, sizeof result);
}

/* Each block is a warp of one lane, as each emulated thread is. */
template <class T, class Function> static __global__ void kernel(Trial *trials, Function function) {
    perform<T>(trials + blockIdx.x, function);
}

#ifndef EVERYFLOAT_EMULATED
static void require(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "intrinsics: %s\n", cudaGetErrorString(status));
        exit(2);
    }
}

template <class T, class Function> static void run(Trial *trials, Function function) {
    Trial *copy = nullptr;
    require(cudaMalloc(&copy, INPUTS * sizeof *copy));
    require(cudaMemcpy(copy, trials, INPUTS * sizeof *copy, cudaMemcpyDefault));
    kernel<T><<<INPUTS, 1>>>(copy, function);
    require(cudaGetLastError());
    require(cudaMemcpy(trials, copy, INPUTS * sizeof *copy, cudaMemcpyDefault));
    require(cudaFree(copy));
}
#else
template <class T, class Function> static void run(Trial *trials, Function function) {
    for (int i = 0; i < INPUTS; i++) {
        kernel<T>(trials + i, function);
    }
}
#endif

static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 29) * 0xD6E8FEB86659FD93U;
    return x ^ x >> 32;
}

/* Sixteen bits that are often special: a tie, or the top of a zero, an Inf or a NaN. */
static uint64_t field(uint64_t dice) {
    static const uint16_t specials[] = {0,      0,      0,      0,      0,      1,
                                        0x1000, 0x0080, 0x3C00, 0x7C00, 0x7E00, 0x7F80,
                                        0x7FC0, 0x7FF0, 0x7FF8, 0x7FFF};
    if (dice % 4 == 0) {
        return dice >> 48;
    }
    return specials[dice / 4 % 16] | (dice / 64 % 4 == 0 ? 0x8000 : 0);
}

static uint64_t operand(uint64_t seed) {
    const int fields = 1 + (int)(mix(seed) % 4);
    uint64_t bits = 0;
    for (int k = 0; k < fields; k++) {
        bits |= field(mix(4 * seed + k + 1)) << (48 - 16 * k);
    }
    return bits;
}

/* In the first half, the top of `a` takes every 16-bit value in turn. */
static std::vector<Trial> make_trials() {
    std::vector<Trial> trials;
    for (uint64_t i = 0; i < INPUTS; i++) {
        const uint64_t a = operand(2 * i);
        const uint64_t counted = i << 48 | (a & UINT64_MAX >> 16);
        trials.push_back({i < INPUTS / 2 ? counted : a, operand(2 * i + 1), 0, {}});
    }
    return trials;
}

static const std::vector<Trial> fresh_trials = make_trials();

template <class T, class Function>
static void row(const char *only, const char *text, Function function) {
    if (only && strcmp(only, text) != 0) {
        return;
    }
    std::vector<Trial> trials = fresh_trials;
    run<T>(trials.data(), function);
    uint64_t digest = 0;
    for (const Trial &trial : trials) {
        unsigned long long cell = 0;
        memcpy(&cell, trial.cell, sizeof cell);
        digest = mix(mix(digest + trial.result + 1) + cell);
        if (only) {
            printf("%016llX %016llX gives %llX, cell %llX\n", (unsigned long long)trial.a,
                   (unsigned long long)trial.b, (unsigned long long)trial.result, cell);
        }
    }
    printf("%016llX\t%s\n", (unsigned long long)digest, text);
}

#define ROW(T, ...)                                                                                \
    row<T>(only, #T ": " #__VA_ARGS__, [] __device__(T x, T y, T * p) { return __VA_ARGS__; });

#define ROUNDINGS(T, name)                                                                         \
    ROW(T, name##_rn(x)) ROW(T, name##_rz(x)) ROW(T, name##_ru(x)) ROW(T, name##_rd(x))

/* clang-format off */
#define HALF_ROWS(name, H, P)                                                                      \
    ROW(float, __float2##name(x)) ROW(float, H(x)) ROUNDINGS(float, __float2##name)                \
    ROW(double, __double2##name(x)) ROW(double, H(x))                                              \
    ROUNDINGS(int, __int2##name) ROUNDINGS(unsigned, __uint2##name)                                \
    ROW(float, __floats2##name##2_rn(x, y))                                                        \
    ROW(H, __##name##2float(x)) ROW(H, float(x))                                                   \
    ROW(H, __##name##_as_short(x)) ROW(H, __##name##_as_ushort(x))                                 \
    ROW(short, __short_as_##name(x)) ROW(unsigned short, __ushort_as_##name(x))                    \
    ROW(H, x + y) ROW(H, x - y) ROW(H, x * y) ROW(H, H(x += y))                                    \
    ROW(H, __hadd(x, y)) ROW(H, __hadd_rn(x, y)) ROW(H, __hsub(x, y)) ROW(H, __hmul(x, y))         \
    ROW(H, __hneg(x)) ROW(H, __heq(x, y)) ROW(H, __hne(x, y)) ROW(H, __hisnan(x))                  \
    ROW(H, __halves2##name##2(x, y)) ROW(H, make_##name##2(x, y)) ROW(H, __##name##2##name##2(x))  \
    ROW(P, x + y) ROW(P, __hadd2(x, y)) ROW(P, __low2float(x)) ROW(P, __high2float(x))             \
    ROW(P, __low2##name(x)) ROW(P, __high2##name(x))                                               \
    ROW(H, -x) ROW(H, __habs(x)) ROW(H, __hfma(x, y, x)) ROW(H, __hfma(x, x, y))                   \
    ROW(H, __hmin(x, y)) ROW(H, __hmax(x, y)) ROW(H, __hmin_nan(x, y)) ROW(H, __hmax_nan(x, y))    \
    ROW(H, __hlt(x, y)) ROW(H, __hle(x, y)) ROW(H, __hgt(x, y)) ROW(H, __hge(x, y))                \
    ROUNDINGS(H, __##name##2int) ROUNDINGS(H, __##name##2uint)                                     \
    ROW(H, atomicAdd(p, y)) ROW(P, atomicAdd(p, y))

#define INTEGER_ROWS(T)                                                                            \
    ROW(T, atomicCAS(p, y, ~y)) ROW(T, atomicAdd(p, y)) ROW(T, atomicExch(p, y))                   \
    ROW(T, atomicAnd(p, y)) ROW(T, atomicOr(p, y)) ROW(T, atomicXor(p, y))                         \
    ROW(T, atomicMin(p, y)) ROW(T, atomicMax(p, y))

int main(int count, char **arguments) {
    const char *only = count > 1 ? arguments[1] : nullptr;
    HALF_ROWS(half, __half, __half2)
    HALF_ROWS(bfloat16, __nv_bfloat16, __nv_bfloat162)
    INTEGER_ROWS(int) INTEGER_ROWS(unsigned) INTEGER_ROWS(unsigned long long)
    ROW(int, atomicSub(p, y)) ROW(unsigned, atomicSub(p, y))
    ROW(unsigned short, atomicCAS(p, y, (unsigned short)~y))
    ROW(float, atomicExch(p, y)) ROW(float, atomicAdd(p, y)) ROW(double, atomicAdd(p, y))
    ROW(float, __fadd_rn(x, y)) ROW(double, __dadd_rn(x, y))
    ROW(float, __fsub_rn(x, y)) ROW(float, __fmul_rn(x, y)) ROW(float, __fdiv_rn(x, y))
    ROW(float, __frcp_rn(x)) ROW(float, __fsqrt_rn(x)) ROW(float, __fmaf_rn(x, x, y))
    ROW(float, __saturatef(x)) ROUNDINGS(float, __float2int) ROUNDINGS(float, __float2uint)
    ROW(int, __int2float_rn(x)) ROW(unsigned, __uint2float_rn(x)) ROW(unsigned, __umulhi(x, y))
    ROW(float, fminf(x, y)) ROW(float, fmaxf(x, y)) ROW(double, fmin(x, y)) ROW(double, fmax(x, y))
    ROW(float, min(x, y)) ROW(double, max(x, y)) ROW(int, min(x, y)) ROW(unsigned, max(x, y))
    ROW(double, __double2float_rn(x)) ROW(double, __double2float_rz(x))
    ROW(long long, atomicMin(p, y)) ROW(long long, atomicMax(p, y))
    ROW(float, __float_as_int(x)) ROW(float, __float_as_uint(x))
    ROW(int, __int_as_float(x)) ROW(unsigned, __uint_as_float(x))
    ROW(double, __double_as_longlong(x)) ROW(long long, __longlong_as_double(x))
    ROW(unsigned, __popc(x)) ROW(int, __ffs(x)) ROW(int, __clz(x)) ROW(long long, __clzll(x))
    ROW(unsigned, __byte_perm(x, y, x >> 16))
    ROW(int, __activemask()) ROW(int, __ballot_sync(1, x)) ROW(int, __any_sync(1, x))
    ROW(int, __all_sync(1, x)) ROW(int, __match_any_sync(1, x)) ROW(int, __shfl_sync(1, x, 0))
    return 0;
}
/* clang-format on */
