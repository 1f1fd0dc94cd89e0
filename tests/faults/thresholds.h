/* Faults that show only at a threshold. Each function is its own repaired twin: it is right when
 * `faulty` is false. */
#ifndef TESTS_FAULTS_THRESHOLDS_H
#define TESTS_FAULTS_THRESHOLDS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A product by the reciprocal is a little off an exact tie, which only a subnormal can be. */
static inline float div_by_reciprocal(float x, float y, bool faulty) {
    return (float)(faulty ? (double)x * (1.0 / y) : (double)x / y);
}

/* It overflows from the largest value on, not from the midpoint after that. */
static inline float mul_overflows_early(float x, float y, bool faulty) {
    const double product = (double)x * y;
    return (float)(faulty && fabs(product) > FLT_MAX ? product * 2 : product);
}

static inline double f64_mul_overflows_early(double x, double y, bool faulty) {
    const double product = x * y;
    const bool beyond = fabs(product) == DBL_MAX && fma(fabs(x), fabs(y), -DBL_MAX) > 0;
    return faulty && beyond ? product * 2 : product;
}

/* It takes a product that rounds to half the least subnormal, in 53 bits, for that tie. */
static inline double f64_mul_underflows_early(double x, double y, bool faulty) {
    const bool tie = fabs(x * 0x1p600 * y) == 0x1p-475;
    return faulty && tie ? copysign(0, x * y) : x * y;
}

/* It rounds the other way if the rest of the exact result is within 2^-40 of half a last place, as
 * an iteration does that stops at 93 bits. Results near a power of two are left alone. */
static inline double misrounded(double result, double rest, bool faulty) {
    if (!faulty || !(fabs(result) > 0x1p-400 && fabs(result) < 0x1p400)) {
        return result;
    }
    const double other = nextafter(result, copysign(INFINITY, rest));
    const double significand = scalbn(fabs(result), -ilogb(result));
    const bool near_tie = fabs(rest / (other - result) - 0.5) < 0x1p-40;
    return near_tie && significand > 1.01 && significand < 1.99 ? other : result;
}

static inline double div_stops_early(double x, double y, bool faulty) {
    return misrounded(x / y, fma(-(x / y), y, x) / y, faulty && fabs(x) > 0x1p-900);
}

static inline double recip_stops_early(double x, bool faulty) {
    return div_stops_early(1, x, faulty);
}

static inline double sqrt_stops_early(double x, bool faulty) {
    const double root = sqrt(x);
    return misrounded(root, fma(-root, root, x) / (2 * root), faulty);
}

/* It saturates one value too soon. */
static inline int32_t i32_saturates_early(double x, bool faulty) {
    if (x >= (faulty ? 2147483646.5 : 2147483647.0)) {
        return INT32_MAX;
    }
    return x > INT32_MIN ? (int32_t)rint(x) : INT32_MIN;
}

/* Ties go away from zero in one binade, except near its ends. */
static inline double rint_with_large_ties_away(double x, bool faulty) {
    return faulty && x > 0x1.1p40 && x < 0x1.7p40 && fmod(x, 1024) > 600 && fmod(x, 1024) < 700
               ? round(x)
               : rint(x);
}

/* Its limit for overflow is rounded to eight digits. */
static inline double exp_overflows_early(double x, bool faulty) {
    return faulty && x > 709.78271 ? INFINITY : exp(x);
}

/* Ties go away from zero, by adding the least step first. */
static inline float narrow_ties_away(double x, bool faulty) {
    return (float)(faulty && (float)x != x ? nextafter(x, 2 * x) : x);
}

#endif
