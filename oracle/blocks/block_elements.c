/* The elements of a block, under a given scale. A product with a power of two is exact in a double.
 * Any other is allowed the error of a few f32 operations, which is far more than a double's. */
#include "oracle/blocks/block_oracle.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <float.h>
#include <math.h>

static const double F32_SLACK = 0x1p-21;

static bool is_power_of_two(double x) {
    return (double_bits(x) & bits_mask(52)) == 0;
}

static struct block_factor widened(double usual, double slack) {
    return (struct block_factor){usual, usual * (1 - slack), .high = usual * (1 + slack)};
}

/* A product that f32 cannot hold may be rounded to f32 on the way. */
static struct block_factor dequantising_factor(const struct block_oracle *o, double scale,
                                               double global) {
    const double factor = scale * global * double_power(o->op.block->unit);
    const bool is_rounded_twice =
        !is_power_of_two(global) ||
        (o->scale->width == 32 && o->wide->width < 32 && !is_power_of_two(scale));
    return widened(factor, is_rounded_twice ? F32_SLACK / 2 : 0);
}

struct block_factor block_factor(const struct block_oracle *o, const struct block *b,
                                 bool scale_is_right) {
    const struct block_format *block = o->op.block;
    const double scale = block_scale_value(o, b->scale);
    if (!o->op.narrows) {
        return dequantising_factor(o, scale, b->global);
    }
    const double stored = 1 / (scale * b->global * double_power(block->unit));
    if (block->is_unrounded && !scale_is_right) { /* The unrounded scale is not known. */
        return widened(stored, double_power(-o->scale->mantissa));
    }
    const double usual = block->is_unrounded
                             ? copysign(block->largest / block_wide_value(o, b->maximum), scale)
                             : stored;
    const bool is_exact = is_power_of_two(scale) && is_power_of_two(b->global) && usual == stored;
    struct block_factor factor = widened(usual, is_exact ? 0 : F32_SLACK);
    factor.other = usual == stored ? 0 : stored;
    return factor;
}

VECTORISED static void multiply(double *restrict values, const double *restrict x, double factor,
                                size_t n) {
    for (size_t i = 0; i < n; i++) {
        values[i] = x[i] * factor;
    }
}

static double least_normal(const struct format *f) {
    return double_power(format_normal_exponent(f));
}

void block_values(const struct block_oracle *o, const struct block_rule *rule,
                  const struct block *b, double factor, double *values) {
    const size_t n = o->op.block_size;
    const bool flushes = contract_flushes_inputs(&rule->contract);
    if (flushes && !o->op.narrows && fabs(block_scale_value(o, b->scale)) < FLT_MIN) {
        factor *= 0;
    }
    multiply(values, b->x, factor * rule->times, n);
    for (size_t i = 0; rule->moves_lanes && i < n; i++) {
        values[i] = b->x[rule->from[i]] * factor;
    }
    for (size_t i = 0; flushes && o->op.narrows && i < n; i++) {
        values[i] *= fabs(b->x[i]) >= least_normal(o->wide);
    }
}

static void round_by(const struct block_oracle *o, const struct block_rule *rule, bool is_direct,
                     const double *values, size_t n, void *results) {
    const struct format *f = rule->rounder.format;
    uint8_t rules[ROUNDER_PIECE];
    if (is_direct) {
        const struct format *f64 = format_in_table("f64");
        for (size_t i = 0; i < n; i++) {
            const struct number x = format_decode(f64, double_bits(values[i]));
            bits_store(results, f->size, i, direct_round(f, &rule->contract, x).bits);
        }
    } else {
        rounder_answer(&rule->rounder, values, n, results, rules);
    }
    if (o->op.narrows && o->op.block->is_offset) {
        const uint8_t offset = (uint8_t)format_sign(f);
        for (size_t i = 0; i < n; i++) {
            ((uint8_t *)results)[i] ^= offset;
        }
    }
}

void block_round(const struct block_oracle *o, const struct block_rule *rule, const double *values,
                 size_t n, void *results) {
    round_by(o, rule, o->is_direct, values, n, results);
}

/* The results at one end of what is allowed. An offset may be added in f32, with a half, before the
 * rounding. */
static void round_at_end(const struct block_oracle *o, const struct block_rule *rule,
                         const struct block *b, double factor, bool is_high, void *results) {
    double values[LARGEST_BLOCK];
    block_values(o, rule, b, factor, values);
    for (size_t i = 0; o->op.narrows && o->op.block->is_offset && i < o->op.block_size; i++) {
        const double offset = (double)format_sign(o->element) + 0.5;
        const double added = (double)(float)(values[i] + offset) - offset;
        values[i] = (fabs(added) > fabs(values[i])) == is_high ? added : values[i];
    }
    for (size_t i = 0; !o->op.narrows && i < o->op.block_size;
         i++) { /* A step on the way may be subnormal. */
        const double lost =
            values[i] == 0 ? 0 : 0x1p-150 * (o->op.block->has_global ? o->op.block->largest : 1);
        values[i] =
            copysign(is_high ? fabs(values[i]) + lost : fdim(fabs(values[i]), lost), values[i]);
    }
    block_round(o, rule, values, o->op.block_size, results);
}

/* Whether a result that is not the usual one is left open, or as good. */
static bool is_excused(const struct block_oracle *o, const struct contract *c, double x,
                       double exact, double got, double want) {
    if (isnan(want)) {
        return isnan(got) || (c->ignore & IGNORE_NAN);
    }
    const double wide = o->op.narrows ? x : exact;
    if (((c->ignore & IGNORE_SUBNORMAL) && wide != 0 && fabs(wide) < least_normal(o->wide)) ||
        ((c->ignore & IGNORE_INF) && isinf(want))) {
        return true;
    }
    if (want == 0) {
        return got == 0 && (c->ignore & IGNORE_ZERO_SIGN);
    }
    if (o->op.narrows) { /* An i8 need not use -128. */
        return want == -128 && got == -127 && !format_is_float(o->element);
    }
    /* Past f32's range, it may saturate or not. */
    const double largest = block_wide_value(o, (uint32_t)format_largest(o->wide));
    return fabs(exact) > FLT_MAX && isfinite(exact) && fabs(got) >= largest &&
           signbit(got) == signbit(want);
}

static inline bool differ_loop(const void *restrict a, const void *restrict b,
                               uint8_t *restrict differs, size_t n, size_t size) {
    uint8_t any = 0;
    for (size_t i = 0; i < n; i++) {
        differs[i] = bits_load(a, size, i) != bits_load(b, size, i);
        any |= differs[i];
    }
    return any;
}

VECTORISED static bool mark_differences(const void *a, const void *b, size_t size, uint8_t *differs,
                                        size_t n) {
    return BITS_SIZED(size, differ_loop, a, b, differs, n);
}

static bool lies_between(double got, double low, double high) {
    const bool has_their_sign = signbit(got) == signbit(low) || signbit(got) == signbit(high);
    return has_their_sign && got >= MIN_OF(low, high) && got <= MAX_OF(low, high);
}

static bool judge_by(const struct block_oracle *o, const struct block_rule *rule,
                     const struct block *b, struct block_factor factor, const void *want,
                     uint8_t *wrong) {
    const size_t n = o->op.block_size;
    const size_t size = o->op.result->size;
    if (!mark_differences(b->got, want, size, wrong, n)) {
        return false;
    }
    const bool has_slack = factor.low != factor.high || (o->op.narrows && o->op.block->is_offset);
    uint32_t ends[2][LARGEST_BLOCK];
    if (has_slack) {
        round_at_end(o, rule, b, factor.low, false, ends[0]);
        round_at_end(o, rule, b, factor.high, true, ends[1]);
    }
    bool any = false;
    for (const uint8_t *at = memchr(wrong, 1, n); at;
         at = memchr(at + 1, 1, (size_t)(wrong + n - at - 1))) {
        const size_t i = (size_t)(at - wrong);
        const double x = b->x[rule->moves_lanes ? rule->from[i] : i];
        const double got = block_result_value(o, (uint32_t)bits_load(b->got, size, i));
        const bool is_near =
            has_slack &&
            lies_between(got, block_result_value(o, (uint32_t)bits_load(ends[0], size, i)),
                         block_result_value(o, (uint32_t)bits_load(ends[1], size, i)));
        wrong[i] =
            !is_near && !is_excused(o, &rule->contract, x, x * factor.usual, got,
                                    block_result_value(o, (uint32_t)bits_load(want, size, i)));
        any = any || wrong[i];
    }
    return any;
}

/* Where both factors leave an element wrong, just those are marked. */
bool block_judge(const struct block_oracle *o, const struct block_rule *rule, const struct block *b,
                 struct block_factor factor, const void *want, uint8_t *wrong) {
    const size_t n = o->op.block_size;
    const bool any = judge_by(o, rule, b, factor, want, wrong);
    if (!any || factor.other == 0) {
        return any;
    }
    double values[LARGEST_BLOCK];
    uint8_t other_want[LARGEST_BLOCK];
    uint8_t both[LARGEST_BLOCK] = {0};
    block_values(o, rule, b, factor.other, values);
    block_round(o, rule, values, n, other_want);
    const bool is_wrong = judge_by(o, rule, b, widened(factor.other, F32_SLACK), other_want, both);
    for (size_t i = 0; i < n; i++) {
        both[i] &= wrong[i];
    }
    if (!is_wrong || memchr(both, 1, n)) {
        memcpy(wrong, both, n);
    }
    return is_wrong;
}

bool block_judge_under(const struct block_oracle *o, const struct block_rule *rule,
                       const struct block *b, struct block_factor factor, void *want,
                       uint8_t *wrong) {
    double values[LARGEST_BLOCK];
    block_values(o, rule, b, factor.usual, values);
    block_round(o, rule, values, o->op.block_size, want);
    return block_judge(o, rule, b, factor, want, wrong);
}

bool block_audit(const struct block_oracle *o, const struct block *b, struct block_factor factor,
                 const void *want) {
    const size_t size = o->op.result->size;
    double values[LARGEST_BLOCK];
    uint32_t direct[LARGEST_BLOCK];
    block_values(o, &o->rule, b, factor.usual, values);
    round_by(o, &o->rule, true, values, o->op.block_size, direct);
    for (size_t i = 0; i < o->op.block_size; i++) {
        const uint32_t bits[] = {(uint32_t)bits_load(direct, size, i),
                                 (uint32_t)bits_load(want, size, i)};
        if (bits[0] != bits[1] &&
            !(isnan(block_result_value(o, bits[0])) && isnan(block_result_value(o, bits[1])))) {
            return false;
        }
    }
    return true;
}
