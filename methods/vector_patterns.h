/* Finds the patterns of a file of vectors, by reading it again. */
#ifndef METHODS_VECTOR_PATTERNS_H
#define METHODS_VECTOR_PATTERNS_H

#include "results/check.h"

#include <sys/types.h>

struct vector_source {
    int fd;
    off_t start;
    bool has_every_line; /* Or else all the wrong ones, and only some of the right. */
};

/* If the file does not read as it did before, the check is left with no patterns. */
void vector_patterns(const struct vector_source *source, struct check *check);

#endif
