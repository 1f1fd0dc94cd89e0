/* Turns the rows of operations.h into checks. Each function appends its checks in the rows' order,
 * and may move the library. */
#ifndef SUBJECTS_LIBRARY_REGISTRY_H
#define SUBJECTS_LIBRARY_REGISTRY_H

#include "subjects/library/library.h"

/* The conversions, on the CPU. */
void library_add_conversions(struct library **library);

/* The arithmetic, the comparisons and axpy, on the CPU. */
void library_add_arithmetic(struct library **library);

/* The quantisers, on the CPU. */
void library_add_quantisers(struct library **library);

/* The check of a row of quantisers.h, but for how to run it. */
struct library_entry library_quantiser(const char *operation, const char *rule,
                                       const char *variant);

/* The atomic adds, on the CPU. */
void library_add_atomics(struct library **library);

/* Everything that is checked on a GPU. A build without CUDA lists these too, as absent. */
void library_add_device_code(struct library **library);

#endif
