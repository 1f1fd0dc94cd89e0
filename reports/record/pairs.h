/* Matches the checks of two records, and compares them. */
#ifndef REPORTS_RECORD_PAIRS_H
#define REPORTS_RECORD_PAIRS_H

#include "reports/record/compare.h"

/* Either entry may be NULL. */
struct pair {
    const json_t *old;
    const json_t *new;
    struct comparison comparison;
};

/* One for each of the new record's entries, in their order, and then the old ones that are gone. */
struct pairs {
    size_t count;
    struct pair *at;
    json_t *copies;
};

/* Checks match by id. Where several have one id, those with the same subject and contract are
 * matched first, and the rest by their order. */
struct pairs pairs_match(const json_t *old, const json_t *new);

void pairs_free(struct pairs *pairs);

/* Marks each failure of a record that is no worse than in the baseline as known, and says of the
 * baseline's other failures what has become of them. */
void pairs_mark_known(const json_t *baseline, json_t *record);

/* The same for one of its entries. The others need have no answer yet. */
void pairs_mark_one(const json_t *baseline, const json_t *record, json_t *entry);

#endif
