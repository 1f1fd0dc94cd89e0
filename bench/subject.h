/* Scalar functions in a shared library, as a user's code might be. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <stdint.h>

uint16_t subject_f16(float x);
uint16_t subject_truncated_bf16(float x);

#endif
