/* The result of a run, and its JSON form. */
#ifndef REPORTS_RECORD_H
#define REPORTS_RECORD_H

#include "reports/check.h"

#include <time.h>

struct record {
    uint64_t seed;
    int threads;
    time_t started;
    struct check *checks;
    size_t count;
};

/* How many checks have a status. */
size_t record_count(const struct record *record, enum status status);

/* Whether `path` could be written, so that a long run does not end with nowhere to go. */
bool record_writable(const char *path, struct message *error);

/* Writes the JSON to standard output if `path` is "-". A file is replaced whole or not at all. */
bool record_write(const struct record *record, const char *path, struct message *error);

#endif
