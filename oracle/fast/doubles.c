#include "oracle/fast/doubles.h"

#include <math.h>

static double magnitude_of(struct number x) {
    if (x.kind == NUMBER_NAN) {
        return NAN;
    }
    if (x.kind == NUMBER_INFINITY) {
        return INFINITY;
    }
    const int drop = MAX_OF(bits_length(x.significand) - 53, 0);
    const bool sticky = (x.significand & bits_mask(drop)) != 0;
    return ldexp((double)(x.significand >> drop | sticky), x.exponent + drop);
}

double double_of(struct number x) {
    const double magnitude = magnitude_of(x);
    return x.negative ? -magnitude : magnitude;
}

static inline double flipped(double x, uint64_t sign) {
    return double_from_bits(double_bits(x) ^ sign);
}

/* x + y, rounded to odd. Knuth's two-sum gives the rounding error of the add. If that is not zero,
 * the sum is truncated toward zero and its last bit is set. `flip` is the sign bit if an exact zero
 * must be -0, as it is when rounding down, and otherwise 0. */
static inline double odd_sum(double x, double y, uint64_t flip) {
    /* Negating both terms and the sum changes only the sign of an exact zero. */
    const double sum = flipped(flipped(x, flip) + flipped(y, flip), flip);
    const double from_y = sum - x;
    const double error = (x - (sum - from_y)) + (y - from_y);
    const uint64_t odd = (double_bits(sum) - ((double_bits(sum) ^ double_bits(error)) >> 63)) | 1;
    return fabs(error) > 0 ? double_from_bits(odd) : sum;
}

/* Whether every sum of two values of the format is exact in a double. That holds for formats with
 * at most 5 exponent bits and 10 of mantissa. */
static bool sums_are_exact(const struct format *f) {
    return f && format_exponent_width(f) <= 5 && f->mantissa <= 10;
}

/* The smaller operand, where -0 counts as less than +0. A single NaN operand is ignored. */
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

/* nextafter(x, y) in a format with this smallest normal value, machine epsilon and largest
 * value. */
static inline double next(double x, double y, double normal, double epsilon, double largest) {
    const double a = fabs(x);
    const bool inward = (x != 0) & ((x > 0) == (y < x));
    /* A step toward zero from a power of two is an ulp of the binade below. */
    const double step = epsilon * double_binade(inward ? a * (1 - 0x1p-53) : a, normal);
    const double moved = a > largest ? largest : inward ? a - step : a + step;
    const double result = copysign(moved > largest ? INFINITY : moved, x == 0 ? y : x);
    return isunordered(x, y) ? NAN : x == y ? y : result;
}

VECTORISED static void next_each(double *restrict out, const struct doubles *in) {
    const struct format *f = in->format;
    const double normal = double_power(format_normal_exponent(f));
    const double epsilon = double_power(-f->mantissa);
    const double largest = double_of(format_half_step(f, false, 2 * format_largest(f)));
    for (size_t i = 0; i < in->n; i++) {
        out[i] = next(in->x[i], in->y[i], normal, epsilon, largest);
    }
}

void doubles_nextafter(double *restrict out, const struct doubles *in) {
    next_each(out, in);
}

/* Sets each `rest` to |x| modulo `times` |y|, exactly. Each pass takes off a multiple of that
 * divisor, scaled so that the quotient has at most 27 bits. The product is then exact, and a
 * quotient that was rounded up shows as a negative rest. */
VECTORISED static void reduce(double *restrict rest, const struct doubles *in, double times) {
    for (size_t i = 0; i < in->n; i++) {
        const bool is_invalid =
            (in->y[i] == 0) | (in->y[i] != in->y[i]) | (fabs(in->x[i]) == INFINITY);
        rest[i] = is_invalid ? NAN : fabs(in->x[i]);
    }
    for (uint64_t unfinished = 1; unfinished;) {
        unfinished = 0;
        for (size_t i = 0; i < in->n; i++) {
            const double divisor = times * fabs(in->y[i]);
            const double scale = double_binade(rest[i], 0) / double_binade(divisor, 0) * 0x1p-26;
            const double step = scale > 1 ? divisor * scale : divisor;
            const double nearest = (rest[i] / step + 0x1p52) - 0x1p52;
            const double left = rest[i] - nearest * step;
            rest[i] = rest[i] >= divisor ? (left < 0 ? left + step : left) : rest[i];
            unfinished += rest[i] >= divisor ? 1 : 0;
        }
    }
}

VECTORISED static void take_sign_of_x(double *restrict out, const struct doubles *in) {
    for (size_t i = 0; i < in->n; i++) {
        out[i] = flipped(out[i], double_bits(in->x[i]) & DOUBLE_SIGN);
    }
}

void doubles_fmod(double *restrict out, const struct doubles *in) {
    reduce(out, in, 1);
    take_sign_of_x(out, in);
}

/* Takes 0, 1 or 2 times |y| from a rest below twice that: the nearest, and at a tie the even one.
 */
VECTORISED static void centre(double *restrict rest, const struct doubles *in) {
    for (size_t i = 0; i < in->n; i++) {
        const double y = fabs(in->y[i]);
        rest[i] -= rest[i] <= y / 2 ? 0 : rest[i] < 1.5 * y ? y : 2 * y;
    }
}

void doubles_remainder(double *restrict out, const struct doubles *in) {
    reduce(out, in, 2);
    centre(out, in);
    take_sign_of_x(out, in);
}

/* Defines doubles_NAME, which evaluates the expression for each x and y. */
#define EACH(name, expression)                                                                     \
    VECTORISED static void name##_each(double *restrict out, const struct doubles *in) {           \
        const uint64_t flip = in->down ? DOUBLE_SIGN : 0;                                          \
        const bool fit = sums_are_exact(in->format) && !in->down;                                  \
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

/* A product has at most 48 bits, so it is exact. A quotient or a square root is either a 25-bit
 * number, or at a relative distance of at least 2^-52 from every one. Rounding it to a double moves
 * it by less than that. */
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
