/* Which functions a compiled expression calls, and which library each must come from. The files are
 * read by binutils' nm and the C library's ldd. */
#ifndef SUBJECTS_COMPILED_LINKAGE_H
#define SUBJECTS_COMPILED_LINKAGE_H

#include "base/json.h"
#include "base/process.h"

struct linkage {
    struct strings files;    /* The objects and libraries that the user named, in link order. */
    struct strings supplied; /* Functions of the C library that the user's code defines too. */
    json_t *imports;   /* For each symbol that it needs: the user's library that has it, or "". */
    json_t *libraries; /* For each shared library that it needs: where a new process finds it. */
    bool sealed;       /* It calls nothing that could read a file or the environment. */
};

/* Finds the user's objects and libraries in a link command. For one that the command names with -l,
 * the path comes from the linker's trace. */
void linkage_find_files(struct linkage *linkage, const struct strings *command, const char *trace);

/* Fills in the rest, for the shared object that the command made. It may be called again. */
bool linkage_read(struct linkage *linkage, const char *object, struct message *error);

/* Whether the system's math library has a function of this name. */
bool linkage_is_math(const char *name);

/* The path of the AddressSanitizer runtime, if the object needs that. Otherwise NULL. */
const char *linkage_sanitizer(const struct linkage *linkage);

void linkage_free(struct linkage *linkage);

#endif
