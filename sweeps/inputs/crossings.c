#include "sweeps/inputs/crossings.h"

#include "oracle/operation/function.h"
#include "oracle/reference/direct.h"
#include "sweeps/inputs/targets.h"

/* The operand's range is split at -1, 0 and 1. Within one piece, no function of one operand crosses
 * one of these thresholds twice, except at a zero such as log's. */
enum { PIECES = 4 };

uint64_t crossings_count(const struct operation *op) {
    return op->function->filtered ? PIECES * TARGETS_FIXED : 0;
}

/* Whether the function's magnitude is at least the threshold, with this last operand. */
static bool reaches(const struct operation *op, struct input input, uint64_t last,
                    struct dyadic threshold) {
    input.x[op->operands - 1] = last;
    struct operation by_mpfr = *op;
    by_mpfr.has_reference = false;
    const struct number value = direct_value(&by_mpfr, &(struct contract){0}, input);
    if (value.kind != NUMBER_FINITE) {
        return value.kind != NUMBER_ZERO;
    }
    const struct dyadic magnitude = {false, value.significand, value.exponent};
    return !dyadic_subtract(magnitude, threshold).negative;
}

uint64_t crossings_find(const struct operation *op, struct input input, uint64_t k) {
    const struct format *f = op->source;
    struct dice unused = {0};
    const struct dyadic threshold =
        targets_float(f, k / PIECES, (struct exponent_range){0}, &unused).value;
    const bool negative = k % 2;
    const bool beyond_one = k / 2 % 2;
    const uint64_t one = (uint64_t)f->bias << f->mantissa;
    uint64_t low = beyond_one ? one : 0;
    uint64_t high = beyond_one ? format_largest(f) : one;
    const bool at_low = reaches(op, input, format_join(f, negative, low), threshold);
    const bool at_high = reaches(op, input, format_join(f, negative, high), threshold);
    while (at_low != at_high && high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        if (reaches(op, input, format_join(f, negative, middle), threshold) == at_low) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return format_join(f, negative, high);
}
