/* Tests results for consecutive inputs in f32 lanes, in one pass, with nothing stored. Each test
 * can only show that all are right. Where one fails, the exact tier decides. */
#ifndef ORACLE_FAST_SINGLES_H
#define ORACLE_FAST_SINGLES_H

#include "oracle/operation/function.h"

struct singles;

/* `first` is the first input, whose last operand counts up. That may not cross a multiple of 4,096.
 */
typedef bool singles_test(const struct singles *s, struct input first, const void *out, size_t n);

struct singles {
    singles_test *are_right; /* NULL if no test serves the operation and the contract. */
    const struct format *format;
    enum rounding whole_mode;
    uint32_t least_nan; /* The least magnitude that is a right result for a NaN. */
    float *values;      /* Of every pattern, for arithmetic on 16 bits. */
};

struct singles singles_make(const struct operation *op, const struct contract *c);

void singles_free(struct singles *s);

#endif
