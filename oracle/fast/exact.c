#include "oracle/fast/exact.h"

#include "oracle/fast/filter.h"
#include "oracle/fast/hard_cases.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"

#include <math.h>
#include <stdlib.h>

bool exact_serves(const struct operation *op, const struct contract *c) {
    static const char *const parts[] = {"round", "overflow", "flush", "via", "unfused", "nan", "max-ulp", NULL};
    if (!contract_uses_only(c, parts)) {
        return false;
    }
    const bool converts = op->kind == OPERATION_CONVERT;
    const struct format *product = direct_product_format(op, c);
    /* A sticky bit needs room below the result's last place. */
    return op->function->doubles &&
           op->source->width <= (converts && op->result->width <= 32 ? 64 : 32) &&
           (!c->via || (c->via->has_infinity && c->via->width <= 32)) &&
           (!c->unfused || product->has_infinity);
}

static double *table_of(const struct format *f) {
    double *values = f->size <= 2 ? allocate_aligned(sizeof(double) << 8 * f->size) : NULL;
    for (uint64_t bits = 0; values && bits >> 8 * f->size == 0; bits++) {
        values[bits] = bits & ~format_mask(f) ? NAN : double_of(format_decode(f, bits));
    }
    return values;
}

struct exact exact_make(const struct operation *op, const struct contract *c) {
    struct exact exact = {*op, *c, .result = rounder_make(op->result, c),
                          .measures = ulps_measured(op, c)};
    if (c->via) {
        exact.via = rounder_make(c->via, &(struct contract){.round = c->round});
    }
    exact.nearest = rounder_make(op->result, &(struct contract){0});
    exact.product = c->via ? exact.via : exact.result;
    exact.values = table_of(op->source);
    exact.results = exact.measures ? table_of(op->result) : NULL;
    return exact;
}

void exact_free(struct exact *exact) {
    free(exact->values);
    free(exact->results);
}

double exact_value(struct number x) {
    x.exponent = MAX_OF(MIN_OF(x.exponent, 850), -950);
    return double_of(x);
}

/* A piece of a batch, as doubles. */
struct piece {
    _Alignas(64) double room[MAX_OPERANDS + 1][ROUNDER_PIECE];
    _Alignas(64) double result[ROUNDER_PIECE];
    const double *x[MAX_OPERANDS];
    size_t n;
};

VECTORISED static void decode(double *restrict out, const struct format *f, const double *table,
                              const void *restrict bits, size_t n) {
#define DECODE(expression)                                                                         \
    for (size_t i = 0; i < n; i++) {                                                               \
        out[i] = expression;                                                                       \
    }
    if (table && f->width <= 16) {
        DECODE(table[bits_load(bits, f->size, i)])
    } else if (format_is_float(f)) {
        DECODE(f->size == 4 ? ((const float *)bits)[i] : ((const double *)bits)[i])
    } else if (f->size == 4) {
        const double wrap = f->is_signed ? 0 : 0x1p32;
        DECODE(((const int32_t *)bits)[i] + (((const int32_t *)bits)[i] < 0 ? wrap : 0))
    } else {
        DECODE(double_of(format_decode(f, ((const uint64_t *)bits)[i])))
    }
}

void exact_decode_results(const struct exact *exact, const void *bits, size_t n, double *values) {
    const struct format *f = exact->op.result;
    decode(values, f, exact->results, bits, n);
    for (size_t i = 0; f->pad && i < n; i++) {
        values[i] = ((const uint32_t *)bits)[i] & ~format_mask(f) ? NAN : values[i];
    }
}

VECTORISED static void repeat(double *out, double x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        out[i] = x;
    }
}

VECTORISED static void flush(double *out, const double *x, size_t n, double normal) {
    for (size_t i = 0; i < n; i++) {
        out[i] = fabs(x[i]) < normal ? copysign(0, x[i]) : x[i];
    }
}

static double least_normal(const struct format *f) {
    return format_is_float(f) ? double_power(1 - f->bias) : 0;
}

/* Loads the piece from `at`. What a batch holds constant is loaded once, with the first. */
static void load(const struct exact *exact, const struct batch *batch, size_t at, bool flushes,
                 struct piece *piece) {
    piece->n = MIN_OF(batch->n - at, ROUNDER_PIECE);
    for (int k = 0; k == 0 || k < exact->op.operands; k++) {
        const struct format *f = operand_format(&exact->op, k);
        const bool counts = batch->consecutive && k == exact->op.operands - 1;
        if (batch->consecutive && !counts && at) {
            continue;
        }
        if (counts && f->width <= 16) {
            piece->x[k] = exact->values + bits_load(batch->x[k], f->size, at);
        } else {
            const size_t n = batch->consecutive && !counts ? 1 : piece->n;
            decode(piece->room[k], f, exact->values, (const char *)batch->x[k] + at * f->size, n);
            repeat(piece->room[k] + n, piece->room[k][0], piece->n - n);
            piece->x[k] = piece->room[k];
        }
        if (flushes) {
            flush(piece->room[k], piece->x[k], piece->n, least_normal(f));
            piece->x[k] = piece->room[k];
        }
    }
}

static bool is_sorted(const struct batch *batch, const struct piece *piece) {
    const double ends = piece->x[0][0] * piece->x[0][piece->n - 1];
    return batch->consecutive && ends > 0 && ends < INFINITY &&
           fabs(piece->x[0][0]) <= fabs(piece->x[0][piece->n - 1]);
}

/* Marks where an operand is 0 or Inf, or is a NaN that the value does not follow. */
VECTORISED static bool mark_operands(const double *restrict x, const double *restrict values,
                                     size_t n, uint8_t *restrict hard_cases) {
    uint64_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count += fabs(x[i]) > 0 && fabs(x[i]) < INFINITY ? 0 : 1;
    }
    for (size_t i = 0; count && i < n; i++) {
        hard_cases[i] |= x[i] == 0 || isinf(x[i]) || (isnan(x[i]) && !isnan(values[i]));
    }
    return count;
}

static double true_value(const struct exact *exact, const struct contract *c,
                         const struct batch *batch, size_t i) {
    return exact_value(direct_value(&exact->op, c, batch_input(batch, i)));
}

bool exact_lean(const struct exact *exact, const struct contract *c, const struct batch *batch,
                size_t at, size_t n, double *values) {
    return n >= HARD_CASES_RUN && batch->consecutive &&
           hard_cases_lean(values, n, true_value(exact, c, batch, at),
                           true_value(exact, c, batch, at + n - 1));
}

/* MPFR replaces the filter's values wherever they could mislead. */
static void resolve(const struct exact *exact, const struct contract *c, const struct batch *batch,
                    size_t at, const struct piece *piece, double *values) {
    uint8_t hard_cases[ROUNDER_PIECE] = {0};
    const struct rounder *first = c->via ? &exact->via : &exact->result;
    bool any = hard_cases_mark(c == &exact->contract ? first : &exact->nearest, FILTER_MARGIN,
                               values, piece->n, hard_cases);
    for (int k = is_sorted(batch, piece); k < exact->op.operands; k++) {
        any |= mark_operands(piece->x[k], values, piece->n, hard_cases);
    }
    if (any && exact->op.operands == 1 && is_sorted(batch, piece) &&
        !memchr(hard_cases, 0, piece->n) && exact_lean(exact, c, batch, at, piece->n, values)) {
        return;
    }
    for (const uint8_t *hard_case = hard_cases;
         any && (hard_case = memchr(hard_case, 1, piece->n - (size_t)(hard_case - hard_cases)));
         hard_case++) {
        const size_t i = (size_t)(hard_case - hard_cases);
        values[i] = true_value(exact, c, batch, at + i);
    }
}

/* The values of the piece from `at`, before any rounding but that of an unfused product. */
static void evaluate(const struct exact *exact, const struct contract *c, const struct batch *batch,
                     size_t at, struct piece *piece, double *values) {
    static const double zeros[ROUNDER_PIECE];
    const struct function *function = exact->op.function;
    struct doubles in = {piece->n,
                         piece->x[0],
                         function->operands > 1 ? piece->x[1] : zeros,
                         function->operands > 2 ? piece->x[2] : zeros,
                         exact->op.source,
                         c->round == ROUND_DOWN,
                         function->relations,
                         is_sorted(batch, piece)};
    if (c->unfused) {
        double *product = piece->room[MAX_OPERANDS];
        doubles_mul(product, &in);
        rounder_round(&exact->product, product, piece->n);
        doubles_add(values, &(struct doubles){in.n, product, in.z, .down = in.down});
    } else {
        function->doubles(values, &in);
    }
    if (function->whole) {
        rounder_wholes(function_whole_mode(function, c), values, piece->n);
    }
    if (function->filtered) {
        resolve(exact, c, batch, at, piece, values);
    }
}

VECTORISED static size_t count_rule(const uint8_t *rules, size_t n, uint8_t rule) {
    uint32_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count += rules[i] == rule;
    }
    return count;
}

/* A double does not show whether a NaN was a signalling one, so the direct tier must look. */
VECTORISED static bool mark_nans_passed_over(const struct piece *piece,
                                             const double *restrict values,
                                             uint8_t *restrict rules) {
    const double *x = piece->x[0];
    const double *y = piece->x[1];
    uint64_t count = 0;
    for (size_t i = 0; i < piece->n; i++) {
        const bool has_nan = (x[i] != x[i]) | (y[i] != y[i]);
        count += (has_nan & (values[i] == values[i])) ? 1 : 0;
    }
    for (size_t i = 0; count && i < piece->n; i++) {
        if (isunordered(x[i], y[i]) && !isnan(values[i])) {
            rules[i] = RULE_UNDECIDED;
        }
    }
    return count;
}

void exact_answer(const struct exact *exact, struct batch *batch) {
    const struct contract *c = &exact->contract;
    struct piece piece;
    bool unsettled = false;
    for (size_t at = 0; at < batch->n; at += piece.n) {
        load(exact, batch, at, contract_flushes_inputs(c), &piece);
        double *values = exact->measures ? batch->values + at : piece.result;
        evaluate(exact, c, batch, at, &piece, values);
        if (c->via) {
            values = memmove(piece.result, values, piece.n * sizeof *values);
            rounder_round(&exact->via, values, piece.n);
        }
        unsettled |=
            rounder_answer(&exact->result, values, piece.n,
                           (char *)batch->right + at * exact->op.result->size, batch->rules + at);
        if (exact->op.kind == OPERATION_MATH && exact->op.operands == 2) {
            unsettled |= mark_nans_passed_over(&piece, values, batch->rules + at);
        }
    }
    size_t undecided = unsettled ? count_rule(batch->rules, batch->n, RULE_UNDECIDED) : 0;
    for (size_t i = 0; undecided; i++) {
        if (batch->rules[i] == RULE_UNDECIDED) {
            batch_set_expected(batch, i, direct_expected(&exact->op, c, batch_input(batch, i)));
            undecided--;
        }
    }
    batch->open = unsettled ? count_rule(batch->rules, batch->n, EXPECT_OPEN) : 0;
}

VECTORISED static void join_operand(uint8_t *restrict classes, const double *restrict x, size_t n,
                                    double normal, uint64_t zero) {
    uint8_t owns[ROUNDER_PIECE];
    for (size_t i = 0; i < n; i++) {
        const double a = fabs(x[i]);
        uint64_t own = a < normal ? CLASS_SUBNORMAL : CLASS_NORMAL;
        own = a == 0 ? zero : own;
        own = a == INFINITY ? CLASS_INFINITY : own;
        owns[i] = (uint8_t)(a != a ? CLASS_NAN : own);
    }
    for (size_t i = 0; i < n; i++) {
        classes[i] = class_join(classes[i], owns[i]);
    }
}

void exact_classify(const struct exact *exact, const struct batch *batch, uint8_t *classes) {
    const struct operation *op = &exact->op;
    const bool compares = op->kind == OPERATION_COMPARE;
    const struct contract *c = &exact->contract;
    const bool kept = exact->measures && !c->round && !c->flush && !c->via && !c->unfused;
    struct piece piece;
    for (size_t at = 0; at < batch->n; at += piece.n) {
        load(exact, batch, at, false, &piece);
        if (compares) {
            memset(classes + at, CLASS_NORMAL, piece.n);
        } else if (kept) {
            rounder_classify(&exact->result, batch->values + at, piece.n, classes + at);
        } else {
            evaluate(exact, &(struct contract){0}, batch, at, &piece, piece.result);
            rounder_classify(&exact->result, piece.result, piece.n, classes + at);
        }
        for (int k = 0; k < op->operands; k++) {
            join_operand(classes + at, piece.x[k], piece.n, least_normal(operand_format(op, k)),
                         compares ? CLASS_ZERO : CLASS_NORMAL);
        }
    }
}
