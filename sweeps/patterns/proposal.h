/* What the files that propose rules share: claims that have been tried on a sample, and choices of
 * where to apply them. */
#ifndef SWEEPS_PATTERNS_PROPOSAL_H
#define SWEEPS_PATTERNS_PROPOSAL_H

#include "sweeps/patterns/propose.h"
#include "sweeps/patterns/survey.h"

/* A claim, and the results of the sample of which it is true. */
struct tested {
    struct claim claim;
    bool is_slow;
    bool is_general; /* It is a model that gives every right result too. */
    struct tested *next;
    uint8_t holds[SLICE];
};

/* A claim on a stretch of each side, one of which may be empty. */
struct choice {
    const struct tested *tested;
    size_t condition;
    bool is_total;
    struct stretch sides[2];
};

struct proposal {
    const struct check *check;
    const struct claims *models;
    struct survey *survey;
    struct tested *tested;
    size_t count;
    size_t room;
    size_t wrong;    /* In the whole sample. */
    bool only_large; /* A claim must account for a good part of those. */
    struct rule *rules;
    struct choice chosen[MOST_PATTERNS]; /* What each rule came from. */
};

/* Tests a claim on the whole sample, or finds that it has been. */
const struct tested *proposal_test(struct proposal *p, const struct claim *claim);

/* Whether it is one of the few claims that real code often keeps. */
bool proposal_is_habit(const struct proposal *p, const struct claim *claim);

/* A slow model is run on each wrong result of the check, so there must not be too many. */
bool proposal_can_afford(const struct check *check, const struct tested *tested);

/* The best stretch of each side, as survey_stretch finds it. */
struct choice choice_on_stretches(const struct survey *survey, const struct tested *tested,
                                  size_t condition, bool total);

/* How many open results it accounts for. */
size_t choice_count(const struct choice *choice);

/* Marks those of one side. */
void choice_mark(const struct survey *survey, const struct choice *choice, int side,
                 uint8_t *taken);

/* Whether it is a model that gives only a few values here, such as 0 and Inf. Many models would,
 * and constants say it more plainly. */
bool choice_only_saturates(const struct survey *survey, const struct choice *choice);

/* Whether a stretch is more than chance. Among many results, some few fit any claim. */
bool choice_is_convincing(const struct proposal *p, const struct choice *choice, int side);

/* A claim for all of each side, whatever else is wrong there. */
struct choice vague_everywhere(struct proposal *p, enum claim_kind kind, size_t condition);

/* A model that gives nearly all the open results, though a few here and there cut up its stretches.
 */
struct choice vague_dominant(const struct proposal *p);

/* What can be said of results that no claim gives bit for bit. It may be nothing. */
struct choice vague_best(struct proposal *p);

#endif
