#include "sweeps/blocks/block_judge.h"

#include "oracle/fast/doubles.h"
#include "results/block_patterns.h"
#include "sweeps/blocks/block_faults.h"

#include <math.h>

/* A prime, so that the blocks which are audited are of every kind. */
enum { BLOCKS_PER_AUDIT = 16381 };

/* How far the elements of a block are held to anything. */
enum elements_are { ELEMENTS_OPEN, ELEMENTS_FINITE, ELEMENTS_ROUNDED };

/* The blocks that are rounded together. */
struct piece {
    struct block_case cases[ROUNDER_PIECE / 2];
    enum elements_are kinds[ROUNDER_PIECE / 2];
    uint32_t maxima[ROUNDER_PIECE / 2];
    _Alignas(64) double x[ROUNDER_PIECE];
    _Alignas(64) double values[ROUNDER_PIECE];
    _Alignas(64) uint32_t want[ROUNDER_PIECE];
};

static inline void maxima_loop(const void *in, size_t count, size_t n, uint32_t *maxima,
                               size_t size) {
    const uint32_t magnitude = (uint32_t)bits_mask(8 * (int)size - 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t most = 0;
        for (size_t lane = 0; lane < n; lane++) {
            const uint32_t each = (uint32_t)bits_load(in, size, i * n + lane) & magnitude;
            most = MAX_OF(most, each);
        }
        maxima[i] = most;
    }
}

VECTORISED static void find_maxima(const void *in, size_t size, size_t count, size_t n,
                                   uint32_t *maxima) {
    if (size == 2) {
        maxima_loop(in, count, n, maxima, 2);
    } else {
        maxima_loop(in, count, n, maxima, 4);
    }
}

VECTORISED static void clamp(double *values, size_t n, double largest) {
    for (size_t i = 0; i < n; i++) {
        const double below = values[i] > largest ? largest : values[i];
        values[i] = below < -largest ? -largest : below;
    }
}

static double decoded(const struct block_oracle *o, const struct block *b, size_t lane) {
    return o->codes[((const uint8_t *)b->got)[lane]] * block_scale_value(o, b->scale);
}

/* Under a scale of zero, any number will do. */
static void judge_finite(const struct block_case *c) {
    const struct block_oracle *o = c->judge->oracle;
    const uint8_t *got = c->block.got;
    uint8_t wrong[LARGEST_BLOCK];
    bool any = false;
    for (size_t lane = 0; lane < o->op.block_size; lane++) {
        wrong[lane] = (uint8_t)!isfinite(o->codes[got[lane]]);
        any = any || wrong[lane];
    }
    if (any) {
        block_add_elements(c, (const uint8_t[LARGEST_BLOCK]){0}, wrong);
    }
}

/* Where a specification leaves the block open: a zero must decode to a zero, and a NaN to a NaN. */
static void judge_special(const struct block_case *c, bool has_nan) {
    const struct block_oracle *o = c->judge->oracle;
    for (size_t lane = 0; lane < o->op.block_size; lane++) {
        const double value = decoded(o, &c->block, lane);
        if (((const uint8_t *)c->block.got)[lane] > format_mask(o->op.result)) {
            judge_finite(c);
            return;
        }
        if (has_nan ? isnan(c->block.x[lane]) && !isnan(value) : value != 0) {
            block_add_special(c, has_nan ? SYMPTOM_NAN_LOST : SYMPTOM_ZERO_BLOCK, lane);
            return;
        }
    }
}

/* If the largest element is negative, the scale's sign is not that of a maximum. */
static bool has_right_sign(const struct block_oracle *o, const struct block *b, double scale) {
    if (scale == 0 || o->op.block->largest > 0) {
        return scale >= 0;
    }
    const double wanted = copysign(block_wide_value(o, b->maximum), -scale);
    bool found = false;
    for (size_t lane = 0; lane < o->op.block_size; lane++) {
        found |= b->x[lane] == wanted;
    }
    return found;
}

static enum elements_are judge_scale(struct block_case *c) {
    const struct block_oracle *o = c->judge->oracle;
    const struct contract *contract = &o->rule.contract;
    const struct block *b = &c->block;
    const double maximum = block_maximum(o, contract, b);
    const double scale = block_scale_value(o, b->scale);
    const bool is_ignored = isnan(maximum) ? contract->ignore & IGNORE_NAN
                                           : (contract->ignore & IGNORE_SUBNORMAL) && b->maximum &&
                                                 b->maximum >> o->wide->mantissa == 0;
    if (is_ignored || isinf(maximum)) {
        c->tally->unjudged++;
        return ELEMENTS_OPEN;
    }
    if (isnan(maximum) || maximum == 0) {
        judge_special(c, isnan(maximum));
        return ELEMENTS_OPEN;
    }
    if (!isfinite(scale)) {
        block_add_scale(c, SYMPTOM_SCALE_NOT_FINITE);
        return ELEMENTS_OPEN;
    }
    const int order = block_compare_scale(o, contract, maximum, b->global,
                                          b->scale & ~(uint32_t)format_sign(o->scale));
    if (order) {
        block_add_scale(c, order > 0 ? SYMPTOM_SCALE_LARGER : SYMPTOM_SCALE_SMALLER);
    } else if (!has_right_sign(o, b, scale)) {
        block_add_scale(c, SYMPTOM_SCALE_SIGN);
    }
    if (scale == 0) {
        return ELEMENTS_FINITE;
    }
    c->has_wrong_scale = order != 0;
    c->factor = block_factor(o, b, order == 0);
    return ELEMENTS_ROUNDED;
}

/* Hardware takes an e4m3 scale to have no sign. */
static enum elements_are take_scale(struct block_case *c) {
    const struct block_oracle *o = c->judge->oracle;
    if (o->op.block->has_global && (c->block.scale & format_sign(o->scale))) {
        c->tally->unjudged++;
        return ELEMENTS_OPEN;
    }
    c->factor = block_factor(o, &c->block, true);
    return ELEMENTS_ROUNDED;
}

static bool is_confirmed(const struct block_case *c, const void *want) {
    const struct block_oracle *o = c->judge->oracle;
    const struct contract *contract = &o->rule.contract;
    const double maximum = block_maximum(o, contract, &c->block);
    const double global = c->block.global;
    return block_audit(o, &c->block, c->factor, want) &&
           (!o->op.narrows ||
            block_compare_scale(o, contract, maximum, global,
                                block_right_scale(o, contract, maximum, global)) == 0);
}

/* Whether the only fault is in the scale that it stored: the elements are those of the right one.
 */
static bool suits_right_scale(const struct block_case *c) {
    const struct block_oracle *o = c->judge->oracle;
    const struct contract *contract = &o->rule.contract;
    struct block b = c->block;
    b.scale = (b.scale & (uint32_t)format_sign(o->scale)) |
              block_right_scale(o, contract, block_maximum(o, contract, &b), b.global);
    uint32_t want[LARGEST_BLOCK];
    uint8_t wrong[LARGEST_BLOCK];
    return block_scale_value(o, b.scale) != 0 &&
           !block_judge_under(o, &o->rule, &b, block_factor(o, &b, true), want, wrong);
}

/* No example is kept on the fast tier's word alone. */
static bool judge_rounded(const struct block_case *c, const void *want) {
    const struct block_oracle *o = c->judge->oracle;
    uint8_t wrong[LARGEST_BLOCK];
    bool is_audited = c->judge->audits || c->index % BLOCKS_PER_AUDIT == 0;
    const bool is_as_usual = memcmp(c->block.got, want, o->op.block_size * o->op.result->size) == 0;
    if (!is_as_usual && block_judge(o, &o->rule, &c->block, c->factor, want, wrong) &&
        !(c->has_wrong_scale && suits_right_scale(c))) {
        is_audited = block_add_elements(c, want, wrong) || is_audited;
    }
    return !is_audited || is_confirmed(c, want);
}

/* The cases need all but what follows from their inputs. */
static bool judge_piece(const struct block_oracle *o, const void *in, struct piece *piece,
                        size_t count) {
    const size_t n = o->op.block_size;
    const size_t bytes = n * o->op.result->size;
    block_read(o, in, count * n, piece->x);
    if (o->op.narrows) {
        find_maxima(in, o->wide->size, count, n, piece->maxima);
    }
    for (size_t i = 0; i < count; i++) {
        struct block_case *c = &piece->cases[i];
        c->block.maximum = o->op.narrows ? piece->maxima[i] : 0;
        piece->kinds[i] = o->op.narrows ? judge_scale(c) : take_scale(c);
        block_values(o, &o->rule, &c->block, c->factor.usual, piece->values + i * n);
    }
    if (o->op.narrows && o->rule.contract.overflow == OVERFLOW_SATURATE &&
        format_is_float(o->element)) {
        clamp(piece->values, count * n,
              o->op.block->largest); /* That spares the rounder its slower path. */
    }
    block_round(o, &o->rule, piece->values, count * n, piece->want);
    for (size_t i = 0; i < count; i++) {
        if (piece->kinds[i] == ELEMENTS_FINITE) {
            judge_finite(&piece->cases[i]);
        } else if (piece->kinds[i] == ELEMENTS_ROUNDED &&
                   !judge_rounded(&piece->cases[i], (char *)piece->want + i * bytes)) {
            return false;
        }
    }
    return true;
}

bool blocks_judge(const struct block_judge *judge, const struct blocks *blocks,
                  const struct block_results *results, struct tally *tally, struct message *error) {
    const struct block_oracle *o = judge->oracle;
    const size_t n = o->op.block_size;
    const double global =
        double_of(format_decode(operand_format(&o->op, OPERAND_GLOBAL), blocks->global));
    const struct block_case blank = {judge, tally, blocks, .results = results};
    struct piece piece;
    for (size_t first = 0; first < blocks->count; first += ROUNDER_PIECE / n) {
        const size_t count = MIN_OF(blocks->count - first, ROUNDER_PIECE / n);
        for (size_t at = first; at < first + count; at++) {
            const struct block block = {
                .in = (const char *)blocks->in + at * n * o->op.source->size,
                .x = piece.x + (at - first) * n,
                .got = (const char *)results->out + at * n * o->op.result->size,
                .scale = (uint32_t)bits_load(results->scales, o->scale->size, at),
                .global = o->op.block->has_global ? global : 1,
            };
            piece.cases[at - first] = blank;
            piece.cases[at - first].index = blocks->first + at;
            piece.cases[at - first].block = block;
        }
        if (!judge_piece(o, (const char *)blocks->in + first * n * o->op.source->size, &piece,
                         count)) {
            return fail(
                error, "internal error: the exact tier and MPFR disagree on a block near number %s",
                text_count(blocks->first + first).text);
        }
        tally->inputs += count;
    }
    return true;
}

struct message blocks_first_example(const struct operation *op, const struct tally *tally) {
    const struct block_patterns patterns = block_patterns_of(&tally->blocks);
    return block_example_text(op, patterns.at->symptom, &patterns.at->fault.example);
}
