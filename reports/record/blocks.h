/* What an entry holds of a block format's faults. */
#ifndef REPORTS_RECORD_BLOCKS_H
#define REPORTS_RECORD_BLOCKS_H

#include "results/check.h"

/* Sets the entry's `blocks`, and puts the patterns of those faults before any that it has. */
void blocks_write(json_t *entry, const struct check *check);

void blocks_read(const json_t *entry, struct check *check);

/* Whether each kind of fault that the new entry has is just as it was in the old one. */
bool blocks_are_no_worse(const json_t *old, const json_t *new);

#endif
