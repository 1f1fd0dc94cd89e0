/* Finds the patterns of a failed check. The caller shows it the subject's results, in rounds:
 *
 *   1. finder_sample, on some of the results. It keeps wrong ones that no rule takes yet.
 *   2. finder_propose, which guesses more rules from that sample.
 *   3. finder_count, on every result that is still unaccounted for, and then finder_end_count.
 *
 * Only step 3 decides what is said, so a bad guess makes a pattern weaker, and never false. */
#ifndef SWEEPS_PATTERNS_FINDER_H
#define SWEEPS_PATTERNS_FINDER_H

#include "oracle/oracle.h"
#include "sweeps/cause/search.h"
#include "sweeps/patterns/results.h"

enum { FINDER_ROUNDS = 3 };

struct finder;

struct finder *finder_open(struct check *check, const struct oracle *oracle, int threads);

void finder_close(struct finder *finder);

/* Keeps about `quota` of the wrong results, and as many of the right. Each thread gives its number.
 */
void finder_sample(struct finder *finder, int thread, const struct results *results, size_t quota);

/* Keeps results that the check did not count. The wrong ones serve only as examples. */
void finder_sample_beside(struct finder *finder, const struct results *results, size_t quota,
                          bool are_readable);

/* Whether the sample has any wrong result. */
bool finder_has_wrong(const struct finder *finder);

/* Gives the sample to a search for a cause. */
void finder_teach(struct finder *finder, struct cause_search *search);

/* Returns whether there are new rules to count. To say "every", a rule must be shown the right
 * results around its wrong ones. It asks for those if they have at most `most_x` values of x. */
bool finder_propose(struct finder *finder, uint64_t most_x);

/* Whether a new rule must be shown the results for these x, even if they are right. */
bool finder_needs(const struct finder *finder, struct extent x);

/* Whether the count needs no right result, and no result's place in its call. */
bool finder_counts_only_wrong(const struct finder *finder);

/* It may be given runs, as in struct results, that cross no multiple of 2 to this power. */
int finder_run_bits(const struct finder *finder);

/* Marks in `left` the wrong results that no rule takes. Returns whether there are any. */
bool finder_count(struct finder *finder, int thread, const struct results *results, uint8_t *left);

/* False, with the error, if a fast tier is at fault. `*same` is whether there were as many wrong
 * results as before. */
bool finder_end_count(struct finder *finder, bool *same, struct message *error);

/* How many wrong results no rule has taken. */
uint64_t finder_left(const struct finder *finder);

/* Gives the check the patterns that have been counted. */
void finder_settle(struct finder *finder);

/* Or gives it one claim for all of its wrong results. */
void finder_settle_all(struct finder *finder, const struct claim *claim);

/* Or, once the check has a cause, only finds it a readable example. That is then the same example
 * however the check is split. */
void finder_settle_cause(struct finder *finder);

#endif
