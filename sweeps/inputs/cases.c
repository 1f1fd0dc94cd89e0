#include "sweeps/inputs/cases.h"

#include "oracle/operation/function.h"
#include "sweeps/inputs/crossings.h"
#include "sweeps/inputs/thresholds.h"

/* A per-call operand keeps its value for CALL_RUN cases, so that they make one call of the subject.
 */
enum { SPECIALS = 26, CALL_RUN = 1024, AIMED_RUN = 64, KINDS = 8 };

enum { NAN_EDGES = 8, CROSSING_XS = 6 };

/* Special value k. The last bit of k is the sign. */
static uint64_t special(const struct format *f, uint64_t k) {
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t one = (uint64_t)f->bias << f->mantissa;
    const uint64_t top = format_largest(f);
    const uint64_t magnitudes[SPECIALS / 2] = {0,       1,       2,         normal - 1, normal,
                                               one - 1, one,     one + 1,   top - 1,    top,
                                               top + 1, top + 2, UINT64_MAX};
    return (magnitudes[k / 2 % (SPECIALS / 2)] & bits_mask(format_magnitude_width(f))) << f->pad |
           (k % 2 ? format_sign(f) : 0);
}

/* The exponent `top` for which 2^(top - 1) <= |x| < 2^top. */
static int top_of(struct number x) {
    return x.exponent + bits_length(x.significand);
}

static uint64_t with_top(const struct format *f, bool negative, uint64_t significand, int top) {
    return format_truncate(f, (struct number){NUMBER_FINITE, negative, .significand = significand,
                                              .exponent = top - bits_length(significand)});
}

/* A number from 0 to n - 1, out of 16 random bits. */
static int pick(uint64_t r, int n) {
    return (int)((r & 0xFFFF) * (uint64_t)n >> 16);
}

/* A float in the binade below 2^top. The random bits `r` pick its sign and its significand, which
 * is uniform, or short, or ends in a run of ones, or has a run of zeros after its first bit. */
static uint64_t hard(const struct format *f, int top, uint64_t r) {
    const uint64_t random = bits_random(r, 0) >> (63 - f->mantissa) | bits_one(f->mantissa);
    const int length = pick(r >> 8, f->mantissa + 1);
    const uint64_t shapes[] = {random, random >> length | 1, random | bits_mask(length),
                               bits_one(f->mantissa) | (random & bits_mask(length))};
    return with_top(f, r & 4, shapes[r % 4], top);
}

/* Half of these are within 8 binades of 1, and the rest are anywhere in the format's range. */
static uint64_t hard_anywhere(const struct format *f, uint64_t r) {
    const int least = format_least_exponent(f);
    const bool near_one = r >> 63;
    const int top =
        near_one ? pick(r >> 32, 17) - 8 : least + 1 + pick(r >> 32, f->bias + 2 - least);
    return hard(f, top, r);
}

/* A float whose exponent is near enough to `top` for the two to interact in a sum. */
static uint64_t hard_near(const struct format *f, int top, uint64_t r) {
    return hard(f, top + pick(r >> 32, 2 * f->mantissa + 9) - f->mantissa - 4, r);
}

/* A factor that puts the product on a midpoint: the two odd parts multiply to one bit more than
 * the format holds. A power of two has no such factor. */
static uint64_t midpoint_factor(const struct format *f, struct number x, uint64_t r) {
    const uint64_t odd = x.significand ? x.significand >> __builtin_ctzll(x.significand) : 1;
    const uint64_t least = bits_one(f->mantissa + 1) / odd + 1;
    const uint64_t most = bits_mask(f->mantissa + 2) / odd;
    const uint64_t factor = (least + bits_random(r, 0) % (most - least + 1)) | 1;
    const int top = r & 2 ? pick(r >> 32, 8) : pick(r >> 32, f->bias + 1) - top_of(x);
    return with_top(f, r & 4, factor > most ? factor - 2 : factor, top);
}

enum partner_kind {
    PARTNER_SPECIAL,
    PARTNER_NEIGHBOUR, /* Within two ulps of x or of -x. */
    PARTNER_NEAR,
    PARTNER_MIDPOINT,
    PARTNER_ANYWHERE,
};

/* A kind that is listed more than once is used more often. */
static const enum partner_kind partner_kinds[KINDS] = {
    PARTNER_SPECIAL, PARTNER_NEIGHBOUR, PARTNER_NEAR,     PARTNER_NEAR,
    PARTNER_NEAR,    PARTNER_MIDPOINT,  PARTNER_ANYWHERE, PARTNER_ANYWHERE,
};

/* A second operand for the x with these bits. */
static uint64_t partner(const struct format *f, uint64_t bits, enum partner_kind kind, uint64_t r) {
    const struct number x = format_decode(f, bits);
    if (!format_is_float(f) && kind != PARTNER_NEIGHBOUR) {
        return kind == PARTNER_SPECIAL ? special(f, r % SPECIALS) : (r >> r % 64) & format_mask(f);
    }
    switch (kind) {
    case PARTNER_SPECIAL:
        return special(f, r % SPECIALS);
    case PARTNER_NEIGHBOUR:
        return ((bits ^ (r & format_sign(f))) + ((r % 5 - 2) << f->pad)) & format_mask(f);
    case PARTNER_NEAR:
        return hard_near(f, top_of(x), r);
    case PARTNER_MIDPOINT:
        return midpoint_factor(f, x, r);
    case PARTNER_ANYWHERE:
    default:
        return hard_anywhere(f, r);
    }
}

/* Keeps the top 32 bits of a significand, so that a product fits in 64. */
static struct number shortened(struct number x) {
    const int drop = MAX_OF(bits_length(x.significand) - 32, 0);
    x.significand >>= drop;
    x.exponent += drop;
    return x;
}

enum addend_kind {
    ADDEND_PLUS_LEAST, /* The smallest subnormal. */
    ADDEND_MINUS_LEAST,
    ADDEND_PLUS_STICKY, /* Below the product's rounding bit. */
    ADDEND_MINUS_STICKY,
    ADDEND_CANCELLING, /* Within an ulp of minus the truncated product. */
    ADDEND_HUGE,       /* So large that the product is about one ulp of it. */
    ADDEND_NEAR,
    ADDEND_ANYWHERE,
};

/* An addend for the product x * y. `kind` is an enum addend_kind. */
static uint64_t addend(const struct format *f, struct number x, struct number y, uint64_t kind,
                       uint64_t r) {
    x = shortened(x);
    y = shortened(y);
    const uint64_t product = x.significand * y.significand;
    const int top = x.exponent + y.exponent + bits_length(product);
    const bool minus = kind == ADDEND_MINUS_LEAST || kind == ADDEND_MINUS_STICKY;
    const uint64_t sign = minus ? format_sign(f) : 0;
    switch (kind) {
    case ADDEND_PLUS_LEAST:
    case ADDEND_MINUS_LEAST:
        return sign | bits_one(f->pad);
    case ADDEND_PLUS_STICKY:
    case ADDEND_MINUS_STICKY:
        return sign | (hard(f, top - f->mantissa - 2 - pick(r >> 32, 64), r) & ~format_sign(f));
    case ADDEND_CANCELLING:
        return (with_top(f, x.negative == y.negative, product, top) + ((r % 3 - 1) << f->pad)) &
               format_mask(f);
    case ADDEND_HUGE:
        return hard(f, top + f->mantissa + pick(r >> 32, 3), r);
    case ADDEND_NEAR:
        return hard_near(f, top, r);
    case ADDEND_ANYWHERE:
    default:
        return r & 8 ? special(f, (r >> 4) % SPECIALS) : hard_anywhere(f, r);
    }
}

/* An x of at most 19 bits takes every pattern once in each turn of 2^width cases, in a scrambled
 * order. A wider x is random. */
static uint64_t pick_x(const struct domain *d, uint64_t index) {
    const struct format *f = d->op.source;
    const uint64_t x = f->width <= 19 ? (index * 0x9E3779B1 << f->pad) & format_mask(f)
                                      : hard_anywhere(f, bits_random(~d->seed, index));
    return x_range_fold(&d->x_range, f, x);
}

/* An index into partner_kinds, or an addend_kind. In KINDS turns, each x is paired with each. */
static uint64_t kind_of(const struct domain *d, uint64_t index) {
    return (index + (index >> MIN_OF(d->op.source->width, 32))) % KINDS;
}

/* Completes a case whose per-call operands are set. */
static struct input fill_elements(const struct domain *d, struct input input, uint64_t index) {
    const struct operation *op = &d->op;
    const uint64_t r = bits_random(d->seed, index);
    input.x[op->lead] = pick_x(d, index);
    if (op->function->fuses) { /* The first two operands are the factors. */
        const struct number first = format_decode(operand_format(op, 0), input.x[0]);
        const struct number second = format_decode(operand_format(op, 1), input.x[1]);
        input.x[2] = addend(operand_format(op, 2), first, second, kind_of(d, index), r);
        return input;
    }
    for (int k = 0; k < op->operands; k++) {
        if (k != op->lead && operand_role(op, k) != ROLE_CALL) {
            input.x[k] = hard_anywhere(operand_format(op, k), bits_random(r, (uint64_t)k));
        }
    }
    return input;
}

struct input cases_with_constant(const struct domain *domain, struct number constant,
                                 uint64_t index) {
    struct input input = {0};
    for (int k = 0; k < domain->op.operands; k++) {
        if (operand_role(&domain->op, k) == ROLE_CALL) {
            input.x[k] = format_truncate(operand_format(&domain->op, k), constant);
        }
    }
    return fill_elements(domain, input, index);
}

/* One run in eight gives a per-call operand a special value. */
static struct input case_in_run(const struct domain *d, uint64_t index) {
    struct input input = {0};
    for (int k = 0; k < d->op.operands; k++) {
        if (operand_role(&d->op, k) == ROLE_CALL) {
            const struct format *f = operand_format(&d->op, k);
            const uint64_t r = bits_random(d->seed + 1 + (uint64_t)k, index / CALL_RUN);
            input.x[k] = r >> 56 & 7 ? hard_anywhere(f, r) : special(f, r % SPECIALS);
        }
    }
    return fill_elements(d, input, index);
}

static struct input built_case(const struct domain *d, uint64_t index) {
    const struct format *f = d->op.source;
    if (operation_takes_arrays(&d->op)) {
        return case_in_run(d, index);
    }
    const uint64_t x = pick_x(d, index);
    const uint64_t r = bits_random(d->seed, index);
    if (d->op.operands == 2) {
        return (struct input){.x = {x, partner(f, x, partner_kinds[kind_of(d, index)], r)}};
    }
    /* An x keeps its y for KINDS turns, so that the product is tried with every kind of addend. */
    const uint64_t shared = bits_random(d->seed + x, (index >> MIN_OF(f->width, 32)) / KINDS);
    const bool on_midpoint = shared >> 60 & 1;
    const enum partner_kind kind = on_midpoint ? PARTNER_MIDPOINT : partner_kinds[shared >> 61];
    const uint64_t y = partner(f, x, kind, shared);
    return (struct input){
        .x = {x, y, addend(f, format_decode(f, x), format_decode(f, y), kind_of(d, index), r)}};
}

/* The factor that puts the product just under 2^top, or just over it. */
static uint64_t reciprocal_factor(const struct format *f, struct number x, int top, uint64_t r) {
    const int length = bits_length(x.significand);
    const uint64_t under =
        (uint64_t)(((__extension__(unsigned __int128) 1 << (f->mantissa + length)) - 1) /
                   MAX_OF(x.significand, 1));
    const struct number factor = {NUMBER_FINITE, r & 2, .significand = under + r % 2,
                                  .exponent = top - f->mantissa - length - x.exponent};
    return format_truncate(f, factor);
}

/* Makes the product almost exactly half an ulp of the addend, so that its lowest bits decide the
 * rounding. The addend is subnormal, or in the top binade, or anywhere. Several cases in a row
 * share one product, so that it fills a vector. */
static struct input aimed_case(const struct domain *d, uint64_t index) {
    const struct format *from = d->op.source;
    const struct format *f = d->op.result;
    const uint64_t r =
        bits_random(d->seed + 2, index / (operation_takes_arrays(&d->op) ? AIMED_RUN : 4));
    const int least = format_least_exponent(f);
    const int greatest = format_decode(f, format_largest(f) << f->pad).exponent;
    const int ulp_exponents[] = {least, least, greatest, least + pick(r >> 16, greatest - least)};
    const int ulp_exponent = ulp_exponents[r >> 62];
    const int x_top = MAX_OF(ulp_exponent / 2 + pick(r >> 40, 16),
                             format_least_exponent(from) + 2 + pick(r >> 46, 4));
    const uint64_t picked =
        format_is_float(from) ? hard(from, MIN_OF(x_top, from->bias), bits_random(r, 1)) : r >> 8;
    const uint64_t x = x_range_fold(&d->x_range, from, picked & format_mask(from));
    const uint64_t factor = reciprocal_factor(f, format_decode(from, x), ulp_exponent - 1, r);
    const uint64_t own = bits_random(r, index);
    const bool is_largest = ulp_exponent == greatest && own % 4 != 0;
    const int leading_zeros = ulp_exponent == least ? pick(own >> 32, 4) : 0;
    const int z_top = ulp_exponent + f->mantissa + 1 - leading_zeros;
    const uint64_t z =
        is_largest ? format_join(f, own & 4, format_largest(f)) : hard(f, z_top, own);
    return d->op.lead == 0 ? (struct input){.x = {x, factor, z}}
                           : (struct input){.x = {factor, x, z}};
}

static uint64_t combination_count(const struct domain *d, uint64_t values) {
    return values * values * (d->op.operands == 3 ? values : 1);
}

/* Each operand is one of a list of values, in every combination. */
static struct input combination(const struct domain *d,
                                uint64_t (*value)(const struct format *f, uint64_t k),
                                uint64_t values, uint64_t index) {
    struct input input = {0};
    for (int k = d->op.operands - 1; k >= 0; k--, index /= values) {
        input.x[k] = value(operand_format(&d->op, k), index % values);
    }
    uint64_t *x = &input.x[operation_lead(&d->op)];
    *x = x_range_fold(&d->x_range, d->op.source, *x);
    return input;
}

static uint64_t special_count(const struct domain *d) {
    return combination_count(d, SPECIALS);
}

static struct input special_case(const struct domain *d, uint64_t index) {
    return combination(d, special, SPECIALS, index);
}

static uint64_t usual_count(const struct domain *d) {
    switch (d->density) {
    case DENSITY_TOUCH:
        return bits_one(14);
    case DENSITY_QUICK:
        return bits_one(21);
    default:
        return bits_one(25);
    }
}

static uint64_t walk_count(const struct domain *d) {
    const bool is_axpy = d->op.function->fuses && operation_takes_arrays(&d->op);
    return is_axpy && d->op.source->width == 32 && d->density >= DENSITY_FULL ? bits_one(32) : 0;
}

/* Every f32 x of an axpy, with a random y that is near enough to the product to matter. */
static void walk(const struct domain *d, struct range range, uint32_t *a, uint32_t *x,
                 uint32_t *y) {
    uint32_t scale = 0;
    for (size_t i = 0; i < range.count; i++) {
        const uint64_t index = range.first + i;
        const uint64_t r = bits_random(d->seed, index);
        if (i == 0 || index % CALL_RUN == 0) {
            scale = (uint32_t)built_case(d, index).x[0];
        }
        a[i] = scale;
        x[i] = (uint32_t)x_range_fold(&d->x_range, d->op.source, (uint32_t)(index * 0x9E3779B1));
        const uint32_t field = (scale >> 23) + (x[i] >> 23) - 127 + (uint32_t)(r >> 58) - 32;
        y[i] = ((uint32_t)r & 0x807FFFFF) | (field & 0xFF) << 23;
    }
}

static uint64_t aimed_count(const struct domain *d) {
    return d->op.function->fuses ? usual_count(d) / 2 : 0;
}

/* A range that is the whole format needs no such cases, since its ends are special values. */
static uint64_t end_count(const struct domain *d) {
    const bool whole =
        d->x_range.at[0].low == 0 && d->x_range.at[0].high == format_mask(d->op.source);
    return whole ? 0 : 2 * d->x_range.count * special_count(d) / SPECIALS;
}

/* x is an end of the range, and the other operands are special values. The first operand changes
 * least often, so that a per-call operand gets runs. */
static struct input end_case(const struct domain *d, uint64_t index) {
    const uint64_t ends = 2 * d->x_range.count;
    const int lead = operation_lead(&d->op);
    struct input input = {0};
    input.x[lead] = x_range_end(&d->x_range, index % ends);
    index /= ends;
    for (int k = d->op.operands - 1; k >= 0; k--) {
        if (k != lead) {
            input.x[k] = special(operand_format(&d->op, k), index % SPECIALS);
            index /= SPECIALS;
        }
    }
    return input;
}

/* Zero, Inf, the last signalling NaN and the first quiet NaN, each with both signs. The invalid
 * flag changes between those two NaNs. A format with only one kind of NaN uses its special
 * values. */
static uint64_t nan_edge(const struct format *f, uint64_t k) {
    if (!format_has_payloads(f)) {
        return special(f, k);
    }
    const uint64_t infinity = format_largest(f) + 1;
    const uint64_t first_quiet = infinity + bits_one(f->mantissa - 1);
    const uint64_t magnitudes[NAN_EDGES / 2] = {0, infinity, first_quiet - 1, first_quiet};
    return format_join(f, k % 2, magnitudes[k / 2]);
}

static uint64_t nan_count(const struct domain *d) {
    return combination_count(d, NAN_EDGES);
}

static struct input nan_case(const struct domain *d, uint64_t index) {
    return combination(d, nan_edge, NAN_EDGES, index);
}

static uint64_t crossing_count(const struct domain *d) {
    return 2 * crossings_count(&d->op) * CROSSING_XS;
}

/* y is just on either side of where a math function underflows or overflows. The values of x are
 * chosen so that every function does both for some of them. */
static struct input crossing_case(const struct domain *d, uint64_t index) {
    const struct format *f = d->op.source;
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t two = (uint64_t)(f->bias + 1) << f->mantissa;
    const uint64_t top = format_largest(f);
    const uint64_t xs[CROSSING_XS] = {1, normal - 1, two - normal / 2, two, top - normal / 2, top};
    struct input input = {
        .x = {x_range_fold(&d->x_range, f, xs[index / 2 % CROSSING_XS] << f->pad)}};
    const uint64_t y = crossings_find(&d->op, input, index / 2 / CROSSING_XS);
    input.x[1] = y - (index % 2 << f->pad);
    return input;
}

/* The cases are numbered in this order: the walk, these parts, and the threshold cases. The first
 * two parts are multiples of CALL_RUN long, so that runs line up with the calls. */
static const struct part {
    uint64_t (*count)(const struct domain *d);
    struct input (*make)(const struct domain *d, uint64_t index);
} parts[] = {
    {usual_count, built_case}, {aimed_count, aimed_case}, {special_count, special_case},
    {end_count, end_case},     {nan_count, nan_case},     {crossing_count, crossing_case},
};

uint64_t cases_count(const struct domain *domain) {
    uint64_t count = walk_count(domain) + thresholds_count(domain);
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        count += parts[k].count(domain);
    }
    return count;
}

void cases_fill(const struct domain *domain, struct range range, struct batch *batch) {
    uint64_t start = walk_count(domain); /* The index of the current part's first case. */
    size_t done = range.first < start ? MIN_OF(range.count, start - range.first) : 0;
    walk(domain, (struct range){range.first, done}, batch->x[0], batch->x[1], batch->x[2]);
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        const uint64_t end = start + parts[k].count(domain);
        for (; done < range.count && range.first + done < end; done++) {
            batch_set_input(batch, done, parts[k].make(domain, range.first + done - start));
        }
        start = end;
    }
    if (done < range.count) {
        thresholds_fill(domain, range.first + done - start, batch, done);
    }
}
