/* Functions in a shared library, as a user's code might be. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <stddef.h>
#include <stdint.h>

uint16_t subject_f16(float x);
uint16_t subject_truncated_bf16(float x);

void subject_add(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n);

#endif
