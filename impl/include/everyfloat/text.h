/* f16 and bf16 as decimal text. The locale and the host's rounding mode play no part. */
#ifndef EVERYFLOAT_TEXT_H
#define EVERYFLOAT_TEXT_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Room for any value's text and its null. */
enum { EF_TEXT_SIZE = 16 };

/* Writes the shortest decimal that parses back to x, and the nearest to x if there are several:
 * "0.1", "65500", "6e-08", "-0", "inf" or "nan". Truncates the text and returns its length as
 * snprintf does. */
size_t ef_f16_print(char *text, size_t size, ef_f16 x);
size_t ef_bf16_print(char *text, size_t size, ef_bf16 x);

/* Accepts what strtod does in the C locale, except for a NaN's "(...)", and rounds once to
 * nearest-even. Unless `end` is NULL, `*end` is set to the end of the number. If there is no
 * number, it is set to `text` and the result is +0. */
ef_f16 ef_f16_parse(const char *text, const char **end);
ef_bf16 ef_bf16_parse(const char *text, const char **end);

#ifdef __cplusplus
}
#endif

#endif
