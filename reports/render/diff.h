/* What changed from one record to the next. */
#ifndef REPORTS_RENDER_DIFF_H
#define REPORTS_RENDER_DIFF_H

#include "reports/record/record.h"

/* Prints a line for each change, and the totals. Returns how many changes are for the worse. */
size_t diff_print(FILE *file, const json_t *old, const json_t *new);

#endif
