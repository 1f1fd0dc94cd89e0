/* A digest of a subject's code, so that parts of a check are joined only if they ran the same. */
#ifndef SUBJECTS_FINGERPRINT_H
#define SUBJECTS_FINGERPRINT_H

#include "subjects/compiled/compile_command.h"

/* The digest covers:
 *   a compiled expression  its code, and the shared libraries that it loads
 *   a Python expression    the modules that it imports
 *   a command              its program, its libraries, its arguments, and the files that they name
 *   the library            this program
 * This runs the subject's imports, so call it in a worker. */
bool fingerprint_subject(const struct subject *subject, struct word *digest, struct message *error);

/* A digest of a build's own code, which is the same in any folder. `command` is the user's part. */
bool fingerprint_build(const struct build *build, const struct strings *command,
                       const struct linkage *linkage, uint64_t *digest, struct message *error);

/* A digest of a file's bytes, or 0 if it cannot be read. */
uint64_t fingerprint_file(const char *path);

#endif
