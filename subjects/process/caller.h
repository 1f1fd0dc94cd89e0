/* What the Python package tells the program that it starts, in variables of the environment. */
#ifndef SUBJECTS_PROCESS_CALLER_H
#define SUBJECTS_PROCESS_CALLER_H

#include "base/process.h"

#include <stdlib.h>

/* Whether it keeps our standard error as the answer, so that progress must stay out of that. */
static inline bool caller_reads_errors(void) {
    return process_variable("EVERYFLOAT_CALLER_READS", NULL) != NULL;
}

/* Where each port of a callable is sent, or -1. */
static inline int caller_socket(void) {
    return (int)strtol(process_variable("EVERYFLOAT_CALLER_SOCKET", "-1"), NULL, 10);
}

/* The arguments of the user's call that are not options, as Python text, or NULL. */
static inline const char *caller_arguments(void) {
    return process_variable("EVERYFLOAT_CALLER_ARGUMENTS", NULL);
}

/* What the user calls the package, with a dot. */
static inline const char *caller_package(void) {
    return process_variable("EVERYFLOAT_CALLER_PACKAGE", "everyfloat.");
}

/* The GPU that the function's operands are on, or "". */
static inline const char *caller_device(void) {
    return process_variable("EVERYFLOAT_CALLER_DEVICE", "");
}

/* What runs the function, such as "torch 2.9.0 on Python 3.12.3". */
static inline const char *caller_framework(void) {
    return process_variable("EVERYFLOAT_CALLER_FRAMEWORK", "");
}

#endif
