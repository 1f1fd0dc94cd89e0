/* An entry in words. The terminal, JUnit, Markdown and HTML all show these. */
#ifndef REPORTS_RENDER_VIEW_H
#define REPORTS_RENDER_VIEW_H

#include "reports/record/record.h"

/* "pass", "FAIL", "skip" and so on. */
const char *view_label(const json_t *entry);

/* The counts and the coverage, or the reason that there are none. The count of a pass is padded to
 * `width`. */
struct message view_verdict(const json_t *entry, int width);

/* What is wrong, in one line: the cause, or else the largest pattern. It may be "". */
const char *view_headline(const json_t *entry);

/* The patterns that have rows of their own, in order, as a new array. */
json_t *view_patterns(const json_t *entry);

/* The details, as a new array of [label, text]. */
json_t *view_rows(const json_t *entry);

/* "N passed, N failed, N skipped", for an array of records. */
struct word view_totals(const json_t *records);

/* The user's title for an array of records, or "". */
const char *view_title(const json_t *records);

#endif
