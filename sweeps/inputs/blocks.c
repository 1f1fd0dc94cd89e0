#include "sweeps/inputs/blocks.h"

#include "oracle/fast/doubles.h"

#include <math.h>
#include <stdlib.h>

/* So that each is compiled for the vector width of its caller. */
/* A prime above any count here, so multiplying by it permutes the numbers below that count. */
static const uint64_t SHUFFLE = 2654435761;

enum { ONE = 0x3F800000, SPECIAL_KINDS = 8 };

struct maker {
    const struct domain *domain;
    const struct block_format *block;
    const struct format *wide;
    const struct format *element;
    const struct format *scale;
    uint32_t size;
    uint32_t low; /* The finite maxima. */
    uint32_t high;
    enum input_set inputs;
    uint64_t specials; /* So many blocks come before the others. */
    uint64_t count;    /* Of the others. */
    double global;
    double largest_scale;
};

static uint64_t maxima_of(const struct maker *m) {
    return (uint64_t)m->high - m->low + 1;
}

/* The blocks that it takes to set every smaller value, of each sign, beside a maximum. */
static uint32_t blocks_for(const struct maker *m, uint32_t maximum) {
    return (2 * maximum + m->size) / (m->size - 1);
}

/* A row has the blocks for a small maximum and for a large one, so all rows are as long. */
static uint32_t row_length(const struct maker *m) {
    return blocks_for(m, m->low) + blocks_for(m, m->high) + 1;
}

static uint64_t blocks_per_scale(const struct maker *m) {
    return MAX_OF(bits_one(m->element->width) / m->size, 1);
}

static void plan_quantising(struct maker *m, enum density density) {
    const struct interval range = m->domain->x_range.at[0];
    m->high = (uint32_t)MIN_OF(range.high, format_largest(m->wide));
    m->low = (uint32_t)MIN_OF(range.low, m->high);
    m->specials = (uint64_t)2 * SPECIAL_KINDS * m->size;
    if (density >= DENSITY_USUAL && m->wide->width == 16) {
        const uint64_t signs = m->block->largest < 0 ? 2 : 1;
        m->inputs = INPUTS_PAIRS;
        m->count = (maxima_of(m) + 1) / 2 * row_length(m) * signs;
    } else if (density >= DENSITY_FULL || m->count >= maxima_of(m)) {
        m->inputs = INPUTS_MAXIMA;
        m->count = MAX_OF(m->count, maxima_of(m));
    }
}

static struct maker maker_of(const struct domain *domain) {
    const struct operation *op = &domain->op;
    struct maker m = {domain,
                      op->block,
                      op->narrows ? op->source : op->result,
                      format_find(op->block->element),
                      operand_format(op, OPERAND_SCALES),
                      (uint32_t)op->block_size,
                      .inputs = INPUTS_BLOCKS};
    m.count = bits_one(domain->density == DENSITY_TOUCH ? 14 : 18);
    if (domain->density >= DENSITY_USUAL && (op->narrows || m.scale->width == 32)) {
        m.count = bits_one(28) / MAX_OF(m.size, 32);
    }
    if (op->narrows) {
        plan_quantising(&m, domain->density);
    } else if (m.scale->width == 8 || (m.scale->width == 16 && domain->density > DENSITY_TOUCH)) {
        m.inputs = INPUTS_CODES;
        m.count = MAX_OF(m.count, bits_one(m.scale->width) * (blocks_per_scale(&m) + 2));
    }
    return m;
}

uint64_t blocks_count(const struct domain *domain) {
    const struct maker m = maker_of(domain);
    return m.specials + m.count;
}

enum input_set blocks_inputs(const struct domain *domain) {
    return maker_of(domain).inputs;
}

/* Values are numbered up through the magnitudes, and then again with a sign. A block has every
 * `stride`th from `first`, starting after the maximum's lane. */
INLINE void strided_loop(void *block, uint32_t size, uint32_t maximum, uint32_t lane,
                         uint32_t first, uint32_t stride) {
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t next = first + ((i - lane - 1) & (size - 1)) * stride;
        const uint32_t number = next <= 2 * maximum + 1 ? next : 0;
        ((uint16_t *)block)[i] =
            (uint16_t)(number > maximum ? number - maximum - 1 + 0x8000 : number);
    }
}

INLINE void fill_pairs(const struct maker *m, uint64_t index, uint64_t r, void *block) {
    const uint32_t rows = (uint32_t)(maxima_of(m) + 1) / 2;
    const uint32_t length = row_length(m);
    const uint32_t row = (uint32_t)(index * SHUFFLE % rows);
    const uint32_t turn = (uint32_t)(index / rows);
    const uint32_t column = turn < length ? turn : turn - length;
    const uint32_t for_small = blocks_for(m, m->low + row);
    const uint32_t maximum = column < for_small ? m->low + row : m->high - row;
    const uint32_t lane = (uint32_t)r & (m->size - 1);
    if (column < for_small) {
        strided_loop(block, m->size, maximum, lane, column, for_small);
    } else {
        strided_loop(block, m->size, maximum, lane, column - for_small, length - for_small);
    }
    const bool negative = m->block->largest < 0 ? (turn >= length) != (row & 1) : r >> 63;
    ((uint16_t *)block)[lane] = (uint16_t)(maximum | (negative ? 0x8000 : 0));
}

/* The magnitude code of a wide value, cut toward zero. `rebias` moves its exponents to f32's. */
static inline uint32_t code_of(double value, double rebias, int shift) {
    const float x = (float)(value * rebias);
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits >> shift;
}

static double rebias_of(const struct format *f) {
    return double_power(f->bias - 127);
}

/* 0, one step either way, or a power of two steps either way. */
static inline uint32_t nudge(uint32_t r, uint32_t mantissa) {
    const uint32_t distance = (r & 3) == 3 ? 1U << ((r >> 3 & 31) * mantissa >> 5) : r & 1;
    return r & 4 ? distance : 0 - distance;
}

/* Near a maximum whose scale is exact, or a tie. */
static uint32_t at_scale_step(const struct maker *m, uint64_t r) {
    double scale = double_of(
        format_half_step(m->scale, false, (r >> 24) % (2 * format_largest(m->scale) + 4)));
    if (r >> 16 & 1) {
        scale = double_binade(scale, 0);
    }
    const double maximum = MIN_OF(scale * fabs(m->block->largest) * m->global, 0x1p127);
    return code_of(maximum, rebias_of(m->wide), 23 - m->wide->mantissa) +
           nudge((uint32_t)r, (uint32_t)m->wide->mantissa);
}

/* Half of them take each pattern of the top 16 bits in turn: itself, each neighbour, and then
 * others nearby. */
static uint32_t boundary_maximum(const struct maker *m, uint64_t index, uint64_t r) {
    const int shift = m->wide->width - 16;
    const uint64_t prefixes = (format_largest(m->wide) >> shift) + 1;
    const uint64_t round = index / 2 / prefixes;
    uint32_t maximum = (uint32_t)(r >> 33);
    if (index % 2 == 0) {
        const uint32_t offsets[] = {0, UINT32_MAX, 1, nudge((uint32_t)r | 3, 16)};
        const uint64_t step = m->domain->density == DENSITY_TOUCH ? r >> 62 : MIN_OF(round, 3);
        maximum = ((uint32_t)(index / 2 * SHUFFLE % prefixes) << shift) + offsets[step];
    } else if (index % 4 == 1) {
        maximum = at_scale_step(m, r);
    }
    if (maximum == UINT32_MAX) {
        return m->high;
    }
    return maximum >= m->low && maximum <= m->high ? maximum
                                                   : (uint32_t)(m->low + (r >> 8) % maxima_of(m));
}

/* What the elements are likely to be divided by. For a power of two, `r` picks either that a rule
 * may give. */
static double likely_divisor(const struct maker *m, uint32_t maximum, uint64_t r) {
    const uint32_t bits = maximum << (23 - m->wide->mantissa);
    float moved = 0;
    memcpy(&moved, &bits, sizeof moved);
    const double value = moved * double_power(127 - m->wide->bias);
    const double largest = fabs(m->block->largest);
    if (m->scale->mantissa == 0 || (m->scale->width == 32 && r % 4 == 0)) {
        const double power = double_binade(value, 0) / double_binade(largest, 0) * (r & 4 ? 2 : 1);
        return MAX_OF(power, 0x1p-127) * double_power(m->block->unit);
    }
    const double exact = value / largest / m->global;
    if (m->block->is_unrounded) {
        return exact;
    }
    const double big = double_binade(exact, double_power(format_normal_exponent(m->scale))) *
                       double_power(52 - m->scale->mantissa);
    return MIN_OF((exact + big) - big, m->largest_scale) * m->global;
}

/* Each element is at or near a result or a midpoint. Where that would pass the maximum, it is a
 * random smaller value. */
INLINE void boundary_loop(const struct maker *m, uint32_t maximum, double divisor, uint32_t seed,
                          void *restrict block, size_t size) {
    const struct format *e = m->element;
    const bool is_float = format_is_float(e);
    const uint32_t steps =
        (uint32_t)(is_float ? 2 * format_largest(e) + 4 : bits_one(e->width) + 2);
    const uint32_t evenly_spaced = is_float ? 4U << e->mantissa : steps;
    const double half_step = is_float ? double_power(format_least_exponent(e) - 1) : 0.5;
    const uint32_t exponents = (uint32_t)(127 - e->bias) << 23;
    const int step_shift = 22 - e->mantissa;
    const uint32_t mantissa = (uint32_t)m->wide->mantissa;
    const uint32_t sign = (uint32_t)format_sign(m->wide);
    const double factor = divisor * rebias_of(m->wide);
    for (uint32_t i = 0, n = m->size; i < n; i++) {
        const uint32_t r = bits_mix(seed + i);
        const uint32_t k = (r >> 16) * steps >> 16;
        const uint32_t bits = (k << step_shift) + exponents;
        float normal = 0;
        memcpy(&normal, &bits, sizeof normal);
        const float even = (float)(int32_t)k * (float)half_step;
        const uint32_t near =
            code_of(k < evenly_spaced ? even : normal, factor, (int)(23 - mantissa)) +
            nudge(r, mantissa);
        const uint32_t smaller = (r >> 9) * 0x9E3779B1 & maximum;
        bits_store(block, size, i, (near <= maximum ? near : smaller) | (r & 256 ? sign : 0));
    }
}

INLINE void fill_boundaries(const struct maker *m, uint32_t maximum, uint64_t r, void *block) {
    const double divisor = likely_divisor(m, maximum, r >> 10);
    if (m->wide->size == 2) {
        boundary_loop(m, maximum, divisor, (uint32_t)(r >> 24), block, 2);
    } else {
        boundary_loop(m, maximum, divisor, (uint32_t)(r >> 24), block, 4);
    }
    bits_store(block, m->wide->size, r & (m->size - 1),
               maximum | (r >> 63 ? format_sign(m->wide) : 0));
}

/* Puts a special value in one lane of an ordinary block, or makes it all of one value. */
static void make_special(const struct maker *m, uint64_t number, uint64_t r, void *block) {
    const struct format *f = m->wide;
    const uint64_t infinity = format_largest(f) + 1;
    const uint64_t quiet = infinity | bits_one(f->mantissa - 1);
    const uint64_t own = bits_load(block, f->size, 0) & ~format_sign(f);
    const struct {
        uint64_t in_lane;
        bool has_rest;
        uint64_t rest;
    } kinds[SPECIAL_KINDS] = {
        {0, true, 0},
        {own, true, 0},
        {own, true, own},
        {.in_lane = quiet},
        {.in_lane = infinity + 1},
        {quiet, true, 0},
        {quiet, true, infinity},
        {.in_lane = infinity},
    };
    const uint64_t lane = number % m->size;
    const size_t kind = number / m->size;
    if (!x_range_holds(&m->domain->x_range, kinds[kind].in_lane)) {
        return;
    }
    /* The first lanes have one sign throughout. */
    for (uint64_t i = 0; kinds[kind].has_rest && i < m->size; i++) {
        const bool negative = lane < 2 ? lane : r >> i % 64 & 1;
        bits_store(block, f->size, i, kinds[kind].rest | (negative ? format_sign(f) : 0));
    }
    bits_store(block, f->size, lane,
               kinds[kind].in_lane | ((lane + kind) % 2 ? format_sign(f) : 0));
}

/* Every other block among the special ones is ordinary, to show a NaN that leaks. */
VECTORISED static void fill_to_quantise(const struct maker *m, uint64_t first,
                                        struct blocks *blocks) {
    for (size_t i = 0; i < blocks->count; i++) {
        void *block = (char *)blocks->in + i * m->size * m->wide->size;
        const uint64_t r = bits_random(m->domain->seed, blocks->first + i);
        const uint64_t index = first + i - m->specials;
        if (first + i < m->specials) {
            fill_boundaries(m, boundary_maximum(m, 1, bits_random(r, 0)), r, block);
            if ((first + i) % 2) {
                make_special(m, (first + i) / 2, r, block);
            }
        } else if (m->inputs == INPUTS_PAIRS) {
            fill_pairs(m, index, r, block);
        } else if (m->inputs == INPUTS_MAXIMA) {
            fill_boundaries(m, (uint32_t)(m->low + index * SHUFFLE % maxima_of(m)), r, block);
        } else {
            fill_boundaries(m, boundary_maximum(m, index, bits_random(r, 0)), r, block);
        }
    }
}

/* Codes are random, so that any two may be side by side; or all the same, and then often zeros. */
INLINE void fill_random_codes(const struct maker *m, uint64_t r, uint8_t *block) {
    const uint8_t mask = (uint8_t)format_mask(m->element);
    const uint32_t step = (r >> 32) % 8 != 0;
    const uint32_t zero = m->block->is_offset ? (uint32_t)format_sign(m->element) : 0;
    for (uint32_t lane = 0, n = m->size; lane < n; lane++) {
        block[lane] = (uint8_t)((r >> 32) % 32 ? bits_mix((uint32_t)r + lane * step) : zero) & mask;
    }
}

/* First every scale has every code, in an order of its own. */
VECTORISED static void fill_to_dequantise(const struct maker *m, uint64_t first,
                                          struct blocks *blocks) {
    const uint64_t scales = bits_one(MIN_OF(m->scale->width, 16));
    const uint8_t mask = (uint8_t)format_mask(m->element);
    for (size_t i = 0; i < blocks->count; i++) {
        const uint64_t index = first + i;
        const uint64_t top = index * SHUFFLE % scales;
        const uint64_t turn = index / scales;
        const uint64_t r = bits_random(m->domain->seed + top, turn / blocks_per_scale(m));
        const uint64_t rest = turn == 0 ? 0 : r >> 48;
        bits_store(blocks->scales, m->scale->size, i,
                   m->scale->width == 32 ? top << 16 | rest : top);
        uint8_t *block = (uint8_t *)blocks->in + i * m->size;
        if (turn >= blocks_per_scale(m) || m->inputs != INPUTS_CODES) {
            fill_random_codes(m, bits_random(r, turn), block);
            continue;
        }
        for (uint32_t lane = 0, n = m->size; lane < n; lane++) {
            block[lane] =
                (uint8_t)(((uint32_t)turn * n + lane) * ((uint32_t)r | 1) + (uint32_t)(r >> 8)) &
                mask;
        }
    }
}

void blocks_fill(const struct domain *domain, struct range range, struct blocks *blocks) {
    struct maker m = maker_of(domain);
    const uint64_t first = range.first % domain->each;
    blocks->first = range.first;
    blocks->count = MIN_OF(range.count, domain->each - first);
    blocks->global =
        domain->scales.count ? domain->scales.at[range.first / domain->each].scale : ONE;
    m.global = double_of(format_decode(format_in_table("f32"), blocks->global));
    m.largest_scale = double_of(format_decode(m.scale, format_largest(m.scale)));
    if (domain->op.narrows) {
        fill_to_quantise(&m, first, blocks);
    } else {
        fill_to_dequantise(&m, first, blocks);
    }
}

void blocks_set_one(const struct operation *op, const uint32_t *elements, size_t n, uint32_t scale,
                    struct blocks *blocks) {
    const uint32_t zero =
        !op->narrows && op->block->is_offset ? (uint32_t)format_sign(op->source) : 0;
    for (size_t i = 0; i < op->block_size; i++) {
        bits_store(blocks->in, op->source->size, i, i < n ? elements[i] : zero);
    }
    bits_store(blocks->scales, operand_format(op, OPERAND_SCALES)->size, 0, scale);
    blocks->first = 0;
    blocks->count = 1;
}

struct blocks blocks_make(const struct operation *op, size_t room) {
    return (struct blocks){.in = allocate_aligned(room * op->block_size * op->source->size),
                           .scales = allocate_aligned(room * sizeof(uint32_t)),
                           .global = ONE};
}

void blocks_free(struct blocks *blocks) {
    free(blocks->in);
    free(blocks->scales);
}
