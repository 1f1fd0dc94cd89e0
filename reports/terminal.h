/* A record as text for people: one line a check, and details under those that need them. */
#ifndef REPORTS_TERMINAL_H
#define REPORTS_TERMINAL_H

#include "reports/record.h"

#include <stdio.h>

struct terminal {
    FILE *file;
    bool colour;
    int id_width; /* Lines up the ids of many checks; 0 names one check by its subject. */
};

/* Colour is for a terminal, unless NO_COLOR is set. */
struct terminal terminal_open(FILE *file, int id_width);

void terminal_check(const struct terminal *terminal, const struct check *check);

/* "N passed, N failed, N skipped". */
void terminal_summary(const struct terminal *terminal, const struct record *record);

#endif
