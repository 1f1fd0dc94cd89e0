#include "oracle/fast/smooth.h"

#include <math.h>

/* What limits the radius. */
enum limit {
    STRIP,     /* It is `size`. */
    NARROWING, /* It is 1 / (4 + x^2 / 2), for a function that falls faster than an exponential. */
    POINT,     /* A quarter of the distance to a singularity at `size`. */
    PAIR,      /* The same, for the nearer of two at `size` and `-size`. */
    IMAGINARY, /* The same, for two at i and -i. */
};

#define ANY INFINITY

/* A z within the radius of the interval is within twice the radius of x. That gives each bound.
 *
 * exp: |e^z| <= e^(x + 2), and likewise for its kin. sin: |sin z| <= cosh(Im z).
 * log and the inverse functions: z is at most halfway from x to the singularity, so integrating the
 *   derivative gives |f(z) - f(x)| <= 2. A power changes by a factor of at most 2 on that way, and
 *   so does the cosine in tan.
 * sigmoid: while |Im z| <= 1, e^-z has a positive real part, so |sigmoid z| <= 2 sigmoid(Re z),
 *   which is at most 2 e^2 sigmoid(x). softplus is its integral. mish's gate is n / (n + 2), where
 *   n = e^2z + 2 e^z has a positive real part in the same way. tanh is at most tan 1 there.
 * erfc: |erfc z| <= e^(Im z)^2 erfc(Re z), and log erfc falls at a rate of under 2 |x| + 2.
 * A gated function is x times one of those, which multiplies the bound by |z| / |x|. */
static const struct row {
    const char *name;
    double low; /* It is NaN outside [low, high]. */
    double high;
    enum limit limit;
    double size;
    double scale;
    double offset;
    double tail; /* The |x| from which SMOOTH_TAIL holds. */
    bool is_gated;
} rows[] = {
    /* clang-format off */
    {"exp",         -ANY, ANY, STRIP,     1,      8,   0,  128, false},
    {"exp2",        -ANY, ANY, STRIP,     1,      4,   0,  256, false},
    {"exp10",       -ANY, ANY, STRIP,     0.5,    10,  0,  64,  false},
    {"expm1",       -ANY, ANY, STRIP,     1,      8,   9,  128, false},
    {"sinh",        -ANY, ANY, STRIP,     1,      15,  8,  128, false},
    {"cosh",        -ANY, ANY, STRIP,     1,      15,  0,  128, false},
    {"sin",         -ANY, ANY, STRIP,     4,      0,   28, ANY, false},
    {"cos",         -ANY, ANY, STRIP,     4,      0,   28, ANY, false},
    {"sinpi",       -ANY, ANY, STRIP,     1,      0,   12, ANY, false},
    {"cospi",       -ANY, ANY, STRIP,     1,      0,   12, ANY, false},
    {"tan",         -ANY, ANY, PAIR,      M_PI_2, 3,   3,  ANY, false},
    {"log",         0,    ANY, POINT,     0,      1,   2,  ANY, false},
    {"log2",        0,    ANY, POINT,     0,      1,   2,  ANY, false},
    {"log10",       0,    ANY, POINT,     0,      1,   2,  ANY, false},
    {"log1p",       -1,   ANY, POINT,     -1,     1,   2,  ANY, false},
    {"asin",        -1,   1,   PAIR,      1,      1,   2,  ANY, false},
    {"acos",        -1,   1,   PAIR,      1,      1,   2,  ANY, false},
    {"atanh",       -1,   1,   PAIR,      1,      1,   2,  ANY, false},
    {"acosh",       1,    ANY, POINT,     1,      1,   2,  ANY, false},
    {"atan",        -ANY, ANY, IMAGINARY, 1,      1,   2,  ANY, false},
    {"asinh",       -ANY, ANY, IMAGINARY, 1,      1,   2,  ANY, false},
    {"sqrt",        0,    ANY, POINT,     0,      2,   0,  ANY, false},
    {"rsqrt",       0,    ANY, POINT,     0,      2,   0,  ANY, false},
    {"cbrt",        -ANY, ANY, POINT,     0,      2,   0,  ANY, false},
    {"recip",       -ANY, ANY, POINT,     0,      2,   0,  ANY, false},
    {"tanh",        -ANY, ANY, STRIP,     1,      0,   2,  32,  false},
    {"erf",         -ANY, ANY, STRIP,     1,      0,   5,  8,   false},
    {"erfc",        -ANY, ANY, NARROWING, 0,      15,  0,  16,  false},
    {"sigmoid",     -ANY, ANY, STRIP,     1,      15,  0,  128, false},
    {"softplus",    -ANY, ANY, STRIP,     1,      15,  0,  128, false},
    {"log_sigmoid", -ANY, ANY, STRIP,     1,      15,  0,  128, false},
    {"elu",         -ANY, ANY, STRIP,     1,      8,   9,  128, false},
    {"hardswish",   -ANY, ANY, STRIP,     1,      0,   8,  3,   false},
    {"silu",        -ANY, ANY, STRIP,     1,      15,  0,  128, true},
    {"quick_gelu",  -ANY, ANY, STRIP,     0.5,    15,  0,  128, true},
    {"mish",        -ANY, ANY, STRIP,     0.5,    15,  0,  128, true},
    {"gelu",        -ANY, ANY, NARROWING, 0,      15,  0,  16,  true},
    {"gelu_tanh",   -ANY, ANY, NARROWING, 0,      15,  0,  16,  true},
    /* clang-format on */
};

static const struct row *row_of(const struct function *f) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcmp(rows[i].name, f->name) == 0) {
            return &rows[i];
        }
    }
    return NULL;
}

/* It is 0 or less if the interval reaches a singularity. */
static double radius_of(const struct row *row, double low, double high) {
    const double least = MIN_OF(fabs(low), fabs(high));
    const double most = MAX_OF(fabs(low), fabs(high));
    switch (row->limit) {
    case STRIP:
        return row->size;
    case NARROWING:
        return 1 / (4 + most * most / 2);
    case POINT:
        return MAX_OF(low - row->size, row->size - high) / 4;
    case PAIR:
        return (row->size - most) / 4;
    default:
        return MAX_OF(least, 1) / 4;
    }
}

struct smoothness smooth_between(const struct function *f, double a, double b) {
    const struct row *row = row_of(f);
    const double low = MIN_OF(a, b);
    const double high = MAX_OF(a, b);
    const double least = MIN_OF(fabs(a), fabs(b));
    const double most = MAX_OF(fabs(a), fabs(b));
    if (!row) {
        return (struct smoothness){.behaviour = SMOOTH_UNKNOWN};
    }
    if (high < row->low || low > row->high) {
        return (struct smoothness){.behaviour = SMOOTH_UNDEFINED};
    }
    if (least >= row->tail) {
        return (struct smoothness){.behaviour = SMOOTH_TAIL};
    }
    const double radius = radius_of(row, low, high);
    if (most > row->tail || radius <= 0 || least == 0) {
        return (struct smoothness){.behaviour = SMOOTH_UNKNOWN};
    }
    const double gate = row->is_gated ? 1 + 2 * radius / least : 1;
    return (struct smoothness){SMOOTH_ANALYTIC, radius, row->scale * gate, row->offset};
}

/* Near 0, the first terms of a series outweigh the rest. A function that has a tail has passed its
 * last turning point by |x| = 3. Those of two operands are monotone in the second. */
bool smooth_is_monotone(const struct function *f, double a, double b) {
    if (f->operands > 1 || MAX_OF(fabs(a), fabs(b)) <= 0x1p-10) {
        return true;
    }
    const struct row *row = row_of(f);
    return row && row->tail < ANY && MIN_OF(fabs(a), fabs(b)) >= 3;
}
