/* The whole check of a file of vectors, which is judged as a stream by the direct tier. */
#ifndef SWEEPS_VECTOR_CHECK_H
#define SWEEPS_VECTOR_CHECK_H

#include "results/check.h"
#include "sweeps/worker.h"

/* Fills in the check and gives it a status, unless the worker reports that something went wrong.
 * A path of "-" is standard input. A cause is sought only in a file that can be read again. */
void vector_check(struct worker *worker, const char *path, bool tiny_before, struct check *check);

#endif
