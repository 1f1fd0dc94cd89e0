/* Describes what a subject does on inputs for which the contract leaves the result open, and which
 * options would judge those. */
#ifndef SWEEPS_JUDGE_UNJUDGED_H
#define SWEEPS_JUDGE_UNJUDGED_H

#include "oracle/oracle.h"
#include "results/check.h"
#include "sweeps/worker.h"

enum open_kind { OPEN_TOO_LARGE, OPEN_INFINITY, OPEN_NAN, OPEN_NEGATIVE, OPEN_KINDS };

/* Counts of the results that were seen, for each kind of input. Start with zeros. */
struct unjudged {
    struct open_results {
        uint64_t count;
        uint64_t first;
        uint64_t like_first;
        uint64_t saturated;
        uint64_t wrapped;
        bool misfits; /* Some were values that the format cannot hold. */
    } of[OPEN_KINDS];
    uint64_t
        by_negative_rule[NEGATIVE_MAGNITUDE + 1]; /* The negative values that each would give. */
};

void unjudged_add(struct unjudged *seen, const struct check *check, struct input input,
                  uint64_t got);

/* Adds a note, if anything was seen. */
void unjudged_note(const struct unjudged *seen, struct check *check);

/* Runs the subject on the unjudged inputs of a sample, and adds the note. Returns false if the
 * subject could not be run. */
bool unjudged_try(struct worker *worker, const struct oracle *oracle, const struct domain *domain,
                  struct check *check);

#endif
