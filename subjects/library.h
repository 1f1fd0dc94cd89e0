/* The registry of the library's functions, as subjects. */
#ifndef SUBJECTS_LIBRARY_H
#define SUBJECTS_LIBRARY_H

#include "oracle/contract.h"
#include "subjects/subject.h"

enum { LIBRARY_ROOM = 512 };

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

/* What the library's nearest-even conversions into a format promise. */
struct contract library_contract(const struct format *result);

/* Appends the conversions that run on the CPU. */
void library_add_conversions(struct library *library);

#endif
