/* The reports. Each is an output_write printer for an array of records. */
#ifndef REPORTS_RENDER_RENDERERS_H
#define REPORTS_RENDER_RENDERERS_H

#include <stdio.h>

/* One page that needs no other file. */
void html_print(FILE *file, const void *records);

/* A suite for each record. Past 16 MB, the details are left out. */
void junit_print(FILE *file, const void *records);

/* Under 1 MiB, however many checks there are: what is left out is counted. */
void markdown_print(FILE *file, const void *records);

#endif
