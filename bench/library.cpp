/* Times the library beside OpenBLAS, memcpy, FP16, Imath and Eigen, on one thread. The inputs are
 * normally distributed, as weights are. Arguments pick tables: scalar, axpy or memory. */
#include <Eigen/Core>
#include <Imath/half.h>
#include <cblas.h>
#include <everyfloat/everyfloat.h>
#include <fp16.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Call = std::function<void()>;
static const size_t SIZES[] = {64, size_t(1) << 16, size_t(1) << 26};
static const size_t LARGE = SIZES[2];

/* Billions of elements a second for each call: medians of turns that alternate. */
static std::vector<double> rates(size_t n, const std::vector<Call> &calls) {
    const size_t repeats = std::max<size_t>(1, (size_t(1) << 23) / n);
    std::vector<std::vector<double>> turns(calls.size());
    for (size_t turn = 0; turn < 7 * calls.size(); turn++) {
        const auto began = std::chrono::steady_clock::now();
        for (size_t i = 0; i < repeats; i++) {
            calls[turn % calls.size()]();
        }
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
        turns[turn % calls.size()].push_back(double(n * repeats) / took.count() / 1e9);
    }
    std::vector<double> medians;
    for (auto &each : turns) {
        std::sort(each.begin(), each.end());
        medians.push_back(each[each.size() / 2]);
    }
    return medians;
}

template <class T> static T *array() {
    return static_cast<T *>(memset(aligned_alloc(64, LARGE * 4), 0, LARGE * 4));
}

static float *const wide = array<float>();
static float *const sums = array<float>();
static float *const spare = array<float>();
static uint16_t *const narrow = array<uint16_t>();
static uint16_t *const other = array<uint16_t>();

template <class Out, class In, class F> static Call loop(Out *out, const In *x, size_t n, F f) {
    return [=] {
        for (size_t i = 0; i < n; i++) {
            out[i] = f(x[i]);
        }
    };
}

static void row(const char *name, const char *peer,
                const std::function<std::vector<Call>(size_t)> &make) {
    printf("| %s | %s |", name, peer);
    for (const size_t n : SIZES) {
        const auto found = rates(n, make(n));
        printf(" %.1f | %.2fx |", found[0],
               found[0] / *std::max_element(found.begin() + 1, found.end()));
    }
    printf("\n");
}

static void scalars() {
    using Eigen::numext::bit_cast;
    ef_f32_to_f16_array(reinterpret_cast<ef_f16 *>(narrow), wide, LARGE);
    row("`ef_f32_to_f16`", "best of FP16, Imath, Eigen", [](size_t n) -> std::vector<Call> {
        return {loop(other, wide, n, [](float x) { return ef_f32_to_f16(x).bits; }),
                loop(other, wide, n, [](float x) { return fp16_ieee_from_fp32_value(x); }),
                loop(other, wide, n, [](float x) { return imath_float_to_half(x); }),
                loop(other, wide, n, [](float x) { return Eigen::half(x).x; })};
    });
    row("`ef_f16_to_f32`", "the same", [](size_t n) -> std::vector<Call> {
        return {loop(spare, narrow, n, [](uint16_t x) { return ef_f16_to_f32({x}); }),
                loop(spare, narrow, n, [](uint16_t x) { return fp16_ieee_to_fp32_value(x); }),
                loop(spare, narrow, n, [](uint16_t x) { return imath_half_to_float(x); }),
                loop(spare, narrow, n, [](uint16_t x) { return float(bit_cast<Eigen::half>(x)); })};
    });
    row("`ef_f16_mul`", "Eigen", [](size_t n) -> std::vector<Call> {
        return {loop(other, narrow, n,
                     [](uint16_t x) { return ef_f16_mul({x}, {uint16_t(x ^ 85)}).bits; }),
                loop(other, narrow, n, [](uint16_t x) {
                    return (bit_cast<Eigen::half>(x) * bit_cast<Eigen::half>(uint16_t(x ^ 85))).x;
                })};
    });
    ef_f32_to_bf16_array(reinterpret_cast<ef_bf16 *>(narrow), wide, LARGE);
    row("`ef_f32_to_bf16`", "Eigen", [](size_t n) -> std::vector<Call> {
        return {loop(other, wide, n, [](float x) { return ef_f32_to_bf16(x).bits; }),
                loop(other, wide, n, [](float x) { return Eigen::bfloat16(x).value; })};
    });
    row("`ef_bf16_to_f32`", "Eigen", [](size_t n) -> std::vector<Call> {
        return {
            loop(spare, narrow, n, [](uint16_t x) { return ef_bf16_to_f32({x}); }),
            loop(spare, narrow, n, [](uint16_t x) { return float(bit_cast<Eigen::bfloat16>(x)); })};
    });
}

static void axpys() {
    const auto *halves = reinterpret_cast<ef_f16 *>(narrow);
    ef_f32_to_f16_array(reinterpret_cast<ef_f16 *>(narrow), wide, LARGE);
    row("`ef_f32_axpy`", "OpenBLAS", [](size_t n) -> std::vector<Call> {
        return {[=] { ef_f32_axpy(n, 0.1F, wide, sums); },
                [=] { cblas_saxpy(int(n), 0.1F, wide, 1, sums, 1); }};
    });
    row("`ef_f16_axpy`", "widening, then OpenBLAS", [=](size_t n) -> std::vector<Call> {
        return {[=] { ef_f16_axpy(n, 0.1F, halves, sums); },
                [=] {
                    ef_f16_to_f32_array(spare, halves, n);
                    cblas_saxpy(int(n), 0.1F, spare, 1, sums, 1);
                }};
    });
}

/* `bytes` are those read and written for each element. */
static void against_memcpy(const char *name, size_t bytes, const Call &call) {
    const auto found = rates(LARGE, {call, [] { memcpy(spare, wide, 4 * LARGE); }});
    printf("| `ef_%s` | %.1f | %.0f%% |\n", name, found[0],
           100 * found[0] * double(bytes) / (found[1] * 8));
}

static void memory() {
    printf("\n| Function, at 64 Mi | G/s | Of memcpy's bytes a second |\n|---|--:|--:|\n");
#define BOTH_WAYS(T, Bits, exponent, mantissa, family)                                             \
    against_memcpy("f32_to_" #T "_sat_array", 4 + (Bits) / 8, [] {                                 \
        ef_f32_to_##T##_sat_array(reinterpret_cast<ef_##T *>(narrow), wide, LARGE);                \
    });                                                                                            \
    against_memcpy("f32_to_" #T "_array", 4 + (Bits) / 8, [] {                                     \
        ef_f32_to_##T##_array(reinterpret_cast<ef_##T *>(narrow), wide, LARGE);                    \
    });                                                                                            \
    against_memcpy(#T "_to_f32_array", 4 + (Bits) / 8, [] {                                        \
        ef_##T##_to_f32_array(sums, reinterpret_cast<ef_##T *>(narrow), LARGE);                    \
    });
    EF_FORMATS_(BOTH_WAYS)
#define AXPY(T, Type)                                                                              \
    against_memcpy(#T "_axpy", 8 + sizeof(Type), [] {                                              \
        ef_##T##_axpy(LARGE, 0.1F, reinterpret_cast<const Type *>(wide), sums);                    \
    });
    EF_AXPYS_(AXPY)
}

int main(int argc, char **argv) {
    const auto wanted = [&](const char *name) {
        return argc == 1 || std::count(argv, argv + argc, std::string(name));
    };
    openblas_set_num_threads(1);
    std::mt19937 random(1);
    std::generate(wide, wide + LARGE, [&] { return std::normal_distribution<float>()(random); });
    printf("| Function | Peer | 64: G/s | vs peer | 64 Ki: G/s | vs peer | 64 Mi: G/s | vs peer |\n"
           "|---|---|--:|--:|--:|--:|--:|--:|\n");
    for (const auto &table :
         {std::make_pair("scalar", scalars), {"axpy", axpys}, {"memory", memory}}) {
        if (wanted(table.first)) {
            table.second();
        }
    }
}
