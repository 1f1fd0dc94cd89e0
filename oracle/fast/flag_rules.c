#include "oracle/fast/flag_rules.h"

#include "oracle/operation/function.h"

#include <math.h>

/* Where the exact value lies. Near a threshold, each input has its own answer. */
enum zone {
    ZONE_NAN,
    ZONE_INFINITY,
    ZONE_ZERO,
    ZONE_HUGE,
    ZONE_TINY,
    ZONE_TINY_INEXACT,
    ZONE_USUAL,
    ZONE_USUAL_INEXACT,
    ZONE_THRESHOLD,
    ZONES
};

/* A zero, any other number, Inf, a quiet NaN or a signalling one. */
enum { OPERAND_KINDS = 5, PIECE = 1024 };

_Static_assert(2 * ZONES * OPERAND_KINDS * OPERAND_KINDS * OPERAND_KINDS <= FLAG_ZONES,
               "raise FLAG_ZONES");

struct oracle flag_rules_oracle(const struct operation *op, const struct contract *c,
                                bool is_direct) {
    struct oracle oracle = oracle_open(op, c, is_direct ? TIER_DIRECT : TIER_EXACT);
    oracle.exact.measures = true;
    return oracle;
}

/* Magnitudes, in ascending order. The pairs are for positive values and for negative ones. */
struct thresholds {
    double surely_tiny;
    double normal;
    double largest[2];
    double surely_huge[2];
    double precision; /* A binade times this is 2^52 of its steps; */
    double least_big; /* and so is this, at the least. */
};

static struct thresholds thresholds_of(const struct format *f) {
    if (!format_is_float(f)) {
        const double limits[] = {(double)format_integer_limit(f, false),
                                 (double)format_integer_limit(f, true)};
        return (struct thresholds){0,
                                   0,
                                   {limits[0] * (1 - 0x1p-50), limits[1] * (1 - 0x1p-50)},
                                   {limits[0] * (1 + 0x1p-50) + 1, limits[1] * (1 + 0x1p-50) + 1},
                                   0,
                                   0x1p52};
    }
    const double normal = double_power(format_normal_exponent(f));
    const double largest = double_of(format_half_step(f, false, 2 * format_largest(f)));
    const double huge = double_of(format_half_step(f, false, 2 * format_largest(f) + 2));
    const double precision = double_power(52 - f->mantissa);
    return (struct thresholds){normal - double_power(format_least_exponent(f)),
                               normal,
                               {largest, largest},
                               {huge, huge},
                               precision,
                               normal * precision};
}

VECTORISED static void find_zones(const struct thresholds *t, const double *restrict values,
                                  size_t n, uint32_t *restrict keys) {
    const struct thresholds at = *t;
    for (size_t i = 0; i < n; i++) {
        const double a = fabs(values[i]);
        const bool negative = values[i] < 0;
        const double big = MAX_OF(double_binade(a, 0) * at.precision, at.least_big);
        const double is_inexact = a < big && (a + big) - big != a ? 1 : 0;
        double zone = a < at.surely_tiny ? ZONE_TINY + is_inexact : ZONE_THRESHOLD;
        zone = a >= at.normal ? ZONE_USUAL + is_inexact : zone;
        zone = a > (negative ? at.largest[1] : at.largest[0]) ? ZONE_THRESHOLD : zone;
        zone = a >= (negative ? at.surely_huge[1] : at.surely_huge[0]) ? ZONE_HUGE : zone;
        zone = a == 0 ? ZONE_ZERO : zone;
        zone = a == INFINITY ? ZONE_INFINITY : zone;
        zone = a != a ? ZONE_NAN : zone;
        keys[i] = (uint32_t)(int32_t)(zone + (negative ? ZONES : 0));
    }
}

static inline void kinds_loop(const struct format *f, const void *restrict x, size_t n,
                              uint32_t weight, uint32_t *restrict keys, size_t size) {
    const uint64_t magnitudes = format_mask(f) & ~format_sign(f);
    const uint64_t largest = format_largest(f) << f->pad;
    const uint64_t infinity = f->has_infinity ? largest + bits_one(f->pad) : 0;
    const uint64_t quiet = format_has_payloads(f) ? bits_one(f->mantissa + f->pad - 1) : magnitudes;
    const uint64_t lone_nan = f->nans == NANS_FOR_MINUS_ZERO ? format_sign(f) : largest;
    const bool has_lone_nan = f->nans == NANS_FOR_MINUS_ZERO;
    for (size_t i = 0; i < n; i++) {
        const uint64_t bits = bits_load(x, size, i);
        const uint64_t a = bits & magnitudes;
        const uint32_t special = a == infinity ? 2 : a & quiet ? 3 : 4;
        const uint32_t kind = a > largest ? special : a != 0;
        keys[i] += weight * (has_lone_nan && bits == lone_nan ? 3 : kind);
    }
}

VECTORISED static void add_kinds(const struct format *f, const void *x, size_t n, uint32_t weight,
                                 uint32_t *keys) {
    BITS_SIZED(f->size, kinds_loop, f, x, n, weight, keys);
}

static void find_keys(const struct operation *op, const struct batch *piece, uint32_t *keys) {
    const struct thresholds thresholds =
        thresholds_of(op->kind == OPERATION_COMPARE ? format_in_table("i8") : op->result);
    uint32_t weight = 2 * ZONES;
    find_zones(&thresholds, piece->values, piece->n, keys);
    for (int k = 0; k < op->operands && format_is_float(op->source); k++) {
        add_kinds(op->source, piece->x[k], piece->n, weight, keys);
        weight *= OPERAND_KINDS;
    }
}

/* A bit for each zone whose inputs need not have the same flags. A double cannot show how an f64
 * was rounded. */
static unsigned mixed_zones(const struct oracle *oracle) {
    const struct operation *op = &oracle->op;
    const unsigned threshold = 1U << ZONE_THRESHOLD;
    if (oracle->tier == TIER_DIRECT && !oracle->vectorised) {
        return ~0U;
    }
    if (op->result->width == 64 && op->kind != OPERATION_CONVERT) {
        return ~0U;
    }
    return op->function->steps ? ~(1U << ZONE_USUAL | 1U << ZONE_NAN) : threshold;
}

void flag_rules_of(const struct oracle *oracle, struct batch *batch, struct flag_cache *cache,
                   struct flag_rule *rules) {
    const struct operation *op = &oracle->op;
    const unsigned mixed = mixed_zones(oracle);
    oracle_answer(oracle, batch);
    for (size_t at = 0; at < batch->n; at += PIECE) {
        const struct batch piece = batch_slice(batch, at, MIN_OF(PIECE, batch->n - at));
        uint32_t keys[PIECE];
        find_keys(op, &piece, keys);
        for (size_t i = 0; i < piece.n; i++) {
            const uint32_t key = keys[i];
            if (cache->known[key]) {
                rules[at + i] = cache->rules[key];
                continue;
            }
            const enum zone zone = (enum zone)(key % ZONES);
            const bool is_doubtful =
                op->function->filtered && (zone == ZONE_TINY || zone == ZONE_TINY_INEXACT);
            const struct flag_rule underflows = {FLAG_UNDERFLOW, FLAG_UNDERFLOW | FLAG_INEXACT};
            rules[at + i] = cache->rules[key] =
                is_doubtful && !(mixed >> zone & 1)
                    ? underflows
                    : flags_live(op, &oracle->contract, batch_input(&piece, i));
            cache->known[key] = !(mixed >> zone & 1);
        }
    }
}
