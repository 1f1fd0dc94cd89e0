/* The direct tier: MPFR on one input. It defines what is right, and every faster tier is audited
 * against it. It uses no floating-point instruction, so the host's environment cannot reach it. */
#ifndef ORACLE_REFERENCE_DIRECT_H
#define ORACLE_REFERENCE_DIRECT_H

#include "oracle/operation/classes.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/expected.h"
#include "oracle/operation/operation.h"

#include <mpfr.h>

struct expected direct_expected(const struct operation *op, const struct contract *c,
                                struct input input);

/* The operation's value before it is rounded to the result, itself rounded to odd at 64 bits. */
struct number direct_value(const struct operation *op, const struct contract *c,
                           struct input input);

/* The same value, cut to the precision of `value`. False if 64 bits hold it, or it is no number. */
bool direct_precisely(const struct operation *op, const struct contract *c, struct input input,
                      mpfr_ptr value);

/* A function of one operand at any number of up to 63 bits, rounded to odd in the same way. */
struct number direct_function(const struct function *f, struct number x);

/* The answer for a value of direct_value. */
struct expected direct_finish(const struct operation *op, const struct contract *c,
                              struct input input, struct number x);

/* An answer's rule, once the contract has ignored what it does. It must vectorise. `nan` and
 * `infinity` are whether the right result is one, and `zero` whether it is a zero that has two
 * signs. */
static inline uint8_t direct_rule_left(unsigned ignore, uint8_t rule, uint8_t category, bool nan,
                                       bool infinity, bool zero) {
    const bool is_ignored = ((ignore & IGNORE_NAN) && (category == CLASS_NAN || nan)) ||
                            ((ignore & IGNORE_INF) && (category == CLASS_INFINITY || infinity)) ||
                            ((ignore & IGNORE_SUBNORMAL) && category == CLASS_SUBNORMAL);
    const bool has_free_sign = (ignore & IGNORE_ZERO_SIGN) && zero && rule == EXPECT_BITS;
    return is_ignored ? (uint8_t)EXPECT_OPEN : has_free_sign ? (uint8_t)EXPECT_ZERO : rule;
}

/* The format that an unfused product is rounded to. */
static inline const struct format *direct_product_format(const struct operation *op,
                                                         const struct contract *c) {
    return c->via ? c->via : op->result;
}

/* Rounds one number into a format. An inexact number must be rounded to odd, with at least
 * two bits more than the format has, so that rounding it again is the same as rounding once. */
struct expected direct_round(const struct format *f, const struct contract *c, struct number x);

/* The magnitude code that a finite number rounds to. It is past the largest if that overflows. */
uint64_t direct_magnitude(const struct format *f, enum rounding mode, struct number x);

/* IEEE 754's tininess: whether a finite number is below the least normal, either `before` it is
 * rounded, or after it is rounded as if the exponent had no lower limit. */
bool direct_is_tiny(const struct format *f, enum rounding mode, struct number x, bool before);

/* Whether IEEE 754 gives a NaN for this input only because an operand is a signalling one, as in
 * pow(1, y). C leaves that open, and libraries differ, so the number and the NaN are both right. */
bool direct_may_give_nan(const struct operation *op, struct input input, struct number value);

/* What an atomic leaves in a cell that held x: the one right result, or one of the right NaNs. */
static inline uint64_t direct_update(const struct operation *op, const struct contract *c,
                                     uint64_t x, uint64_t y) {
    return direct_expected(op, c, (struct input){.x = {x, y}}).bits;
}

#endif
