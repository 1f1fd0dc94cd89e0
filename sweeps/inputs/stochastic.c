#include "sweeps/inputs/stochastic.h"

#include "oracle/fast/doubles.h"

#include <math.h>

struct domain stochastic_few(const struct domain *domain, uint64_t count) {
    struct domain few = *domain;
    few.boundaries = few.shuffled = true;
    few.count = few.each = count;
    return few;
}

double stochastic_step(const struct format *result, double magnitude) {
    if (!format_is_float(result)) {
        return 1;
    }
    return double_binade(magnitude, double_power(format_normal_exponent(result))) *
           double_power(-result->mantissa);
}

enum { SPECIALS = 8 };

/* The magnitude codes that an unguarded add of r spoils. */
static uint64_t special(const struct format *f, uint64_t k) {
    const uint64_t largest = format_largest(f);
    const uint64_t ones = bits_mask(format_magnitude_width(f));
    const uint64_t codes[SPECIALS] = {ones,
                                      largest + 2,
                                      largest + 1,
                                      0,
                                      largest,
                                      1,
                                      ones ^ bits_mask(f->mantissa - 1),
                                      bits_one(f->mantissa)};
    return MIN_OF(codes[k], ones);
}

/* A result that is often 1, the last of a binade, subnormal or the largest. */
static double some_result(const struct format *f, bool negative, uint64_t r) {
    if (!format_is_float(f)) {
        const uint64_t limit = MAX_OF(format_integer_limit(f, negative), 1);
        return (double)((r >> 8) % (r & 1 ? limit : MIN_OF(limit, 4)));
    }
    const uint64_t largest = format_largest(f);
    const uint64_t any = (r >> 8) % (largest + 1);
    const uint64_t one = (uint64_t)MAX_OF(f->bias, 0) << f->mantissa;
    const uint64_t fraction = bits_mask(f->mantissa);
    const uint64_t codes[] = {
        one, one | fraction, any | fraction, any & fraction, r >> 7 & 1 ? largest : 0, any, any,
        any};
    return double_of(format_half_step(f, false, 2 * MIN_OF(codes[r % COUNT_OF(codes)], largest)));
}

static uint64_t telling_x(const struct domain *domain, uint64_t index) {
    const struct operation *op = &domain->op;
    const struct format *f = op->source;
    const uint64_t r = bits_random(domain->seed, index);
    if (index % 2 && index / 4 < SPECIALS) {
        return special(f, index / 4) << f->pad | (index & 2 ? format_sign(f) : 0);
    }
    const bool negative = r >> 63 && op->result->is_signed;
    const double result = some_result(op->result, negative, index < 4 ? index / 2 : r);
    const double any = (double)(bits_random(r, 0) >> 11) * 0x1p-53;
    const double tiny = double_power(-1 - (int)(r >> 40 & 15));
    const double fractions[] = {0.25, 0.5, 0.75, 0, tiny, 1 - tiny, any, any};
    const double value = result + fractions[index < 4 ? index / 2 : r >> 48 & 7] *
                                      stochastic_step(op->result, result);
    return format_truncate(f, format_decode(format_in_table("f64"),
                                            double_bits(negative && index >= 4 ? -value : value)));
}

void stochastic_fill_x(const struct domain *domain, struct range range, struct batch *batch) {
    const struct format *f = domain->op.source;
    for (size_t i = 0; i < range.count; i++) {
        const uint64_t x = telling_x(domain, range.first + i);
        const bool is_inside = x_range_holds(&domain->x_range, x);
        bits_store(
            batch->x[0], f->size, i,
            is_inside ? x : x_range_scatter(&domain->x_range, f, bits_random(x, range.first + i)));
    }
}

static inline void random_loop(void *r, size_t n, uint32_t key, uint32_t mask, uint32_t ends,
                               size_t size) {
    for (size_t i = 0; i < n; i++) {
        const uint32_t bits = bits_mix(key + (uint32_t)i);
        const uint32_t kind = bits * 0x9E3779B1 >> 29;
        bits_store(r, size, i, kind < ends ? (0 - kind) & mask : bits & mask);
    }
}

VECTORISED static void fill_random(void *r, size_t size, size_t n, uint32_t key, uint32_t mask,
                                   uint32_t ends) {
    BITS_SIZED(size, random_loop, r, n, key, mask, ends);
}

void stochastic_fill_r(const struct operation *op, uint64_t seed, struct range range, bool has_ends,
                       void *r) {
    const uint32_t key = (uint32_t)(bits_random(seed, 0) + range.first);
    fill_random(r, op->source->size, range.count, key, (uint32_t)bits_mask((int)op->random_bits),
                has_ends ? 2 : 0);
}
