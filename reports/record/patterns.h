/* A check's patterns in its entry: as statements for readers, and in full for `merge`. */
#ifndef REPORTS_RECORD_PATTERNS_H
#define REPORTS_RECORD_PATTERNS_H

#include "reports/record/entry.h"

/* The array for the key `patterns`. */
json_t *patterns_write(const struct check *check);

/* Adds to an entry's `part` what it takes to join its patterns to those of other parts. */
void patterns_write_part(const struct check *check, json_t *part);

/* Restores that. The check must have its tally and its findings. */
bool patterns_read_part(const json_t *part, struct check *check, struct message *error);

#endif
