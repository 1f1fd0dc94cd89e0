#include "sweeps/inputs/boundaries.h"

#include "sweeps/inputs/crossings.h"
#include "sweeps/inputs/thresholds.h"

/* The boundaries are sections of anchors. Each anchor stands for itself and, in ascending order,
 * its neighbours at minus and plus 2^k for each k below `reach`. */
struct section {
    enum anchor_kind {
        ANCHOR_RESULTS,
        ANCHOR_BINADES,
        ANCHOR_SAMPLE,
        ANCHOR_EDGES,
        ANCHOR_ENDS,
        ANCHOR_CROSSINGS
    } kind;
    uint64_t first; /* Of the results, counted in half steps from zero. */
    uint64_t each;  /* Anchors of each sign. */
    uint64_t thin;  /* One anchor in this many is used. */
    int reach;
};

enum { SECTIONS = 7, SAMPLE = 1 << 16, EDGES = 5 };

static uint64_t most_in_section(const struct domain *d) {
    return d->density == DENSITY_TOUCH ? 12000 : d->density == DENSITY_QUICK ? 5000000 : 1 << 24;
}

static uint64_t section_width(const struct section *s) {
    return 2 * (uint64_t)s->reach + 1;
}

static uint64_t section_count(const struct section *s) {
    return 2 * s->each / s->thin * section_width(s);
}

static struct section between(const struct domain *d, enum anchor_kind kind, uint64_t first,
                              uint64_t end, int reach) {
    struct section s = {kind, first, reach > 0 && end > first ? end - first : 0, 1,
                        MAX_OF(reach, 0)};
    s.thin += 2 * s.each / MAX_OF(most_in_section(d) / section_width(&s), 1);
    return s;
}

/* The magnitude code of the result at or below 2^exponent. */
static uint64_t code_below(const struct format *f, int exponent) {
    return format_truncate(f, (struct number){.significand = 1, .exponent = exponent}) >> f->pad;
}

static void plan(const struct domain *d, struct section sections[SECTIONS]) {
    const struct format *from = d->op.source;
    const struct format *to = d->op.result;
    const bool is_float = format_is_float(from);
    const bool converts = d->op.kind == OPERATION_CONVERT;
    const int low_bits = is_float ? from->mantissa : from->width - 1;
    sections[0] = sections[1] = between(d, ANCHOR_RESULTS, 0, 0, 0);
    if (converts && format_is_float(to)) {
        const uint64_t normal = is_float ? bits_one(to->mantissa) : code_below(to, 0);
        const uint64_t top = is_float ? format_largest(to) : code_below(to, from->width);
        /* A subnormal result drops more bits than a normal one. */
        sections[0] = between(d, ANCHOR_RESULTS, 0, is_float ? 2 * normal : 0,
                              low_bits > to->mantissa ? low_bits : 0);
        sections[1] = between(d, ANCHOR_RESULTS, 2 * normal, 2 * top + 3, low_bits - to->mantissa);
    } else if (converts) {
        sections[0] =
            between(d, ANCHOR_RESULTS, 0, bits_one(MIN_OF(to->width, 16) + 1) + 3, low_bits);
    }
    const uint64_t binades =
        is_float ? bits_one(from->width - 1 - low_bits) : (uint64_t)from->width;
    sections[2] = between(d, ANCHOR_BINADES, 0, binades, low_bits);
    /* A function's hard cases lie anywhere, so it gets a larger sample. */
    const uint64_t sample = converts ? MIN_OF(SAMPLE, most_in_section(d)) : most_in_section(d);
    sections[3] = (struct section){ANCHOR_SAMPLE, 0, sample / 2, 1, 0};
    sections[4] = (struct section){ANCHOR_EDGES, .each = EDGES, .thin = 1, .reach = 2};
    sections[5] = (struct section){ANCHOR_ENDS, .each = d->x_range.count, .thin = 1, .reach = 2};
    sections[6] = (struct section){ANCHOR_CROSSINGS, .each = crossings_count(&d->op) / 2, .thin = 1,
                                   .reach = 2};
}

/* Where an operand changes class, or a function's domain ends: zero, the least normal, one, the
 * code after the largest, and the first quiet NaN. */
static uint64_t edge(const struct format *f, bool negative, uint64_t k) {
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t past = format_largest(f) + 1;
    const uint64_t edges[EDGES] = {0, normal, (uint64_t)f->bias * normal, past, past + normal / 2};
    return (edges[k] << f->pad) ^ (negative ? format_sign(f) : 0);
}

static uint64_t anchor(const struct domain *d, const struct section *s, uint64_t number) {
    const struct format *from = d->op.source;
    const uint64_t i =
        number * s->thin + (s->thin > 1 ? bits_random(d->seed, number) % s->thin : 0);
    const bool negative = i >= s->each;
    const uint64_t k = s->first + (negative ? i - s->each : i);
    if (s->kind == ANCHOR_SAMPLE) {
        /* However thin the binades are, the zeros and the top codes of each sign are there. */
        const uint64_t ends[] = {0, format_largest(from), format_largest(from) + 1, UINT64_MAX};
        return i < 2 * COUNT_OF(ends) ? (ends[i / 2] << from->pad) ^ (i % 2 * format_sign(from))
                                      : bits_random(d->seed, i);
    }
    if (s->kind == ANCHOR_EDGES) {
        return edge(from, negative, k);
    }
    if (s->kind == ANCHOR_ENDS) {
        return x_range_end(&d->x_range, i);
    }
    if (s->kind == ANCHOR_CROSSINGS) {
        return crossings_find(&d->op, (struct input){{0}}, i);
    }
    if (s->kind == ANCHOR_BINADES) {
        return format_is_float(from) ? format_join(from, negative, k << from->mantissa)
               : negative            ? 0 - bits_one((int)k)
                                     : bits_one((int)k);
    }
    const struct number half = {.negative = negative, .significand = k, .exponent = -1};
    return format_truncate(
        from, format_is_float(d->op.result) ? format_half_step(d->op.result, negative, k) : half);
}

/* Fills the batch from `done` on, from position `at` of a section. Returns how far it came. */
static size_t fill_section(const struct domain *d, const struct section *s, uint64_t at,
                           struct batch *batch, size_t done) {
    const struct format *f = d->op.source;
    const size_t end = done + MIN_OF(batch->n - done, section_count(s) - at);
    uint64_t number = at / section_width(s);
    for (int step = (int)(at % section_width(s)) - s->reach; done < end; step = -s->reach) {
        const uint64_t centre = anchor(d, s, number++);
        for (; step <= s->reach && done < end; step++) {
            const uint64_t offset = step < 0 ? 0 - bits_one(-step - 1) : bits_one(step) >> 1;
            const uint64_t x = (centre + (offset << f->pad)) & format_mask(f);
            bits_store(batch->x[0], f->size, done++, x_range_fold(&d->x_range, f, x));
        }
    }
    return done;
}

uint64_t boundaries_count(const struct domain *domain) {
    struct section sections[SECTIONS];
    plan(domain, sections);
    uint64_t count = thresholds_count(domain);
    for (size_t i = 0; i < SECTIONS; i++) {
        count += section_count(&sections[i]);
    }
    return count;
}

void boundaries_fill(const struct domain *domain, struct range range, struct batch *batch) {
    struct section sections[SECTIONS];
    plan(domain, sections);
    uint64_t at = range.first;
    size_t done = 0;
    for (size_t i = 0; i < SECTIONS && done < range.count; i++) {
        if (at < section_count(&sections[i])) {
            done = fill_section(domain, &sections[i], at, batch, done);
        }
        at -= MIN_OF(at, section_count(&sections[i]));
    }
    if (done < range.count) {
        thresholds_fill(domain, at, batch, done);
    }
}
