/* Reads --scale and --zero. */
#ifndef REQUEST_SCALE_OPTIONS_H
#define REQUEST_SCALE_OPTIONS_H

#include "request/options.h"
#include "results/coverage.h"

/* `scales` starts as the usual ones, and is left so if neither option is given. */
bool scale_options_read(const struct options *options, const struct operation *op,
                        struct scales *scales, struct message *error);

#endif
