/* The screen for sines and cosines of large arguments. */
#ifndef SWEEPS_JUDGE_SCREEN_ROTATION_H
#define SWEEPS_JUDGE_SCREEN_ROTATION_H

#include "sweeps/judge/screen.h"

/* As screen_run, where rotation_serves holds. */
bool screen_rotation(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                     struct tally *tally);

/* As screen_sift. */
bool sift_rotation(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                   struct tally *tally, uint8_t *left);

#endif
