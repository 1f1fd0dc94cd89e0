/* The parts of a pattern, in words. */
#ifndef RESULTS_WORDING_H
#define RESULTS_WORDING_H

#include "results/check.h"

/* What code does of whose results a claim is true: "gives half the right value". `example` is one
 * of those results. */
struct message claim_words(const struct check *check, const struct claim *claim,
                           const struct example *example);

/* "y is -0", or "" for WHERE_ANY. */
struct message condition_words(const struct operation *op, struct condition condition);

/* "up to 2 ulp too near zero (absolute error 0.001, relative 0.0005)". */
struct message errors_words(const struct errors *errors);

/* A pattern's magnitude, which orders those of one side from zero outward. */
uint64_t size_of_bits(const struct format *f, uint64_t bits);

/* The sizes of some patterns of one side. */
struct extent sizes_of(const struct format *f, struct extent bits);

enum { BOTH_SIDES = 2 };

/* Some x, by their sizes. */
struct x_phrase {
    int side; /* 0, 1 or BOTH_SIDES. */
    struct extent sizes;
    bool is_every;  /* It is true of every one, and not only of some. */
    bool from_zero; /* What is said of them is as true of all smaller ones, */
    bool to_end;    /* and of all larger numbers. */
    bool has_nan;   /* They include the NaN that has the code of -0, and so the size 0. */
};

/* "x from -87.5 down", "|x| below 65536" or "NaNs from 0x7F800001 to 0x7F80FFFF". It is "" for
 * every number. */
struct message x_words(const struct operation *op, struct x_phrase phrase);

#endif
