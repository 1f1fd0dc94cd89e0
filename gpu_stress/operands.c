#include "gpu_stress/operands.h"

#include <stdlib.h>

static uint64_t make(const struct format *f, bool negative, uint64_t significand, int exponent) {
    return format_truncate(
        f, (struct number){.negative = negative, .significand = significand, .exponent = exponent});
}

/* Whether the contract flushes subnormals or leaves them open, so that races stay clear of them. */
static bool is_normal_only(struct draw draw) {
    return draw.contract->flush != FLUSH_NONE || (draw.contract->ignore & IGNORE_SUBNORMAL);
}

/* The exponent of a round's unit, of which all of its values are multiples. It leaves `headroom`
 * binades for sums to grow into. One round in eight takes the least exponent. */
static int unit_exponent(struct draw draw, int headroom) {
    const struct format *f = draw.op->source;
    const int least = format_least_exponent(f) + (is_normal_only(draw) ? f->mantissa : 0);
    const int most = f->bias - f->mantissa - headroom;
    const uint64_t r = bits_random(draw.seed, UINT32_MAX);
    if (r % 8 == 0) {
        return least;
    }
    return least + (int)((r >> 8) % (uint64_t)(most - least + 1));
}

static bool sum_falls(struct draw draw) {
    return draw.seed & 1;
}

/* A float starts 2^p units from zero, on the side that the addends lead away from. */
static uint64_t sum_start(struct draw draw) {
    const struct format *f = draw.op->source;
    if (!format_is_float(f)) {
        return draw.seed & format_mask(f);
    }
    return make(f, !sum_falls(draw), bits_one(f->mantissa + 1), unit_exponent(draw, 1));
}

static uint64_t sum_addend(struct draw draw, size_t i) {
    const struct format *f = draw.op->source;
    const uint64_t r = bits_random(draw.seed, i);
    if (!format_is_float(f)) {
        return r % format_mask(f) + 1;
    }
    /* Every whole number of units from -2^p to 2^p is a float, where p is the precision. */
    const uint64_t most = bits_one(f->mantissa + 2) / ROUND_UPDATES;
    return make(f, sum_falls(draw), r % most + 1, unit_exponent(draw, 1));
}

static uint64_t chain_operand(struct draw draw, size_t i) {
    const struct format *f = draw.op->source;
    const uint64_t r = bits_random(draw.seed, i);
    if (operation_is_bitwise(draw.op)) {
        return r & format_mask(f);
    }
    const bool negative = r >> 63;
    /* One round in 16 adds an infinity, and then a NaN, near its end. */
    const bool has_specials = draw.seed % 16 == 0;
    const uint64_t infinity = format_largest(f) + 1;
    if (has_specials && i == ROUND_UPDATES - 64) {
        return format_join(f, negative, infinity);
    }
    if (has_specials && i == ROUND_UPDATES - 32) {
        return format_join(f, negative, infinity + 1);
    }
    const uint64_t significand = bits_one(f->mantissa) | (r & bits_mask(f->mantissa));
    return make(f, negative, significand, unit_exponent(draw, 9) + (int)((r >> 56) & 1));
}

/* Value number `step` of a run that rises for a maximum and falls for a minimum. It lies in a
 * window on the finite values, in their order and without the zeros. Half of the windows are
 * centred, so that they cross from one sign to the other. */
static uint64_t advancing(struct draw draw, uint64_t step) {
    enum { STEPS = ROUND_UPDATES + 8 };
    const struct format *f = draw.op->source;
    const uint64_t least = is_normal_only(draw) ? bits_one(f->mantissa) : 1;
    const uint64_t each_sign = format_is_float(f) ? format_largest(f) - least + 1 : 0;
    const uint64_t last = format_is_float(f) ? 2 * each_sign - 1 : format_mask(f);
    const uint64_t r = bits_random(draw.seed, UINT32_MAX);
    const uint64_t width = MIN_OF(MAX_OF(last >> r % (uint64_t)f->width, 2 * STEPS), last);
    const uint64_t room = last - width;
    const uint64_t low = r & 256 ? room / 2 : bits_random(r, 0) % (room + 1);
    const uint64_t risen = low + width / STEPS * step + width % STEPS * step / STEPS;
    const uint64_t place = draw.op->function->update == UPDATE_MAX ? risen : last - risen;
    if (!format_is_float(f)) {
        return f->is_signed ? place ^ bits_one(f->width - 1) : place;
    }
    return place < each_sign ? format_join(f, true, format_largest(f) - place)
                             : format_join(f, false, least + place - each_sign);
}

bool operands_suit(const struct operation *op, enum values values) {
    if (values == VALUES_SUMS) {
        return op->function->update != UPDATE_EXCHANGE;
    }
    return !update_only_advances(op);
}

static uint64_t lane_start(struct draw draw, size_t cell) {
    if (update_only_advances(draw.op)) {
        return advancing(draw, 4);
    }
    return draw.values == VALUES_SUMS ? sum_start(draw) : chain_operand(draw, ROUND_UPDATES + cell);
}

static uint64_t lane_operand(struct draw draw, size_t i) {
    if (update_only_advances(draw.op)) {
        return advancing(draw, i + bits_random(draw.seed, i) % 8);
    }
    return draw.values == VALUES_SUMS ? sum_addend(draw, i) : chain_operand(draw, i);
}

static uint64_t in_each_lane(uint64_t (*value)(struct draw, size_t), struct draw draw, size_t i) {
    const uint64_t low = value(draw, i);
    draw.seed = bits_random(draw.seed, UINT64_MAX);
    return operands_pack(draw.op, low, draw.op->is_pair ? value(draw, i) : 0);
}

uint64_t operands_start(struct draw draw, size_t cell) {
    return in_each_lane(lane_start, draw, cell);
}

uint64_t operands_at(struct draw draw, size_t i) {
    return in_each_lane(lane_operand, draw, i);
}

enum { SPECIALS = 24 };

/* Three values for each eighth of the width: its top bit, all the bits below, and both together. */
static uint64_t special_integer(const struct format *f, uint64_t i) {
    const int eighths = (int)(i / 3) + 1;
    const uint64_t top_bit = bits_one(eighths * f->width / 8 - 1);
    const uint64_t values[] = {top_bit, top_bit - 1, 2 * top_bit - 1};
    return values[i % 3] & format_mask(f);
}

static uint64_t special(const struct format *f, uint64_t i) {
    if (!format_is_float(f)) {
        return special_integer(f, i);
    }
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t one = (uint64_t)f->bias << f->mantissa;
    const uint64_t infinity = format_largest(f) + 1;
    const uint64_t magnitudes[SPECIALS / 2] = {
        0,
        1,          /* The least subnormal. */
        normal - 1, /* The largest subnormal. */
        normal,
        normal + 1,
        one - 1,
        one,
        infinity - 1, /* The largest finite value. */
        infinity,
        infinity + 1,          /* A signalling NaN. */
        infinity + normal / 2, /* A quiet NaN. */
        infinity + normal - 1, /* The NaN of all ones. */
    };
    const bool negative = i % 2;
    return format_join(f, negative, magnitudes[i / 2]);
}

/* A field of n bits in one of the patterns that provoke carries and ties. */
static uint64_t pattern(int n, uint64_t seed) {
    const uint64_t r = bits_random(seed, 0);
    const uint64_t bit = bits_one((int)((r >> 8) % (uint64_t)n));
    const uint64_t patterns[] = {0,       UINT64_MAX, bit,     bit + 1,
                                 bit - 1, ~bit,       0 - bit, bits_random(seed, 1)};
    return patterns[r % COUNT_OF(patterns)] & bits_mask(n);
}

struct input operands_boundary(const struct format *f, uint64_t seed, uint64_t i) {
    if (i < (uint64_t)SPECIALS * SPECIALS) {
        return (struct input){.x = {special(f, i / SPECIALS), special(f, i % SPECIALS)}};
    }
    const uint64_t r = bits_random(seed, i);
    if (!format_is_float(f)) {
        return (struct input){.x = {pattern(f->width, r), pattern(f->width, ~r)}};
    }
    /* Each choice takes its own bits of r. */
    const bool at_an_end = r & 4;
    const bool a_negative = r & 8;
    const bool b_negative = r & 16;
    const bool a_first = r & 32;
    const int top = (int)(format_largest(f) >> f->mantissa);
    const int ends[] = {0, 0, 1, top};
    const int anywhere = (int)((r >> 8 & 0xFFFF) % (uint64_t)(top + 1));
    const int a_exponent = at_an_end ? ends[r & 3] : anywhere;
    /* b's exponent is near enough to a's for the smaller operand to affect the rounding. */
    const int reach = f->mantissa + 4;
    const int offset = (int)((r >> 24 & 0xFFFF) % (uint64_t)(2 * reach + 1)) - reach;
    const int b_exponent = MIN_OF(abs(a_exponent + offset), top);
    const uint64_t a =
        format_join(f, a_negative, (uint64_t)a_exponent << f->mantissa | pattern(f->mantissa, r));
    const uint64_t b =
        format_join(f, b_negative, (uint64_t)b_exponent << f->mantissa | pattern(f->mantissa, ~r));
    return a_first ? (struct input){.x = {a, b}} : (struct input){.x = {b, a}};
}

uint64_t operands_fill(const struct format *f, size_t which) {
    const struct format *shown = format_is_float(f) && f->width > 8 ? f : format_find("f16");
    /* Multiplying by this copies a value into every lane of the eight bytes. */
    const uint64_t repeat = UINT64_MAX / bits_mask(shown->width);
    const uint64_t fills[] = {0, UINT64_MAX, UINT64_C(0xA5A5A5A5A5A5A5A5),
                              repeat * format_sign(shown), repeat * (format_largest(shown) + 2)};
    return fills[which % COUNT_OF(fills)];
}
