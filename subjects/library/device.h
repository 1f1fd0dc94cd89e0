/* What device.cu exports: a member for each row of operations.h that is checked on a GPU. */
#ifndef SUBJECTS_LIBRARY_DEVICE_H
#define SUBJECTS_LIBRARY_DEVICE_H

#include "subjects/adapter/atomic.h"
#include "subjects/library/operations.h"
#include "subjects/library/quantisers.h"

#define SCALAR_MEMBER(function, ...) everyfloat_run *function##_run;
#define FORMAT_MEMBERS(T, ...) FORMAT_CONVERSIONS(T, SCALAR_MEMBER, SKIP_ROW, SKIP_ROW, SKIP_ROW)
#define ATOMIC_MEMBER(function, ...) struct everyfloat_atomic function##_subject;

struct device_library {
    everyfloat_device *probe;
    EF_FORMATS_(FORMAT_MEMBERS)
    CASTS(SCALAR_MEMBER)
    ARITHMETIC(SCALAR_MEMBER)
    QUANTISERS(SCALAR_MEMBER)
    ATOMICS(ATOMIC_MEMBER)
    DEVICE_ATOMICS(ATOMIC_MEMBER)
};

/* Sets every member. It does not touch the GPU. */
EVERYFLOAT_EXPORT void device_library_fill(struct device_library *library);

#endif
