/* Adds the library's atomics, and all of its device code, to the registry. */
#ifndef SUBJECTS_LIBRARY_REGISTRY_H
#define SUBJECTS_LIBRARY_REGISTRY_H

#include "subjects/library/library.h"

void library_add_atomics(struct library *library);

/* These are listed in a build without CUDA too, as absent. */
void library_add_device_code(struct library *library);

#endif
