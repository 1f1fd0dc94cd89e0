#include "oracle/operation/classes.h"

#include "oracle/fast/runs.h"
#include "oracle/reference/direct.h"

const char *const class_names[CLASS_COUNT] = {"zero",     "subnormal", "tie", "normal",
                                              "overflow", "inf",       "nan"};

struct place class_place(const struct format *f, struct number x) {
    const int least = format_is_float(f) ? format_least_exponent(f) : 0;
    const int top = x.exponent + bits_length(x.significand);
    const int ulp_exponent = format_is_float(f) ? MAX_OF(top - 1 - f->mantissa, least) : 0;
    const int drop = ulp_exponent - x.exponent;
    const uint64_t binade = (uint64_t)(ulp_exponent - least) << f->mantissa;
    if (top > (format_is_float(f) ? 1025 : 64)) {
        return (struct place){.below = UINT64_MAX, .sticky = true};
    }
    if (drop <= 0) {
        return (struct place){.below = x.significand ? binade + (x.significand << -drop) : 0};
    }
    return (struct place){
        .below = binade + (drop < 64 ? x.significand >> drop : 0),
        .round = drop <= 64 && (x.significand >> (drop - 1)) & 1,
        .sticky = (x.significand & bits_mask(drop - 1)) != 0,
    };
}

/* An input's class and, for ties and normal values, which interval between two ties it is in. Once
 * the magnitude has grown past a key, that key never recurs. So if the two ends of a run have equal
 * keys, every input between them has that key too. */
struct key {
    const struct operation *op;
    enum input_class category;
    uint64_t gap;
};

static enum input_class class_of_kind(struct number x) {
    static const enum input_class by_kind[] = {[NUMBER_ZERO] = CLASS_ZERO,
                                               [NUMBER_FINITE] = CLASS_NORMAL,
                                               [NUMBER_INFINITY] = CLASS_INFINITY,
                                               [NUMBER_NAN] = CLASS_NAN};
    return x.subnormal ? CLASS_SUBNORMAL : by_kind[x.kind];
}

static struct key key_of(const struct operation *op, struct number x) {
    const struct format *f = op->result;
    if (class_of_kind(x) != CLASS_NORMAL) {
        return (struct key){op, class_of_kind(x), 0};
    }
    const struct place p = class_place(f, x);
    if (format_is_float(f) && p.below < bits_one(f->mantissa)) {
        return (struct key){op, CLASS_SUBNORMAL, 0};
    }
    const uint64_t limit = format_is_float(f) ? format_largest(f) + format_missing_codes(f)
                                              : format_integer_limit(f, x.negative);
    if (p.below > limit || (p.below == limit && (p.round || p.sticky))) {
        return (struct key){op, CLASS_OVERFLOW, 0};
    }
    return (struct key){op, p.round && !p.sticky ? CLASS_TIE : CLASS_NORMAL, p.below + p.round};
}

enum input_class class_of(const struct operation *op, struct input input) {
    const bool compares = op->kind == OPERATION_COMPARE;
    enum input_class category = CLASS_NORMAL;
    if (!compares) {
        category = key_of(op, direct_value(op, &(struct contract){0}, input)).category;
    }
    for (int i = 0; i < operation_varying(op); i++) {
        const enum input_class own =
            class_of_kind(format_decode(operand_format(op, i), input.x[i]));
        if (own != CLASS_ZERO || compares) {
            category = class_join((uint8_t)category, (uint8_t)own);
        }
    }
    return category;
}

static bool same_key(const void *context, uint64_t x) {
    const struct key *key = context;
    const struct key other = key_of(key->op, format_decode(key->op->source, x));
    return other.category == key->category && other.gap == key->gap;
}

uint64_t class_run_end(const struct operation *op, uint64_t first, uint64_t limit, uint64_t guess) {
    const struct key key = key_of(op, format_decode(op->source, first));
    const uint64_t same_sign = first | (format_sign(op->source) - 1);
    return run_end(same_key, &key, first, MIN_OF(limit, same_sign),
                   key.category == CLASS_TIE ? 0 : guess);
}
