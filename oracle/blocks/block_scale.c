/* The scale that a block's maximum asks for. */
#include "oracle/blocks/block_oracle.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <math.h>

/* A rule for a power of two divides the maximum by the largest element, or only by that element's
 * binade. It takes the quotient's binade, or the next if the significand reaches `rises_at`. */
static const struct power_rule {
    bool divides_by_largest;
    double rises_at; /* 0 for half a step of the element's below 2. */
    double slack;    /* The relative error in the quotient that is allowed. */
} power_rules[SCALE_RULES] = {
    [SCALE_OWN] = {false, 2, 0},
    [SCALE_FLOOR] = {false, 2, 0},
    [SCALE_CEIL] = {false, 1 + 0x1p-40, 0},
    [SCALE_EVEN] = {false, 0, 0},
    [SCALE_RCEIL] = {true, 1 + 0x1p-40, 0},
    [SCALE_RFLOOR] = {true, 2, 0},
    [SCALE_RNEAREST] = {true, 1.5, 0x1p-22},
    [SCALE_RLOG] = {true, M_SQRT2, 0x1p-16},
};

static bool wants_power(const struct block_oracle *o, const struct contract *c) {
    return o->is_mx || c->scale_rule != SCALE_OWN;
}

static inline double power_of(const struct block_oracle *o, const struct power_rule *rule,
                              double quotient) {
    const int precision =
        format_is_float(o->element) ? o->element->mantissa + 1 : o->element->width - 1;
    const double rises_at = rule->rises_at > 0 ? rule->rises_at : 2 - double_power(-precision);
    const double binade = double_binade(quotient, 0x1p-1000);
    return quotient >= binade * rises_at ? 2 * binade : binade;
}

/* With `lean` at -1 or 1, it is the least or the greatest that right code may come to in f32. */
static inline double leaning_scale(const struct block_oracle *o, const struct contract *c,
                                   double maximum, double global, int lean) {
    const struct block_format *block = o->op.block;
    const double largest = fabs(block->largest);
    if (!wants_power(o, c)) {
        const double slack = block->has_global ? 0x1p-21 : 0x1p-23;
        return maximum / (largest * global) * (1 + lean * slack);
    }
    const struct power_rule *rule = &power_rules[c->scale_rule];
    const double quotient =
        maximum / (rule->divides_by_largest ? largest : double_binade(largest, 0));
    const bool is_subnormal = rule->divides_by_largest && quotient < 0x1p-126;
    const bool may_miss_step =
        rule->divides_by_largest && !format_is_float(o->element); /* As m * (1 / M) does. */
    const double slack = may_miss_step ? 0x1p-22 : is_subnormal && lean < 0 ? 0x1p-23 : 0;
    return power_of(o, rule, quotient * (1 + lean * (rule->slack + slack)));
}

static double clamped(const struct block_oracle *o, const struct contract *c, double scale) {
    return wants_power(o, c) ? MIN_OF(MAX_OF(scale, 0x1p-127), 0x1p127) : scale;
}

double block_exact_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                         double global) {
    return leaning_scale(o, c, maximum, global, 0);
}

uint32_t block_right_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                           double global) {
    const double scale = clamped(o, c, block_exact_scale(o, c, maximum, global));
    const struct number x = format_decode(format_in_table("f64"), double_bits(scale));
    return (uint32_t)direct_round(o->scale, &(struct contract){.overflow = OVERFLOW_SATURATE}, x)
        .bits;
}

/* A scale is right if any number that is allowed rounds to it. */
int block_compare_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                        double global, uint32_t scale) {
    const double low = clamped(o, c, leaning_scale(o, c, maximum, global, -1));
    const double value = block_scale_value(o, scale);
    const double above = block_scale_value(o, scale + 1);
    if (isfinite(above) && (value + above) / 2 < low) {
        return -1;
    }
    const double most = MAX_OF(maximum, o->op.block->open_below);
    const double high = clamped(o, c, leaning_scale(o, c, most, global, 1));
    return scale > 0 && (value + block_scale_value(o, scale - 1)) / 2 > high;
}
