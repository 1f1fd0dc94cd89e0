#include "oracle/fast/hard_cases.h"

#include "oracle/fast/doubles.h"

#include <math.h>

struct edges {
    double normal;
    double under_normal; /* A flush may set in here, and not at the least normal. */
    double largest;
    double scale;
    double place; /* Of the boundary between two results, as a share of `big`. */
    double margin;
};

/* Negative or zero if the value is in doubt; NaN for a NaN. */
static inline double leeway(const struct edges *e, double value) {
    const double a = fabs(value);
    const double big = double_binade(a, e->normal) * e->scale;
    const double to_boundary = fabs(fabs((a + big) - big - a) - big * e->place);
    const double low_edge = a < (e->under_normal + e->normal) / 2 ? e->under_normal : e->normal;
    const double to_edge = fabs(a - (a < 2 * e->normal ? low_edge : e->largest));
    const double distance = a < 2 * e->largest && to_boundary < to_edge ? to_boundary : to_edge;
    return a == 0 || a == INFINITY ? 0 : distance - a * e->margin;
}

VECTORISED static bool hard_cases_each(const struct edges *edges, const double *restrict values,
                                       size_t n, uint8_t *restrict hard_cases) {
    const struct edges e = *edges;
    uint64_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count += leeway(&e, values[i]) <= 0 ? 1 : 0;
    }
    for (size_t i = 0; count && i < n; i++) {
        hard_cases[i] |= leeway(&e, values[i]) <= 0;
    }
    return count;
}

/* A quicker test, for values that are all well inside the normal range or all well outside it. In
 * that range, the boundaries between results are at fixed low bits of a double. */
VECTORISED static bool surely_clear(const struct edges *e, const double *values, size_t n,
                                    int spare) {
    const int64_t near = (int64_t)(e->margin * 0x1p53);
    const int64_t offset = near + (e->place > 0 ? (int64_t)bits_one(spare - 1) : 0);
    const int64_t mask = (int64_t)bits_mask(spare);
    int64_t least = INT64_MAX;
    int64_t most = 0;
    int64_t closest = INT64_MAX;
    for (size_t i = 0; i < n; i++) {
        const int64_t a = (int64_t)(double_bits(values[i]) & ~DOUBLE_SIGN);
        const int64_t place = (int64_t)((uint64_t)a + (uint64_t)offset) & mask;
        least = MIN_OF(least, a);
        most = MAX_OF(most, a);
        closest = MIN_OF(closest, place);
    }
    const double low = double_from_bits((uint64_t)least);
    const double high = double_from_bits((uint64_t)most);
    const double tiny = e->normal * e->scale * e->place / 2;
    return (low > 2 * e->normal && high < e->largest / 2 && closest > 2 * near) || isnan(low) ||
           (low > 2 * e->largest && high < INFINITY) || (low > 0 && high < tiny);
}

bool hard_cases_mark(const struct rounder *r, double margin, const double *values, size_t n,
                     uint8_t *hard_cases) {
    const struct format *f = r->format;
    const double under_normal = MIN_OF(r->flush_below[0], r->flush_below[1]);
    const double normal = double_power(1 - f->bias);
    const struct edges edges = {normal,
                                under_normal > 0 ? under_normal : normal,
                                r->largest,
                                double_power(52 - f->mantissa),
                                r->mode <= ROUND_NEAREST_AWAY ? 0x1p-53 : 0,
                                margin};
    return !surely_clear(&edges, values, n, 52 - f->mantissa) &&
           hard_cases_each(&edges, values, n, hard_cases);
}

/* The magnitude of the nearest 25-bit number, as bits. */
static inline int64_t boundary(double value) {
    return (int64_t)(((double_bits(value) & ~DOUBLE_SIGN) + (1U << 27)) >> 28 << 28);
}

/* -1, 0 or 1, as a magnitude is under, on or over its boundary. */
static int side_of(double value) {
    const int64_t a = (int64_t)double_bits(fabs(value));
    return isnormal(value) ? (a > boundary(value)) - (a < boundary(value)) : 0;
}

VECTORISED static void lean_each(double *values, size_t n, int side) {
    for (size_t i = 0; i < n; i++) {
        const int64_t a = (int64_t)double_bits(fabs(values[i]));
        const int64_t beside = boundary(values[i]) + side;
        const int64_t moved = side > 0 ? MAX_OF(a, beside) : MIN_OF(a, beside);
        values[i] = copysign(double_from_bits((uint64_t)moved), values[i]);
    }
}

bool hard_cases_lean(double *values, size_t n, double first, double last) {
    if (side_of(first) * side_of(last) <= 0) {
        return false;
    }
    lean_each(values, n, side_of(first));
    return true;
}
