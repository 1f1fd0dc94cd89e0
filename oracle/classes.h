/* Sorts inputs into the classes in which faults cluster. A class depends on the exact value and
 * the two formats, never on the contract. */
#ifndef ORACLE_CLASSES_H
#define ORACLE_CLASSES_H

#include "oracle/operation.h"

enum input_class {
    CLASS_ZERO,
    CLASS_SUBNORMAL, /* Subnormal in the source, or below the result's smallest normal. */
    CLASS_TIE,       /* Midway between two normal results. */
    CLASS_NORMAL,
    CLASS_OVERFLOW, /* Finite, and beyond the largest result. */
    CLASS_INFINITY,
    CLASS_NAN,
    CLASS_COUNT
};

extern const char *const class_names[CLASS_COUNT];

/* Where a finite value lies among the floats of a format. */
struct place {
    uint64_t below; /* The magnitude code at or below it; past the largest if it is that far. */
    bool round;     /* The first bit that does not fit. */
    bool sticky;    /* Whether any later bit is set. */
};

struct place class_place(const struct format *f, struct number x);

/* For a conversion. */
enum input_class class_of(const struct operation *op, uint64_t x);

/* The last input up to `limit`, of the same sign as `first`, that is sure to share its class. */
uint64_t class_run_end(const struct operation *op, uint64_t first, uint64_t limit, uint64_t guess);

#endif
