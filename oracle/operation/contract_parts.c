/* The parts of a contract, as a table. What each one means is in oracle/reference/direct.c. */
#include "base/names.h"
#include "oracle/format/value.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/function.h"
#include "oracle/operation/method_parts.h"
#include "oracle/operation/scaling_parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(enum rounding) == sizeof(unsigned), "a choice is stored as an unsigned");

#define WORDS(...)                                                                                 \
    (const char *const[]) {                                                                        \
        __VA_ARGS__, NULL                                                                          \
    }

const char *const rounding_names[] = {"nearest-even", "nearest-away", "toward-zero", "up", "down",
                                      "odd",          "nearest-zero", "nearest-up",  NULL};
static const char *const nan_names[] = {"any", "quiet", "payload", NULL};

int rounding_find(const char *name, struct message *error) {
    /* Those of Arm, RISC-V, PTX, C and TestFloat. */
    static const char *const other_names[ROUND_COUNT][10] = {
        [ROUND_NEAREST_EVEN] = {"rne", "rn", "rte", "rtne", "nearest", "even", "ties-even",
                                "near_even", "rnear_even"},
        [ROUND_NEAREST_AWAY] = {"rna", "rmm", "rta", "ties-away", "near_maxMag", "rnear_maxMag"},
        [ROUND_TOWARD_ZERO] = {"rtz", "rz", "truncate", "trunc", "zero", "towardzero", "minMag",
                               "rminMag"},
        [ROUND_UP] = {"rup", "ru", "rp", "rtp", "ceil", "upward", "max", "rmax"},
        [ROUND_DOWN] = {"rdn", "rd", "rm", "rtn", "floor", "downward", "min", "rmin"},
        [ROUND_ODD] = {"rod", "rto", "rodd", "to-odd"}};
    for (int mode = 0; mode < ROUND_COUNT; mode++) {
        for (const char *const *other = other_names[mode]; *other; other++) {
            if (name_equal(name, *other)) {
                return mode;
            }
        }
    }
    return name_find(rounding_names, name, "--round", error);
}

static bool parse_round(struct contract *c, const struct operation *op, const char *text,
                        struct message *error) {
    if (name_equal(text, "stochastic")) {
        return parse_stochastic(c, op, text, error);
    }
    const int mode = rounding_find(text, error);
    c->round = (enum rounding)MAX_OF(mode, 0);
    return mode >= 0;
}

static struct word print_round(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->stochastic ? "stochastic" : c->round ? rounding_names[c->round] : "");
}

static const char *const overflow_names[] = {"format", "saturate", "saturate-finite", NULL};

static struct word print_overflow(const struct contract *c, const struct format *result) {
    (void)result;
    const enum overflow usual = c->saturates_usually ? OVERFLOW_SATURATE : OVERFLOW_FORMAT;
    return text_word("%s", c->overflow == usual ? "" : overflow_names[c->overflow]);
}

/* How an earlier rounding is told, after its format. */
static const char *const rounding_phrases[ROUND_COUNT] = {
    "to nearest", "with ties away from zero", "toward zero",     "upward", "downward",
    "to odd",     "with ties toward zero",    "with ties upward"};

/* A rounding that comes before the result's: FORMAT, or FORMAT:MODE. */
struct earlier {
    const struct format *format;
    bool has_mode;
    enum rounding mode;
};

static bool parse_earlier(const char *option, const char *text, struct earlier *earlier,
                          struct message *error) {
    const char *colon = strchr(text, ':');
    struct message name;
    text_set(&name, "%.*s", (int)strcspn(text, ":"), text);
    *earlier = (struct earlier){format_parse(name.text, error), .has_mode = colon != NULL};
    if (!earlier->format) {
        return false;
    }
    if (!format_is_float(earlier->format) || !earlier->format->is_signed) {
        return fail(error, "%s takes a float format with a sign", option);
    }
    const int mode = colon ? rounding_find(colon + 1, error) : 0;
    earlier->mode = (enum rounding)MAX_OF(mode, 0);
    return mode >= 0;
}

static struct word print_earlier(struct earlier earlier) {
    if (!earlier.format) {
        return (struct word){""};
    }
    return text_word("%s%s%s", earlier.format->name, earlier.has_mode ? ":" : "",
                     earlier.has_mode ? rounding_names[earlier.mode] : "");
}

static bool parse_via(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    struct earlier via;
    if (!parse_earlier("--via", text, &via, error)) {
        return false;
    }
    if (op->kind == OPERATION_ATOMIC) {
        return fail(error, "an atomic takes no --via");
    }
    c->via = via.format;
    c->via_has_mode = via.has_mode;
    c->via_mode = via.mode;
    return true;
}

static struct word print_via(const struct contract *c, const struct format *result) {
    (void)result;
    return print_earlier((struct earlier){c->via, c->via_has_mode, c->via_mode});
}

/* Arithmetic goes through a wider format, never a narrower one. */
static bool may_go_via(const struct operation *op, const struct format *f) {
    if (op->kind == OPERATION_CONVERT) {
        return f != op->source && f != op->result;
    }
    if (op->kind == OPERATION_COMPARE || op->kind == OPERATION_ATOMIC) {
        return false;
    }
    return f->mantissa > op->result->mantissa;
}

static bool vary_via(struct contract *c, const struct operation *op, size_t i) {
    /* Where two fit, the first is named. tf32 rounds as f16 does, and little code uses it. */
    static const char *const likeliest_first[] = {"f64",      "f32",  "f16",  "bf16",
                                                  "tf32",     "e5m2", "e4m3", "e5m2fnuz",
                                                  "e4m3fnuz", "e3m2", "e2m3", "e2m1"};
    enum { COMMON = 5 }; /* Only the first few are also tried with a mode of their own. */
    static const struct earlier modes[] = {
        {0}, {NULL, true, ROUND_NEAREST_EVEN}, {NULL, true, ROUND_TOWARD_ZERO}};
    c->via = NULL;
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        const size_t formats = modes[m].has_mode ? COMMON : COUNT_OF(likeliest_first);
        for (size_t k = 0; i > 0 && k < formats; k++) {
            c->via = format_find(likeliest_first[k]);
            c->via_has_mode = modes[m].has_mode;
            c->via_mode = modes[m].mode;
            i -= may_go_via(op, c->via);
        }
    }
    return i == 0;
}

static struct word describe_via(const struct contract *c) {
    if (!c->via) {
        return text_word("rounds once");
    }
    if (c->via_has_mode) {
        return text_word("rounds %s in %s, and then %s", rounding_phrases[c->via_mode],
                         c->via->name, contract_part_find("round")->behaviours[c->round]);
    }
    return text_word("rounds twice, through %s", c->via->name);
}

/* A conversion has --via for this, and the others work on their operands' own codes. */
static bool may_narrow(const struct operation *op) {
    const bool computes = op->kind == OPERATION_ARITHMETIC || op->kind == OPERATION_MATH;
    return computes && !op->function->steps && !op->has_reference;
}

static bool parse_narrow(struct contract *c, const struct operation *op, const char *text,
                         struct message *error) {
    if (op->has_reference) {
        return fail(error,
                    "--narrow does not go with --against: round the operands in the reference");
    }
    if (!may_narrow(op)) {
        return fail(error,
                    "--narrow goes with arithmetic or a math function; a conversion has --via");
    }
    const char *equals = strchr(text, '=');
    const struct word name = text_word("%.*s", (int)strcspn(text, "="), text);
    c->narrowed = NULL;
    for (int i = 0; equals && i < op->operands; i++) {
        if (name_equal(name.text, operand_name(op, i))) {
            c->narrowed = operand_name(op, i);
        }
    }
    if (equals && !c->narrowed) {
        return fail(error, "--narrow names '%s', but %s has %s", name.text, operation_name(op).text,
                    op->operands > 1 ? operation_inputs_text(op).text : "only x");
    }
    struct earlier narrow;
    if (!parse_earlier("--narrow", equals ? equals + 1 : text, &narrow, error)) {
        return false;
    }
    c->narrow = narrow.format;
    c->narrow_mode = narrow.mode;
    return true;
}

static struct word print_narrow(const struct contract *c, const struct format *result) {
    (void)result;
    const struct word how = print_earlier(
        (struct earlier){c->narrow, c->narrow_mode != ROUND_NEAREST_EVEN, c->narrow_mode});
    return c->narrow && c->narrowed ? text_word("%s=%s", c->narrowed, how.text) : how;
}

/* Whether rounding to `f` can change an operand: operand i, or any if i is past the last. */
static bool loses_bits(const struct operation *op, int i, const struct format *f) {
    const struct format *own = i < op->operands ? operand_format(op, i) : op->result;
    return format_is_float(own) && own->mantissa > f->mantissa;
}

static bool vary_narrow(struct contract *c, const struct operation *op, size_t i) {
    static const struct {
        const char *format;
        enum rounding mode;
    } likeliest_first[] = {{"f32", ROUND_NEAREST_EVEN},  {"f16", ROUND_NEAREST_EVEN},
                           {"bf16", ROUND_NEAREST_EVEN}, {"bf16", ROUND_TOWARD_ZERO},
                           {"tf32", ROUND_NEAREST_EVEN}, {"tf32", ROUND_TOWARD_ZERO}};
    const int choices = op->operands > 1 ? op->operands + 1 : 1; /* Each operand, and then all. */
    c->narrow = NULL;
    for (size_t k = 0; may_narrow(op) && k < COUNT_OF(likeliest_first); k++) {
        for (int operand = 0; i > 0 && operand < choices; operand++) {
            c->narrow = format_find(likeliest_first[k].format);
            c->narrow_mode = likeliest_first[k].mode;
            c->narrowed = operand < op->operands ? operand_name(op, operand) : NULL;
            i -= loses_bits(op, operand, c->narrow);
        }
    }
    return i == 0;
}

static struct word describe_narrow(const struct contract *c) {
    if (!c->narrow) {
        return text_word("takes its operands whole");
    }
    const char *operand = c->narrowed ? c->narrowed : "each operand";
    if (c->narrow_mode == ROUND_NEAREST_EVEN) {
        return text_word("rounds %s to %s first", operand, c->narrow->name);
    }
    return text_word("rounds %s to %s first, %s", operand, c->narrow->name,
                     rounding_phrases[c->narrow_mode]);
}

static bool parse_unfused(struct contract *c, const struct operation *op, const char *text,
                          struct message *error) {
    (void)text;
    if (!op->function->fuses || op->has_reference) {
        return fail(error, "--unfused goes with fma or axpy, and not with --against");
    }
    c->unfused = true;
    return true;
}

static struct word print_unfused(const struct contract *c, const struct format *result) {
    (void)result;
    return text_word("%s", c->unfused ? "yes" : "");
}

static bool vary_unfused(struct contract *c, const struct operation *op, size_t i) {
    c->unfused = i == 1;
    return op->function->fuses && !op->has_reference && i < 2;
}

static struct word describe_unfused(const struct contract *c) {
    return text_word("%s", c->unfused ? "rounds the product before it adds (unfused)"
                                      : "fuses the multiply and the add");
}

static bool parse_nan(struct contract *c, const struct operation *op, const char *text,
                      struct message *error) {
    if (strcmp(text, "0") == 0) {
        text = "0x0";
    }
    const int rule = value_is_bits(text) ? NAN_PATTERN : name_find(nan_names, text, "--nan", error);
    if (rule < 0) {
        text_add(error, ", or bits such as %s",
                 value_hex(op->result, format_mask(op->result) & ~format_sign(op->result)).text);
        return false;
    }
    c->nan = (enum nan_rule)rule;
    c->any_nan = op->has_reference && rule == NAN_ANY;
    if (op->kind == OPERATION_ATOMIC && c->nan != NAN_ANY && c->nan != NAN_QUIET) {
        return fail(error, "an atomic takes only any or quiet for --nan");
    }
    if (c->nan == NAN_PAYLOAD && op->kind != OPERATION_CONVERT && !op->function->sign_only &&
        !op->has_reference) {
        return fail(error, "--nan payload goes with a conversion, neg or abs");
    }
    if (c->nan == NAN_PATTERN) {
        return value_parse_bits(op->result, text, &c->nan_bits, error);
    }
    return true;
}

static struct word print_nan(const struct contract *c, const struct format *result) {
    switch (c->nan) {
    case NAN_ANY:
        return text_word("%s", c->any_nan ? nan_names[NAN_ANY] : "");
    case NAN_PATTERN:
        return text_word("0x%0*" PRIX64, 2 * (int)result->size, c->nan_bits);
    default:
        return text_word("%s", nan_names[c->nan]);
    }
}

/* The rule stays as it is, or is loosened, if there are NaNs to loosen it to. */
static bool vary_nan(struct contract *c, const struct operation *op, size_t i) {
    const enum nan_rule rules[] = {c->nan, NAN_QUIET, NAN_ANY};
    if (format_has_nan(op->result) && c->nan == NAN_ANY && contract_wants_same_nan(c, op)) {
        c->any_nan = i == 1;
        return i < 2;
    }
    if (!format_has_nan(op->result) || c->nan == NAN_ANY || i >= COUNT_OF(rules)) {
        return false;
    }
    c->nan = rules[i];
    return true;
}

static struct word describe_nan(const struct contract *c) {
    if (c->any_nan) {
        return text_word("gives other NaNs than the reference does");
    }
    return text_word("gives some other %s",
                     c->nan == NAN_QUIET ? "quiet NaN" : "NaN, not always a quiet one");
}

static bool parse_bound(enum bound_kind kind, struct contract *c, const struct operation *op,
                        const char *text, struct message *error) {
    static const char *const names[BOUND_KINDS][2] = {
        {"--max-ulp", "1 or 0.75"}, {"--max-abs", "1e-6 or 2^-11"}, {"--max-rel", "1e-3 or 2^-11"}};
    const bool is_power = strncmp(text, "2^", 2) == 0;
    const char *number = is_power ? text + 2 : text;
    char *end = NULL;
    const double bound = is_power ? exp2(strtod(number, &end)) : strtod(number, &end);
    if (end == number || *end || !(bound >= 0 && bound < 1e30)) {
        return fail(error, "%s takes a number from 0 to 1e30, such as %s, not '%s'", names[kind][0],
                    names[kind][1], text);
    }
    if (!format_is_float(op->result) || op->kind == OPERATION_ATOMIC) {
        return fail(error, "%s goes with a float result, and not with an atomic", names[kind][0]);
    }
    c->bounded |= 1U << kind;
    c->bounds[kind] = bound;
    return true;
}

static struct word print_bound(enum bound_kind kind, const struct contract *c) {
    if (!contract_has_bound(c, kind)) {
        return (struct word){""};
    }
    const struct word brief = text_word("%.15g", c->bounds[kind]);
    return strtod(brief.text, NULL) == c->bounds[kind] ? brief
                                                       : text_word("%.17g", c->bounds[kind]);
}

#define BOUND(name, kind)                                                                          \
    static bool parse_##name(struct contract *c, const struct operation *op, const char *text,     \
                             struct message *error) {                                              \
        return parse_bound(kind, c, op, text, error);                                              \
    }                                                                                              \
    static struct word print_##name(const struct contract *c, const struct format *result) {       \
        (void)result;                                                                              \
        return print_bound(kind, c);                                                               \
    }

BOUND(ulp, BOUND_ULP)
BOUND(abs, BOUND_ABS)
BOUND(rel, BOUND_REL)

/* In the order of their bits. */
static const char *const ignore_names[] = {"nan", "inf", "zero-sign", "subnormal", NULL};

static bool parse_ignore(struct contract *c, const struct operation *op, const char *text,
                         struct message *error) {
    if (op->function->update == UPDATE_ADD) {
        return fail(error, "an atomic add takes no --ignore");
    }
    for (const char *item = text + strspn(text, ", "); *item; item += strspn(item, ", ")) {
        const size_t length = strcspn(item, ", ");
        const int bit =
            name_find(ignore_names, text_word("%.*s", (int)length, item).text, "--ignore", error);
        if (bit < 0) {
            return false;
        }
        c->ignore |= 1U << bit;
        item += length;
    }
    if (!c->ignore) {
        return fail(error, "--ignore needs a value");
    }
    return true;
}

static struct word print_ignore(const struct contract *c, const struct format *result) {
    (void)result;
    struct message list = {{0}};
    for (int bit = 0; ignore_names[bit]; bit++) {
        if (c->ignore >> bit & 1) {
            text_add(&list, "%s%s", list.text[0] ? "," : "", ignore_names[bit]);
        }
    }
    return text_word("%s", list.text);
}

static const char *const negative_names[] = {"open", "nan", "zero", "magnitude", NULL};

static bool parse_negative(struct contract *c, const struct operation *op, const char *text,
                           struct message *error) {
    const int rule = name_find(negative_names, text, "--negative", error);
    if (rule < 0) {
        return false;
    }
    if (!format_is_float(op->result) || op->result->is_signed) {
        return fail(error,
                    "--negative goes with a result that is a float with no sign, such as e8m0");
    }
    if (rule == NEGATIVE_NAN && !format_has_nan(op->result)) {
        return fail(error, "%s has no NaN for --negative to give", op->result->name);
    }
    c->negative = (enum negative)rule;
    return true;
}

/* A rule that was asked for may be the wrong one. If none was, negative values are not judged. */
static bool vary_negative(struct contract *c, const struct operation *op, size_t i) {
    const enum negative rules[] = {NEGATIVE_ZERO, NEGATIVE_MAGNITUDE, NEGATIVE_NAN};
    if (c->negative == NEGATIVE_OPEN || i >= COUNT_OF(rules) - !format_has_nan(op->result)) {
        return false;
    }
    c->negative = rules[i];
    return true;
}

/* clang-format off */
static const struct contract_part parts[] = {
    {"round", "MODE", "nearest-even (default), nearest-away, nearest-zero, nearest-up, toward-zero, up, down, odd or stochastic",
     rounding_names, .moves_rounding = true, .adapts_operation = true, .parse = parse_round,
     .print = print_round, .offset = offsetof(struct contract, round),
     .behaviours = WORDS("rounds to nearest, ties to even",
                         "rounds ties away from zero",
                         "truncates (rounds toward zero)",
                         "rounds up",
                         "rounds down",
                         "rounds to odd",
                         "rounds ties toward zero",
                         "rounds ties upward")},

    {"overflow", "RULE", "format (default), saturate (a quantiser's default) or saturate-finite",
     overflow_names, .offset = offsetof(struct contract, overflow), .print = print_overflow,
     .behaviours = WORDS("does not saturate",
                         "saturates overflow and Inf",
                         "saturates finite values only")},

    {"flush", "WHAT", "which subnormals become zero: inputs, results, both, tiny, x86 or x86-results",
     WORDS("none", "inputs", "results", "both", "tiny", "x86", "x86-results"),
     .offset = offsetof(struct contract, flush),
     .behaviours = WORDS("keeps subnormals",
                         "flushes subnormal inputs",
                         "flushes subnormal results",
                         "flushes subnormal inputs and results",
                         "flushes everything below the smallest normal, before rounding",
                         "flushes subnormal inputs and results, as x86's FTZ and DAZ do",
                         "flushes subnormal results, as x86's FTZ does")},

    {"via", "FORMAT[:MODE]", "round the exact value to this format first, as in f32 or f32:toward-zero", .moves_rounding = true,
     .parse = parse_via, .print = print_via, .vary = vary_via, .describe = describe_via},

    {"narrow", "[x=]FORMAT", "round the operands first, as in f16, a=f16 or tf32:toward-zero",
     .parse = parse_narrow, .print = print_narrow, .vary = vary_narrow,
     .describe = describe_narrow},

    {"unfused", NULL, "in fma and axpy, round the product before the add", .moves_rounding = true,
     .parse = parse_unfused, .print = print_unfused, .vary = vary_unfused,
     .describe = describe_unfused},

    {"scaling", "HOW", "how a scale is applied: divide, reciprocal, multiply or exact",
     scaling_names, .moves_rounding = true, .offset = offsetof(struct contract, scaling),
     .parse = parse_scaling, .print = print_scaling, .vary = vary_scaling,
     .behaviours = WORDS("applies the scale in the usual way",
                         "divides by the scale",
                         "multiplies by the reciprocal of the scale",
                         "multiplies by the scale in f32",
                         "does not round the scaled value to f32")},

    {"zero-first", NULL, "add the zero point before rounding to an integer",
     .parse = parse_zero_first, .print = print_zero_first, .vary = vary_zero_first,
     .describe = describe_zero_first},

    {"scale-rule", "RULE", "a block's power of two: floor, ceil, even, rceil, rfloor, rnearest or rlog",
     scale_rule_names, .offset = offsetof(struct contract, scale_rule), .parse = parse_scale_rule,
     .print = print_scale_rule, .vary = vary_nothing,
     .behaviours = WORDS("scales by its format's own rule",
                         "scales by the floor rule",
                         "scales by the ceiling rule",
                         "scales by the even rule",
                         "scales by the rceil rule",
                         "reads the scale after dividing by the largest element, rounding down",
                         "reads the scale after dividing by the largest element, to nearest",
                         "reads the scale after dividing by the largest element, to the nearest log2")},

    {"block", "N", "the elements in a block, if not the format's own number",
     .adapts_operation = true, .parse = parse_block, .print = print_block},

    {"random-bits", "N", "round stochastically, by the N low bits of the operand r",
     .adapts_operation = true, .parse = parse_random_bits, .print = print_random_bits},

    {"accumulate", "FORMAT", "a sum keeps at least this precision (default f32)",
     .parse = parse_accumulate, .print = print_accumulate},

    {"result", "FORMAT", "and gives this format (default f32)", .adapts_operation = true,
     .parse = parse_result, .print = print_result},

    {"flags", NULL, "also judge the IEEE exceptions that it raises", .leaves_values = true,
     .parse = parse_flags, .print = print_flags},

    {"tininess", "WHEN", "for the underflow flag: after (default) or before rounding",
     tininess_names, .leaves_values = true, .parse = parse_tininess, .print = print_tininess},

    {"nan", "RULE", "any (default), quiet, payload, or the bits of one pattern", nan_names,
     .parse = parse_nan, .print = print_nan, .vary = vary_nan, .describe = describe_nan},

    {"negative", "RULE", "in an unsigned float, what a negative gives: nan, zero or magnitude",
     negative_names, .offset = offsetof(struct contract, negative), .parse = parse_negative,
     .vary = vary_negative,
     .behaviours = WORDS("gives anything for a negative value",
                         "gives NaN for a negative value",
                         "gives its lowest value for a negative one",
                         "ignores the sign of a negative value")},

    {"max-ulp", "N", "also accept a finite result within N ulps of the exact value",
     .parse = parse_ulp, .print = print_ulp},

    {"max-abs", "E", "also accept an absolute error of up to E, such as 1e-6", .parse = parse_abs,
     .print = print_abs},

    {"max-rel", "E", "also accept a relative error of up to E, such as 2^-11", .parse = parse_rel,
     .print = print_rel},

    {"ignore", "LIST", "leave these unjudged: nan,inf,zero-sign,subnormal", ignore_names,
     .parse = parse_ignore, .print = print_ignore},
};
/* clang-format on */

_Static_assert(COUNT_OF(parts) <= MOST_CONTRACT_PARTS, "raise MOST_CONTRACT_PARTS");

const struct contract_part *contract_part_at(size_t i) {
    return i < COUNT_OF(parts) ? &parts[i] : NULL;
}
