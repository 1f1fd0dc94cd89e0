#include "oracle/fast/exact.h"

#include "oracle/fast/filter.h"
#include "oracle/fast/hard_cases.h"
#include "oracle/fast/polynomial.h"
#include "oracle/fast/scaled.h"
#include "oracle/fast/smooth.h"
#include "oracle/format/x_range.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"

#include <math.h>
#include <stdlib.h>

/* Whether rounder_round can round to a format on the way to the result. */
static bool serves_on_the_way(const struct format *f) {
    return !f || (f->has_infinity && f->width <= 32);
}

static bool takes_reference_as_it_is(const struct operation *op, const struct contract *c) {
    static const char *const harmless[] = {"round",   "nan",    "max-ulp", "max-abs",
                                           "max-rel", "ignore", NULL};
    const bool keeps_nans = c->nan == NAN_ANY || c->nan == NAN_PAYLOAD;
    return op->reference == op->result && keeps_nans && c->overflow == OVERFLOW_FORMAT &&
           contract_uses_only(c, harmless);
}

bool exact_serves(const struct operation *op, const struct contract *c) {
    static const char *const parts[] = {"round",   "overflow", "flush",    "via",        "narrow",
                                        "unfused", "nan",      "negative", "max-ulp",    "max-abs",
                                        "max-rel", "ignore",   "scaling",  "zero-first", NULL};
    if (!contract_uses_only(c, parts)) {
        return false;
    }
    if (op->has_reference) {
        return takes_reference_as_it_is(op, c) ||
               (op->result->width <= 32 && serves_on_the_way(c->via));
    }
    const bool converts = op->kind == OPERATION_CONVERT;
    const struct format *product = direct_product_format(op, c);
    /* A sticky bit needs room below the result's last place. */
    return (op->function->doubles || op->kind == OPERATION_SCALED) &&
           op->source->width <= (converts && op->result->width <= 32 ? 64 : 32) &&
           serves_on_the_way(c->via) && serves_on_the_way(c->narrow) &&
           (!c->unfused || product->has_infinity);
}

struct exact exact_make(const struct operation *op, const struct contract *c) {
    struct exact exact = {*op, *c, .result = rounder_make(op->result, c),
                          .measures = ulps_measured(op, c)};
    if (c->via) {
        exact.via = rounder_make(c->via, &(struct contract){.round = contract_first_mode(c)});
    }
    if (c->narrow) {
        exact.narrow = rounder_make(c->narrow, &(struct contract){.round = c->narrow_mode});
    }
    exact.nearest = rounder_make(op->result, &(struct contract){0});
    exact.f32 = rounder_make(format_in_table("f32"), &(struct contract){0});
    exact.product = c->via ? exact.via : exact.result;
    exact.operands = decoder_make(op->source);
    if (op->has_reference) {
        exact.references = decoder_make(op->reference);
        exact.copies_reference = takes_reference_as_it_is(op, c);
    }
    if (contract_wants_same_nan(c, op)) {
        exact.result.nan.rule = (enum expected_rule)RULE_UNDECIDED;
    }
    if (exact.measures) {
        exact.results = decoder_make(op->result);
    }
    return exact;
}

void exact_free(struct exact *exact) {
    decoder_free(&exact->operands);
    decoder_free(&exact->results);
    decoder_free(&exact->references);
}

double exact_value(struct number x) {
    /* Both limits are far outside any 32-bit format's range, and inside a double's normal range. */
    x.exponent = MAX_OF(MIN_OF(x.exponent, 850), -950);
    return double_of(x);
}

/* A piece of a batch, as doubles. */
struct piece {
    _Alignas(64) double buffers[MAX_OPERANDS + 1][ROUNDER_PIECE]; /* The last is for a product. */
    _Alignas(64) double result[ROUNDER_PIECE];
    const double *x[MAX_OPERANDS]; /* Each points to a buffer, or into the table of values. */
    size_t n;
};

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
    return format_is_float(f) ? double_power(format_normal_exponent(f)) : 0;
}

/* Loads the piece that starts at index `at`. In a consecutive batch only the last operand changes,
 * so the others are loaded once, with the first piece. */
static void load(const struct exact *exact, const struct contract *c, const struct batch *batch,
                 size_t at, struct piece *piece) {
    piece->n = MIN_OF(batch->n - at, ROUNDER_PIECE);
    /* `k == 0` tells the static analyser that every operation has an operand. */
    for (int k = 0; k == 0 || k < exact->op.operands; k++) {
        const struct format *f = operand_format(&exact->op, k);
        const bool counts_up = batch->consecutive && k == operation_varying(&exact->op) - 1;
        const bool constant = batch->consecutive && !counts_up;
        if (constant && at > 0) {
            continue;
        }
        if (counts_up && f->width <= 16) {
            piece->x[k] = exact->operands.table + bits_load(batch->x[k], f->size, at);
        } else {
            const size_t n = constant ? 1 : piece->n;
            const struct decoder decoder = {f,
                                            f == exact->op.source ? exact->operands.table : NULL};
            decoder_read(&decoder, (const char *)batch->x[k] + at * f->size, n, piece->buffers[k]);
            repeat(piece->buffers[k] + n, piece->buffers[k][0], piece->n - n);
            piece->x[k] = piece->buffers[k];
        }
        if (contract_flushes_inputs(c)) {
            flush(piece->buffers[k], piece->x[k], piece->n, least_normal(f));
            piece->x[k] = piece->buffers[k];
        }
        if (contract_narrows(c, &exact->op, k)) {
            piece->x[k] = memmove(piece->buffers[k], piece->x[k], piece->n * sizeof(double));
            rounder_round(&exact->narrow, piece->buffers[k], piece->n);
        }
    }
}

/* Whether the piece's x values are finite, nonzero, of one sign, distinct and in order of
 * magnitude. */
static bool is_sorted(const struct contract *c, const struct batch *batch,
                      const struct piece *piece) {
    const double ends = piece->x[0][0] * piece->x[0][piece->n - 1];
    return batch->consecutive && !c->narrow && ends > 0 && ends < INFINITY &&
           fabs(piece->x[0][0]) <= fabs(piece->x[0][piece->n - 1]);
}

/* Marks the inputs for which the filter has no error bound: the operand is 0 or Inf, or it is NaN
 * and the value is not. Returns false only if it marked none. */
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

static double reference_value(const struct exact *exact, const struct contract *c,
                              const struct batch *batch, size_t i) {
    return exact_value(direct_value(&exact->op, c, batch_input(batch, i)));
}

double exact_x(const struct batch *batch, size_t i) {
    return double_of(format_decode(batch->op.source, batch_input(batch, i).x[batch->op.lead]));
}

bool exact_settle_run(const struct exact *exact, const struct contract *c,
                      const struct batch *batch, size_t at, size_t n, double *values) {
    if (n < HARD_CASES_RUN || !batch->consecutive || c->narrow) {
        return false;
    }
    const double x[] = {exact_x(batch, at), exact_x(batch, at + n - 1)};
    if (!smooth_is_monotone(exact->op.function, x[0], x[1])) {
        return false;
    }
    const double ends[] = {reference_value(exact, c, batch, at),
                           reference_value(exact, c, batch, at + n - 1)};
    return hard_cases_settle_run(values, n, x, ends);
}

/* The first rounding that a value goes through. `c` is the tier's contract or the default one. */
static const struct rounder *first_rounder(const struct exact *exact, const struct contract *c) {
    if (c != &exact->contract) {
        return &exact->nearest;
    }
    return c->via ? &exact->via : &exact->result;
}

/* Whether input i has the operands of the one before, as most have once they are narrowed. */
static bool repeats_last(const struct piece *piece, int operands, size_t i) {
    bool repeats = i > 0;
    for (int k = 0; repeats && k < operands; k++) {
        repeats = double_bits(piece->x[k][i]) == double_bits(piece->x[k][i - 1]);
    }
    return repeats;
}

/* Replaces the filter's value by MPFR's in each hard case. */
static void resolve(const struct exact *exact, const struct contract *c, const struct batch *batch,
                    size_t at, const struct piece *piece, double *values) {
    uint8_t is_hard[ROUNDER_PIECE] = {0};
    bool any = hard_cases_mark(first_rounder(exact, c), FILTER_MARGIN, values, piece->n, is_hard);
    const bool sorted = is_sorted(c, batch, piece);
    /* A sorted x is finite and nonzero, so there is nothing to mark in it. */
    const int first_operand = sorted ? 1 : 0;
    for (int k = first_operand; k < exact->op.operands; k++) {
        any |= mark_operands(piece->x[k], values, piece->n, is_hard);
    }
    if (!any) {
        return;
    }
    /* Half of a subnormal is a tie for every other one. */
    const size_t n = piece->n;
    const bool one_hard_run = exact->op.operands == 1 && sorted && n >= HARD_CASES_RUN &&
                              (is_hard[0] | is_hard[1]) && (is_hard[n - 2] | is_hard[n - 1]);
    if (one_hard_run && isnormal(values[0]) &&
        exact_settle_run(exact, c, batch, at, piece->n, values)) {
        return;
    }
    const struct function *function = exact->op.function;
    const uint8_t *mark = memchr(is_hard, 1, piece->n);
    while (mark) {
        const size_t i = (size_t)(mark - is_hard);
        const bool is_known = repeats_last(piece, exact->op.operands, i) && is_hard[i - 1];
        const bool is_exact = (values[i] == 0 ? function->exact_zero
                                              : isinf(values[i]) && function->exact_infinity) &&
                              isfinite(piece->x[0][i]) && piece->x[0][i] != 0;
        if (!is_exact) {
            values[i] = is_known ? values[i - 1] : reference_value(exact, c, batch, at + i);
        }
        mark = memchr(mark + 1, 1, piece->n - i - 1);
    }
}

/* As exact_value does, so that no later step overflows or underflows. */
VECTORISED static void keep_in_range(double *values, size_t n) {
    for (size_t i = 0; i < n; i++) {
        const double size = fabs(values[i]);
        const double kept = size > 0x1p900 ? 0x1p900 : size < 0x1p-900 ? 0x1p-900 : size;
        values[i] = size > 0 && size < INFINITY ? copysign(kept, values[i]) : values[i];
    }
}

VECTORISED static void drop_signs_if_asked(const struct contract *c, double *values, size_t n) {
    for (size_t i = 0; c->negative == NEGATIVE_MAGNITUDE && i < n; i++) {
        values[i] = fabs(values[i]);
    }
}

/* Whether the inputs are a long run of consecutive f32s, which reach the function as they are. */
static bool has_polynomial(const struct exact *exact, const struct contract *c,
                           const struct doubles *in) {
    const struct operation *op = &exact->op;
    return op->function->filtered && op->operands == 1 && in->sorted && in->n > 2 && !c->narrow &&
           op->source == exact->f32.format;
}

/* Computes the unrounded values of the piece at index `at`. Only an unfused product is rounded. */
static void evaluate(const struct exact *exact, const struct contract *c, const struct batch *batch,
                     size_t at, struct piece *piece, double *values) {
    static const double zeros[ROUNDER_PIECE];
    const struct function *function = exact->op.function;
    if (exact->op.has_reference) {
        decoder_read(&exact->references,
                     (const char *)batch->reference + at * exact->op.reference->size, piece->n,
                     values);
        keep_in_range(values, piece->n);
        drop_signs_if_asked(c, values, piece->n);
        return;
    }
    if (exact->op.kind == OPERATION_SCALED) {
        scaled_values(&exact->op, c, &exact->f32, piece->x, piece->n, values);
        return;
    }
    const struct doubles in = {
        .n = piece->n,
        .x = piece->x[0],
        .y = function->operands > 1 ? piece->x[1] : zeros,
        .z = function->operands > 2 ? piece->x[2] : zeros,
        .format = c->narrow ? NULL : exact->op.source,
        .down = contract_first_mode(c) == ROUND_DOWN,
        .relations = function->relations,
        .sorted = is_sorted(c, batch, piece),
    };
    if (c->unfused) {
        double *product = piece->buffers[MAX_OPERANDS];
        doubles_mul(product, &in);
        rounder_round(&exact->product, product, piece->n);
        doubles_add(values, &(struct doubles){in.n, product, in.z, .down = in.down});
    } else if (!has_polynomial(exact, c, &in) ||
               !polynomial_values(function, (uint32_t)batch_input(batch, at).x[0], piece->n,
                                  values)) {
        function->doubles(values, &in);
    }
    if (function->whole) {
        rounder_wholes(function_whole_mode(function, c), values, piece->n);
    }
    drop_signs_if_asked(c, values, piece->n);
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

/* Leaves to the direct tier each input that has a NaN operand and a value that is not NaN. Its
 * result depends on whether the NaN is signalling, which the doubles here do not record. */
VECTORISED static bool mark_ignored_nans(const struct piece *piece, const double *restrict values,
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

static inline void nan_rule_loop(struct accepted nan, const void *restrict bits, size_t n,
                                 uint8_t *restrict rules, size_t size) {
    for (size_t i = 0; i < n; i++) {
        rules[i] =
            (bits_load(bits, size, i) & nan.mask) - nan.low <= nan.width ? EXPECT_NAN : EXPECT_BITS;
    }
}

VECTORISED static void copy_reference(const struct exact *exact, struct batch *batch) {
    const struct format *f = exact->op.result;
    memcpy(batch->expected, batch->reference, batch->n * f->size);
    batch->open = 0;
    if (exact->measures) {
        decoder_read(&exact->references, batch->reference, batch->n, batch->values);
    }
    if (!format_has_nan(f) || contract_wants_same_nan(&exact->contract, &exact->op)) {
        memset(batch->rules, EXPECT_BITS, batch->n);
        return;
    }
    const struct accepted nan = expected_accepted(f, (struct expected){.rule = EXPECT_NAN});
    BITS_SIZED(f->size, nan_rule_loop, nan, batch->reference, batch->n, batch->rules);
}

static void round_values(const struct exact *exact, struct batch *batch) {
    const struct contract *c = &exact->contract;
    struct piece piece;
    bool unsettled = false;
    for (size_t at = 0; at < batch->n; at += piece.n) {
        piece.n = MIN_OF(batch->n - at, ROUNDER_PIECE);
        if (!exact->op.has_reference) {
            load(exact, c, batch, at, &piece);
        }
        double *values = exact->measures ? batch->values + at : piece.result;
        evaluate(exact, c, batch, at, &piece, values);
        if (c->via) {
            values = memmove(piece.result, values, piece.n * sizeof *values);
            rounder_round(&exact->via, values, piece.n);
        }
        if (contract_adds_zero_last(c, &exact->op)) {
            scaled_add_zero(c->round, piece.x[OPERAND_ZERO], piece.n, values);
        }
        unsettled |= rounder_answer(&exact->result, values, piece.n,
                                    (char *)batch->expected + at * exact->op.result->size,
                                    batch->rules + at);
        if (exact->op.kind == OPERATION_MATH && exact->op.operands == 2 &&
            !exact->op.has_reference) {
            unsettled |= mark_ignored_nans(&piece, values, batch->rules + at);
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

static inline void ignore_loop(const struct format *f, unsigned ignore,
                               const uint8_t *restrict classes, const void *restrict bits, size_t n,
                               uint8_t *restrict rules, size_t size) {
    const uint64_t magnitude = ~format_sign(f);
    const uint64_t infinity = f->has_infinity ? (format_largest(f) + 1) << f->pad : UINT64_MAX;
    const uint64_t zero = format_has_minus_zero(f) ? 0 : UINT64_MAX;
    const struct accepted nan = format_has_nan(f)
                                    ? expected_accepted(f, (struct expected){.rule = EXPECT_NAN})
                                    : (struct accepted){.low = 1};
    for (size_t i = 0; i < n; i++) {
        const uint64_t right = bits_load(bits, size, i);
        rules[i] = direct_rule_left(ignore, rules[i], classes[i],
                                    (right & nan.mask) - nan.low <= nan.width,
                                    (right & magnitude) == infinity, (right & magnitude) == zero);
    }
}

VECTORISED static void leave_ignored(const struct exact *exact, const struct batch *batch,
                                     const uint8_t *classes) {
    const struct format *f = exact->op.result;
    BITS_SIZED(f->size, ignore_loop, f, exact->contract.ignore, classes, batch->expected, batch->n,
               batch->rules);
}

/* A scale is positive, so rounding is monotone in x. If the two ends of a run of finite values of
 * one sign have one answer, so has all of it. */
static bool answer_if_level(const struct exact *exact, struct batch *batch) {
    const struct format *f = exact->op.source;
    uint64_t room[MAX_OPERANDS + 1][2];
    uint8_t rules[2];
    double values[2];
    struct batch ends = {exact->op,
                         2,
                         .x = {room[0], room[1], room[2]},
                         .expected = room[MAX_OPERANDS],
                         .rules = rules,
                         .values = values};
    const struct input first = batch_input(batch, 0);
    const struct input last = batch_input(batch, batch->n - 1);
    if (side_of_bits(f, first.x[0]) != side_of_bits(f, last.x[0]) ||
        format_decode(f, first.x[0]).kind != NUMBER_FINITE ||
        format_decode(f, last.x[0]).kind != NUMBER_FINITE) {
        return false;
    }
    batch_set_input(&ends, 0, first);
    batch_set_input(&ends, 1, last);
    round_values(exact, &ends);
    const struct expected expected = batch_expected(&ends, 0);
    if (!expected_equal(expected, batch_expected(&ends, 1))) {
        return false;
    }
    scaled_fill(batch, expected);
    return true;
}

void exact_answer(const struct exact *exact, struct batch *batch) {
    enum { AT_ONCE = 8 * ROUNDER_PIECE };
    const bool may_be_level = exact->op.kind == OPERATION_SCALED && exact->op.narrows &&
                              batch->consecutive && !exact->measures && !exact->op.has_reference;
    if (exact->copies_reference) {
        copy_reference(exact, batch);
    } else if (may_be_level) {
        batch->open = 0;
        for (size_t at = 0; at < batch->n; at += AT_ONCE) {
            struct batch some = batch_slice(batch, at, MIN_OF(batch->n - at, AT_ONCE));
            if (!answer_if_level(exact, &some)) {
                round_values(exact, &some);
            }
            batch->open += some.open;
        }
    } else {
        round_values(exact, batch);
    }
    for (size_t at = 0; exact->contract.ignore && at < batch->n; at += AT_ONCE) {
        uint8_t classes[AT_ONCE];
        const struct batch some = batch_slice(batch, at, MIN_OF(batch->n - at, AT_ONCE));
        exact_classify(exact, &some, classes);
        leave_ignored(exact, &some, classes);
    }
    if (exact->contract.ignore) {
        batch->open = count_rule(batch->rules, batch->n, EXPECT_OPEN) +
                      count_rule(batch->rules, batch->n, EXPECT_ZERO);
    }
}

/* Joins each class with that of the operand x. A zero operand has the class `zero`. */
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

/* Whether operand k is normal throughout a piece, so that it changes no class. Among consecutive
 * inputs, the ends of the piece settle that. */
static bool is_surely_normal(const struct batch *batch, const struct piece *piece, int k) {
    const double first = piece->x[k][0];
    const double last = piece->x[k][piece->n - 1];
    const struct format *f = operand_format(&batch->op, k);
    return batch->consecutive && format_is_float(f) && first * last > 0 &&
           fabs(first) >= least_normal(f) && fabs(first) <= fabs(last) && fabs(last) < INFINITY;
}

void exact_classify(const struct exact *exact, const struct batch *batch, uint8_t *classes) {
    const struct operation *op = &exact->op;
    const bool compares = op->kind == OPERATION_COMPARE;
    const struct contract *c = &exact->contract;
    /* Classes follow the default contract, so the batch's values serve only if they do too. */
    const bool has_values = exact->measures && c->round == ROUND_NEAREST_EVEN &&
                            c->flush == FLUSH_NONE && !c->via && !c->narrow && !c->unfused &&
                            c->negative != NEGATIVE_MAGNITUDE && !c->scaling;
    if (op->has_reference && op->result->width == 64) { /* A double is too short for its values. */
        for (size_t i = 0; i < batch->n; i++) {
            classes[i] = (uint8_t)class_of(op, batch_input(batch, i));
        }
        return;
    }
    struct piece piece;
    for (size_t at = 0; at < batch->n; at += piece.n) {
        load(exact, &(struct contract){0}, batch, at, &piece);
        if (compares) {
            memset(classes + at, CLASS_NORMAL, piece.n);
        } else if (has_values) {
            rounder_classify(&exact->result, batch->values + at, piece.n, classes + at);
        } else {
            evaluate(exact, &(struct contract){0}, batch, at, &piece, piece.result);
            rounder_classify(&exact->result, piece.result, piece.n, classes + at);
        }
        for (int k = 0; k < operation_varying(op); k++) {
            if (is_surely_normal(batch, &piece, k)) {
                continue;
            }
            join_operand(classes + at, piece.x[k], piece.n, least_normal(operand_format(op, k)),
                         compares ? CLASS_ZERO : CLASS_NORMAL);
        }
    }
}
