#include "oracle/filter.h"

#include <math.h>
#include <mpfr.h>

/* GCC turns calls to a function that is declared so into calls to libmvec. */
#ifdef EVERYFLOAT_HAS_LIBMVEC
#define LIBRARY(name, ...)                                                                         \
    double c_##name(__VA_ARGS__) __asm__(#name)                                                    \
        __attribute__((simd("notinbranch"), const, nothrow));
#else
#define LIBRARY(name, ...) static double (*const c_##name)(__VA_ARGS__) = name;
#endif

#define UNARY(X)                                                                                   \
    X(exp)                                                                                         \
    X(exp2)                                                                                        \
    X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos)        \
        X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc) X(cbrt)
#define UNARY_LIBRARY(name) LIBRARY(name, double)

UNARY(UNARY_LIBRARY)
LIBRARY(atan2, double, double)

/* Keeps an argument where the library is quick and the value is a finite, normal double. */
static inline double held(double x, double least, double most) {
    const double raised = x > least ? x : least;
    return raised < most ? raised : most;
}

static inline double within(double x, double most) {
    return held(x, -most, most);
}

/* The function is NaN outside [low, high]. */
#define FILTER(name, low, high, expression)                                                        \
    VECTORISED static void name##_each(double *restrict out, const struct doubles *in) {           \
        const double *const xs = in->x;                                                            \
        const double *const ys = in->y;                                                            \
        const size_t n = in->n;                                                                    \
        uint64_t inside = 0;                                                                       \
        for (size_t i = 0; i < n; i++) {                                                           \
            inside += xs[i] >= (low) && xs[i] <= (high) ? 1 : 0;                                   \
        }                                                                                          \
        for (size_t i = 0; inside && i < n; i++) {                                                 \
            const double x = xs[i];                                                                \
            const double y = ys[i];                                                                \
            (void)y;                                                                               \
            out[i] = expression;                                                                   \
        }                                                                                          \
        for (size_t i = 0; inside < n && i < n; i++) {                                             \
            out[i] = xs[i] >= (low) && xs[i] <= (high) ? out[i] : NAN;                             \
        }                                                                                          \
    }

#define PUBLIC(name, low, high, expression)                                                        \
    FILTER(name, low, high, expression)                                                            \
    void filter_##name(double *restrict out, const struct doubles *in) {                           \
        name##_each(out, in);                                                                      \
    }

#define EVERYWHERE(name, expression) PUBLIC(name, -INFINITY, INFINITY, expression)

/* |x|^y loses under 2^-44 while the result is in range, since then |y log x| < 128. */
static inline double power(double x, double y) {
    const double size = c_exp(within(y * c_log(held(fabs(x), 0x1p-200, 0x1p200)), 600));
    const double half = fabs(y) < 0x1p52 ? fabs(y) / 2 : 0;
    const double fraction = fabs(half - ((half + 0x1p52) - 0x1p52));
    const double sign = x >= 0 || fraction == 0 ? 1 : fraction == 0.5 ? -1 : NAN;
    return size * (y == y || x == 1 ? sign : NAN);
}

EVERYWHERE(exp, c_exp(within(x, 600)))
EVERYWHERE(exp2, c_exp2(within(x, 900)))
EVERYWHERE(exp10, c_exp10(within(x, 270)))
EVERYWHERE(expm1, c_expm1(within(x, 600)))
PUBLIC(log, 0, INFINITY, c_log(x))
PUBLIC(log2, 0, INFINITY, c_log2(x))
PUBLIC(log10, 0, INFINITY, c_log10(x))
PUBLIC(log1p, -1, INFINITY, c_log1p(x))
EVERYWHERE(tan, c_tan(x))
PUBLIC(asin, -1, 1, c_asin(x))
PUBLIC(acos, -1, 1, c_acos(x))
EVERYWHERE(atan, c_atan(x))
EVERYWHERE(sinh, c_sinh(within(x, 600)))
EVERYWHERE(cosh, c_cosh(within(x, 600)))
EVERYWHERE(tanh, c_tanh(x))
EVERYWHERE(erf, c_erf(x))
EVERYWHERE(erfc, c_erfc(within(x, 24)))
EVERYWHERE(cbrt, c_cbrt(x))
PUBLIC(rsqrt, 0, INFINITY, 1 / sqrt(x))
EVERYWHERE(sigmoid, 1 / (1 + c_exp(within(-x, 600))))
EVERYWHERE(silu, held(x, -600, INFINITY) / (1 + c_exp(within(-x, 600))))
EVERYWHERE(softplus, held(x, 0, INFINITY) + c_log1p(c_exp(within(-fabs(x), 600))))
EVERYWHERE(gelu, held(x, -34, INFINITY) / 2 * c_erfc(within(-x * M_SQRT1_2, 24)))
EVERYWHERE(pow, power(x, y))
EVERYWHERE(hypot, sqrt(x *x + y * y))
EVERYWHERE(atan2, c_atan2(x, y))
FILTER(sin, -INFINITY, INFINITY, c_sin(x))
FILTER(cos, -INFINITY, INFINITY, c_cos(x))

/* The library's sine is scalar, and slow, past 2^23. An f32 there is a 24-bit integer times a unit,
 * so the half turns in that unit, less whole turns, reduce every argument of its binade. They are
 * kept in parts of 29, 29 and 53 bits, which makes the first two products exact. */
struct turns {
    double unit;
    double parts[3];
};

static struct turns turns_in(double unit) {
    static _Thread_local struct turns kept;
    if (kept.unit != unit) {
        MPFR_DECL_INIT(rest, 320);
        mpfr_const_pi(rest, MPFR_RNDN);
        mpfr_d_div(rest, unit / 2, rest, MPFR_RNDN);
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_mul_2ui(rest, rest, 1, MPFR_RNDN);
        for (int k = 0; k < 3; k++) {
            const double part = mpfr_get_d(rest, MPFR_RNDZ);
            kept.parts[k] = k < 2 ? ldexp(trunc(ldexp(part, 28 + 29 * k)), -28 - 29 * k) : part;
            mpfr_sub_d(rest, rest, kept.parts[k], MPFR_RNDN);
        }
        kept.unit = unit;
    }
    return kept;
}

/* Returns whether the arguments were all large, and of one binade. A cosine is a quarter turn on.
 */
VECTORISED static bool reduced(double *restrict out, const struct doubles *in, bool cosine) {
    const double *const x = in->x;
    const double binade = double_binade(x[0], 0);
    uint64_t others = binade < 0x1p23 || binade > 0x1p127;
    for (size_t i = 0; binade >= 0x1p23 && i < in->n; i++) {
        others |= (double_bits(x[i]) & DOUBLE_EXPONENT) ^ double_bits(binade);
    }
    if (others) {
        return false;
    }
    const struct turns t = turns_in(binade * 0x1p-23);
    const double scale = 1 / t.unit;
    const double offset = cosine ? 0.5 : 0;
    const uint64_t odd = cosine ? 0 : DOUBLE_SIGN;
    for (size_t i = 0, n = in->n; i < n; i++) {
        const double m = fabs(x[i]) * scale;
        const double high = m * t.parts[0];
        const double whole = high + offset + m * t.parts[1] + 0x1p52;
        const double rest = (high - (whole - 0x1p52) + offset + m * t.parts[1]) + m * t.parts[2];
        out[i] = double_from_bits(double_bits(c_sin(M_PI * rest)) ^ double_bits(whole) << 63 ^
                                  (double_bits(x[i]) & odd));
    }
    return true;
}

void filter_sin(double *restrict out, const struct doubles *in) {
    if (!reduced(out, in, false)) {
        sin_each(out, in);
    }
}

void filter_cos(double *restrict out, const struct doubles *in) {
    if (!reduced(out, in, true)) {
        cos_each(out, in);
    }
}
