#include "sweeps/inputs/scales.h"

#include "oracle/fast/doubles.h"
#include "sweeps/judge/lanes.h"

/* An f32 in the binade of 2^exponent, whose last bit is set. */
static uint32_t random_scale(int exponent, uint64_t r) {
    return (uint32_t)(127 + exponent) << 23 | ((uint32_t)r & 0x7FFFFF) | 1;
}

/* The first has many exact ties, and an inexact reciprocal. The second is a power of two. Two
 * are as tiny and as huge as a scale can be while its reciprocal stays normal. The last is 1, which
 * code often treats apart. */
struct scales scales_usual(const struct operation *op, uint64_t seed) {
    const uint32_t one = 0x3F800000;
    if (!operation_has(op, ROLE_CONSTANT)) {
        return (struct scales){0};
    }
    if (op->block) { /* The second is that of a tensor whose largest value is 3. */
        return (struct scales){3,
                               {{.scale = one},
                                {.scale = 0x3A924925},
                                {.scale = random_scale(5, bits_random(seed, 0))}}};
    }
    const uint32_t values[] = {0x40E00000,
                               0x3D000000,
                               random_scale(-7, bits_random(seed, 0)),
                               random_scale(9, bits_random(seed, 1)),
                               random_scale(-125, bits_random(seed, 2)),
                               random_scale(124, bits_random(seed, 3)),
                               one};
    const struct format *f = op->narrows ? op->result : op->source;
    const int32_t least = -(int32_t)format_integer_limit(f, true);
    const int32_t span = (int32_t)bits_mask(MIN_OF(f->width, 16));
    const int32_t zeros[] = {0,
                             least + (span / 2 | 1),
                             least + (int32_t)(bits_random(seed, 4) & (uint32_t)span),
                             least,
                             least + span,
                             0,
                             least + span / 3};
    struct scales scales = {.count = COUNT_OF(values)};
    for (size_t i = 0; i < scales.count; i++) {
        scales.at[i] =
            (struct scale_and_zero){values[i], format_is_float(f) ? 0 : (uint32_t)zeros[i]};
    }
    return scales;
}

void scales_fill(const struct domain *domain, struct range range, struct batch *batch) {
    for (size_t at = 0, n = 0; at < range.count; at += n) {
        const uint64_t index = range.first + at;
        const struct scale_and_zero *scale = &domain->scales.at[index / domain->each];
        n = MIN_OF(range.count - at, domain->each - index % domain->each);
        lanes_fill((uint32_t *)batch->x[OPERAND_SCALE] + at, sizeof scale->scale, n, scale->scale);
        if (domain->op.operands > OPERAND_ZERO) {
            lanes_fill((uint32_t *)batch->x[OPERAND_ZERO] + at, sizeof scale->zero, n, scale->zero);
        }
        batch->consecutive = batch->consecutive && n == range.count;
    }
}

uint64_t scaled_count(const struct domain *domain) {
    return bits_one(domain->density == DENSITY_TOUCH ? 12 : 19);
}

enum { SPECIALS = 32, NEAR = 8 };

static uint64_t special(const struct domain *domain, uint64_t k) {
    const struct format *f = domain->op.source;
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t top = format_is_float(f) ? format_largest(f) : format_integer_limit(f, false);
    const uint64_t magnitudes[] = {0,       1,   2,       normal - 1, normal,
                                   top - 1, top, top + 1, top + 2,    UINT64_MAX};
    if (k / 2 >= COUNT_OF(magnitudes)) {
        return x_range_end(&domain->x_range, k);
    }
    return (magnitudes[k / 2] << f->pad & ~format_sign(f)) | (k % 2 ? format_sign(f) : 0);
}

/* Result or midpoint number k, before any zero point is added. They go on a little past each end of
 * the result's range. */
static double half_step(const struct format *f, int32_t zero, uint64_t k) {
    enum { BEYOND = 8 };
    if (!format_is_float(f)) {
        const double lowest = -(double)format_integer_limit(f, true) - zero - BEYOND / 4.0;
        return lowest + (double)(k % (bits_one(f->width + 1) + BEYOND)) / 2;
    }
    return double_of(format_half_step(f, k % 2, k / 2 % (2 * format_largest(f) + BEYOND)));
}

/* Three in four are within a few steps of an x that is scaled to a result or a midpoint. */
static uint64_t boundary(const struct domain *domain, struct scale_and_zero scale, uint64_t index) {
    const struct operation *op = &domain->op;
    const uint64_t r = bits_random(domain->seed + scale.scale, index);
    if (index < SPECIALS) {
        return special(domain, index);
    }
    if (!op->narrows || index % 4 == 0) {
        return r;
    }
    const uint64_t turn = index / 4;
    const bool takes_each_in_turn = bits_one(op->result->width + 2) * NEAR < domain->each / 4;
    const double target =
        half_step(op->result, (int32_t)scale.zero, takes_each_in_turn ? turn / NEAR : r >> 32);
    const double value =
        target * double_of(format_decode(operand_format(op, OPERAND_SCALE), scale.scale));
    const uint64_t nearest =
        format_truncate(op->source, format_decode(format_in_table("f64"), double_bits(value)));
    const uint64_t near = turn % NEAR - NEAR / 2 + 1;
    const uint64_t far = (r & 1 ? 1 : UINT64_MAX) << (r >> 8) % (uint64_t)op->source->mantissa;
    return nearest + ((index % 4 == 1 ? far : near) << op->source->pad);
}

void scaled_fill_x(const struct domain *domain, struct range range, struct batch *batch) {
    const struct format *f = domain->op.source;
    for (size_t i = 0; i < range.count; i++) {
        const uint64_t index = range.first + i;
        const uint64_t x =
            boundary(domain, domain->scales.at[index / domain->each], index % domain->each);
        bits_store(batch->x[0], f->size, i, x_range_fold(&domain->x_range, f, x & format_mask(f)));
    }
}
