/* We hold a 4-bit element as its bits, in a byte of its own. A subject may take two to a byte, and
 * otherwise takes an i4 as the value of an int8_t. This converts a call's arrays in place. */
#ifndef SUBJECTS_FRAMING_H
#define SUBJECTS_FRAMING_H

#include "subjects/subject.h"

static inline bool framing_packs(const struct subject *subject, const struct format *f) {
    return subject->packing != PACKING_NONE && f->width == 4;
}

/* The bytes of n elements, as the subject sees them. */
static inline size_t framing_bytes(const struct subject *subject, const struct format *f,
                                   size_t n) {
    return framing_packs(subject, f) ? n / 2 : n * f->size;
}

/* The same for operand k of a call of n. */
static inline size_t framing_operand_bytes(const struct subject *subject, int k, size_t n) {
    const struct operation *op = &subject->op;
    if (operand_role(op, k) == ROLE_CONSTANT) {
        n = MIN_OF(n, 1);
    } else if (operand_role(op, k) == ROLE_SCALES) {
        n /= op->block_size;
    }
    return framing_bytes(subject, operand_format(op, k), n);
}

/* Makes a call through the port's driver. The guard after the output, and any unreadable page after
 * an operand, still come straight after the last element. */
enum outcome framing_call(struct port *port, const struct everyfloat_call *call,
                          struct message *error);

#endif
