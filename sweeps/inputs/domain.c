#include "sweeps/inputs/domain.h"

#include "sweeps/inputs/blocks.h"
#include "sweeps/inputs/boundaries.h"
#include "sweeps/inputs/cases.h"
#include "sweeps/inputs/scales.h"
#include "sweeps/inputs/shuffled.h"
#include "sweeps/inputs/stochastic.h"
#include "sweeps/judge/lanes.h"

/* A pattern's key is the codes of its operands, side by side. These are the bits after x's. */
static int rest_width(const struct operation *op) {
    return (operation_varying(op) - 1) * op->source->width;
}

static uint64_t interval_count(const struct operation *op, struct interval interval) {
    return (((interval.high - interval.low) >> op->source->pad) + 1) << rest_width(op);
}

static void set_count(struct domain *d, uint64_t each) {
    d->each = each;
    d->count = each * MAX_OF(d->scales.count, 1);
}

static void use_boundaries(struct domain *d) {
    d->boundaries = true;
    if (d->op.block) {
        set_count(d, blocks_count(d));
    } else if (d->op.kind == OPERATION_SCALED) {
        set_count(d, scaled_count(d));
    } else {
        set_count(d, operation_varying(&d->op) == 1 ? boundaries_count(d) : cases_count(d));
    }
}

/* A domain with more patterns than 2 to this power is run on its boundaries. */
static int most_input_bits(const struct operation *op, enum density density) {
    if (density == DENSITY_TOUCH || density == DENSITY_QUICK) {
        return 20;
    }
    return density == DENSITY_WALK && operation_varying(op) > 1 ? 48 : 32;
}

struct domain domain_make(const struct operation *op, struct x_range x_range, enum density density,
                          uint64_t seed) {
    struct domain d = {*op, x_range, density, .seed = seed, .scales = scales_usual(op, seed)};
    const int most = most_input_bits(op, density);
    uint64_t last = x_range.count - 1; /* The number of x's patterns, less one. */
    for (size_t i = 0; i < x_range.count; i++) {
        last += (x_range.at[i].high - x_range.at[i].low) >> op->source->pad;
    }
    if (operation_takes_arrays(op) || bits_length(last) + rest_width(op) > most) {
        use_boundaries(&d);
    } else {
        set_count(&d, (last + 1) << rest_width(op));
    }
    return d;
}

void domain_set_scales(struct domain *domain, const struct scales *scales) {
    domain->scales = *scales;
    set_count(domain, domain->each);
}

static struct domain remake(const struct domain *domain, struct x_range x_range,
                            enum density density) {
    struct domain d = domain_make(&domain->op, x_range, density, domain->seed);
    domain_set_scales(&d, &domain->scales);
    return d;
}

struct domain domain_within(const struct domain *domain, struct x_range x_range) {
    return remake(domain, x_range, domain->density);
}

struct domain domain_thinned(const struct domain *domain, enum density most) {
    return remake(domain, domain->x_range, MIN_OF(domain->density, most));
}

struct domain domain_sample(const struct domain *domain) {
    struct domain sample = domain_thinned(domain, DENSITY_TOUCH);
    use_boundaries(&sample);
    return sample;
}

struct domain domain_shuffled(const struct domain *domain) {
    struct domain shuffled = *domain;
    shuffled.boundaries = shuffled.shuffled = true;
    const uint64_t count = bits_one(domain->density == DENSITY_TOUCH ? 11 : 17);
    set_count(&shuffled, count / MAX_OF(domain->scales.count, 1));
    return shuffled;
}

struct coverage domain_coverage(const struct domain *domain) {
    const enum input_set of_elements = domain->boundaries ? INPUTS_BOUNDARIES : INPUTS_ALL;
    return (struct coverage){domain->op.block ? blocks_inputs(domain) : of_elements,
                             domain->x_range, .scales = domain->scales};
}

/* The keys from that of `index` to the end of its interval. */
static struct range keys_from(const struct domain *domain, uint64_t index) {
    const struct operation *op = &domain->op;
    const struct interval *interval = domain->x_range.at;
    index %= domain->each;
    if (index >= interval_count(op, *interval)) {
        index -= interval_count(op, *interval++);
    }
    return (struct range){(interval->low >> op->source->pad << rest_width(op)) + index,
                          interval_count(op, *interval) - index};
}

size_t domain_call_length(const struct domain *domain, uint64_t index, size_t batch_size) {
    const struct range keys = domain->boundaries ? (struct range){index, domain->count - index}
                                                 : keys_from(domain, index);
    return MIN_OF(keys.count, batch_size - (keys.first & (batch_size - 1)));
}

uint64_t domain_call_start(const struct domain *domain, uint64_t index, size_t batch_size) {
    if (index >= domain->count) {
        return domain->count;
    }
    if (domain->boundaries) {
        return index - index % batch_size;
    }
    const uint64_t second = interval_count(&domain->op, domain->x_range.at[0]);
    const uint64_t inner = index % domain->each;
    return index - MIN_OF(keys_from(domain, index).first % batch_size,
                          inner < second ? inner : inner - second);
}

struct range domain_share(const struct domain *domain, struct share share, size_t batch_size) {
    enum { VECTOR = 64 };
    const uint64_t each = domain->count / share.count;
    size_t unit = 1;
    if (each >= batch_size) {
        unit = batch_size;
    } else if (each >= VECTOR) {
        unit = VECTOR;
    }
    uint64_t ends[2];
    for (uint64_t k = 0; k < 2; k++) {
        const uint64_t i = share.index + k;
        const uint64_t cut =
            (uint64_t)(__extension__(unsigned __int128) domain->count * i / share.count);
        ends[k] = domain_call_start(domain, cut, unit);
    }
    return (struct range){ends[0], ends[1] - ends[0]};
}

static void fill_patterns(const struct domain *domain, struct range range, struct batch *batch) {
    const struct format *f = domain->op.source;
    const int last = operation_varying(&domain->op) - 1;
    for (size_t at = 0, n = 0; at < range.count; at += n) {
        const struct range keys = keys_from(domain, range.first + at);
        const uint64_t code = keys.first & bits_mask(f->width);
        n = MIN_OF(MIN_OF(range.count - at, keys.count) - 1, bits_mask(f->width) - code) + 1;
        lanes_count_up((char *)batch->x[last] + at * f->size, f->size, n, code << f->pad, f->pad);
        for (int k = 0; k < last; k++) {
            lanes_fill((char *)batch->x[k] + at * f->size, f->size, n,
                       (keys.first >> ((last - k) * f->width) & bits_mask(f->width)) << f->pad);
        }
        batch->consecutive = n == range.count;
    }
}

/* A case may aim past the end of a format whose range is very short. */
static void keep_in_format(struct batch *batch) {
    for (int k = 0; k < batch->op.operands; k++) {
        const struct format *f = operand_format(&batch->op, k);
        for (size_t i = 0; f->width < 8 * (int)f->size && i < batch->n; i++) {
            bits_store(batch->x[k], f->size, i,
                       bits_load(batch->x[k], f->size, i) & format_mask(f));
        }
    }
}

void domain_fill(const struct domain *domain, struct range range, struct batch *batch) {
    batch->n = range.count;
    batch->consecutive = false;
    if (!domain->boundaries) {
        fill_patterns(domain, range, batch);
    } else if (domain->shuffled && domain->op.is_stochastic) {
        stochastic_fill_x(domain, range, batch);
    } else if (domain->shuffled) {
        shuffled_fill(domain, range, batch);
    } else if (domain->op.kind == OPERATION_SCALED) {
        scaled_fill_x(domain, range, batch);
    } else if (operation_varying(&domain->op) == 1) {
        boundaries_fill(domain, range, batch);
    } else {
        cases_fill(domain, range, batch);
        keep_in_format(batch);
    }
    if (domain->op.random_bits) {
        stochastic_fill_r(&domain->op, domain->seed, range, true, batch->x[1]);
    }
    if (domain->scales.count) {
        scales_fill(domain, range, batch);
    }
}

struct input domain_at(const struct domain *domain, uint64_t index) {
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
        uint64_t wide;
    } room[MAX_OPERANDS] = {{0}};
    struct batch one = {domain->op, .x = {&room[0], &room[1], &room[2]}};
    domain_fill(domain, (struct range){index, 1}, &one);
    return batch_input(&one, 0);
}

struct extent domain_extent(const struct domain *domain, struct range range) {
    const struct x_range *x_range = &domain->x_range;
    if (range.count == 0) {
        return (struct extent){0};
    }
    const bool has_one_scale =
        range.first / domain->each == (range.first + range.count - 1) / domain->each;
    if (domain->boundaries || !has_one_scale) {
        return extent_between(x_range->at[0].low, x_range->at[x_range->count - 1].high);
    }
    return extent_between(domain_at(domain, range.first).x[0],
                          domain_at(domain, range.first + range.count - 1).x[0]);
}

/* The bits of the last operand that change within a batch. */
static uint64_t place_mask(const struct format *f, size_t batch_size) {
    return ((batch_size - 1) << f->pad) & format_mask(f);
}

struct input domain_neighbour(const struct operation *op, struct input input, size_t batch_size,
                              size_t place) {
    const struct format *f = operand_format(op, operation_varying(op) - 1);
    uint64_t *x = &input.x[operation_varying(op) - 1];
    *x = (*x & ~place_mask(f, batch_size)) | ((place << f->pad) & place_mask(f, batch_size));
    return input;
}

size_t domain_place(const struct operation *op, struct input input, size_t batch_size) {
    const struct format *f = operand_format(op, operation_varying(op) - 1);
    return (input.x[operation_varying(op) - 1] & place_mask(f, batch_size)) >> f->pad;
}
