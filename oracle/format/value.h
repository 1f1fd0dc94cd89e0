/* Values as text: reading what users type, and writing what they read. */
#ifndef ORACLE_FORMAT_VALUE_H
#define ORACLE_FORMAT_VALUE_H

#include "oracle/operation/expected.h"
#include "oracle/operation/operation.h"

/* Reads bits (0x3C00 or 0b0111), a decimal, a hex float (0x1.8p3), inf or nan. `*rounded` says
 * whether the text had to be rounded, to nearest-even, to fit the format. */
bool value_parse(const struct format *f, const char *text, uint64_t *bits, bool *rounded,
                 struct message *error);

/* Whether the text is written as bits. */
bool value_is_bits(const char *text);

/* Reads bits and nothing else. */
bool value_parse_bits(const struct format *f, const char *text, uint64_t *bits,
                      struct message *error);

/* "0x3C00": two digits for each byte. */
struct word value_hex(const struct format *f, uint64_t bits);

/* "0x3C00 0x4000": the operands as `explain` takes them. */
struct word value_operands(const struct operation *op, struct input input);

/* "0x3C00 = 1", or with several operands "x 0x3C00 = 1, y 0x4000 = 2". */
struct message value_input(const struct operation *op, struct input input);

/* The shortest decimal that reads back to the same bits; whole numbers below 2^24 in full. */
struct word value_decimal(const struct format *f, uint64_t bits);

/* The same for prose, where a decimal is taken at its word: exact if that is short, and otherwise
 * of at least four digits. */
struct word value_in_prose(const struct format *f, uint64_t bits);

/* "0x3C00 = 1". */
struct word value_text(const struct format *f, uint64_t bits);

/* The same for an answer, or "a NaN" and the like. */
struct word value_expected(const struct format *f, struct expected expected);

/* The first 18 significant digits of a number, cut toward zero. */
struct word value_leading(struct number x);

/* Every decimal digit of a number. */
struct message value_exact(struct number x);

#endif
