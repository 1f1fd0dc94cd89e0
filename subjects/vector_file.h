/* Cases in Berkeley TestFloat's layout: a line of operands, a result and maybe flags, in hex. */
#ifndef SUBJECTS_VECTOR_FILE_H
#define SUBJECTS_VECTOR_FILE_H

#include "oracle/operation/operation.h"

enum { LONGEST_VECTOR_LINE = 1 << 16 };

struct vector {
    struct input input;
    uint64_t result;
    uint64_t flags;
    uint64_t line;
};

/* Start with `{op, fd}`. */
struct vector_reader {
    struct operation op;
    int fd;
    int fields;      /* How many each case must have: as many as the first. 0 until then. */
    uint64_t line;   /* The number of the last line read. */
    uint64_t titles; /* Header lines that were skipped before the first case. */
    uint64_t bytes;
    size_t start; /* The unread text is buffer[start] up to buffer[end]. */
    size_t end;
    bool ended; /* The file has no more to read. */
    char buffer[4 * LONGEST_VECTOR_LINE + 2];
};

/* Reads up to `room` cases. `*count` is 0 at the end. */
bool vector_read(struct vector_reader *reader, struct vector *cases, size_t room, size_t *count,
                 struct message *error);

static inline bool vector_has_flags(const struct vector_reader *reader) {
    return reader->fields == reader->op.operands + 2;
}

/* Room for a line: three operands and a result of 16 digits, the flags, and what separates them. */
enum { VECTOR_LINE = 72 };

/* Writes a line exactly as TestFloat does, with no terminating null. Returns its end. */
char *vector_write(const struct operation *op, const struct vector *vector, char *line);

#endif
