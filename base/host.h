/* A thread's floating-point environment: its rounding mode and whether it flushes subnormals. */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include "base/text.h"

/* HOST_OWN is whatever the subject set when it was loaded or called, with any --host-env. */
enum host_env { HOST_OWN, HOST_FTZ, HOST_UP, HOST_DOWN, HOST_TOWARD_ZERO, HOST_COUNT };

/* Option values, in the order of the enum and ended by NULL. */
extern const char *const host_env_names[];

/* The control registers, without the sticky exception flags. */
uint64_t host_read(void);

void host_write(uint64_t state);

/* Clears the sticky exception flags, and gives those that were set in TestFloat's bits: inexact is
 * 1, and then come underflow, overflow, divide by zero and invalid. */
unsigned host_take_flags(void);

/* Gives this thread the default state. Call it once, as the program starts. A library in LD_PRELOAD
 * may have set another state, which should apply to the subject but never to the oracle. */
void host_start(void);

/* The state that host_start found. Call it in the default state. */
uint64_t host_inherited(void);

/* A state with one setting changed. */
uint64_t host_with(uint64_t state, enum host_env env);

/* "rounding to nearest" or "rounding down, FTZ, DAZ". */
struct word host_describe(uint64_t state);

#endif
