/* Undoes what the loader and the OpenMP runtime do before main, where it would affect a check. */
#ifndef RUNNER_STARTUP_H
#define RUNNER_STARTUP_H

#include "base/process.h"

/* Call it first. If LD_PRELOAD is set, it starts the program again with the system's math libraries
 * preloaded ahead of the user's, so that the user's cannot replace the oracle's math functions. */
void startup_settle(char **argv);

/* Starts the program again with AddressSanitizer's runtime. It returns only on an error. */
void startup_with_sanitizer(char **argv, const char *runtime, struct message *error);

/* Changes the working folder, and remembers the one that the program started in. */
bool startup_move(const char *folder, struct message *error);

/* A path from the command line, in a form that holds after that. It is added to `kept`. */
const char *startup_path(const char *path, struct strings *kept);

#endif
