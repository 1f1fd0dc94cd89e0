/* The files that a command was asked to write, and the exit code for what they hold. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/command.h"
#include "reports/record/record.h"

/* Reads the records that the arguments name, into a new array. NULL on an error. */
json_t *outputs_read_records(const struct options *options, struct message *error);

/* Sets it to NULL if there is no --baseline. */
bool outputs_read_baseline(const struct options *options, json_t **baseline, struct message *error);

/* Applies --baseline and --title to an array of records. */
bool outputs_apply(const struct options *options, json_t *records, struct message *error);

/* Refuses a path that cannot be written, or that would take the place of an input. */
bool outputs_writable(const struct options *options, struct message *error);

/* Where text for people goes: standard output, unless a file has that. */
FILE *outputs_text_stream(const struct options *options);

/* Writes only over the files that an earlier run left, so that they cannot pass for this run's. */
bool outputs_outdate(const struct options *options, const json_t *records, struct message *error);

/* For a command that could not use its records, which are NULL if it could not read them. An
 * earlier run's files then say why, unless one of them is among those records. */
void outputs_give_up(const struct options *options, const json_t *records,
                     const struct message *reason);

/* Writes each file, even if another fails. --json is of the first record. */
bool outputs_write(const struct options *options, const json_t *records, struct message *error);

enum exit_code outputs_verdict(const json_t *records, struct message *error);

#endif
