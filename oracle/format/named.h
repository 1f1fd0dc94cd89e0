/* Formats whose names spell out their fields: [u]eXmY[bBIAS][KIND]. */
#ifndef ORACLE_FORMAT_NAMED_H
#define ORACLE_FORMAT_NAMED_H

#include "oracle/format/format.h"

/* Which codes are Inf and NaN. */
enum specials {
    SPECIALS_IEEE,
    SPECIALS_FN,
    SPECIALS_FINITE,
    SPECIALS_FNUZ,
    SPECIALS_P3109,
    SPECIALS_COUNT
};

/* The format of such a name, which lasts as long as the process. Otherwise NULL, and the error says
 * why, or is empty if the name has another form. */
const struct format *named_format(const char *name, struct message *error);

/* The format with the fields of `f`, and this bias and these specials. NULL past the limits. */
const struct format *named_variant(const struct format *f, int bias, enum specials specials);

#endif
