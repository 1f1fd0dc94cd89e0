/* Files that are built into the program, so that it needs none beside it. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <string.h>

struct embedded_file {
    const char *name;
    const char *text;
};

/* Each list is ended by a NULL name. */
extern const struct embedded_file embedded_adapters[], embedded_page[];

/* The text of the file with this name, which must be in the list. */
static inline const char *embedded_text(const struct embedded_file *files, const char *name) {
    while (strcmp(files->name, name) != 0) {
        files++;
    }
    return files->text;
}

#endif
