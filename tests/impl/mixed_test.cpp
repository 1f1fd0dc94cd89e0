/* The C++ operators with an integer on either side, against MPFR. The argument is how many random
 * values each integer type gets. This file does no float arithmetic, so it takes any flags. */
#include <everyfloat/everyfloat.hpp>

#include <cfenv>
#include <cstdlib>
#include <iostream>
#include <random>

#include <mpfr.h>

static long failures;
static std::mt19937_64 random_bits(1);

/* An MPFR number that holds any sum or product here exactly, and a quotient so closely that
 * rounding it again is the same as rounding once. */
class Exact {
  public:
    Exact() {
        mpfr_init2(number, 256);
    }
    Exact(const Exact &) = delete;
    ~Exact() {
        mpfr_clear(number);
    }
    mpfr_ptr get() {
        return number;
    }

  private:
    mpfr_t number;
};

template <class T> struct Format {
    static constexpr int mantissa = std::numeric_limits<T>::digits - 1;
    static constexpr int least_place = std::numeric_limits<T>::min_exponent - 1 - mantissa;
    static constexpr unsigned infinity = 0x7FFFU >> mantissa << mantissa;
    static constexpr unsigned quiet_nan = infinity | 1U << (mantissa - 1);
};

template <class T> static T from_bits(uint64_t bits) {
    return decltype(T::value){uint16_t(bits)};
}

template <class T> static void decode(mpfr_ptr exact, T x) {
    using F = Format<T>;
    const unsigned size = x.value.bits & 0x7FFFU;
    const unsigned binade = std::max(size >> F::mantissa, 1U) - 1;
    if (size > F::infinity) {
        mpfr_set_nan(exact);
    } else if (size == F::infinity) {
        mpfr_set_inf(exact, 1);
    } else {
        mpfr_set_ui_2exp(exact, size - (binade << F::mantissa), int(binade) + F::least_place,
                         MPFR_RNDN);
    }
    mpfr_setsign(exact, exact, x.value.bits >> 15, MPFR_RNDN);
}

/* Whether `got` is `exact` rounded to nearest-even. This overwrites `exact`. */
template <class T> static bool is_rounded(T got, mpfr_ptr exact) {
    using F = Format<T>;
    if (mpfr_nan_p(exact)) {
        return (got.value.bits & F::quiet_nan) == F::quiet_nan;
    }
    const uint64_t sign = mpfr_signbit(exact) ? 0x8000 : 0;
    uint64_t size = mpfr_inf_p(exact) ? F::infinity : 0;
    if (mpfr_regular_p(exact)) {
        const long place = std::max<long>(mpfr_get_exp(exact) - 1 - F::mantissa, F::least_place);
        mpfr_abs(exact, exact, MPFR_RNDN);
        mpfr_mul_2si(exact, exact, -place, MPFR_RNDN);
        size = (uint64_t(place - F::least_place) << F::mantissa) + mpfr_get_ui(exact, MPFR_RNDN);
    }
    return got.value.bits == (sign | std::min<uint64_t>(size, F::infinity));
}

template <class A, class B> static bool relations_hold(A x, B y, mpfr_ptr a, mpfr_ptr b) {
    return (x == y) == bool(mpfr_equal_p(a, b)) && (x != y) == !mpfr_equal_p(a, b) &&
           (x < y) == bool(mpfr_less_p(a, b)) && (x <= y) == bool(mpfr_lessequal_p(a, b)) &&
           (x > y) == bool(mpfr_greater_p(a, b)) && (x >= y) == bool(mpfr_greaterequal_p(a, b));
}

template <class T, class I> static void check(T x, I n) {
    static Exact value;
    static Exact integer;
    static Exact result;
    mpfr_ptr a = value.get();
    mpfr_ptr b = integer.get();
    decode(a, x);
    if (std::is_signed<I>::value) {
        mpfr_set_sj(b, intmax_t(n), MPFR_RNDN);
    } else {
        mpfr_set_uj(b, uintmax_t(n), MPFR_RNDN);
    }
    const auto expect = [x, n](const char *what, bool holds) {
        if (!holds && failures++ < 20) {
            std::cerr << what << " is wrong for x = " << x << ", n = " << +n << "\n";
        }
    };
    const struct {
        const char *what;
        T got;
        int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
        mpfr_ptr left;
        mpfr_ptr right;
    } cases[] = {
        {"x + n", x + n, mpfr_add, a, b},      {"n + x", n + x, mpfr_add, b, a},
        {"x - n", x - n, mpfr_sub, a, b},      {"n - x", n - x, mpfr_sub, b, a},
        {"x * n", x * n, mpfr_mul, a, b},      {"n * x", n * x, mpfr_mul, b, a},
        {"x / n", x / n, mpfr_div, a, b},      {"n / x", n / x, mpfr_div, b, a},
        {"x += n", T(x) += n, mpfr_add, a, b}, {"x -= n", T(x) -= n, mpfr_sub, a, b},
        {"x *= n", T(x) *= n, mpfr_mul, a, b}, {"x /= n", T(x) /= n, mpfr_div, a, b},
    };
    for (const auto &c : cases) {
        c.operation(result.get(), c.left, c.right, MPFR_RNDN);
        expect(c.what, is_rounded(c.got, result.get()));
    }
    expect("a comparison", relations_hold(x, n, a, b) && relations_hold(n, x, b, a));
}

/* Takes the integers next to `aim`, as far as the type holds them. */
template <class I, class T> static void check_near(T x, mpfr_ptr aim) {
    const uint64_t centre = mpfr_signbit(aim) ? uint64_t(mpfr_get_sj(aim, MPFR_RNDN))
                                              : uint64_t(mpfr_get_uj(aim, MPFR_RNDN));
    for (const uint64_t n : {centre - 1, centre, centre + 1}) {
        check(x, I(n));
    }
}

/* Integers that cancel x, and those that put each operation's result at or beside a midpoint. */
template <class I, class T> static void check_aimed(T x) {
    using F = Format<T>;
    Exact value;
    Exact midpoint;
    Exact aim;
    decode(value.get(), x);
    check_near<I>(x, value.get());
    const uint64_t odd = random_bits() % (2U << F::mantissa) | 2U << F::mantissa | 1;
    const long scale = long(random_bits() % (8 * sizeof(I))) - F::mantissa - 1;
    mpfr_set_ui_2exp(midpoint.get(), odd, scale, MPFR_RNDN);
    check_near<I>(x, midpoint.get());
    for (const auto undo : {mpfr_add, mpfr_sub, mpfr_mul, mpfr_div}) {
        undo(aim.get(), midpoint.get(), value.get(), MPFR_RNDN);
        check_near<I>(x, aim.get());
    }
    mpfr_set_ui_2exp(midpoint.get(), odd, -scale - 2 * F::mantissa - 2, MPFR_RNDN);
    mpfr_div(aim.get(), value.get(), midpoint.get(), MPFR_RNDN);
    check_near<I>(x, aim.get());
}

template <class T, class I> static void check_types(long count) {
    using F = Format<T>;
    using limits = std::numeric_limits<I>;
    const unsigned two_to_the_64 = T(UINT64_MAX).value.bits;
    for (const unsigned size : {0U, 1U, two_to_the_64 - (1U << F::mantissa), two_to_the_64,
                                F::infinity - 1, F::infinity, F::infinity + 1, F::quiet_nan}) {
        for (const I n : {I(0), I(1), I(-1), I(70000), limits::min(), limits::max()}) {
            check(from_bits<T>(size), n);
            check(from_bits<T>(size | 0x8000), n);
        }
    }
    for (long i = 0; i < count; i++) {
        const T x = from_bits<T>(random_bits());
        const uint64_t bits = random_bits();
        check(x, I(int64_t(bits) >> i % 64));
        check_aimed<I>(x);
    }
}

template <class... I> static void check_integers(long count) {
    (check_types<everyfloat::f16, I>(count), ...);
    (check_types<everyfloat::bf16, I>(count), ...);
}

int main(int argc, char **argv) {
    const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1000;
    for (const int mode : {FE_TONEAREST, FE_DOWNWARD}) {
        std::fesetround(mode);
        check_integers<int64_t, uint64_t>(count);
        check_integers<bool, int8_t, int>(count / 10);
    }
    using everyfloat::f16;
    const bool constants_hold = (f16(60000) / 70000).value.bits == 0x3ADB &&
                                (f16(0) * 100000U).value.bits == 0 &&
                                (-f16(1) * uint16_t(0)).value.bits == 0x8000 && f16(2048) != 2049LL;
    return failures != 0 || !constants_hold;
}
