#include "oracle/fast/filter.h"

#include <math.h>
#include <mpfr.h>

/* With this declaration, GCC vectorises calls to c_NAME into calls to libmvec. */
#if defined(EVERYFLOAT_HAS_LIBMVEC) && __has_attribute(simd)
#define LIBRARY(name, ...)                                                                         \
    double c_##name(__VA_ARGS__) __asm__(#name)                                                    \
        __attribute__((simd("notinbranch"), const, nothrow));
#else
#define LIBRARY(name, ...) static double (*const c_##name)(__VA_ARGS__) = name;
#endif

/* clang-format off */
#define UNARY(X)                                                                                   \
    X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) \
    X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc) X(cbrt) X(asinh) X(acosh) X(atanh)
/* clang-format on */
#define UNARY_LIBRARY(name) LIBRARY(name, double)

UNARY(UNARY_LIBRARY)
LIBRARY(atan2, double, double)

/* Arguments are clamped to where the library is fast and the value is a finite, normal double. */
static inline double clamp(double x, double least, double most) {
    const double raised = x > least ? x : least;
    return raised < most ? raised : most;
}

static inline double clamp_abs(double x, double most) {
    return clamp(x, -most, most);
}

/* A function is NaN outside [low, high]. */
struct shape {
    double low;
    double high;
};

VECTORISED static void set_nan_outside(double *restrict out, const double *restrict x, size_t n,
                                       struct shape shape) {
    for (size_t i = 0; i < n; i++) {
        out[i] = x[i] >= shape.low && x[i] <= shape.high ? out[i] : NAN;
    }
}

static void apply(doubles_function *each, struct shape shape, double *restrict out,
                  const struct doubles *in) {
    each(out, in);
    set_nan_outside(out, in->x, in->n, shape);
}

#define EACH(name, expression)                                                                     \
    VECTORISED static void name##_each(double *restrict out, const struct doubles *in) {           \
        const double *const xs = in->x;                                                            \
        const double *const ys = in->y;                                                            \
        for (size_t i = 0, n = in->n; i < n; i++) {                                                \
            const double x = xs[i];                                                                \
            const double y = ys[i];                                                                \
            (void)y;                                                                               \
            out[i] = expression;                                                                   \
        }                                                                                          \
    }

#define FILTER(name, low, high, expression)                                                        \
    EACH(name, expression)                                                                         \
    void filter_##name(double *restrict out, const struct doubles *in) {                           \
        apply(name##_each, (struct shape){low, high}, out, in);                                    \
    }

#define ANY INFINITY

/* x^y, as exp(y log |x|) with a sign. While the result is in range, |y log |x|| < 128, so the
 * relative error is below 2^-44. */
static inline double power(double x, double y) {
    const double size = c_exp(clamp_abs(y * c_log(clamp(fabs(x), 0x1p-200, 0x1p200)), 600));
    /* The distance from y / 2 to the nearest integer is 0 for an even y, and 0.5 for an odd one. */
    const double half = fabs(y) < 0x1p52 ? fabs(y) / 2 : 0;
    const double fraction = fabs(half - ((half + 0x1p52) - 0x1p52));
    const double sign = x >= 0 || fraction == 0 ? 1 : fraction == 0.5 ? -1 : NAN;
    return size * (y == y || x == 1 ? sign : NAN);
}

/* x sigmoid(t) */
static inline double gated(double x, double t) {
    return x / (1 + c_exp(clamp_abs(-t, 600)));
}

static inline double softplus(double x) {
    return clamp(x, 0, ANY) + c_log1p(c_exp(clamp_abs(-fabs(x), 600)));
}

/* The whole number nearest to x, for an x of at most 24 bits. */
static inline double nearest_whole(double x) {
    return fabs(x) < 0x1p50 ? (x + 0x1.8p52) - 0x1.8p52 : x;
}

/* 1 if a whole number is even, and -1 if it is odd. */
static inline double parity(double whole) {
    return nearest_whole(whole / 2) == whole / 2 ? 1 : -1;
}

static inline double sinpi_of(double x) {
    const double rest = x - nearest_whole(x);
    const double sine = parity(nearest_whole(x)) * c_sin(M_PI * rest);
    return rest == 0 ? copysign(0, x) : sine;
}

/* 1/2 less the rest is exact wherever the result is not close to 1. */
static inline double cospi_of(double x) {
    return parity(nearest_whole(x)) * c_sin(M_PI * (0.5 - fabs(x - nearest_whole(x))));
}

/* Near a negative root, a library may be accurate only absolutely. A zero sends those to MPFR. */
static inline double log_gamma(double x) {
    int sign = 0;
    const double value = lgamma_r(x, &sign);
    return x < 0 && fabs(value) < 0x1p-5 ? 0 : value;
}

/* Beyond 100 either way, it is far outside any f32, and only its sign matters. */
static inline double gamma_of(double x) {
    if (x < -100) {
        return sinpi_of(x) == 0 ? NAN : copysign(0x1p-900, sinpi_of(x));
    }
    return tgamma(x > 100 ? 100 : x);
}

FILTER(exp, -ANY, ANY, c_exp(clamp_abs(x, 600)))
FILTER(exp2, -ANY, ANY, c_exp2(clamp_abs(x, 900)))
FILTER(exp10, -ANY, ANY, c_exp10(clamp_abs(x, 270)))
FILTER(expm1, -ANY, ANY, c_expm1(clamp_abs(x, 600)))
FILTER(log, 0, ANY, c_log(x))
FILTER(log2, 0, ANY, c_log2(x))
FILTER(log10, 0, ANY, c_log10(x))
FILTER(log1p, -1, ANY, c_log1p(x))
FILTER(tan, -ANY, ANY, c_tan(x))
FILTER(asin, -1, 1, c_asin(x))
FILTER(acos, -1, 1, c_acos(x))
FILTER(atan, -ANY, ANY, c_atan(x))
FILTER(sinh, -ANY, ANY, c_sinh(clamp_abs(x, 600)))
FILTER(cosh, -ANY, ANY, c_cosh(clamp_abs(x, 600)))
FILTER(tanh, -ANY, ANY, c_tanh(x))
FILTER(erf, -ANY, ANY, c_erf(x))
FILTER(erfc, -ANY, ANY, c_erfc(clamp_abs(x, 24)))
FILTER(cbrt, -ANY, ANY, c_cbrt(x))
FILTER(rsqrt, 0, ANY, 1 / sqrt(x))
FILTER(sigmoid, -ANY, ANY, 1 / (1 + c_exp(clamp_abs(-x, 600))))
FILTER(silu, -ANY, ANY, gated(clamp(x, -600, ANY), x))
FILTER(softplus, -ANY, ANY, softplus(x))
FILTER(log_sigmoid, -ANY, ANY, -softplus(-x))
FILTER(quick_gelu, -ANY, ANY, gated(clamp(x, -600, ANY), 1.702 * x))
FILTER(gelu_tanh, -ANY, ANY,
       gated(clamp(x, -34, ANY), (M_2_SQRTPI * M_SQRT2) * x * (1 + 0.044715 * x * x)))
FILTER(mish, -ANY, ANY, clamp(x, -600, ANY) * c_tanh(softplus(x)))
FILTER(elu, -ANY, ANY, clamp(x, 0, ANY) + c_expm1(clamp(x, -600, 0)))
FILTER(hardswish, -ANY, ANY, x > 3 ? x : clamp(x, -3, 3) * clamp(x + 3, 0, 6) / 6)
FILTER(asinh, -ANY, ANY, c_asinh(x))
FILTER(acosh, 1, ANY, c_acosh(x))
FILTER(atanh, -1, 1, c_atanh(x))
FILTER(sinpi, -ANY, ANY, sinpi_of(x))
FILTER(cospi, -ANY, ANY, cospi_of(x))
FILTER(lgamma, -ANY, ANY, log_gamma(x))
FILTER(tgamma, -ANY, ANY, gamma_of(x))
FILTER(gelu, -ANY, ANY, clamp(x, -34, ANY) / 2 * c_erfc(clamp_abs(-x * M_SQRT1_2, 24)))
FILTER(pow, -ANY, ANY, power(x, y))
FILTER(hypot, -ANY, ANY, sqrt(x *x + y * y))
FILTER(atan2, -ANY, ANY, c_atan2(x, y))
EACH(sin, c_sin(x))
EACH(cos, c_cos(x))

/* Argument reduction for |x| >= 2^23, where the library's sine is scalar and slow. An f32 is m *
 * unit, where m is a 24-bit integer and the unit is the ulp of its binade. So x / pi is m * (unit /
 * pi) modulo 2, and one constant serves the whole binade. That constant is split into parts of 29,
 * 29 and 53 bits, so that m times each of the first two is exact. */
struct reduction {
    double unit;
    double parts[3]; /* Their sum is unit / pi, modulo 2. */
};

static struct reduction reduction_for(double unit) {
    static _Thread_local struct reduction cached;
    if (cached.unit != unit) {
        MPFR_DECL_INIT(rest, 320);
        mpfr_const_pi(rest, MPFR_RNDN);
        mpfr_d_div(rest, unit / 2, rest, MPFR_RNDN);
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_mul_2ui(rest, rest, 1, MPFR_RNDN);
        for (int k = 0; k < 3; k++) {
            const double part = mpfr_get_d(rest, MPFR_RNDZ);
            cached.parts[k] = k < 2 ? ldexp(trunc(ldexp(part, 28 + 29 * k)), -28 - 29 * k) : part;
            mpfr_sub_d(rest, rest, cached.parts[k], MPFR_RNDN);
        }
        cached.unit = unit;
    }
    return cached;
}

/* Computes sines or cosines by that reduction, with cos(x) = sin(|x| + pi / 2). Returns false, and
 * does nothing, unless the arguments are all in one binade from 2^23 to 2^127. */
VECTORISED static bool try_large_arguments(double *restrict out, const struct doubles *in,
                                           bool cosine) {
    const double *const x = in->x;
    const double binade = double_binade(x[0], 0);
    if (binade < 0x1p23 || binade > 0x1p127) {
        return false;
    }
    /* Sorted arguments all share the first one's binade if the last one does. */
    const size_t first_to_check = in->sorted ? in->n - 1 : 0;
    uint64_t binades_differ = 0;
    for (size_t i = first_to_check; i < in->n; i++) {
        binades_differ |= (double_bits(x[i]) & DOUBLE_EXPONENT) ^ double_bits(binade);
    }
    if (binades_differ) {
        return false;
    }
    const struct reduction t = reduction_for(binade * 0x1p-23);
    const double scale = 1 / t.unit;
    const double offset = cosine ? 0.5 : 0;
    const uint64_t odd = cosine ? 0 : DOUBLE_SIGN;
    for (size_t i = 0, n = in->n; i < n; i++) {
        const double m = fabs(x[i]) * scale;
        const double high = m * t.parts[0];
        const double whole = high + offset + m * t.parts[1] + 0x1p52;
        const double rest = (high - (whole - 0x1p52) + offset + m * t.parts[1]) + m * t.parts[2];
        /* An odd multiple of pi flips the sign. For a sine, so does a negative x. */
        out[i] = double_from_bits(double_bits(c_sin(M_PI * rest)) ^ double_bits(whole) << 63 ^
                                  (double_bits(x[i]) & odd));
    }
    return true;
}

void filter_sin(double *restrict out, const struct doubles *in) {
    if (!try_large_arguments(out, in, false)) {
        sin_each(out, in);
    }
}

void filter_cos(double *restrict out, const struct doubles *in) {
    if (!try_large_arguments(out, in, true)) {
        cos_each(out, in);
    }
}
