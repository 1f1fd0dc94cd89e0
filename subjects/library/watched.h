/* The library's atomics once more, built to announce their accesses: see gpu_stress/watch.h. */
#ifndef SUBJECTS_LIBRARY_WATCHED_H
#define SUBJECTS_LIBRARY_WATCHED_H

#include "subjects/library/wrappers.h"

#define DECLARE_WATCHED(function, ...) everyfloat_updater function##_watched;

ATOMICS(DECLARE_WATCHED)

#endif
