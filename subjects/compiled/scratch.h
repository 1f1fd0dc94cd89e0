/* A private temporary folder. */
#ifndef SUBJECTS_COMPILED_SCRATCH_H
#define SUBJECTS_COMPILED_SCRATCH_H

#include "base/text.h"

struct scratch {
    char *path;
    int fd;
};

/* Makes the folder under TMPDIR. Call scratch_remove even if this fails. */
bool scratch_make(struct scratch *scratch, struct message *error);

/* Writes `head` and then `text` to a new file in it. */
bool scratch_write(const struct scratch *scratch, const char *name, const char *head,
                   const char *text, struct message *error);

/* Removes the folder and everything in it. */
void scratch_remove(struct scratch *scratch);

#endif
