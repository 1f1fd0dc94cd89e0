/* A record as text for people: one line a check, and details under those that need them. */
#ifndef REPORTS_RENDER_TERMINAL_H
#define REPORTS_RENDER_TERMINAL_H

#include "reports/render/view.h"

struct terminal {
    FILE *file;
    bool colour;
    int id_width; /* Lines up the ids of many checks; 0 names one check by its subject. */
};

/* Colour is for a terminal, unless NO_COLOR is set. */
struct terminal terminal_open(FILE *file, int id_width);

/* In a list of checks, it leaves a skipped one to terminal_finish. */
void terminal_check(const struct terminal *terminal, const json_t *entry);

/* Ends a list: a line for each reason that checks were skipped, and the totals. */
void terminal_finish(const struct terminal *terminal, const json_t *records);

/* A check with its subject and its whole reason, for a file. Free it. */
char *terminal_text(const json_t *entry);

/* Every check of an array of records, and their totals. */
void terminal_print(FILE *file, const void *records);

#endif
