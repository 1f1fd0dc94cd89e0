/* everyfloat::f16 and everyfloat::bf16: C++ value types over the C functions. An integer operand
 * of an operator is exact, so a result is rounded once. */
#ifndef EVERYFLOAT_EVERYFLOAT_HPP
#define EVERYFLOAT_EVERYFLOAT_HPP

#include "everyfloat.h"
#include "mixed.h"

#include <complex>
#include <functional>
#include <limits>
#include <ostream>
#include <type_traits>

#ifdef __CUDACC__
#define EF_MEMBER_ __host__ __device__
#else
#define EF_MEMBER_
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses,misc-non-private-member-variables-in-classes) */
#define EF_IF_INTEGER_                                                                             \
    template <class I, std::enable_if_t<std::is_integral<I>::value && sizeof(I) <= 8, int> = 0>

/* Inlining is what lets a constant integer pick its path at compile time. */
#define EF_INTEGER_OPERATOR_ EF_IF_INTEGER_ EF_MEMBER_ __attribute__((always_inline))

/* Calls a routine of mixed.h on the value `x` and the integer `n`, whose type is I. */
#define EF_MIXED_(T, routine)                                                                      \
    ef_##routine##_(ef_##T##_layout_(), x.value.bits,                                              \
                    std::is_signed<I>::value ? ef_exact_signed_((int64_t)n)                        \
                                             : ef_exact_unsigned_((uint64_t)n))

#define EF_OPERATOR_(T, symbol, name, integer_last, integer_first)                                 \
    friend EF_MEMBER_ T operator symbol(T x, T y) {                                                \
        return ef_##T##_##name(x.value, y.value);                                                  \
    }                                                                                              \
    EF_INTEGER_OPERATOR_ friend T operator symbol(T x, I n) {                                      \
        return ef_##T##_from_bits(EF_MIXED_(T, integer_last));                                     \
    }                                                                                              \
    EF_INTEGER_OPERATOR_ friend T operator symbol(I n, T x) {                                      \
        return ef_##T##_from_bits(EF_MIXED_(T, integer_first));                                    \
    }                                                                                              \
    EF_MEMBER_ T &operator symbol##=(T y) {                                                        \
        return *this = *this symbol y;                                                             \
    }                                                                                              \
    EF_INTEGER_OPERATOR_ T &operator symbol##=(I n) {                                              \
        return *this = *this symbol n;                                                             \
    }

/* A NaN compares with an integer as it does with itself. */
#define EF_COMPARISON_(T, symbol, name)                                                            \
    friend EF_MEMBER_ bool operator symbol(T x, T y) {                                             \
        return ef_##T##_##name(x.value, y.value);                                                  \
    }                                                                                              \
    EF_INTEGER_OPERATOR_ friend bool operator symbol(T x, I n) {                                   \
        return ef_##T##_isnan(x.value) ? x symbol x : EF_MIXED_(T, order) symbol 0;                \
    }                                                                                              \
    EF_INTEGER_OPERATOR_ friend bool operator symbol(I n, T x) {                                   \
        return ef_##T##_isnan(x.value) ? x symbol x : 0 symbol EF_MIXED_(T, order);                \
    }

#define EF_STEP_(T, symbol, name)                                                                  \
    EF_MEMBER_ T &operator symbol() {                                                              \
        return *this = ef_##T##_##name(value);                                                     \
    }                                                                                              \
    EF_MEMBER_ T operator symbol(int) {                                                            \
        const T old = *this;                                                                       \
        symbol *this;                                                                              \
        return old;                                                                                \
    }

/* The C function for an integer of I's size; `sign` is i or u. */
#define EF_SIZED_(T, sign)                                                                         \
    (sizeof(I) == 1   ? (I)ef_##T##_to_##sign##8(value)                                            \
     : sizeof(I) == 2 ? (I)ef_##T##_to_##sign##16(value)                                           \
     : sizeof(I) == 4 ? (I)ef_##T##_to_##sign##32(value)                                           \
                      : (I)ef_##T##_to_##sign##64(value))

#define EF_CLASS_(T, Other)                                                                        \
    struct T {                                                                                     \
        ef_##T value;                                                                              \
                                                                                                   \
        T() = default;                                                                             \
        EF_MEMBER_ constexpr T(ef_##T x) : value(x) {                                              \
        }                                                                                          \
        EF_MEMBER_ explicit T(ef_##Other x) : value(ef_##Other##_to_##T(x)) {                      \
        }                                                                                          \
        EF_MEMBER_ explicit T(float x) : value(ef_f32_to_##T(x)) {                                 \
        }                                                                                          \
        EF_MEMBER_ explicit T(double x) : value(ef_f64_to_##T(x)) {                                \
        }                                                                                          \
        template <class F> explicit T(const std::complex<F> &x) : T(x.real()) {                    \
        }                                                                                          \
        EF_IF_INTEGER_ EF_MEMBER_ T(I x)                                                           \
            : value(std::is_signed<I>::value ? ef_i64_to_##T((int64_t)x)                           \
                                             : ef_u64_to_##T((uint64_t)x)) {                       \
        }                                                                                          \
                                                                                                   \
        EF_MEMBER_ constexpr operator ef_##T() const {                                             \
            return value;                                                                          \
        }                                                                                          \
        EF_MEMBER_ explicit operator float() const {                                               \
            return ef_##T##_to_f32(value);                                                         \
        }                                                                                          \
        EF_MEMBER_ explicit operator double() const {                                              \
            return ef_##T##_to_f64(value);                                                         \
        }                                                                                          \
        EF_MEMBER_ explicit operator bool() const {                                                \
            return ef_##T##_to_bool(value);                                                        \
        }                                                                                          \
        explicit operator std::complex<float>() const {                                            \
            return ef_##T##_to_f32(value);                                                         \
        }                                                                                          \
        explicit operator std::complex<double>() const {                                           \
            return ef_##T##_to_f64(value);                                                         \
        }                                                                                          \
        EF_IF_INTEGER_ EF_MEMBER_ explicit operator I() const {                                    \
            return std::is_signed<I>::value ? EF_SIZED_(T, i) : EF_SIZED_(T, u);                   \
        }                                                                                          \
                                                                                                   \
        EF_MEMBER_ T operator+() const {                                                           \
            return *this;                                                                          \
        }                                                                                          \
        EF_MEMBER_ T operator-() const {                                                           \
            return ef_##T##_neg(value);                                                            \
        }                                                                                          \
        EF_OPERATOR_(T, +, add, plus_integer, plus_integer)                                        \
        EF_OPERATOR_(T, -, sub, minus_integer, integer_minus)                                      \
        EF_OPERATOR_(T, *, mul, times_integer, times_integer)                                      \
        EF_OPERATOR_(T, /, div, over_integer, integer_over)                                        \
        EF_STEP_(T, ++, inc)                                                                       \
        EF_STEP_(T, --, dec)                                                                       \
        EF_COMPARISON_(T, ==, eq)                                                                  \
        EF_COMPARISON_(T, !=, ne)                                                                  \
        EF_COMPARISON_(T, <, lt)                                                                   \
        EF_COMPARISON_(T, <=, le)                                                                  \
        EF_COMPARISON_(T, >, gt)                                                                   \
        EF_COMPARISON_(T, >=, ge)                                                                  \
                                                                                                   \
        friend std::ostream &operator<<(std::ostream &stream, T x) {                               \
            char text[EF_TEXT_SIZE];                                                               \
            ef_##T##_print(text, sizeof text, x.value);                                            \
            return stream << text;                                                                 \
        }                                                                                          \
    };

namespace everyfloat {
EF_CLASS_(f16, bf16)
EF_CLASS_(bf16, f16)
} // namespace everyfloat

#define EF_LIMIT_(T, name, x)                                                                      \
    static EF_MEMBER_ constexpr everyfloat::T name() noexcept {                                    \
        return x;                                                                                  \
    }

/* The rest of the limits are as for float. */
#define EF_STANDARD_(T, precision, kept, needed, least, least10, most, most10, half)               \
    template <> struct hash<everyfloat::T> {                                                       \
        size_t operator()(everyfloat::T x) const noexcept {                                        \
            return ef_##T##_hash(x);                                                               \
        }                                                                                          \
    };                                                                                             \
    template <> struct numeric_limits<everyfloat::T> : numeric_limits<float> {                     \
        static constexpr bool is_iec559 = (precision) == 11;                                       \
        static constexpr int digits = precision, digits10 = kept, max_digits10 = needed;           \
        static constexpr int min_exponent = least, min_exponent10 = least10;                       \
        static constexpr int max_exponent = most, max_exponent10 = most10;                         \
        EF_LIMIT_(T, min, ef_##T##_min_normal())                                                   \
        EF_LIMIT_(T, max, ef_##T##_largest())                                                      \
        EF_LIMIT_(T, lowest, ef_##T##_from_bits(ef_##T##_largest().bits | 0x8000))                 \
        EF_LIMIT_(T, epsilon, ef_##T##_epsilon())                                                  \
        EF_LIMIT_(T, round_error, ef_##T##_from_bits(half))                                        \
        EF_LIMIT_(T, infinity, ef_##T##_infinity())                                                \
        EF_LIMIT_(T, quiet_NaN, ef_##T##_nan())                                                    \
        EF_LIMIT_(T, signaling_NaN, ef_##T##_from_bits(ef_##T##_infinity().bits | 1))              \
        EF_LIMIT_(T, denorm_min, ef_##T##_min_subnormal())                                         \
    };

namespace std {
EF_STANDARD_(f16, 11, 3, 5, -13, -4, 16, 4, 0x3800)
EF_STANDARD_(bf16, 8, 2, 4, -125, -37, 128, 38, 0x3F00)
} // namespace std
/* NOLINTEND(bugprone-macro-parentheses,misc-non-private-member-variables-in-classes) */

#endif
