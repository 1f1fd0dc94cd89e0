#include "subjects/framing.h"

enum { MOST_AT_ONCE = 4096 };

/* The elements that PACKING_HALVES splits in two. */
static size_t group_of(const struct subject *subject) {
    return subject->op.block ? subject->op.block_size : subject->lanes;
}

/* Exchanges the bits of each negative i4 with its value. Any other byte stays as it is. */
VECTORISED static void exchange_negatives(uint8_t *bytes, size_t n) {
    for (size_t i = 0; i < n; i++) {
        const uint8_t top = bytes[i] & 0xF8;
        bytes[i] ^= top == 0x08 || top == 0xF8 ? 0xF0 : 0;
    }
}

VECTORISED static void pack_some(const struct subject *subject, uint8_t *restrict packed,
                                 const uint8_t *restrict elements, size_t n) {
    const size_t half = group_of(subject) / 2;
    const bool is_low_first = subject->packing == PACKING_LOW_FIRST;
    for (size_t i = 0; subject->packing != PACKING_HALVES && i < n / 2; i++) {
        const uint8_t first = elements[2 * i] & 0xF;
        const uint8_t second = elements[2 * i + 1] & 0xF;
        packed[i] = (uint8_t)(is_low_first ? first | second << 4 : first << 4 | second);
    }
    for (size_t at = 0; subject->packing == PACKING_HALVES && at < n; at += 2 * half) {
        for (size_t j = 0; j < half; j++) {
            packed[at / 2 + j] = (uint8_t)((elements[at + j] & 0xF) | elements[at + half + j] << 4);
        }
    }
}

VECTORISED static void unpack_some(const struct subject *subject, uint8_t *restrict elements,
                                   const uint8_t *restrict packed, size_t n) {
    const size_t half = group_of(subject) / 2;
    const bool is_low_first = subject->packing == PACKING_LOW_FIRST;
    for (size_t i = 0; subject->packing != PACKING_HALVES && i < n / 2; i++) {
        elements[2 * i] = is_low_first ? packed[i] & 0xF : packed[i] >> 4;
        elements[2 * i + 1] = is_low_first ? packed[i] >> 4 : packed[i] & 0xF;
    }
    for (size_t at = 0; subject->packing == PACKING_HALVES && at < n; at += 2 * half) {
        for (size_t j = 0; j < half; j++) {
            elements[at + j] = packed[at / 2 + j] & 0xF;
            elements[at + half + j] = packed[at / 2 + j] >> 4;
        }
    }
}

static void pack(const struct subject *subject, uint8_t *array, size_t n) {
    const size_t step = MOST_AT_ONCE - MOST_AT_ONCE % group_of(subject);
    for (size_t at = 0; at < n; at += step) {
        uint8_t packed[MOST_AT_ONCE / 2];
        const size_t count = MIN_OF(step, n - at);
        pack_some(subject, packed, array + at, count);
        memcpy(array + at / 2, packed, count / 2);
    }
}

/* It works from the end, so that it overwrites only what it has read. */
static void unpack(const struct subject *subject, uint8_t *array, size_t n) {
    const size_t step = MOST_AT_ONCE - MOST_AT_ONCE % group_of(subject);
    while (n > 0) {
        uint8_t packed[MOST_AT_ONCE / 2];
        const size_t count = MIN_OF(step, n);
        n -= count;
        unpack_some(subject, array + n, memcpy(packed, array + n / 2, count / 2), count);
    }
}

static bool is_i4(const struct format *f) {
    return f->width == 4 && f->is_signed && !format_is_float(f);
}

/* Returns where the subject is to find it. The copy to a GPU reads a byte for each element. */
static void *frame_operand(const struct port *port, int k, char *array, size_t n) {
    const struct subject *subject = port->subject;
    const struct format *f = operand_format(&subject->op, k);
    if (framing_packs(subject, f)) {
        pack(subject, (uint8_t *)array, n);
        const bool is_against_page = array + n == port->x_end[k] && !subject->probe;
        return is_against_page ? memmove(array + n / 2, array, n / 2) : array;
    }
    if (is_i4(f)) {
        exchange_negatives((uint8_t *)array, n);
    }
    return array;
}

static void restore(const struct subject *subject, const struct format *f, void *array, size_t n) {
    if (framing_packs(subject, f)) {
        unpack(subject, array, n);
    } else if (is_i4(f)) {
        exchange_negatives(array, n);
    }
}

enum outcome framing_call(struct port *port, const struct everyfloat_call *call,
                          struct message *error) {
    const struct subject *subject = port->subject;
    const struct operation *op = &subject->op;
    if (op->source->width != 4 && op->result->width != 4) {
        return subject->driver->call(port, call, error);
    }
    const size_t n = call->n;
    uint8_t *out = call->out;
    struct everyfloat_call framed = *call;
    for (int k = 0; k < op->operands; k++) {
        framed.x[k] = frame_operand(port, k, call->x[k], n);
    }
    if (framing_packs(subject, op->result)) {
        pack(subject, out, n);
        memmove(out + n / 2, out + n, EVERYFLOAT_GUARD);
    } else if (is_i4(op->result)) {
        exchange_negatives(out, n);
    }

    const enum outcome outcome = subject->driver->call(port, &framed, error);

    if (framing_packs(subject, op->result)) {
        memmove(out + n, out + n / 2, EVERYFLOAT_GUARD);
    }
    restore(subject, op->result, out, n);
    for (int k = 0; k < op->operands; k++) {
        if (framed.x[k] != call->x[k]) {
            memmove(call->x[k], framed.x[k], n / 2);
        }
        restore(subject, operand_format(op, k), call->x[k], n);
    }
    return outcome;
}
