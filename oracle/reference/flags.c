#include "oracle/reference/flags.h"

#include "oracle/operation/classes.h"
#include "oracle/operation/function.h"

const char *const flag_names[] = {"inexact", "underflow", "overflow", "divide by zero", "invalid"};

struct operands {
    bool nan;
    bool signalling;
    bool infinite;
};

static struct operands survey(const struct operation *op, struct input input) {
    struct operands seen = {0};
    struct number x[MAX_OPERANDS] = {{0}};
    for (int i = 0; i < op->operands; i++) {
        const struct format *f = operand_format(op, i);
        x[i] = format_decode(f, input.x[i]);
        seen.nan |= x[i].kind == NUMBER_NAN;
        seen.signalling |= format_is_signalling(f, x[i]);
        seen.infinite |= x[i].kind == NUMBER_INFINITY;
    }
    /* The standard leaves open whether 0 * Inf + a quiet NaN is invalid. TestFloat says it is. */
    if (op->function->fuses) {
        seen.signalling |= (x[0].kind == NUMBER_ZERO && x[1].kind == NUMBER_INFINITY) ||
                           (x[0].kind == NUMBER_INFINITY && x[1].kind == NUMBER_ZERO);
    }
    return seen;
}

static unsigned rounding_flags(const struct format *f, enum rounding mode, struct number x,
                               bool tiny_before) {
    const struct place place = class_place(f, x);
    if (place.below >= format_largest(f) && direct_magnitude(f, mode, x) > format_largest(f)) {
        return FLAG_OVERFLOW | FLAG_INEXACT;
    }
    if (!place.round && !place.sticky) {
        return 0;
    }
    return FLAG_INEXACT | (direct_is_tiny(f, mode, x, tiny_before) ? FLAG_UNDERFLOW : 0);
}

static unsigned float_flags(const struct operation *op, const struct contract *c,
                            struct operands seen, struct number x, struct expected expected) {
    const enum number_kind stored = format_decode(op->result, expected.bits).kind;
    if (x.kind == NUMBER_NAN) {
        return seen.nan && format_has_nan(op->result) ? 0 : FLAG_INVALID;
    }
    if (x.kind == NUMBER_INFINITY && !seen.infinite) {
        return FLAG_DIVIDE;
    }
    if (x.kind == NUMBER_INFINITY) {
        return stored == NUMBER_INFINITY ? 0 : FLAG_INVALID;
    }
    return x.kind == NUMBER_ZERO ? 0 : rounding_flags(op->result, c->round, x, c->tiny_before);
}

/* As in C, a step to Inf overflows, and one to a subnormal or to zero underflows. */
static unsigned step_flags(const struct operation *op, struct input input, struct number x) {
    if (input.x[0] == input.x[1] || (input.x[0] | input.x[1]) == format_sign(op->source)) {
        return 0;
    }
    if (x.kind == NUMBER_INFINITY) {
        return FLAG_OVERFLOW | FLAG_INEXACT;
    }
    return x.kind == NUMBER_ZERO || x.subnormal ? FLAG_UNDERFLOW | FLAG_INEXACT : 0;
}

struct flagged flags_answer(const struct operation *op, const struct contract *c,
                            struct input input) {
    const struct number x = direct_value(op, c, input);
    const struct operands seen = survey(op, input);
    const unsigned relations = op->function->relations;
    struct flagged answer = {direct_finish(op, c, input, x), seen.signalling ? FLAG_INVALID : 0, 0};
    if (op->function->sign_only) {
        answer.flags = 0;
    } else if (relations) {
        /* Those that tell less from greater signal on any NaN. */
        answer.flags |=
            seen.nan && !(relations & LESS) != !(relations & GREATER) ? FLAG_INVALID : 0;
    } else if (op->function->steps) {
        answer.flags |= step_flags(op, input, x);
    } else if (format_is_float(op->result) && !op->result->is_signed && x.negative &&
               x.kind != NUMBER_ZERO && x.kind != NUMBER_NAN) {
        answer.flags |= FLAG_INVALID;
    } else if (format_is_float(op->result)) {
        answer.flags |= float_flags(op, c, seen, x, answer.expected);
        const bool moved =
            answer.expected.rule == EXPECT_BITS && answer.expected.bits != input.x[0];
        if (op->function->whole == WHOLE_BY_CONTRACT && moved) {
            answer.flags |= FLAG_INEXACT;
            answer.optional = FLAG_INEXACT;
        }
        if (direct_may_give_nan(op, input, x)) {
            answer.optional = FLAG_INVALID;
        }
    } else if (direct_round(op->result, &(struct contract){.round = c->round}, x).rule ==
               EXPECT_OPEN) {
        answer.flags = FLAG_INVALID;
    } else {
        const struct place place = class_place(op->result, x);
        answer.optional = place.round || place.sticky ? FLAG_INEXACT : 0;
    }
    return answer;
}

struct flag_rule flags_live(const struct operation *op, const struct contract *c,
                            struct input input) {
    const struct flagged answer = flags_answer(op, c, input);
    const struct function *function = op->function;
    const bool is_approximate =
        op->kind == OPERATION_MATH && (function->filtered || op->operands > 1 || c->bounded);
    unsigned optional = answer.optional | (is_approximate || function->whole ? FLAG_INEXACT : 0);
    if (function->fuses &&
        !format_is_signalling(op->source, format_decode(op->source, input.x[2]))) {
        const struct number addend = format_decode(op->source, input.x[2]);
        const bool has_nan_factor = format_decode(op->source, input.x[0]).kind == NUMBER_NAN ||
                                    format_decode(op->source, input.x[1]).kind == NUMBER_NAN;
        optional |= addend.kind == NUMBER_NAN && !has_nan_factor ? answer.flags & FLAG_INVALID
                                                                 : 0; /* 0 * Inf + a quiet NaN. */
    }
    if (is_approximate) { /* Underflow may be undeserved, and a result that rounds up to a normal
                             one need not raise it. */
        const struct number result = format_decode(op->result, answer.expected.bits);
        const bool is_tiny = result.kind == NUMBER_ZERO || result.subnormal;
        optional |= is_tiny && (answer.flags & FLAG_UNDERFLOW) ? 0 : FLAG_UNDERFLOW;
    }
    return (struct flag_rule){(uint8_t)(answer.flags & ~optional),
                              (uint8_t)(answer.flags | optional)};
}

bool flags_live_defined(const struct operation *op, const struct contract *c) {
    struct contract plain = op->kind == OPERATION_MATH ? contract_unbounded(*c) : *c;
    plain.ignore = 0;
    return flags_defined(&plain) && (op->result->is_signed || !format_is_float(op->result));
}

uint64_t flags_ieee_result(const struct format *f, struct expected expected) {
    if (expected_rule_accepts(f, expected, expected.bits)) {
        return expected.bits;
    }
    return format_nan(f, (struct number){.kind = NUMBER_NAN});
}

struct word flags_text(unsigned flags) {
    struct message list = {{0}};
    for (size_t i = COUNT_OF(flag_names); i-- > 0;) {
        if (flags >> i & 1) {
            text_add(&list, "%s%s", list.text[0] ? ", " : "", flag_names[i]);
        }
    }
    return text_word("%02X (%s)", flags, flags ? list.text : "none");
}
