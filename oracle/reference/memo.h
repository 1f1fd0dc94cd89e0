/* Keeps MPFR's value of a math function for each 16-bit input. The audit, the sweep and the search
 * for a cause all ask for the same ones, and each can take many microseconds. */
#ifndef ORACLE_REFERENCE_MEMO_H
#define ORACLE_REFERENCE_MEMO_H

#include "oracle/operation/function.h"

/* `input` only picks a place. A value is found only for the same function and operand. Both are
 * safe to call from many threads. */
bool memo_find(uint16_t input, const struct function *f, struct number x, struct number *value);
void memo_keep(uint16_t input, const struct function *f, struct number x, struct number value);

#endif
