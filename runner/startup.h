/* Undoes what the loader and the OpenMP runtime do before main, where that would bend a check. */
#ifndef RUNNER_STARTUP_H
#define RUNNER_STARTUP_H

#include "base/text.h"

/* Call it first. If LD_PRELOAD is set, it starts the program again with the system's math
 * libraries in front, so that the user's stand in for the subject's and not for the oracle's. */
void startup_settle(char **argv);

/* Starts the program again with AddressSanitizer's runtime. It returns only on an error. */
void startup_with_sanitizer(char **argv, const char *runtime, struct message *error);

#endif
