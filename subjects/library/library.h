/* The checks of the library, and the steps that make one from a row of operations.h. */
#ifndef SUBJECTS_LIBRARY_LIBRARY_H
#define SUBJECTS_LIBRARY_LIBRARY_H

#include "oracle/operation/contract.h"
#include "subjects/subject.h"

#include <everyfloat/array.h>

/* One check of the library. Its id is OPERATION/VARIANT. */
struct library_entry {
    struct word id;
    struct word function;     /* The function that it calls, as `list` shows it. */
    struct contract contract; /* What the library promises. */
    struct subject subject;
    bool needs_full;    /* Without --full or --range, a large domain is run on its boundaries. */
    const char *absent; /* Why it cannot run here, or NULL. */
};

/* A growing list of checks. It is one allocation, so `free` releases it, and adding may move it. */
struct library {
    size_t count;
    size_t capacity;
    struct library_entry at[];
};

/* The ways to call one array function. */
struct array_runs {
    everyfloat_run *dispatched; /* Through the public function, which picks the path. */
    everyfloat_run *on_path[EF_PATH_COUNT];
};

/* A check of ef_OPERATION in this process, with the contract that the library promises for it.
 * The caller says how to run it. */
struct library_entry library_entry_for(const char *operation, const char *variant);

void library_add(struct library **library, const struct library_entry *entry);

/* Adds the checks of an array function: one through its dispatcher, and one for each path. Each is
 * a copy of `model`, with "array" or the path's name appended to the id. */
void library_add_array(struct library **library, const struct library_entry *model,
                       const struct array_runs *runs);

/* A path's functions, or NULL if this CPU lacks it. */
const ef_kernels *library_path(ef_path path);

#endif
