/* The screen for an f32 math function. It measures results against the function's polynomial. */
#ifndef SWEEPS_JUDGE_SCREEN_MATH_H
#define SWEEPS_JUDGE_SCREEN_MATH_H

#include "sweeps/judge/screen.h"

/* As screen_run. It leaves out any results that might fail, or be too near a tie to call, or have
 * an error that is larger than any so far. */
bool screen_math(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                 struct tally *tally);

/* As screen_sift. */
bool sift_math(const struct oracle *oracle, struct input first, const void *out, size_t *n,
               struct tally *tally, uint8_t *left);

#endif
