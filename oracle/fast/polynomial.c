/* There are two levels. MPFR gives the function at 16 points of a span, which has up to 2^22
 * inputs. The polynomial through those gives it at 4 points of each stretch, and so gives the
 * cubic.
 *
 * A polynomial through n points differs from the function by its nth derivative over n!, times the
 * product of the distances to the points. By Cauchy's estimate, that first factor is at most
 * M / radius^n, where M bounds |f| within the radius. */
#include "oracle/fast/polynomial.h"

#include "oracle/fast/exact.h"
#include "oracle/fast/filter.h"
#include "oracle/fast/smooth.h"
#include "oracle/reference/direct.h"

#include <math.h>

enum { POINTS = 16, LONGEST_SPAN = 1 << 22, SHORTEST_STRETCH = 32 };

/* Chebyshev's points, cos((2k + 1) pi / 32), to 20 bits. So each x that they give is a double. The
 * product of the distances to them is under 2^-14, and they magnify an error by less than 3. */
static const double points[POINTS] = {0x1.fd88ep-1, 0x1.e9f42p-1,  0x1.c38b2p-1,  0x1.8bc8p-1,
                                      0x1.44cf4p-1, 0x1.e2b5cp-2,  0x1.29408p-2,  0x1.917ap-4,
                                      -0x1.917ap-4, -0x1.29408p-2, -0x1.e2b5cp-2, -0x1.44cf4p-1,
                                      -0x1.8bc8p-1, -0x1.c38b2p-1, -0x1.e9f42p-1, -0x1.fd88ep-1};

/* Each way of writing the value in `interpolate` rounds under 64 times, and the points magnify
 * that. The cubic's own few roundings are within this too. */
static const double ROUNDING = 0x1p-45;

/* Inputs of one binade, so that x is linear in the bits. Its count is a power of two. */
struct span {
    const struct function *function;
    uint32_t first;
    uint32_t count;
    struct smoothness smooth;
    enum stretch_kind kind;
    double half;  /* Of its width in x. */
    double bound; /* M. */
    double error;
    double
        weighted[POINTS]; /* Each value, over the product of its point's distances to the rest. */
    double level;
};

/* The distance from one input to the next, with their sign. */
static double spacing(uint32_t bits) {
    const int field = (int)(bits >> 23 & 0xFF);
    return copysign(double_power(MAX_OF(field, 1) - 150), f32_value(bits));
}

static double mpfr_value(const struct function *f, double x) {
    return exact_value(direct_function(f, format_decode(format_in_table("f64"), double_bits(x))));
}

static double power(double x, int n) {
    for (; n > 1; n /= 2) {
        x *= x;
    }
    return x;
}

/* Over M. */
static double span_remainder(const struct span *span) {
    return power(span->half / span->smooth.radius, POINTS) * 0x1p-14;
}

/* Whether it has the means to be fitted, which costs no call to MPFR. */
static bool span_plan(struct span *span, const struct function *f, uint32_t x, uint32_t count) {
    const uint32_t first = x & ~(count - 1);
    *span = (struct span){f, first, count, .half = fabs(spacing(x)) * count / 2};
    if (!isfinite(f32_value(x))) {
        span->kind = isnan(f32_value(first)) ? STRETCH_LEVEL : STRETCH_UNKNOWN;
        span->level = NAN;
        return span->kind == STRETCH_LEVEL;
    }
    span->smooth = smooth_between(f, f32_value(first), f32_value(first) + spacing(x) * count);
    if (span->smooth.behaviour != SMOOTH_ANALYTIC) {
        return span->smooth.behaviour != SMOOTH_UNKNOWN;
    }
    return 2 * span->half <= span->smooth.radius && span_remainder(span) <= 0x1p-50;
}

static void span_fit(struct span *span) {
    const double step = spacing(span->first) * span->count / 2;
    const double middle = f32_value(span->first) + step;
    if (span->kind == STRETCH_LEVEL || span->smooth.behaviour == SMOOTH_UNDEFINED) {
        span->kind = STRETCH_LEVEL;
        span->level = NAN;
        return;
    }
    if (span->smooth.behaviour == SMOOTH_TAIL) {
        span->level = mpfr_value(span->function, middle);
        if (fabs(span->level) > 0x1p130 || fabs(span->level) < 0x1p-175) {
            span->kind = STRETCH_LEVEL;
            return;
        }
    }
    double least = INFINITY;
    double most = 0;
    for (int k = 0; k < POINTS; k++) {
        const double value = mpfr_value(span->function, middle + step * points[k]);
        double product = 1;
        for (int j = 0; j < POINTS; j++) {
            product *= j == k ? 1 : points[k] - points[j];
        }
        span->weighted[k] = value / product;
        least = MIN_OF(least, fabs(value));
        most = MAX_OF(most, fabs(value));
    }
    span->kind = STRETCH_CUBIC;
    span->error = ROUNDING * most;
    if (span->smooth.behaviour == SMOOTH_TAIL) {
        span->error += 0x1p-47 * most; /* For its distance from the line, magnified. */
    } else {
        span->bound = span->smooth.scale * least + span->smooth.offset;
        span->error += span->bound * span_remainder(span);
    }
}

/* Lagrange's formula, at four places from -1 to 1. */
VECTORISED static void interpolate(const struct span *span, const double *restrict at,
                                   double *restrict values) {
    double sums[4] = {0};
    double products[4] = {1, 1, 1, 1};
    for (int k = 0; k < POINTS; k++) {
#pragma omp simd
        for (int i = 0; i < 4; i++) {
            sums[i] = sums[i] * (at[i] - points[k]) + span->weighted[k] * products[i];
            products[i] *= at[i] - points[k];
        }
    }
    memcpy(values, sums, sizeof sums);
}

/* The product of the distances to -1, -1/2, 1/2 and 1 is at most 1/4. */
static double cubic_remainder(const struct span *span, uint32_t count) {
    if (span->smooth.behaviour == SMOOTH_TAIL) {
        return 0;
    }
    return span->bound * power(span->half * count / span->count / span->smooth.radius, 4) / 4;
}

/* The cubic through those four points, which magnify an error by less than 2. Returns the least
 * size that it can have, which is negative if it may cross zero. */
static double fit_cubic(const struct span *span, uint32_t x, uint32_t count, struct stretch *s) {
    *s = (struct stretch){STRETCH_CUBIC, x & ~(count - 1), count,
                          .error = 2 * span->error + cubic_remainder(span, count)};
    const double reach = (double)count / span->count;
    const double middle = 2.0 * (s->first - span->first) / span->count + reach - 1;
    const double at[] = {middle - reach, middle - reach / 2, middle + reach / 2, middle + reach};
    double v[4];
    interpolate(span, at, v);
    const double square = ((v[0] + v[3]) - (v[1] + v[2])) * (2.0 / 3);
    const double cube = ((v[3] - v[0]) - 2 * (v[2] - v[1])) * (2.0 / 3);
    const double slope = (v[3] - v[0]) / 2 - cube;
    const double per_input = 2.0 / count;
    s->c[0] = (v[0] + v[3]) / 2 - square;
    s->c[1] = slope * per_input;
    s->c[2] = square * per_input * per_input;
    s->c[3] = cube * per_input * per_input * per_input;
    return fabs(s->c[0]) - fabs(slope) - fabs(square) - fabs(cube);
}

/* Tries shorter and shorter stretches. It gives up if the span's own error is what is too large. */
static bool stretch_of(const struct span *span, uint32_t x, uint32_t longest, struct stretch *s) {
    if (span->kind != STRETCH_CUBIC) {
        const uint32_t count = MIN_OF(span->count, LONGEST_STRETCH);
        *s = (struct stretch){span->kind, x & ~(count - 1), count, .c = {span->level}};
        return true;
    }
    for (uint32_t count = MIN_OF(span->count, longest); count >= SHORTEST_STRETCH; count /= 2) {
        const double allowed = fit_cubic(span, x, count, s) * (FILTER_MARGIN / 4);
        if (s->error <= allowed) {
            return true;
        }
        if (2 * span->error > fabs(s->c[0]) * (FILTER_MARGIN / 4)) {
            return false;
        }
    }
    return false;
}

/* Fits the longest span around x that has at most `count` inputs, or marks a stretch as unknown. */
static void span_find(struct span *span, const struct function *f, uint32_t x, uint32_t count) {
    for (; count >= LONGEST_STRETCH; count /= 2) {
        if (span_plan(span, f, x, count)) {
            span_fit(span);
            return;
        }
    }
    *span = (struct span){f, x & ~(uint32_t)(LONGEST_STRETCH - 1), LONGEST_STRETCH,
                          .kind = STRETCH_UNKNOWN};
}

struct stretch polynomial_at(const struct function *f, uint32_t x) {
    static _Thread_local struct span span;
    static _Thread_local struct stretch latest;
    if (span.function == f && x - latest.first < latest.count) {
        return latest;
    }
    if (span.function != f || x - span.first >= span.count) {
        span_find(&span, f, x, LONGEST_SPAN);
        latest.count = LONGEST_STRETCH;
    }
    /* The next stretch is seldom longer than the last. Near a zero of the function, only a shorter
     * span has an error that is small beside its values. */
    const uint32_t longest = x % (16 * LONGEST_STRETCH) == 0 ? LONGEST_STRETCH : latest.count;
    while (!stretch_of(&span, x, longest, &latest)) {
        span_find(&span, f, x, span.count / 2);
    }
    return latest;
}

VECTORISED static void evaluate(const struct stretch *s, int32_t place, int32_t n,
                                double *restrict values) {
    const double c[] = {s->c[0], s->c[1], s->c[2], s->c[3]};
    for (int32_t i = 0; i < n; i++) {
        const double t = place + i;
        values[i] = ((c[3] * t + c[2]) * t + c[1]) * t + c[0];
    }
}

bool polynomial_values(const struct function *f, uint32_t x, size_t n, double *values) {
    for (size_t i = 0; i < n;) {
        const uint32_t next = x + (uint32_t)i;
        const struct stretch s = polynomial_at(f, next);
        const size_t length = MIN_OF(n - i, s.count - (next - s.first));
        if (s.kind == STRETCH_UNKNOWN || s.c[0] == 0) { /* A sum would lose the sign of a zero. */
            return false;
        }
        evaluate(&s, stretch_place(&s, next), (int32_t)length, values + i);
        i += length;
    }
    return true;
}
