/* Reads the options that describe a subject, and refuses those that would have no effect. */
#ifndef CLI_SUBJECT_OPTIONS_H
#define CLI_SUBJECT_OPTIONS_H

#include "cli/settings.h"
#include "subjects/spec.h"

/* The spec owns its cflags and includes, even if this fails, and borrows the rest. */
bool subject_options_read(const struct options *options, const struct settings *settings,
                          const struct operation *op, struct spec *spec, struct message *error);

#endif
