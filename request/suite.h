/* Reads a suite: a file with the arguments of one `check` on each line. */
#ifndef REQUEST_SUITE_H
#define REQUEST_SUITE_H

#include "request/options.h"

enum { LARGEST_SUITE = 1 << 20, MOST_SUITE_CHECKS = 2000 };

struct suite_check {
    size_t line;
    struct options options; /* With the defaults above it. */
};

/* All zeros is an empty one. */
struct suite {
    size_t count;
    struct suite_check *at;
};

/* The text of a suite's file, or NULL. Free it. */
char *suite_load(const char *path, struct message *error);

/* An error starts with its line: "line 3: ...". Free the suite even if this fails. */
bool suite_parse(const char *text, struct suite *suite, struct message *error);

void suite_free(struct suite *suite);

#endif
