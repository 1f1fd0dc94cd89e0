/* Loads a compiled expression in the worker, and checks that it calls what the user named. */
#ifndef SUBJECTS_COMPILED_LOAD_H
#define SUBJECTS_COMPILED_LOAD_H

#include "subjects/subject.h"

extern const struct driver compiled_driver;

/* Whether AddressSanitizer's runtime is in this process. It can be loaded only at the start. */
bool load_has_sanitizer(void);

#endif
