#include "oracle/fast/hard_cases.h"

#include "oracle/fast/doubles.h"

#include <math.h>

/* Where a format's rounded result, or its class, changes. */
struct edges {
    double normal;
    double under_normal; /* Where flushing starts, which may be just below `normal`. */
    double largest;
    double scale;  /* A binade's start times this is 2^52 ulps, which is called `big`. */
    double offset; /* From a float to a boundary, over `big`: half an ulp to nearest, or else 0. */
    double margin;
};

/* The distance from a value to the nearest boundary, minus the value's possible error. It is zero
 * or negative for a hard case, and NaN for a NaN. */
static inline double clearance(const struct edges *e, double value) {
    const double a = fabs(value);
    const double big = double_binade(a, e->normal) * e->scale;
    const double to_boundary = fabs(fabs((a + big) - big - a) - big * e->offset);
    const double low_edge = a < (e->under_normal + e->normal) / 2 ? e->under_normal : e->normal;
    const double to_edge = MIN_OF(fabs(a - low_edge), fabs(a - e->largest));
    const double distance = a < 2 * e->largest && to_boundary < to_edge ? to_boundary : to_edge;
    return a == 0 || a == INFINITY ? 0 : distance - a * e->margin;
}

VECTORISED static bool hard_cases_each(const struct edges *edges, const double *restrict values,
                                       size_t n, uint8_t *restrict hard_cases) {
    const struct edges e = *edges;
    uint64_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count += clearance(&e, values[i]) <= 0 ? 1 : 0;
    }
    for (size_t i = 0; count && i < n; i++) {
        hard_cases[i] |= clearance(&e, values[i]) <= 0;
    }
    return count;
}

/* A faster test that can show that there is no hard case. It works if the values are all well
 * inside the normal range, or all well outside it. Inside, the distance to a boundary can be read
 * from the `spare` low bits of the double, which the format does not have. */
VECTORISED static bool surely_none(const struct edges *e, const double *values, size_t n,
                                   int spare) {
    const int64_t near = (int64_t)(e->margin * 0x1p53);
    /* Adding this takes the low bits of a hard case into [0, 2 * near]. */
    const int64_t shift = near + (e->offset > 0 ? (int64_t)bits_one(spare - 1) : 0);
    const int64_t mask = (int64_t)bits_mask(spare);
    int64_t least = INT64_MAX;
    int64_t most = 0;
    int64_t closest = INT64_MAX;
    for (size_t i = 0; i < n; i++) {
        const int64_t a = (int64_t)(double_bits(values[i]) & ~DOUBLE_SIGN);
        const int64_t low_bits = (int64_t)((uint64_t)a + (uint64_t)shift) & mask;
        least = MIN_OF(least, a);
        most = MAX_OF(most, a);
        closest = MIN_OF(closest, low_bits);
    }
    const double low = double_from_bits((uint64_t)least);
    const double high = double_from_bits((uint64_t)most);
    const double tiny = e->normal * e->scale * e->offset / 2;
    const bool all_normal = low > 2 * e->normal && high < e->largest / 2;
    const bool all_nan = isnan(low);
    const bool all_overflow = low > 2 * e->largest && high < INFINITY;
    const bool all_round_to_zero = low > 0 && high < tiny;
    return (all_normal && closest > 2 * near) || all_nan || all_overflow || all_round_to_zero;
}

bool hard_cases_mark(const struct rounder *r, double margin, const double *values, size_t n,
                     uint8_t *hard_cases) {
    const struct format *f = r->format;
    const double under_normal = MIN_OF(r->flush_below[0], r->flush_below[1]);
    const double normal = double_power(format_normal_exponent(f));
    const struct edges edges = {
        .normal = normal,
        .under_normal = under_normal > 0 ? under_normal : normal,
        .largest = r->largest,
        .scale = double_power(52 - f->mantissa),
        .offset = rounding_is_nearest(r->mode) ? 0x1p-53 : 0,
        .margin = margin,
    };
    if (surely_none(&edges, values, n, 52 - f->mantissa)) {
        return false;
    }
    return hard_cases_each(&edges, values, n, hard_cases);
}

/* The bits of the 25-bit number nearest to |value|. Every rounding boundary is such a number. */
static inline int64_t boundary(double value) {
    return (int64_t)(((double_bits(value) & ~DOUBLE_SIGN) + (1U << 27)) >> 28 << 28);
}

/* -1 if |value| is below its nearest boundary, and 1 if it is above. 0 if it is on the boundary, or
 * is not a normal double. */
static int side_of(double value) {
    const int64_t a = (int64_t)double_bits(fabs(value));
    if (!isnormal(value) || a == boundary(value)) {
        return 0;
    }
    return a > boundary(value) ? 1 : -1;
}

VECTORISED static void move_to_side(double *values, size_t n, int side) {
    for (size_t i = 0; i < n; i++) {
        const int64_t a = (int64_t)double_bits(fabs(values[i]));
        const int64_t beside = boundary(values[i]) + side;
        const int64_t moved = side > 0 ? MAX_OF(a, beside) : MIN_OF(a, beside);
        values[i] = copysign(double_from_bits((uint64_t)moved), values[i]);
    }
}

static bool follows_line(const double x[2], const double ends[2], double slope) {
    return boundary(ends[0]) == boundary(slope * x[0]) &&
           boundary(ends[1]) == boundary(slope * x[1]);
}

bool hard_cases_settle_run(double *values, size_t n, const double x[2], const double ends[2]) {
    const int side = side_of(ends[0]);
    const bool has_one_boundary = boundary(ends[0]) == boundary(ends[1]) ||
                                  follows_line(x, ends, 1) || follows_line(x, ends, 0.5);
    if (side == 0 || side != side_of(ends[1]) || !has_one_boundary) {
        return false;
    }
    move_to_side(values, n, side);
    return true;
}
