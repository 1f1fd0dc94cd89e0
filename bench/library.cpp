/* Times the library beside OpenBLAS, memcpy, FP16, Imath and Eigen, on one thread. The inputs are
 * normally distributed, as weights are. Arguments pick among the tables in main. */
#include "../subjects/library/operations.h"

#include <Eigen/Core>
#include <Imath/half.h>
#include <cblas.h>
#include <everyfloat/everyfloat.h>
#include <fp16.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

using Call = std::function<void()>;
static const size_t SIZES[] = {64, size_t(1) << 16, size_t(1) << 26};
static const size_t LARGE = SIZES[2];

/* Billions of elements a second for each call: medians of turns that alternate. */
static std::vector<double> rates(size_t n, const std::vector<Call> &calls, size_t work = 1 << 23) {
    const size_t repeats = std::max<size_t>(1, work / n);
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
    row("`ef_f16_add`", "Eigen", [](size_t n) -> std::vector<Call> {
        return {loop(other, narrow, n,
                     [](uint16_t x) { return ef_f16_add({x}, {uint16_t(x ^ 85)}).bits; }),
                loop(other, narrow, n, [](uint16_t x) {
                    return (bit_cast<Eigen::half>(x) + bit_cast<Eigen::half>(uint16_t(x ^ 85))).x;
                })};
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

/* Values of one format, as bits: normally distributed, and then with three in four subnormal. */
static void fill(uint16_t *out, ef_layout_ f, bool subnormal) {
    std::mt19937 random(2);
    for (size_t i = 0; i < 2 * SIZES[1]; i++) {
        const float tiny = std::ldexp(wide[i], -ef_bias_(f) - 2);
        spare[i] = subnormal && random() % 4 ? tiny : wide[i];
        out[i] = uint16_t(ef_narrow_(f, spare[i], EF_ROUND_NEAREST_EVEN, true));
    }
}

/* Each path's slowest and fastest function of one kind. `make` gives that kind's calls. */
static void kind(const char *name, std::vector<Call> (*make)(const ef_kernels *)) {
    printf("| %s |", name);
    for (int path = 0; path < EF_PATH_COUNT; path++) {
        if (const ef_kernels *kernels = ef_path_kernels(ef_path(path))) {
            const auto found = rates(SIZES[1], make(kernels));
            const auto ends = std::minmax_element(found.begin(), found.end());
            printf(" %.1f to %.1f |", *ends.first, *ends.second);
        }
    }
    printf("\n");
}

static void paths() {
    std::string rule = "\n|---|";
    printf("\n| Arrays of 64 Ki, G/s |");
    for (int path = 0; path < EF_PATH_COUNT; path++) {
        if (ef_path_kernels(ef_path(path))) {
            printf(" `%s` |", ef_path_name(ef_path(path)));
            rule += "--:|";
        }
    }
    puts(rule.c_str());
    fill(narrow, ef_f16_layout_(), true);
#define NARROWING(T, Bits, exponent, mantissa, family)                                             \
    [=] { k->f32_to_##T(reinterpret_cast<ef_##T *>(other), spare, SIZES[1]); },                    \
        [=] { k->f32_to_##T##_sat(reinterpret_cast<ef_##T *>(other), spare, SIZES[1]); },
#define WIDENING(T, Bits, exponent, mantissa, family)                                              \
    [=] { k->T##_to_f32(sums, reinterpret_cast<ef_##T *>(narrow), SIZES[1]); },
#define SCALED(T, Type)                                                                            \
    [=] { k->T##_axpy(SIZES[1], 0.1F, reinterpret_cast<const Type *>(narrow), sums); },
    kind("Narrowing", [](auto k) { return std::vector<Call>{EF_FORMATS_(NARROWING)}; });
    kind("Widening", [](auto k) { return std::vector<Call>{EF_FORMATS_(WIDENING)}; });
    std::fill_n(sums, SIZES[1], 0);
    kind("Axpy", [](auto k) { return std::vector<Call>{EF_AXPYS_(SCALED)}; });
}

/* The format in which a type's "mostly subnormal" values are subnormal. C's own types use f16. */
template <class Type> static ef_layout_ layout_of(Type) {
    return ef_f16_layout_();
}

/* Makes an operand from value i of `fill`. An integer takes the bits of the narrow value. */
template <class Type> static void set_operand(Type *x, size_t i) {
    *x = std::is_integral<Type>::value ? Type(narrow[i]) : Type(spare[i]);
}

#define FORMAT_OVERLOADS(T, ...)                                                                   \
    static ef_layout_ layout_of(ef_##T) {                                                          \
        return ef_##T##_layout_();                                                                 \
    }                                                                                              \
    static void set_operand(ef_##T *x, size_t i) {                                                 \
        *x = ef_f32_to_##T##_sat(spare[i]);                                                        \
    }
EF_FORMATS_(FORMAT_OVERLOADS)

static void set_operand(ef_e8m0 *x, size_t i) {
    *x = ef_f32_to_e8m0(spare[i]);
}

template <class Pair> static void set_pair(Pair *pair, size_t i) {
    set_operand(&pair->x, i);
    set_operand(&pair->y, i + 1);
}

static void set_operand(ef_f16x2 *x, size_t i) {
    set_pair(x, i);
}

static void set_operand(ef_bf16x2 *x, size_t i) {
    set_pair(x, i);
}

static const size_t CALLS = 4096;

/* One row of the table of scalar functions. `prepare` makes the operands after each `fill`. */
static void scalar_row(const char *name, ef_layout_ f, const Call &prepare, const Call &calls) {
    printf("| `%s` |", name);
    for (const bool subnormal : {false, true}) {
        fill(narrow, f, subnormal);
        if (strstr(name, "_sqrt")) { /* A negative operand would time only the path to NaN. */
            std::transform(spare, spare + CALLS, spare, [](float x) { return std::fabs(x); });
        }
        prepare();
        std::fill_n(sums, 2, 0); /* The cell of the atomic adds, of up to 8 bytes. */
        printf(" %.1f |", 1 / rates(CALLS, {calls}, 1 << 17)[0]);
    }
    printf("\n");
}

/* Times `use`, which takes a pointer to three operands of type In and returns an Out. */
template <class In, class Out, class Use> static void time_scalar(const char *name, Use use) {
    static In x[CALLS + 2];
    static Out results[CALLS];
    const ef_layout_ f = std::is_arithmetic<In>::value ? layout_of(Out{}) : layout_of(In{});
    const auto prepare = [] {
        for (size_t i = 0; i < CALLS + 2; i++) {
            set_operand(&x[i], i);
        }
    };
    scalar_row(name, f, prepare, [=] {
        for (size_t i = 0; i < CALLS; i++) {
            results[i] = use(&x[i]);
        }
        __asm__ volatile(""
                         :
                         : "r"(results)
                         : "memory"); /* Keeps the results from being dropped. */
    });
}

#define TIME(name, In, Out, call) time_scalar<In, Out>(name, [](const In *x) { return call; });
#define TIME_SCALAR(function, In, Out, operands)                                                   \
    TIME("ef_" #function, In, Out, ef_##function(OPERANDS_##operands(x[0], x[1], x[2])))
#define TIME_ROUNDED(function, Out, mode)                                                          \
    TIME("ef_" #function "_round, " #mode, float, Out, ef_##function##_round(*x, EF_ROUND_##mode))
#define TIME_SATURATING(function, Out) TIME_SCALAR(function##_sat, float, Out, 1)
#define TIME_FORMAT(T, ...)                                                                        \
    FORMAT_CONVERSIONS(T, TIME_SCALAR, TIME_ROUNDED, SKIP_ROW, TIME_SATURATING)
#define TIME_ATOMIC(function, Type, Bits)                                                          \
    TIME("ef_" #function, Type, Type, ef_##function(reinterpret_cast<Type *>(sums), *x))

static void functions() {
    printf("\n| Scalar function | ns | ns, mostly subnormal |\n|---|--:|--:|\n");
    EF_FORMATS_(TIME_FORMAT)
    CASTS(TIME_SCALAR)
    ARITHMETIC(TIME_SCALAR)
    ATOMICS(TIME_ATOMIC)

    /* These have no check in `everyfloat verify`, and so no row in operations.h. */
    static char text[EF_TEXT_SIZE];
    TIME("ef_f16_hash", ef_f16, uint64_t, ef_f16_hash(*x))
    TIME("ef_f16_print", ef_f16, size_t, ef_f16_print(text, sizeof text, *x))
    TIME("ef_bf16_print", ef_bf16, size_t, ef_bf16_print(text, sizeof text, *x))
    TIME("ef_f16_parse", ef_f16, ef_f16, ef_f16_parse(x->bits & 1 ? "0.3333" : "-6.1e-05", nullptr))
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
    for (const auto &table : {std::make_pair("scalar", scalars),
                              {"axpy", axpys},
                              {"memory", memory},
                              {"paths", paths},
                              {"functions", functions}}) {
        if (wanted(table.first)) {
            table.second();
        }
    }
}
