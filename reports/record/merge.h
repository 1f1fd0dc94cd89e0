/* Joins the parts of split checks, and gathers records into one. */
#ifndef REPORTS_RECORD_MERGE_H
#define REPORTS_RECORD_MERGE_H

#include "reports/record/record.h"

/* Picks a cause for `whole` that holds on every one of its parts, if there is one. */
typedef void merge_diagnosis(struct check *whole, const struct check *parts, size_t count);

/* Whether two entries with parts answer the same question about the same code. If not, the error
 * says what differs. */
bool merge_compatible(const json_t *a, const json_t *b, struct message *error);

/* Joins entries of one check, whose parts must meet end to end. `sources` names where each came
 * from, for errors. The result has a `part`, of this name, only if it is still one. NULL on an
 * error. */
json_t *merge_entries(const json_t *entries, const json_t *sources, const char *name,
                      merge_diagnosis *diagnose, struct message *error);

/* One record of whole checks from an array of records, the same in any order. NULL on an error. */
json_t *merge_records(const json_t *records, const json_t *sources, merge_diagnosis *diagnose,
                      struct message *error);

#endif
