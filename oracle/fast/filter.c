#include "oracle/fast/filter.h"

#include <math.h>
#include <mpfr.h>

/* GCC turns calls to a function that is declared so into calls to libmvec. */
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
    X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc) X(cbrt)
/* clang-format on */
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

/* A function is NaN outside [low, high]. Where |x| is under `near` or over `far` it is straight, to
 * within 2^-48 of its value: it is smooth at 0, or is held, or has all but reached its asymptote.
 */
struct shape {
    double low;
    double high;
    double near;
    double far;
};

VECTORISED static void line(double *restrict out, const double *restrict x, size_t n,
                            const double ends[2]) {
    const double slope = (ends[1] - ends[0]) / (x[n - 1] - x[0]);
    for (size_t i = 0; i < n; i++) {
        out[i] = ends[0] + slope * (x[i] - x[0]);
    }
}

VECTORISED static void blank_outside(double *restrict out, const double *restrict x, size_t n,
                                     struct shape shape) {
    for (size_t i = 0; i < n; i++) {
        out[i] = x[i] >= shape.low && x[i] <= shape.high ? out[i] : NAN;
    }
}

static void apply(doubles_function *each, struct shape shape, double *restrict out,
                  const struct doubles *in) {
    const double x[] = {in->x[0], in->x[in->n - 1]};
    const double least = MIN_OF(x[0], x[1]);
    const double most = MAX_OF(x[0], x[1]);
    const bool inside = in->sorted && least >= shape.low && most <= shape.high;
    const bool close = in->n > 2 && fabs(x[1]) < 2 * fabs(x[0]) && x[0] != x[1];
    if (inside && close && (fabs(x[1]) < shape.near || fabs(x[0]) > shape.far)) {
        double ends[2];
        each(ends, &(struct doubles){2, x, .y = x});
        line(out, in->x, in->n, ends);
    } else if (!in->sorted || (most >= shape.low && least <= shape.high)) {
        each(out, in);
    }
    if (!inside) {
        blank_outside(out, in->x, in->n, shape);
    }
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

#define FILTER(name, low, high, near, far, expression)                                             \
    EACH(name, expression)                                                                         \
    void filter_##name(double *restrict out, const struct doubles *in) {                           \
        apply(name##_each, (struct shape){low, high, near, far}, out, in);                         \
    }

#define ANY INFINITY

/* |x|^y loses under 2^-44 while the result is in range, since then |y log x| < 128. */
static inline double power(double x, double y) {
    const double size = c_exp(within(y * c_log(held(fabs(x), 0x1p-200, 0x1p200)), 600));
    const double half = fabs(y) < 0x1p52 ? fabs(y) / 2 : 0;
    const double fraction = fabs(half - ((half + 0x1p52) - 0x1p52));
    const double sign = x >= 0 || fraction == 0 ? 1 : fraction == 0.5 ? -1 : NAN;
    return size * (y == y || x == 1 ? sign : NAN);
}

FILTER(exp, -ANY, ANY, 0x1p-24, 600, c_exp(within(x, 600)))
FILTER(exp2, -ANY, ANY, 0x1p-24, 900, c_exp2(within(x, 900)))
FILTER(exp10, -ANY, ANY, 0x1p-25, 270, c_exp10(within(x, 270)))
FILTER(expm1, -ANY, ANY, 0x1p-46, 600, c_expm1(within(x, 600)))
FILTER(log, 0, ANY, 0, ANY, c_log(x))
FILTER(log2, 0, ANY, 0, ANY, c_log2(x))
FILTER(log10, 0, ANY, 0, ANY, c_log10(x))
FILTER(log1p, -1, ANY, 0x1p-46, ANY, c_log1p(x))
FILTER(tan, -ANY, ANY, 0x1p-24, ANY, c_tan(x))
FILTER(asin, -1, 1, 0x1p-24, ANY, c_asin(x))
FILTER(acos, -1, 1, 0x1p-24, ANY, c_acos(x))
FILTER(atan, -ANY, ANY, 0x1p-24, 0x1p48, c_atan(x))
FILTER(sinh, -ANY, ANY, 0x1p-24, 600, c_sinh(within(x, 600)))
FILTER(cosh, -ANY, ANY, 0x1p-24, 600, c_cosh(within(x, 600)))
FILTER(tanh, -ANY, ANY, 0x1p-24, 20, c_tanh(x))
FILTER(erf, -ANY, ANY, 0x1p-24, 6, c_erf(x))
FILTER(erfc, -ANY, ANY, 0x1p-24, 24, c_erfc(within(x, 24)))
FILTER(cbrt, -ANY, ANY, 0, ANY, c_cbrt(x))
FILTER(rsqrt, 0, ANY, 0, ANY, 1 / sqrt(x))
FILTER(sigmoid, -ANY, ANY, 0x1p-24, 600, 1 / (1 + c_exp(within(-x, 600))))
FILTER(silu, -ANY, ANY, 0x1p-46, 600, held(x, -600, ANY) / (1 + c_exp(within(-x, 600))))
FILTER(softplus, -ANY, ANY, 0x1p-24, 600, held(x, 0, ANY) + c_log1p(c_exp(within(-fabs(x), 600))))
FILTER(gelu, -ANY, ANY, 0x1p-46, 34, held(x, -34, ANY) / 2 * c_erfc(within(-x * M_SQRT1_2, 24)))
FILTER(pow, -ANY, ANY, 0, ANY, power(x, y))
FILTER(hypot, -ANY, ANY, 0, ANY, sqrt(x *x + y * y))
FILTER(atan2, -ANY, ANY, 0, ANY, c_atan2(x, y))
EACH(sin, c_sin(x))
EACH(cos, c_cos(x))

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
    for (size_t i = in->sorted ? in->n - 1 : 0; binade >= 0x1p23 && i < in->n; i++) {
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
        apply(sin_each, (struct shape){-ANY, ANY, 0x1p-24, ANY}, out, in);
    }
}

void filter_cos(double *restrict out, const struct doubles *in) {
    if (!reduced(out, in, true)) {
        apply(cos_each, (struct shape){-ANY, ANY, 0x1p-24, ANY}, out, in);
    }
}
