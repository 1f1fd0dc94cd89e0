/* Picks checks of the library by pattern. */
#ifndef REQUEST_CATALOGUE_H
#define REQUEST_CATALOGUE_H

#include "request/settings.h"
#include "subjects/library/library.h"

/* The checks for a device that match any pattern, or all if there are no patterns. Release the
 * result with `free`. A pattern is a glob over ids, or over operations; one that matches nothing is
 * an error, and gives NULL. */
struct library *catalogue_select(const struct strings *patterns, enum device device,
                                 struct message *error);

/* The length of the longest id, for aligning a column. */
int catalogue_id_width(const struct library *library);

/* Whether a glob matches a check's id, or the name of its operation. */
bool catalogue_matches(const char *pattern, const char *id, const struct operation *its_op);

#endif
