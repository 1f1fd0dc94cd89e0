/* Sorts inputs into the classes in which bugs tend to cluster. A class depends on the exact value
 * and the formats, never on the contract. */
#ifndef ORACLE_OPERATION_CLASSES_H
#define ORACLE_OPERATION_CLASSES_H

#include "oracle/operation/operation.h"

enum input_class {
    CLASS_ZERO,
    CLASS_SUBNORMAL, /* A subnormal operand, or a value below the smallest normal result. */
    CLASS_TIE,       /* Midway between two normal results. */
    CLASS_NORMAL,
    CLASS_OVERFLOW, /* Finite, and beyond the largest result. */
    CLASS_INFINITY,
    CLASS_NAN,
    CLASS_COUNT
};

extern const char *const class_names[CLASS_COUNT];

/* Where a finite value lies among the floats, or the integers, of a format. */
struct place {
    uint64_t below; /* The steps from zero to the value at or below it, even past the largest. */
    bool round;     /* The first bit that does not fit. */
    bool sticky;    /* Whether any later bit is set. */
};

struct place class_place(const struct format *f, struct number x);

/* The class of the exact value, joined with that of each operand. */
enum input_class class_of(const struct operation *op, struct input input);

/* Combines the class so far with an operand's. NaN wins over Inf, and Inf over any finite class.
 * Among finite classes, a subnormal operand always wins, and any other replaces only CLASS_NORMAL.
 * Callers pass CLASS_ZERO only for a comparison, which has no value of its own to classify. This
 * must vectorise, so it relies on CLASS_INFINITY and CLASS_NAN being last. */
static inline uint8_t class_join(uint8_t category, uint8_t operand) {
    const uint8_t greater = MAX_OF(category, operand);
    const uint8_t finite = operand == CLASS_SUBNORMAL ? operand : category;
    return greater >= CLASS_INFINITY ? greater : category == CLASS_NORMAL ? operand : finite;
}

/* For a conversion, the end of a run of inputs that all have the sign and the class of `first`. It
 * is at most `limit`. `guess` is as for run_end. */
uint64_t class_run_end(const struct operation *op, uint64_t first, uint64_t limit, uint64_t guess);

#endif
