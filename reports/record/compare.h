/* How one check's entry has changed. Whatever cannot be shown to be no worse is worse. */
#ifndef REPORTS_RECORD_COMPARE_H
#define REPORTS_RECORD_COMPARE_H

#include "reports/record/entry.h"

enum change {
    NEWLY_FAILS,
    FAILS_WORSE,
    NEWLY_DEPENDS,
    UNCOVERED,
    FAILS_LESS,
    FIXED,
    ADDED,
    STILL_FAILS,
    UNCHANGED,
    CHANGE_COUNT
};

struct comparison {
    enum change change;
    const char *why;  /* For a change that is for the worse, or else NULL. */
    const char *what; /* If set, it completes `why`. It is text from a record. */
};

#define STOPS_EARLY "it stops early, which may hide anything"

/* Whether a failure left some of its passes out. */
bool compare_stops_early(const json_t *entry);

/* Either entry may be NULL. Each has its record's `seed` and `threads`. */
struct comparison compare_entries(const json_t *old, const json_t *new);

#endif
