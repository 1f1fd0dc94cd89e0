/* Users' text, in a page or an XML file. */
#ifndef REPORTS_RENDER_ESCAPE_H
#define REPORTS_RENDER_ESCAPE_H

#include <stdio.h>

/* Writes text that HTML and XML read back as text. What XML cannot hold becomes U+FFFD.
 * Returns how many bytes that took. */
size_t print_escaped(FILE *file, const char *text);

#endif
