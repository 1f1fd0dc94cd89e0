#include "sweeps/inputs/boundaries.h"

#include "sweeps/inputs/crossings.h"
#include "sweeps/inputs/thresholds.h"

/* The inputs come in sections, each a list of anchors. An anchor gives 2 * reach + 1 inputs in
 * ascending order: itself, and the patterns 2^k below and above it for each k < reach. */
struct section {
    enum anchor_kind {
        ANCHOR_RESULTS,
        ANCHOR_BINADES,
        ANCHOR_SAMPLE,
        ANCHOR_EDGES,
        ANCHOR_ENDS,
        ANCHOR_CROSSINGS
    } kind;
    uint64_t first; /* For ANCHOR_RESULTS, the first one's k in format_half_step. */
    uint64_t each;  /* Anchors of each sign. */
    uint64_t thin;  /* One anchor in this many is used. */
    int reach;
};

enum {
    SECTION_SMALL_RESULTS, /* Subnormals, or the integers of a conversion to an integer. */
    SECTION_NORMAL_RESULTS,
    SECTION_BINADES,
    SECTION_SAMPLE,
    SECTION_EDGES,
    SECTION_ENDS,
    SECTION_CROSSINGS,
    SECTIONS
};

enum { SAMPLE = 1 << 16, EDGES = 5 };

static uint64_t most_in_section(const struct domain *d) {
    switch (d->density) {
    case DENSITY_TOUCH:
        return 12000;
    case DENSITY_QUICK:
        return 5000000;
    default:
        return 1 << 24;
    }
}

static uint64_t section_width(const struct section *s) {
    return 2 * (uint64_t)s->reach + 1;
}

static uint64_t section_count(const struct section *s) {
    return 2 * s->each / s->thin * section_width(s);
}

/* The anchors from `first` up to `end`, thinned to suit the density. It is empty if reach <= 0. */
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
    const struct section empty = between(d, ANCHOR_RESULTS, 0, 0, 0);
    sections[SECTION_SMALL_RESULTS] = empty;
    sections[SECTION_NORMAL_RESULTS] = empty;
    if (converts && format_is_float(to)) {
        const uint64_t normal = is_float ? bits_one(to->mantissa) : code_below(to, 0);
        const uint64_t top = is_float ? format_largest(to) : code_below(to, from->width);
        /* A subnormal result drops more bits than a normal one. */
        sections[SECTION_SMALL_RESULTS] = between(d, ANCHOR_RESULTS, 0, is_float ? 2 * normal : 0,
                                                  low_bits > to->mantissa ? low_bits : 0);
        sections[SECTION_NORMAL_RESULTS] =
            between(d, ANCHOR_RESULTS, 2 * normal, 2 * top + 3, low_bits - to->mantissa);
    } else if (converts) {
        sections[SECTION_SMALL_RESULTS] =
            between(d, ANCHOR_RESULTS, 0, bits_one(MIN_OF(to->width, 16) + 1) + 3, low_bits);
    }
    const uint64_t binades =
        is_float ? bits_one(format_exponent_width(from)) : (uint64_t)from->width;
    sections[SECTION_BINADES] = between(d, ANCHOR_BINADES, 0, binades, low_bits);
    /* A function's hard cases can be anywhere, so it gets a larger sample than a conversion. */
    const uint64_t sample = converts ? MIN_OF(SAMPLE, most_in_section(d)) : most_in_section(d);
    sections[SECTION_SAMPLE] = (struct section){ANCHOR_SAMPLE, .each = sample / 2, .thin = 1};
    sections[SECTION_EDGES] = (struct section){ANCHOR_EDGES, .each = EDGES, .thin = 1, .reach = 2};
    sections[SECTION_ENDS] =
        (struct section){ANCHOR_ENDS, .each = d->x_range.count, .thin = 1, .reach = 2};
    sections[SECTION_CROSSINGS] = (struct section){
        ANCHOR_CROSSINGS, .each = crossings_count(&d->op) / 2, .thin = 1, .reach = 2};
}

/* Where an operand changes class, or a function's domain ends: zero, the least normal, one, the
 * code after the largest, and the first quiet NaN. */
static uint64_t edge(const struct format *f, bool negative, uint64_t k) {
    const uint64_t normal = bits_one(f->mantissa);
    const uint64_t past = format_largest(f) + 1;
    const uint64_t edges[EDGES] = {0, normal, (uint64_t)f->bias * normal, past, past + normal / 2};
    return (edges[k] << f->pad) ^ (negative ? format_sign(f) : 0);
}

/* The sample starts with the zeros and the top codes of each sign, since thinning may drop them
 * from the binades. */
static uint64_t sampled(const struct domain *d, uint64_t i) {
    const struct format *f = d->op.source;
    const uint64_t ends[] = {0, format_largest(f), format_largest(f) + 1, UINT64_MAX};
    if (i < 2 * COUNT_OF(ends)) {
        return (ends[i / 2] << f->pad) ^ (i % 2 ? format_sign(f) : 0);
    }
    return bits_random(d->seed, i);
}

static uint64_t binade_start(const struct format *f, bool negative, uint64_t k) {
    if (format_is_float(f)) {
        return format_join(f, negative, k << f->mantissa);
    }
    return negative ? 0 - bits_one((int)k) : bits_one((int)k);
}

/* The source pattern at half step k of the result's format: a result, or a midpoint if k is odd. */
static uint64_t result_or_midpoint(const struct operation *op, bool negative, uint64_t k) {
    if (format_is_float(op->result)) {
        return format_truncate(op->source, format_half_step(op->result, negative, k));
    }
    const struct number halves = {.negative = negative, .significand = k, .exponent = -1};
    return format_truncate(op->source, halves);
}

static uint64_t anchor(const struct domain *d, const struct section *s, uint64_t number) {
    const uint64_t i =
        number * s->thin + (s->thin > 1 ? bits_random(d->seed, number) % s->thin : 0);
    const bool negative = i >= s->each;
    const uint64_t k = s->first + (negative ? i - s->each : i);
    switch (s->kind) {
    case ANCHOR_SAMPLE:
        return sampled(d, i);
    case ANCHOR_EDGES:
        return edge(d->op.source, negative, k);
    case ANCHOR_ENDS:
        return x_range_end(&d->x_range, i);
    case ANCHOR_CROSSINGS:
        return crossings_find(&d->op, (struct input){0}, i);
    case ANCHOR_BINADES:
        return binade_start(d->op.source, negative, k);
    case ANCHOR_RESULTS:
    default:
        return result_or_midpoint(&d->op, negative, k);
    }
}

/* Fills the batch from index `done`, with a section's inputs from number `at`. Returns how much of
 * the batch is then filled. */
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
