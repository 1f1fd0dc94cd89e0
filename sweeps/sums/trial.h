/* Calls a sum or a dot product on terms whose total is known. */
#ifndef SWEEPS_SUMS_TRIAL_H
#define SWEEPS_SUMS_TRIAL_H

#include "results/check.h"
#include "sweeps/inputs/dice.h"
#include "sweeps/worker.h"

struct sums {
    struct worker *worker;
    struct check *check;
    const struct operation *op;
    const struct format *accumulate;
    enum shapes shapes;
    size_t longest;
    struct dice dice;
    int precision; /* The bits that the trials may count on: the contract's, or fewer if it has
                      fewer. */
    char *x[2];    /* The arrays of the call in hand. */
    size_t n;
    size_t calls;
};

/* x * y, at a position. A sum has only the x. */
struct term {
    size_t at;
    double x;
    double y;
};

static inline bool sums_go_on(const struct sums *s) {
    return s->worker->outcome == OUTCOME_DONE;
}

static inline bool sums_are_dots(const struct sums *s) {
    return s->op->operands == 2;
}

static inline int format_precision(const struct format *f) {
    return f->mantissa + 1;
}

/* The fewest elements, from n up, that the subject takes. */
size_t sums_length(const struct sums *s, size_t n);

/* Whether a format has this value as a normal number or a zero. */
bool sums_is_normal(const struct format *f, double value);

/* The bits of a value in a format, rounded to nearest. */
uint64_t sums_bits(const struct format *f, double value);

/* Starts a call of n zeros. Each is aligned in another way, and some end where nothing can be read.
 */
void sums_begin(struct sums *s, size_t n);

/* Makes the call. It gives NaN if the subject could not be run. */
double sums_call(struct sums *s);

/* A call of zeros and these terms, whose operands the source format must hold. */
double sums_of_terms(struct sums *s, size_t n, const struct term *terms, size_t count);

/* Whether a result is the exact total, rounded to the result's format. Either zero will do. */
bool sums_is_right(const struct sums *s, double got, double total);

/* Counts a failure. If it is the first of its kind, this gives its text to write; or else NULL. */
struct message *sums_fail(struct sums *s, enum finding_kind kind);

/* The three kinds of trial, in the order that they run. */
void sums_try_precision(struct sums *s);
void sums_try_positions(struct sums *s);
void sums_try_values(struct sums *s);

#endif
