/* A sample, laid out for finding the stretches of x on which a claim is true. */
#ifndef SWEEPS_PATTERNS_SURVEY_H
#define SWEEPS_PATTERNS_SURVEY_H

#include "sweeps/patterns/conditions.h"
#include "sweeps/patterns/model.h"
#include "sweeps/patterns/sample.h"

/* Each array has an entry for each result of the sample, in order of x. */
struct survey {
    const struct sample *sample;
    struct bench *bench;
    struct listed *listed;
    size_t n;
    size_t side_start[3];
    uint64_t x[SLICE];
    uint8_t right[SLICE];
    uint8_t open[SLICE]; /* Wrong, and not yet accounted for. */
    uint8_t near[SLICE]; /* As CLAIM_NEAR has it. */
    size_t condition_count;
    struct condition conditions[MOST_CONDITIONS]; /* The first is WHERE_ANY. */
    uint8_t meets[MOST_CONDITIONS][SLICE];
};

struct survey *survey_make(struct bench *bench, const struct sample *sample);

void survey_free(struct survey *survey);

/* Marks the results of which a claim is true. Returns whether its model is slow. */
bool survey_test(struct survey *survey, const struct claim *claim, uint8_t *holds);

/* A stretch of x, on one side, in which nothing speaks against a claim. */
struct stretch {
    size_t count; /* The open results that it accounts for, */
    size_t first; /* from this index */
    size_t last;  /* to this one. */
    struct extent guard;
    size_t rivals; /* How many stretches account for any, this one included. */
};

/* The stretch that accounts for the most, among the results that meet a condition. Open results of
 * which the claim is false speak against it. If it is to be `total`, so do right ones. */
struct stretch survey_stretch(const struct survey *survey, int side, const uint8_t *holds,
                              size_t condition, bool total);

/* How many open results of a side are marked, or all of them if `marks` is NULL. */
size_t survey_open(const struct survey *survey, int side, const uint8_t *marks);

/* The condition that all the marked results meet, and the fewest right ones among them do; or 0, if
 * none tells them apart. */
size_t survey_telling_condition(const struct survey *survey, const uint8_t *marks);

#endif
