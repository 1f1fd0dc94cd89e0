/* The registry of the library's functions, as subjects. */
#ifndef SUBJECTS_LIBRARY_LIBRARY_H
#define SUBJECTS_LIBRARY_LIBRARY_H

#include "oracle/operation/contract.h"
#include "subjects/subject.h"

#include <everyfloat/array.h>

enum { LIBRARY_ROOM = 640 };

/* One check of the library. Its id is OPERATION/VARIANT. */
struct library_entry {
    struct word id;
    struct word function;     /* What is called, for people. */
    struct contract contract; /* What the library promises. */
    struct subject subject;
    bool needs_full;    /* Without --full or --range, a large domain is run on its boundaries. */
    const char *absent; /* Why it cannot run here, or NULL. */
};

struct library {
    struct library_entry at[LIBRARY_ROOM];
    size_t count;
};

/* Appends an entry for code in this process, for the caller to finish. */
struct library_entry *library_add(struct library *library, const char *operation,
                                  const char *variant);

/* A path's functions, or NULL if this CPU lacks it. */
const ef_kernels *library_path(ef_path path);

/* The variant for a path, where -1 is the one that this CPU picks. */
const char *library_path_variant(int path);

/* Makes an entry that of an array function on such a path. */
void library_set_path(struct library_entry *entry, int path);

/* What the library's plain conversions into a format promise. */
struct contract library_contract(const struct format *result);

/* What its arithmetic, comparisons and axpy promise. */
struct contract library_arithmetic_contract(const struct operation *op);

/* Appends the conversions that run on the CPU. */
void library_add_conversions(struct library *library);

/* Appends the arithmetic, the comparisons and axpy. */
void library_add_arithmetic(struct library *library);

#endif
