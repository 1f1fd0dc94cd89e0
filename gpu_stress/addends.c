#include "gpu_stress/addends.h"

static uint64_t make(const struct format *f, bool negative, uint64_t significand, int exponent) {
    return format_truncate(
        f, (struct number){.negative = negative, .significand = significand, .exponent = exponent});
}

/* The exponent of a round's last place, leaving `headroom` binades above its significands.
 * One round in eight is at the very bottom. */
static int unit_exponent(struct scale scale, int headroom) {
    const struct format *f = scale.format;
    const int least = format_least_exponent(f) + (scale.normal_only ? f->mantissa : 0);
    const int most = f->bias - f->mantissa - headroom;
    const uint64_t r = bits_random(scale.seed, UINT32_MAX);
    return r % 8 ? least + (int)((r >> 8) % (uint64_t)(most - least + 1)) : least;
}

uint64_t addends_sum_start(struct scale scale) {
    const struct format *f = scale.format;
    return format_is_float(f)
               ? make(f, !(scale.seed & 1), bits_one(f->mantissa + 1), unit_exponent(scale, 1))
               : scale.seed & format_mask(f);
}

uint64_t addends_sum(struct scale scale, size_t i) {
    const struct format *f = scale.format;
    const uint64_t r = bits_random(scale.seed, i);
    if (!format_is_float(f)) {
        return r % format_mask(f) + 1;
    }
    /* Every whole number of units from -2^p to 2^p is a float. */
    const uint64_t most = bits_one(f->mantissa + 2) / ROUND_ADDS;
    return make(f, scale.seed & 1, r % most + 1, unit_exponent(scale, 1));
}

uint64_t addends_chain(struct scale scale, size_t i) {
    const struct format *f = scale.format;
    const uint64_t r = bits_random(scale.seed, i);
    if (!format_is_float(f)) {
        return r & format_mask(f);
    }
    /* Now and then a round meets an infinity and a NaN near its end. */
    if (scale.seed % 16 == 0 && (i == ROUND_ADDS - 64 || i == ROUND_ADDS - 32)) {
        return format_join(f, r >> 63, format_largest(f) + 1 + (i == ROUND_ADDS - 32));
    }
    const uint64_t significand = bits_one(f->mantissa) | (r & bits_mask(f->mantissa));
    return make(f, r >> 63, significand, unit_exponent(scale, 9) + (int)((r >> 56) & 1));
}

enum { SPECIALS = 24 };

static uint64_t special(const struct format *f, uint64_t i) {
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t largest = format_largest(f);
    const uint64_t one = (uint64_t)f->bias << f->mantissa;
    const uint64_t magnitudes[SPECIALS / 2] = {0,
                                               1,
                                               normal - 1,
                                               normal,
                                               normal + 1,
                                               one - 1,
                                               one,
                                               largest,
                                               largest + 1,
                                               largest + 2,
                                               largest + 1 + normal / 2,
                                               largest + normal};
    if (!format_is_float(f)) {
        const uint64_t edge = bits_one((int)(i / 3 + 1) * f->width / 8 - 1);
        return (i % 3 == 0 ? edge : i % 3 == 1 ? edge - 1 : 2 * edge - 1) & format_mask(f);
    }
    return format_join(f, i % 2, magnitudes[i / 2]);
}

/* A field of n bits in one of the patterns that provoke carries and ties. */
static uint64_t pattern(int n, uint64_t seed) {
    const uint64_t r = bits_random(seed, 0);
    const uint64_t bit = bits_one((int)((r >> 8) % (uint64_t)n));
    const uint64_t patterns[] = {0,       UINT64_MAX, bit,     bit + 1,
                                 bit - 1, ~bit,       0 - bit, bits_random(seed, 1)};
    return patterns[r % COUNT_OF(patterns)] & bits_mask(n);
}

struct input addends_boundary(const struct format *f, uint64_t seed, uint64_t i) {
    if (i < (uint64_t)SPECIALS * SPECIALS) {
        return (struct input){{special(f, i / SPECIALS), special(f, i % SPECIALS)}};
    }
    const uint64_t r = bits_random(seed, i);
    if (!format_is_float(f)) {
        return (struct input){{pattern(f->width, r), pattern(f->width, ~r)}};
    }
    /* The second exponent is near enough to the first for the smaller operand to matter. */
    const int top = (int)(format_largest(f) >> f->mantissa);
    const int reach = f->mantissa + 4;
    const int ends[] = {0, 0, 1, top};
    const int first = r & 4 ? ends[r & 3] : (int)((r >> 8 & 0xFFFF) % (uint64_t)(top + 1));
    const int near = first - reach + (int)((r >> 24 & 0xFFFF) % (uint64_t)(2 * reach + 1));
    const int second = near < 0 ? MIN_OF(-near, top) : MIN_OF(near, top);
    const uint64_t a =
        format_join(f, r & 8, (uint64_t)first << f->mantissa | pattern(f->mantissa, r));
    const uint64_t b =
        format_join(f, r & 16, (uint64_t)second << f->mantissa | pattern(f->mantissa, ~r));
    return r & 32 ? (struct input){{a, b}} : (struct input){{b, a}};
}

uint64_t addends_fill(const struct format *f, size_t which) {
    const struct format *shown = format_is_float(f) ? f : format_find("f16");
    const uint64_t repeat = UINT64_MAX / bits_mask(shown->width);
    const uint64_t fills[FILL_COUNT] = {0, UINT64_MAX, UINT64_C(0xA5A5A5A5A5A5A5A5),
                                        repeat * format_sign(shown),
                                        repeat * (format_largest(shown) + 2)};
    return fills[which % FILL_COUNT];
}
