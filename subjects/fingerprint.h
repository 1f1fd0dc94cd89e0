/* A digest of a subject's code, so that parts of a check are joined only if they ran the same. */
#ifndef SUBJECTS_FINGERPRINT_H
#define SUBJECTS_FINGERPRINT_H

#include "subjects/subject.h"

/* It takes in a compiled expression and the shared libraries that it loads; the modules that a
 * Python expression imports; or a command's program, its libraries, and arguments that are files.
 * For the library, it is of this program. */
bool fingerprint_subject(const struct subject *subject, struct word *digest, struct message *error);

/* A digest of the preprocessed files in a folder, of a command, and of the files that it names. */
uint64_t fingerprint_sources(const char *folder, const struct strings *command);

#endif
