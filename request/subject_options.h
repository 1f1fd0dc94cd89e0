/* Reads the options that describe a subject, and refuses those that would have no effect. */
#ifndef REQUEST_SUBJECT_OPTIONS_H
#define REQUEST_SUBJECT_OPTIONS_H

#include "request/settings.h"
#include "subjects/spec.h"

struct subject_kind {
    enum option_id option;
    subject_maker *make;
    bool is_process;
    const char *variable; /* Of the environment, which a replay must keep. */
};

/* The kind that the options name, or NULL unless they name exactly one. */
const struct subject_kind *subject_kind(const struct options *options);

/* Whether any option gives a reference. */
bool subject_has_reference(const struct options *options);

/* The kind of that reference. */
const struct subject_kind *reference_kind(const struct options *options);

/* False for an option that is only for a kind of code which the options do not have. */
bool subject_can_use(const struct options *options, enum option_id id);

/* Describes the reference, from the subject's spec. The result borrows all that it has. */
bool reference_options_read(const struct options *options, const struct spec *subject,
                            const struct operation *op, struct spec *spec, struct message *error);

/* The spec owns its cflags and includes, even if this fails, and borrows the rest. */
bool subject_options_read(const struct options *options, const struct settings *settings,
                          const struct operation *op, struct spec *spec, struct message *error);

#endif
