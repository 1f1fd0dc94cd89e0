/* A check as an entry of a record, and back. docs/records.md describes the keys. */
#ifndef REPORTS_RECORD_ENTRY_H
#define REPORTS_RECORD_ENTRY_H

#include "base/json.h"
#include "results/check.h"

extern const char *const accepts_names[EXPECT_OPEN + 1];

/* Returns a new reference. */
json_t *entry_write(const struct check *check);

/* Pieces of that, which an older entry is given too. */
json_t *entry_scope(const struct coverage *coverage, const struct format *f);
void entry_set_bounds(json_t *entry, const struct contract *c);
void entry_add_dependence(json_t *entry, enum host_env env);

/* Pieces that patterns have too. */
json_t *entry_rerun(const struct check *check); /* The replay of the whole check. */
json_t *entry_options(const struct contract *c, const struct format *result);
json_t *entry_value_example(const struct check *check, const struct example *example);
bool entry_read_options(const json_t *words, const struct operation *op, struct contract *c,
                        struct message *error);
bool entry_validate_example(const struct operation *op, const json_t *example,
                            struct message *error);

/* The index of a text among `count` names, or 0 if it is not among them. */
size_t entry_choice(const char *const names[], size_t count, const char *text);

/* Whether an entry has what every view relies on, and does not contradict itself. */
bool entry_validate(const json_t *entry, struct message *error);

/* The rest take an entry that is valid. */
enum status entry_status(const json_t *entry);

struct operation entry_operation(const json_t *entry);

struct example entry_example(const struct operation *op, const json_t *example);

/* From an entry's `accuracy`. */
struct error_sizes entry_error_sizes(const json_t *accuracy);

/* The example whose error is the largest, right or wrong, or NULL. */
const json_t *entry_largest_error(const json_t *entry);

enum shapes entry_shapes(const json_t *entry);

enum ending entry_ending(const json_t *entry);

/* Without its label and its extras. */
struct coverage entry_coverage(const json_t *entry);

bool entry_contract(const json_t *entry, struct contract *c, struct message *error);

bool entry_depends_on_host(const json_t *entry, enum host_env env);

/* Restores the check of an entry that has a `part`. The check points into the entry. */
bool entry_read(const json_t *entry, struct check *check, struct message *error);

#endif
