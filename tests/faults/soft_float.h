/* Plain software arithmetic on f32 and f64, for ci/mutate_arithmetic to plant faults in. */
#ifndef TESTS_FAULTS_SOFT_FLOAT_H
#define TESTS_FAULTS_SOFT_FLOAT_H

#include <stdint.h>

enum soft_mode { SOFT_NEAREST_EVEN, SOFT_TOWARD_ZERO, SOFT_UP, SOFT_DOWN };

struct soft {
    int exponent_bits;
    int fraction_bits;
    enum soft_mode mode;
};

#define SOFT_F32(mode) ((struct soft){8, 23, mode})
#define SOFT_F64(mode) ((struct soft){11, 52, mode})

/* Operands and results are bit patterns. */
uint64_t soft_add(struct soft s, uint64_t x, uint64_t y);
uint64_t soft_mul(struct soft s, uint64_t x, uint64_t y);
uint64_t soft_div(struct soft s, uint64_t x, uint64_t y);
uint64_t soft_fma(struct soft s, uint64_t x, uint64_t y, uint64_t z);
uint64_t soft_sqrt(struct soft s, uint64_t x);

#endif
