/* The search for a cause: a contract that the subject does keep. It offers each candidate that
 * gives every output known so far. The caller then tests that candidate in full, in its own way,
 * and teaches the search the outputs that refuted it. */
#ifndef SWEEPS_CAUSE_SEARCH_H
#define SWEEPS_CAUSE_SEARCH_H

#include "results/check.h"

struct cause_search {
    const struct check *check;
    struct contract *candidates; /* Those with the fewest changes from the check's come first. */
    size_t count;
    size_t next;
    struct example *known; /* Outputs that the subject has given. */
    size_t known_count;
};

/* Starts with the examples of the check's tally. */
struct cause_search cause_search_open(const struct check *check);

void cause_search_close(struct cause_search *search);

void cause_search_learn(struct cause_search *search, const struct example *example);

void cause_search_learn_tally(struct cause_search *search, const struct tally *tally);

/* Whether a contract gives every known output. */
bool cause_search_fits(const struct cause_search *search, const struct contract *c);

/* The next candidate that does, or NULL. */
const struct contract *cause_search_next(struct cause_search *search);

/* Whether a candidate may leave more results unjudged than the check's own contract does. */
bool cause_may_leave_open(const struct check *check, const struct contract *c);

/* Whether real code is likely enough to keep a candidate for it to be offered on the strength of
 * some of its results. A cause, which gives them all, need not be. */
bool cause_is_plausible(const struct check *check, const struct contract *c);

/* The same, on the strength of one result. */
bool cause_is_plausible_for(const struct check *check, const struct contract *c,
                            const struct example *example);

/* Records a contract under which the whole check has passed. */
void cause_name(struct check *check, const struct contract *c);

/* What there is to say when no contract explains a check. */
const char *cause_none(const struct check *check);

#endif
