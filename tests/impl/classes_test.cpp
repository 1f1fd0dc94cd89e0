/* The C++ header: each operator reaches the C function of its meaning, for every pattern. */
#include <everyfloat/everyfloat.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <unordered_set>

static int failures;

#define EXPECT(holds)                                                                              \
    ((holds) ? (void)0 : (void)(failures++ < 20 && std::cerr << __LINE__ << ": " #holds "\n"))

template <class T> static bool same(T x, T y) {
    return x.value.bits == y.value.bits || (x != x && y != y); // NOLINT(misc-redundant-expression)
}

/* The six comparisons as one number. */
template <class T> static int relations(T x, T y) {
    return (x == y) + 2 * (x != y) + 4 * (x < y) + 8 * (x <= y) + 16 * (x > y) + 32 * (x >= y);
}

/* For one operation, a double's second rounding does no harm. */
template <class T> static void check_pair(T x, T y) {
    const double a = double(x);
    const double b = double(y);
    EXPECT(same(x + y, T(a + b)) && same(x - y, T(a - b)));
    EXPECT(same(x * y, T(a * b)) && same(x / y, T(a / b)));
    EXPECT(relations(x, y) == relations(a, b));
    T z = x;
    EXPECT(same(z += y, x + y) && same(z -= y, x + y - y));
    z = x;
    EXPECT(same(z *= y, x * y) && same(z /= y, x * y / y));
}

template <class T> static void check_one(T x) {
    const double a = double(x);
    T z = x;
    EXPECT(same(z++, x) && same(z, T(a + 1)) && same(--z, x + 1 - 1));
    z = x;
    EXPECT(same(z--, x) && same(z, T(a - 1)) && same(++z, x - 1 + 1));
    EXPECT(same(-x, T(-a)) && same(+x, x) && same(T(float(x)), x));
    EXPECT(same(3 * x, T(3 * a)) && same(x / -2, T(a / -2)) && (x < 5) == (a < 5) &&
           (0 == x) == (a == 0));
    EXPECT(bool(x) == (a != 0));
    EXPECT(same(T(std::complex<double>(x)), x) && same(T(std::complex<float>(float(x), 7)), x));
    EXPECT(std::complex<float>(x).imag() == 0);
    const auto clamped = [a](double low, double high) {
        return std::isnan(a) ? 0 : std::trunc(std::fmin(std::fmax(a, low), high));
    };
    EXPECT(int8_t(x) == clamped(-128, 127) && uint16_t(x) == clamped(0, 65535));
    EXPECT(int(x) == clamped(-0x1p31, 0x1p31 - 1) && double(uint64_t(x)) == clamped(0, 0x1p64));
}

template <class T> static void check_type(const char *printed) {
    using limits = std::numeric_limits<T>;
    static_assert(sizeof(T) == 2 && std::is_trivial<T>::value, "it can live in any buffer");
    static_assert(!std::is_convertible<double, T>::value, "a float rounds only when asked to");
    static_assert(limits::is_specialized && limits::max().value.bits > 0x7B00, "it is constant");
    std::unordered_set<T> numbers;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        const T x = decltype(T::value){uint16_t(bits)};
        check_one(x);
        check_pair(x, x);
        check_pair<T>(x, decltype(T::value){uint16_t(bits * 40503)});
        if (!std::isnan(float(x))) {
            numbers.insert(x);
        }
    }
    EXPECT(numbers.size() == 2U * limits::infinity().value.bits + 1);
    EXPECT(double(limits::epsilon()) == std::ldexp(1, 1 - limits::digits));
    EXPECT(double(limits::min()) == std::ldexp(0.5, limits::min_exponent));
    EXPECT(double(limits::max()) ==
           std::ldexp(1 - double(limits::epsilon()) / 2, limits::max_exponent));
    EXPECT(limits::max_exponent10 == std::floor(std::log10(double(limits::max()))));
    EXPECT(limits::min_exponent10 == std::ceil(std::log10(double(limits::min()))));
    EXPECT(limits::lowest() == -limits::max() && double(limits::round_error()) == 0.5);
    EXPECT(limits::denorm_min() == limits::min() * limits::epsilon());
    EXPECT(std::isnan(float(limits::quiet_NaN())) && std::isnan(float(limits::signaling_NaN())));
    std::ostringstream stream;
    stream << std::setw(7) << T(1) / 3;
    EXPECT(stream.str() == printed);
}

int main() {
    using everyfloat::bf16;
    using everyfloat::f16;
    check_type<f16>(" 0.3333");
    check_type<bf16>("  0.334");
    EXPECT(bf16(f16(1027)).value.bits == 0x4480 &&
           f16(bf16(1e30)) == std::numeric_limits<f16>::infinity());
    EXPECT(bf16(0x01010001).value.bits == 0x4B81 && bf16(UINT64_MAX).value.bits == 0x5F80);
    EXPECT(f16(ef_f16_sqrt(f16(9))) == 3);
    return failures != 0;
}
