/* Files that the program writes. "-" is standard output. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/text.h"

#include <stdio.h>

/* Whether `path` could be written, so that a long run does not end with nowhere to go. */
bool output_writable(const char *path, struct message *error);

/* A file is replaced whole, or is left as it was. */
bool output_write(const char *path, void (*print)(FILE *file, const void *what), const void *what,
                  struct message *error);

/* Writes text that HTML and XML read back as text. What XML cannot hold becomes U+FFFD.
 * Returns how many bytes that took. */
size_t output_escaped(FILE *file, const char *text);

#endif
