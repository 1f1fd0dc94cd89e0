#include "subjects/library/watched.h"

#define DEFINE_WATCHED(function, Type, Bits)                                                       \
    DEFINE_UPDATER(function, Type, Bits)                                                           \
    uint64_t function##_watched(void *base, size_t i, size_t n, uint64_t operand) {                \
        return function##_updater(base, i, n, operand);                                            \
    }

ATOMICS(DEFINE_WATCHED)
