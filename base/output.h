/* Files that the program writes. "-" is standard output. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/text.h"

#include <stdio.h>

/* stdout or stderr, if the path names the file that the stream writes to. Otherwise NULL. */
FILE *output_stream(const char *path);

/* Whether writing to the path would take the place of a file that is there now. */
bool output_replaces(const char *path);

/* Whether two paths lead to one plain file, or would once it is made. */
bool output_same_file(const char *a, const char *b);

/* Whether `path` could be written. Ask before a long run, so that its results are not lost. */
bool output_writable(const char *path, struct message *error);

/* Writes what `print` prints. A file is replaced whole and keeps its mode, or on an error is left
 * as it was. A stream is appended to. */
bool output_write(const char *path, void (*print)(FILE *file, const void *what), const void *what,
                  struct message *error);

#endif
