#include "oracle/reference/direct.h"

#include "oracle/operation/function.h"
#include "oracle/reference/memo.h"
#include "oracle/reference/mpfr_number.h"

/* MPFR has no such mode. A tie is what doubles to a whole number without being one. */
static int round_ties_to_zero(mpfr_ptr r, mpfr_srcptr x) {
    MPFR_DECL_INIT(twice, 64);
    mpfr_mul_2ui(twice, x, 1, MPFR_RNDZ);
    return mpfr_integer_p(twice) ? mpfr_trunc(r, x) : mpfr_round(r, x);
}

/* |x| / 2^quantum, rounded to an integer by MPFR. */
static uint64_t round_to_quantum(struct number x, int quantum, enum rounding mode) {
    static int (*const to_whole[ROUND_COUNT])(mpfr_ptr, mpfr_srcptr) = {
        [ROUND_NEAREST_EVEN] = mpfr_roundeven,
        [ROUND_NEAREST_AWAY] = mpfr_round,
        [ROUND_TOWARD_ZERO] = mpfr_trunc,
        [ROUND_UP] = mpfr_ceil,
        [ROUND_DOWN] = mpfr_floor,
        [ROUND_ODD] = mpfr_trunc,
        [ROUND_NEAREST_ZERO] = round_ties_to_zero,
    };
    if (mode == ROUND_NEAREST_UP) {
        mode = x.negative ? ROUND_NEAREST_ZERO : ROUND_NEAREST_AWAY;
    }
    struct real scaled;
    x.exponent -= quantum;
    real_set(&scaled, x, 64);
    const bool inexact = to_whole[mode](scaled.value, scaled.value) != 0;
    return real_whole(&scaled) | (mode == ROUND_ODD && inexact);
}

/* The floats near x are the multiples of 2^quantum, and each binade up adds 2^mantissa to the
 * code. So the code of the result is its binade's offset plus the rounded multiple. */
uint64_t direct_magnitude(const struct format *f, enum rounding mode, struct number x) {
    const int least = format_least_exponent(f);
    const int quantum = MAX_OF(x.exponent + bits_length(x.significand) - 1 - f->mantissa, least);
    if (quantum - least > (int)(format_largest(f) >> f->mantissa) + 1) {
        return UINT64_MAX;
    }
    return format_code_at(f, ((uint64_t)(quantum - least) << f->mantissa) +
                                 round_to_quantum(x, quantum, mode));
}

bool direct_is_tiny(const struct format *f, enum rounding mode, struct number x, bool before) {
    if (x.exponent + bits_length(x.significand) > format_normal_exponent(f)) {
        return false;
    }
    /* Twice a value that is just under the least normal is rounded with all of the precision. */
    x.exponent++;
    return before || direct_magnitude(f, mode, x) < 2 * bits_one(f->mantissa);
}

static bool is_flushed(const struct format *f, const struct contract *c, struct number x,
                       uint64_t magnitude) {
    if (f->lacks_zero) {
        return false;
    }
    if (c->flush == FLUSH_RESULTS || c->flush == FLUSH_BOTH) {
        return magnitude < bits_one(f->mantissa);
    }
    if (c->flush == FLUSH_TINY || contract_flushes_as_x86(c)) {
        return direct_is_tiny(f, c->round, x, c->flush == FLUSH_TINY);
    }
    return false;
}

/* A NaN that no operand supplied has no sign or payload to keep. */
static struct expected new_nan(const struct format *f, const struct contract *c) {
    return (struct expected){format_nan(f, (struct number){.kind = NUMBER_NAN}),
                             c->nan == NAN_ANY ? EXPECT_NAN : EXPECT_QUIET_NAN};
}

static struct expected passed_nan(const struct format *f, const struct contract *c,
                                  struct number x) {
    if (c->nan == NAN_PATTERN) {
        return (struct expected){c->nan_bits, EXPECT_BITS};
    }
    if (!format_has_nan(f)) {
        return (struct expected){0, EXPECT_OPEN};
    }
    return c->nan == NAN_PAYLOAD ? (struct expected){format_nan(f, x), EXPECT_BITS} : new_nan(f, c);
}

/* The result for an infinity, or for a finite value that rounds past the largest float. */
static struct expected overflowed(const struct format *f, const struct contract *c,
                                  struct number x) {
    const bool finite = x.kind == NUMBER_FINITE;
    const bool inward = c->round == ROUND_TOWARD_ZERO || c->round == ROUND_ODD ||
                        c->round == (x.negative ? ROUND_UP : ROUND_DOWN);
    if ((!f->has_infinity && !format_has_nan(f)) || c->overflow == OVERFLOW_SATURATE ||
        (finite && (inward || c->overflow == OVERFLOW_SATURATE_FINITE))) {
        return (struct expected){format_join(f, x.negative, format_largest(f)), EXPECT_BITS};
    }
    if (f->has_infinity) {
        return (struct expected){format_join(f, x.negative, format_largest(f) + 1), EXPECT_BITS};
    }
    return new_nan(f, c);
}

/* What does not fit is left open, unless the contract saturates. */
static struct expected to_integer(const struct format *f, const struct contract *c,
                                  struct number x) {
    if (x.kind == NUMBER_NAN) {
        return passed_nan(f, c, x);
    }
    const bool huge = x.kind == NUMBER_INFINITY || x.exponent + bits_length(x.significand) > 64;
    const uint64_t whole = huge ? UINT64_MAX : round_to_quantum(x, 0, c->round);
    const uint64_t limit = format_integer_limit(f, x.negative);
    const bool saturates = c->overflow == OVERFLOW_SATURATE ||
                           (c->overflow == OVERFLOW_SATURATE_FINITE && x.kind == NUMBER_FINITE);
    if ((huge || whole > limit) && !saturates) {
        return (struct expected){0, EXPECT_OPEN};
    }
    const uint64_t magnitude = MIN_OF(whole, limit);
    return (struct expected){(x.negative ? 0 - magnitude : magnitude) & format_mask(f),
                             EXPECT_BITS};
}

struct expected direct_round(const struct format *f, const struct contract *c, struct number x) {
    if (!format_is_float(f)) {
        return to_integer(f, c, x);
    }
    if (x.kind == NUMBER_NAN) {
        return passed_nan(f, c, x);
    }
    const struct expected zero = {format_join(f, x.negative, 0), EXPECT_BITS};
    const bool is_too_low = x.kind == NUMBER_ZERO ? f->lacks_zero : x.negative && !f->is_signed;
    if (is_too_low && c->negative == NEGATIVE_OPEN) {
        return (struct expected){0, EXPECT_OPEN};
    }
    if (is_too_low && c->negative == NEGATIVE_NAN) {
        return new_nan(f, c);
    }
    if (x.kind == NUMBER_ZERO || (is_too_low && c->negative == NEGATIVE_ZERO)) {
        return zero;
    }
    x.negative = x.negative && f->is_signed;
    if (x.kind == NUMBER_INFINITY) {
        return overflowed(f, c, x);
    }
    const uint64_t magnitude = direct_magnitude(f, c->round, x);
    if (magnitude > format_largest(f)) {
        return overflowed(f, c, x);
    }
    if (is_flushed(f, c, x, magnitude)) {
        return zero;
    }
    return (struct expected){format_join(f, x.negative, magnitude), EXPECT_BITS};
}

static struct number operand(const struct format *f, const struct contract *c, uint64_t bits) {
    const struct number x = format_decode(f, bits);
    return x.subnormal && contract_flushes_inputs(c) ? (struct number){.negative = x.negative} : x;
}

static int call(const struct function *f, mpfr_ptr r, const struct real x[], mpfr_rnd_t mode) {
    if (f->unary) {
        return f->unary(r, x[0].value, mode);
    }
    if (f->binary) {
        return f->binary(r, x[0].value, x[1].value, mode);
    }
    return f->ternary(r, x[0].value, x[1].value, x[2].value, mode);
}

static struct number compute(const struct function *f, const struct real x[], enum rounding mode) {
    struct real cut;
    real_set(&cut, (struct number){0}, CUT_PRECISION);
    const bool inexact = call(f, cut.value, x, MPFR_RNDZ) != 0;
    if (mpfr_zero_p(cut.value) && !inexact && mode == ROUND_DOWN) {
        call(f, cut.value, x, MPFR_RNDD); /* The one mode in which x - x is -0. */
    }
    return real_to_odd(&cut, inexact);
}

/* Only a zero depends on the mode, so it alone is not kept. */
static struct number compute_once(uint16_t input, const struct function *f, const struct real x[],
                                  enum rounding mode) {
    struct number value;
    if (!memo_find(input, f, real_get(&x[0]), &value)) {
        value = compute(f, x, mode);
        if (value.kind != NUMBER_ZERO) {
            memo_keep(input, f, real_get(&x[0]), value);
        }
    }
    return value;
}

static enum relation relation(const struct real x[]) {
    if (mpfr_unordered_p(x[0].value, x[1].value)) {
        return UNORDERED;
    }
    const int order = mpfr_cmp(x[0].value, x[1].value);
    if (order == 0) {
        return EQUAL;
    }
    return order < 0 ? LESS : GREATER;
}

static struct number next_after(const struct format *f, uint64_t bits, const struct real x[]) {
    const enum relation order = relation(x);
    if (order == UNORDERED || order == EQUAL) {
        return order == EQUAL ? real_get(&x[1]) : (struct number){.kind = NUMBER_NAN};
    }
    const uint64_t magnitude = mpfr_zero_p(x[0].value) ? 0 : (bits & ~format_sign(f)) >> f->pad;
    const bool negative = mpfr_signbit(x[magnitude ? 0 : 1].value);
    const bool outward = order == (negative ? GREATER : LESS);
    struct number next =
        format_decode(f, format_join(f, false, outward ? magnitude + 1 : magnitude - 1));
    next.negative = negative;
    return next;
}

static struct number rounded(const struct format *f, const struct contract *c, struct number x) {
    return x.kind == NUMBER_NAN ? x : format_decode(f, direct_round(f, c, x).bits);
}

/* A comparison of one operand has 0 for the other. */
static void set_operands(const struct operation *op, const struct contract *c, struct input input,
                         struct real x[]) {
    for (int i = 0; i < MAX_OF(op->operands, 2); i++) {
        struct number value = operand(operand_format(op, i), c, input.x[i]);
        if (i < op->operands && contract_narrows(c, op, i)) {
            value = rounded(c->narrow, &(struct contract){.round = c->narrow_mode}, value);
        }
        real_set(&x[i], value, CUT_PRECISION);
    }
}

static struct number combined(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t),
                              struct number a, struct number b) {
    struct real x[2];
    real_set(&x[0], a, 64);
    real_set(&x[1], b, 64);
    return compute(&(struct function){.binary = function}, x, ROUND_NEAREST_EVEN);
}

static struct number in_f32(struct number x) {
    return rounded(format_in_table("f32"), &(struct contract){0}, x);
}

static struct number scaled_value(const struct operation *op, const struct contract *c,
                                  struct input input) {
    const struct number one = {NUMBER_FINITE, .significand = 1};
    const struct number scale =
        operand(operand_format(op, OPERAND_SCALE), c, input.x[OPERAND_SCALE]);
    const struct number zero = format_decode(format_in_table("i32"), input.x[OPERAND_ZERO]);
    const enum scaling scaling = contract_scaling(c, op);
    struct number x = operand(op->source, c, input.x[0]);
    if (!format_is_float(op->source)) {
        x = combined(mpfr_sub, x, zero);
    }
    const bool divides = scaling == SCALING_DIVIDE || (scaling == SCALING_EXACT && op->narrows);
    const struct number factor =
        scaling == SCALING_RECIPROCAL ? in_f32(combined(mpfr_div, one, scale)) : scale;
    x = combined(divides ? mpfr_div : mpfr_mul, x, factor);
    if (scaling == SCALING_EXACT) {
        return c->zero_first ? combined(mpfr_add, x, zero) : x;
    }
    x = in_f32(x);
    x = c->zero_first ? in_f32(combined(mpfr_add, x, zero)) : x;
    x.subnormal = false; /* That depends on the result's format. */
    return x;
}

static struct number whole_number(struct number x, enum rounding mode) {
    if (x.kind == NUMBER_FINITE && x.exponent + bits_length(x.significand) < CUT_PRECISION) {
        x.significand = round_to_quantum(x, 0, mode);
        x.kind = x.significand ? NUMBER_FINITE : NUMBER_ZERO;
        x.exponent = 0;
    }
    return x;
}

static struct number signed_value(const struct operation *op, const struct contract *c,
                                  struct input input) {
    if (op->has_reference) { /* It may have crashed before it gave anything. */
        struct number value =
            op->reference ? format_decode(op->reference, input.reference) : (struct number){0};
        value.subnormal = false; /* That depends on the result's format. */
        return value;
    }
    if (op->kind == OPERATION_CONVERT) {
        return operand(op->source, c, input.x[0]);
    }
    if (op->kind == OPERATION_SCALED) {
        return scaled_value(op, c, input);
    }
    const struct function *f = op->function;
    struct real x[MAX_OPERANDS];
    set_operands(op, c, input, x);
    if (f->relations) {
        return format_decode(op->result, (f->relations & relation(x)) != 0);
    }
    if (f->whole) {
        return whole_number(real_get(&x[0]), function_whole_mode(f, c));
    }
    if (f->steps) {
        return next_after(op->source, input.x[0], x);
    }
    const struct contract first = {.round = contract_first_mode(c)};
    if (c->unfused) {
        const struct number product =
            compute(&(struct function){.binary = mpfr_mul}, x, first.round);
        real_set(&x[1], rounded(direct_product_format(op, c), c->via ? &first : c, product),
                 CUT_PRECISION);
        return compute(&(struct function){.binary = mpfr_add}, x + 1, first.round);
    }
    if (f->filtered && f->unary && op->source->size <= sizeof(uint16_t)) {
        return compute_once((uint16_t)input.x[0], f, x, first.round);
    }
    return compute(f, x, first.round);
}

struct number direct_value(const struct operation *op, const struct contract *c,
                           struct input input) {
    struct number value = signed_value(op, c, input);
    value.negative = value.negative && c->negative != NEGATIVE_MAGNITUDE;
    return value;
}

struct number direct_function(const struct function *f, struct number x) {
    struct real operand[MAX_OPERANDS];
    real_set(operand, x, CUT_PRECISION);
    return compute(f, operand, ROUND_NEAREST_EVEN);
}

bool direct_precisely(const struct operation *op, const struct contract *c, struct input input,
                      mpfr_ptr value) {
    const struct function *f = op->function;
    struct real x[MAX_OPERANDS];
    if (op->has_reference || c->unfused || !(f->unary || f->binary || f->ternary)) {
        return false;
    }
    set_operands(op, c, input, x);
    call(f, value, x, MPFR_RNDZ);
    return mpfr_regular_p(value);
}

static uint64_t bitwise_update(const struct operation *op, uint64_t cell, uint64_t operand) {
    const struct format *f = op->result;
    const uint64_t sign = f->is_signed ? bits_one(f->width - 1) : 0;
    const bool operand_is_less = (operand ^ sign) < (cell ^ sign);
    switch (op->function->update) {
    case UPDATE_ADD:
        return (cell + operand) & format_mask(f);
    case UPDATE_MIN:
        return operand_is_less ? operand : cell;
    case UPDATE_MAX:
        return operand_is_less ? cell : operand;
    default:
        return operand;
    }
}

struct expected direct_expected(const struct operation *op, const struct contract *c,
                                struct input input) {
    if (operation_is_bitwise(op)) {
        return (struct expected){bitwise_update(op, input.x[0], input.x[1]), EXPECT_BITS};
    }
    return direct_finish(op, c, input, direct_value(op, c, input));
}

bool direct_may_give_nan(const struct operation *op, struct input input, struct number value) {
    if (op->kind != OPERATION_MATH || op->has_reference || value.kind == NUMBER_NAN) {
        return false;
    }
    bool signalling = false;
    for (int i = 0; i < op->operands; i++) {
        signalling |= format_is_signalling(op->source, format_decode(op->source, input.x[i]));
    }
    return signalling;
}

static struct expected finish(const struct operation *op, const struct contract *c,
                              struct input input, struct number x) {
    if (x.kind == NUMBER_NAN && contract_wants_same_nan(c, op)) {
        return (struct expected){input.reference, EXPECT_BITS};
    }
    if (x.kind == NUMBER_NAN && c->nan == NAN_PAYLOAD && op->function->sign_only &&
        !op->has_reference) {
        const uint64_t sign = format_has_minus_zero(op->source) ? format_sign(op->source) : 0;
        const struct input zero = {.x = {input.x[0] & sign}};
        return (struct expected){
            (input.x[0] & ~sign) | (direct_value(op, c, zero).negative ? sign : 0), EXPECT_BITS};
    }
    const struct contract first = {.round = contract_first_mode(c)};
    struct number last = c->via ? rounded(c->via, &first, x) : x;
    if (contract_adds_zero_last(c, op)) {
        const struct number zero = format_decode(format_in_table("i32"), input.x[OPERAND_ZERO]);
        last = combined(mpfr_add, whole_number(last, c->round), zero);
    }
    struct expected expected = direct_round(op->result, c, last);
    if (op->operands > 1 && direct_may_give_nan(op, input, x)) {
        expected.rule = new_nan(op->result, c).rule;
    }
    return expected;
}

struct expected direct_finish(const struct operation *op, const struct contract *c,
                              struct input input, struct number x) {
    struct expected expected = finish(op, c, input, x);
    if (c->ignore) {
        const enum number_kind kind = format_decode(op->result, expected.bits).kind;
        expected.rule = direct_rule_left(
            c->ignore, (uint8_t)expected.rule, (uint8_t)class_of(op, input), kind == NUMBER_NAN,
            kind == NUMBER_INFINITY, kind == NUMBER_ZERO && format_has_minus_zero(op->result));
    }
    return expected;
}
