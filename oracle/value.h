/* Values as text: reading what users type, and writing what they read. */
#ifndef ORACLE_VALUE_H
#define ORACLE_VALUE_H

#include "oracle/want.h"

/* Reads bits (0x3C00), a decimal, a hex float (0x1.8p3), inf or nan. `*rounded` says whether the
 * text had to be rounded, to nearest-even, to fit the format. */
bool value_parse(const struct format *f, const char *text, uint64_t *bits, bool *rounded,
                 struct message *error);

/* Reads bits and nothing else. */
bool value_parse_bits(const struct format *f, const char *text, uint64_t *bits,
                      struct message *error);

/* "0x3C00": two digits for each byte. */
struct word value_hex(const struct format *f, uint64_t bits);

/* The shortest decimal that reads back to the same bits; whole numbers below 2^24 in full. */
struct word value_decimal(const struct format *f, uint64_t bits);

/* "0x3C00 = 1". */
struct word value_text(const struct format *f, uint64_t bits);

/* The same for an answer, or "a NaN" and the like. */
struct word value_want(const struct format *f, struct want want);

/* Every decimal digit of a number. */
struct message value_exact(struct number x);

#endif
