#include "sweeps/domain.h"

#include "oracle/value.h"

enum { SAMPLE = 1 << 16, MOST_IN_SECTION = 1 << 24, MOST_IN_QUICK_SECTION = 5000000 };

/* The boundaries are sections of anchors. Each anchor stands for itself and, in ascending order,
 * its neighbours at minus and plus 2^k for each k below `reach`. */
struct section {
    enum { ANCHOR_RESULTS, ANCHOR_BINADES, ANCHOR_SAMPLE } kind;
    uint64_t first; /* Of the results, counted in half steps from zero. */
    uint64_t each;  /* Anchors of each sign. */
    uint64_t thin;  /* One anchor in this many is used. */
    int reach;
};

enum { SECTIONS = 4 };

static uint64_t section_width(const struct section *s) {
    return 2 * (uint64_t)s->reach + 1;
}

static uint64_t section_count(const struct section *s) {
    return 2 * s->each / s->thin * section_width(s);
}

static struct section results_between(const struct domain *d, uint64_t first, uint64_t end,
                                      int reach) {
    struct section s = {ANCHOR_RESULTS, first, reach > 0 && end > first ? end - first : 0, 1,
                        MAX_OF(reach, 0)};
    s.thin +=
        2 * s.each / ((d->quick ? MOST_IN_QUICK_SECTION : MOST_IN_SECTION) / section_width(&s));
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
    const int low_bits = is_float ? from->mantissa : from->width - 1;
    const uint64_t normal = is_float ? bits_one(to->mantissa) : code_below(to, 0);
    const uint64_t top = is_float ? format_largest(to) : code_below(to, from->width);
    /* A subnormal result drops more bits than a normal one. */
    sections[0] =
        results_between(d, 0, is_float ? 2 * normal : 0, low_bits > to->mantissa ? low_bits : 0);
    sections[1] = results_between(d, 2 * normal, 2 * top + 3, low_bits - to->mantissa);
    const uint64_t binades =
        is_float ? bits_one(from->width - 1 - low_bits) : (uint64_t)from->width;
    sections[2] = (struct section){ANCHOR_BINADES, 0, binades, 1, low_bits};
    sections[3] = (struct section){ANCHOR_SAMPLE, 0, SAMPLE / 2, 1, 0};
}

static uint64_t anchor(const struct domain *d, const struct section *s, uint64_t number) {
    const struct format *from = d->op.source;
    const uint64_t i =
        number * s->thin + (s->thin > 1 ? bits_random(d->seed, number) % s->thin : 0);
    const bool negative = i >= s->each;
    const uint64_t k = s->first + (negative ? i - s->each : i);
    if (s->kind == ANCHOR_SAMPLE) {
        return bits_random(d->seed, i);
    }
    if (s->kind == ANCHOR_BINADES) {
        return format_is_float(from) ? format_join(from, negative, k << from->mantissa)
               : negative            ? 0 - bits_one((int)k)
                                     : bits_one((int)k);
    }
    return format_truncate(from, format_half_step(d->op.result, negative, k));
}

/* Fills inputs from position `at` of a section, and returns how many: at most `room`. */
static size_t fill_section(const struct domain *d, const struct section *s, uint64_t at,
                           struct input *out, size_t room) {
    const uint64_t mask = format_mask(d->op.source);
    const uint64_t span = d->high - d->low;
    const size_t n = MIN_OF(room, section_count(s) - at);
    uint64_t number = at / section_width(s);
    int step = (int)(at % section_width(s)) - s->reach;
    for (size_t i = 0; i < n; step = -s->reach) {
        const uint64_t centre = anchor(d, s, number++);
        for (; step <= s->reach && i < n; step++) {
            const uint64_t offset = step < 0 ? 0 - bits_one(-step - 1) : bits_one(step) >> 1;
            const uint64_t x = (centre + offset) & mask;
            /* What falls outside the bounds is folded into them. */
            out[i++] = (struct input){{x - d->low <= span ? x : d->low + x % (span + 1)}};
        }
    }
    return n;
}

struct domain domain_make(const struct operation *op, uint64_t low, uint64_t high, bool quick,
                          uint64_t seed) {
    const uint64_t last = (high - low) >> op->source->pad;
    struct domain d = {*op, low, high, seed, quick, last >> (quick ? 20 : 32) != 0, last + 1};
    if (d.boundaries) {
        struct section sections[SECTIONS];
        plan(&d, sections);
        d.count = 0;
        for (size_t i = 0; i < SECTIONS; i++) {
            d.count += section_count(&sections[i]);
        }
    }
    return d;
}

struct domain domain_quick(const struct domain *domain) {
    return domain_make(&domain->op, domain->low, domain->high, true, domain->seed);
}

static bool is_whole(const struct domain *domain) {
    return domain->low == 0 && domain->high == format_mask(domain->op.source);
}

bool domain_is_exhaustive(const struct domain *domain) {
    return is_whole(domain) && !domain->boundaries;
}

struct word domain_describe(const struct domain *domain) {
    if (is_whole(domain)) {
        return text_word("%s", domain->boundaries ? "boundaries" : "exhaustive");
    }
    return text_word("%s %s:%s", domain->boundaries ? "boundaries in" : "range",
                     value_hex(domain->op.source, domain->low).text,
                     value_hex(domain->op.source, domain->high).text);
}

void domain_fill(const struct domain *domain, struct range range, struct input *inputs) {
    if (!domain->boundaries) {
        for (size_t i = 0; i < range.count; i++) {
            inputs[i] =
                (struct input){{domain->low + ((range.first + i) << domain->op.source->pad)}};
        }
        return;
    }
    struct section sections[SECTIONS];
    plan(domain, sections);
    uint64_t at = range.first;
    for (size_t i = 0, done = 0; i < SECTIONS && done < range.count; i++) {
        if (at < section_count(&sections[i])) {
            done += fill_section(domain, &sections[i], at, inputs + done, range.count - done);
        }
        at -= MIN_OF(at, section_count(&sections[i]));
    }
}

struct input domain_at(const struct domain *domain, uint64_t index) {
    struct input input = {{0}};
    domain_fill(domain, (struct range){index, 1}, &input);
    return input;
}

struct domain domain_block(const struct operation *op, uint64_t x, size_t batch) {
    const uint64_t within = ((batch - 1) << op->source->pad) & format_mask(op->source);
    return domain_make(op, x & ~within, x | within, false, 0);
}
