/* Finds the architectures at which a user's CUDA code differs. */
#ifndef SUBJECTS_COMPILED_BRANCHES_H
#define SUBJECTS_COMPILED_BRANCHES_H

#include "subjects/spec.h"

enum { MOST_BRANCHES = 21 };

/* Each is a __CUDA_ARCH__, or 0 for the host's side. */
struct branches {
    size_t count;
    int at[MOST_BRANCHES];
};

/* One architecture for each form that the preprocessed code takes, except those that it refuses
 * with #error. With `with_host`, the host's side comes first, and stands for any that are like it.
 */
bool branches_find(const struct spec *spec, const struct operation *op, bool with_host,
                   struct branches *branches, struct message *error);

#endif
