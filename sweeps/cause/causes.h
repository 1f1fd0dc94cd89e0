/* The contracts that could explain a failure, and each one in words. */
#ifndef SWEEPS_CAUSE_CAUSES_H
#define SWEEPS_CAUSE_CAUSES_H

#include "results/check.h"

/* Every other contract worth trying, those with the fewest changes from `asked` first. Free it. */
struct contract *causes_list(const struct operation *op, const struct contract *asked,
                             size_t *count);

/* In how many of their parts two contracts differ. */
size_t causes_changes(const struct contract *a, const struct contract *b);

/* What code does that keeps `found` where `asked` was wanted: "it truncates". */
struct message causes_describe(const struct contract *asked, const struct contract *found);

/* What there is to say when no contract explains a check. */
const char *causes_none(const struct check *check);

#endif
