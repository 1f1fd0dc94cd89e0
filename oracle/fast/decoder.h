/* Reads arrays of bit patterns as doubles. */
#ifndef ORACLE_FAST_DECODER_H
#define ORACLE_FAST_DECODER_H

#include "oracle/format/format.h"

struct decoder {
    const struct format *format;
    double *table; /* The value of every pattern, for a format of at most two bytes. */
};

struct decoder decoder_make(const struct format *f);

void decoder_free(struct decoder *decoder);

/* A pattern with bits outside the format gives NaN. An integer of more than 53 bits is rounded to
 * odd. */
void decoder_read(const struct decoder *decoder, const void *bits, size_t n, double *values);

#endif
