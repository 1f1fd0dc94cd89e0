#include "oracle/classes.h"

#include "oracle/runs.h"

const char *const class_names[CLASS_COUNT] = {"zero",     "subnormal", "tie", "normal",
                                              "overflow", "inf",       "nan"};

struct place class_place(const struct format *f, struct number x) {
    const int least = format_least_exponent(f);
    const int quantum = MAX_OF(x.exponent + bits_length(x.significand) - 1 - f->mantissa, least);
    const int drop = quantum - x.exponent;
    const uint64_t binade = (uint64_t)(quantum - least) << f->mantissa;
    if (drop <= 0) {
        return (struct place){.below = x.significand ? binade + (x.significand << -drop) : 0};
    }
    return (struct place){
        .below = binade + (drop < 64 ? x.significand >> drop : 0),
        .round = drop <= 64 && (x.significand >> (drop - 1)) & 1,
        .sticky = (x.significand & bits_mask(drop - 1)) != 0,
    };
}

/* The class, and for ties and normals the gap between two ties in which the input lies. Both
 * move one way with the magnitude, so equal keys at both ends hold for all between. */
struct key {
    const struct operation *op;
    enum input_class category;
    uint64_t gap;
};

static struct key key_of(const struct operation *op, uint64_t bits) {
    const struct number x = format_decode(op->source, bits);
    if (x.kind != NUMBER_FINITE) {
        static const enum input_class by_kind[] = {[NUMBER_ZERO] = CLASS_ZERO,
                                                   [NUMBER_INFINITY] = CLASS_INFINITY,
                                                   [NUMBER_NAN] = CLASS_NAN};
        return (struct key){op, by_kind[x.kind], 0};
    }
    const struct place p = class_place(op->result, x);
    if (x.subnormal || p.below < bits_one(op->result->mantissa)) {
        return (struct key){op, CLASS_SUBNORMAL, 0};
    }
    if (p.below + (p.round || p.sticky) > format_largest(op->result)) {
        return (struct key){op, CLASS_OVERFLOW, 0};
    }
    return (struct key){op, p.round && !p.sticky ? CLASS_TIE : CLASS_NORMAL, p.below + p.round};
}

enum input_class class_of(const struct operation *op, uint64_t x) {
    return key_of(op, x).category;
}

static bool same_key(const void *context, uint64_t x) {
    const struct key *key = context;
    const struct key other = key_of(key->op, x);
    return other.category == key->category && other.gap == key->gap;
}

uint64_t class_run_end(const struct operation *op, uint64_t first, uint64_t limit, uint64_t guess) {
    const struct key key = key_of(op, first);
    const uint64_t same_sign = first | (format_sign(op->source) - 1);
    return run_end(same_key, &key, first, MIN_OF(limit, same_sign),
                   key.category == CLASS_TIE ? 0 : guess);
}
