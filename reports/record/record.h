/* A record: the JSON result of a run, with an entry for each check. */
#ifndef REPORTS_RECORD_RECORD_H
#define REPORTS_RECORD_RECORD_H

#include "reports/record/entry.h"

#include <stdio.h>

enum { RECORD_VERSION = 1, LARGEST_RECORD = 128 << 20 };

#define RECORD_PRECISION JSON_REAL_PRECISION(15)

/* A record with no checks yet, for a run that starts now. */
json_t *record_new(uint64_t seed, int threads);

/* Notes the commit of the working folder, if git has one, as that of the user's code. */
void record_note_commit(json_t *record);

/* Takes over the entry. */
void record_add(json_t *record, json_t *entry);

/* A valid record from a file, or from standard input for "-". NULL on an error. */
json_t *record_read(const char *path, struct message *error);

/* An output_write printer. */
void record_print(FILE *file, const void *record);

static inline json_t *record_checks(const json_t *record) {
    return json_object_get(record, "checks");
}

/* Whether it fails, but no worse than in a baseline. */
static inline bool entry_is_known(const json_t *entry) {
    return entry_status(entry) == STATUS_FAIL && get_flag(entry, "known");
}

/* How many checks are known, in an array of records. */
size_t records_known(const json_t *records);

/* How many of the others have a status. */
size_t records_count(const json_t *records, enum status status);

/* STATUS_FAIL if any check failed; else STATUS_ERROR if any has no answer or none ran. A known
 * failure counts as a pass. */
enum status records_status(const json_t *records);

#endif
