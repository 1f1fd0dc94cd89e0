/* Tells a user why their expression does not compile. */
#ifndef SUBJECTS_COMPILED_COMPILE_ERROR_H
#define SUBJECTS_COMPILED_COMPILE_ERROR_H

#include "subjects/compiled/compile_command.h"

/* Prints what the compiler said of the user's own code on standard error, and sets `error` to a
 * hint. */
void compile_error(const struct build *build, const char *log, struct message *error);

#endif
