#include "oracle/fast/doubles.h"

#include <math.h>

double double_of(struct number x) {
    const int drop = MAX_OF(bits_length(x.significand) - 53, 0);
    const uint64_t odd = x.significand >> drop | ((x.significand & bits_mask(drop)) != 0);
    const double size = x.kind == NUMBER_NAN        ? NAN
                        : x.kind == NUMBER_INFINITY ? INFINITY
                                                    : ldexp((double)odd, x.exponent + drop);
    return x.negative ? -size : size;
}

static inline double flipped(double x, uint64_t sign) {
    return double_from_bits(double_bits(x) ^ sign);
}

/* Knuth's two-sum gives what the add lost, which decides the last bit of a sum rounded to odd. */
static inline double odd_sum(double x, double y, uint64_t flip) {
    /* Negating both terms and the sum changes only the sign of an exact zero. */
    const double sum = flipped(flipped(x, flip) + flipped(y, flip), flip);
    const double from_y = sum - x;
    const double lost = (x - (sum - from_y)) + (y - from_y);
    const uint64_t odd = (double_bits(sum) - ((double_bits(sum) ^ double_bits(lost)) >> 63)) | 1;
    return fabs(lost) > 0 ? double_from_bits(odd) : sum;
}

/* Whether a double spans a format's whole range, so that its sums are exact. */
static bool sums_fit(const struct format *f) {
    return f && f->width - 1 - f->mantissa <= 5;
}

/* With -0 below +0, and passing over a NaN. */
static inline double lesser(double x, double y) {
    const double tied = double_from_bits(double_bits(x) | double_bits(y));
    return ((x < y) | (y != y)) ? x : x == y ? tied : y;
}

static inline double greater(double x, double y) {
    return -lesser(-x, -y);
}

static inline double compared(double x, double y, unsigned relations) {
    const uint64_t relation = x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED;
    return relation & relations ? 1 : 0;
}

/* `size` is that of the last place of a float's binade, as a share of the binade's start. */
static inline double next(double x, double y, double normal, double size, double largest) {
    const double a = fabs(x);
    const bool inward = (x != 0) & ((x > 0) == (y < x));
    const double step = size * double_binade(inward ? a * (1 - 0x1p-53) : a, normal);
    const double moved = a > largest ? largest : inward ? a - step : a + step;
    const double result = copysign(moved > largest ? INFINITY : moved, x == 0 ? y : x);
    return isunordered(x, y) ? NAN : x == y ? y : result;
}

VECTORISED static void next_each(double *restrict out, const struct doubles *in) {
    const struct format *f = in->format;
    const double normal = double_power(1 - f->bias);
    const double size = double_power(-f->mantissa);
    const double largest = double_of(format_half_step(f, false, 2 * format_largest(f)));
    for (size_t i = 0; i < in->n; i++) {
        out[i] = next(in->x[i], in->y[i], normal, size, largest);
    }
}

void doubles_nextafter(double *restrict out, const struct doubles *in) {
    next_each(out, in);
}

#define EACH(name, expression)                                                                     \
    VECTORISED static void name##_each(double *restrict out, const struct doubles *in) {           \
        const uint64_t flip = in->down ? DOUBLE_SIGN : 0;                                          \
        const bool fit = sums_fit(in->format) && !in->down;                                        \
        for (size_t i = 0; i < in->n; i++) {                                                       \
            const double x = in->x[i];                                                             \
            const double y = in->y[i];                                                             \
            (void)flip, (void)fit, (void)y;                                                        \
            out[i] = expression;                                                                   \
        }                                                                                          \
    }                                                                                              \
    void doubles_##name(double *restrict out, const struct doubles *in) {                          \
        name##_each(out, in);                                                                      \
    }

/* A product has at most 48 bits. A quotient or a root that is not itself a 25-bit number is at
 * least 2^-52 of its size away from one, which is further than a double's rounding moves it. */
EACH(same, x)
EACH(add, fit ? x + y : odd_sum(x, y, flip))
EACH(sub, fit ? x - y : odd_sum(x, -y, flip))
EACH(mul, (x * y))
EACH(div, x / y)
EACH(fma, odd_sum((x * y), in->z[i], flip))
EACH(sqrt, sqrt(x))
EACH(recip, 1 / x)
EACH(neg, -x)
EACH(abs, fabs(x))
EACH(inc, odd_sum(x, 1, flip))
EACH(dec, odd_sum(x, -1, flip))
EACH(min, lesser(x, y))
EACH(max, greater(x, y))
EACH(minimum, isunordered(x, y) ? NAN : lesser(x, y))
EACH(maximum, isunordered(x, y) ? NAN : greater(x, y))
EACH(compare, compared(x, y, in->relations))
