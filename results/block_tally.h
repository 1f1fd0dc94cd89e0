/* The wrong scales and elements of a block format, sorted by how they are wrong. */
#ifndef RESULTS_BLOCK_TALLY_H
#define RESULTS_BLOCK_TALLY_H

#include "oracle/format/x_range.h"
#include "oracle/operation/contract.h"

/* Those before FIRST_OF_ELEMENTS count once for a block. */
enum symptom {
    SYMPTOM_WRAPS,
    SYMPTOM_SCALE_NOT_FINITE,
    SYMPTOM_SCALE_SIGN,
    SYMPTOM_SCALE_LARGER,
    SYMPTOM_SCALE_SMALLER,
    SYMPTOM_ZERO_BLOCK,
    SYMPTOM_NAN_LOST,
    SYMPTOM_NOT_FINITE,
    SYMPTOM_NO_CODE,
    SYMPTOM_FINITE,
    SYMPTOM_ZERO_SIGN,
    SYMPTOM_SIGN,
    SYMPTOM_ZEROED,
    SYMPTOM_LARGER,
    SYMPTOM_SMALLER,
    SYMPTOMS,
    FIRST_OF_ELEMENTS = SYMPTOM_NOT_FINITE
};

/* Code often has a path of its own for a scale that is below the normal range, or at the top. */
enum region { REGION_USUAL, REGION_TINY, REGION_HUGE, REGIONS };

extern const char *const symptom_names[SYMPTOMS], *const region_names[REGIONS];

/* Things that may be true of every fault of a kind. Where two are, the earlier is told. */
enum fact {
    FACT_UNWRITTEN,
    FACT_JUST_UNDER,
    FACT_JUST_PAST,
    FACT_FIRST_RULE, /* From here, each is a way to give the results that the subject does. */
    FACT_LOW_FIRST = FACT_FIRST_RULE + SCALE_RULES - 1,
    FACT_HIGH_FIRST,
    FACT_HALVES,
    FACT_FIRST_MODE,
    FACT_HALF = FACT_FIRST_MODE + 11,
    FACT_TWICE,
    FACT_SHARED, /* From here they are not. */
    FACT_ONE_STEP,
    FACT_NEGATIVE,
    FACT_POSITIVE,
    FACTS
};

struct fact_row {
    const char *name;
    const char *text;   /* If it is no contract. */
    const char *option; /* If it is, the option and its value. */
    const char *value;
};

extern const struct fact_row fact_rows[FACTS];

/* Changes a contract to that of a fact. False if there is none such, or it is the same. */
bool fact_contract(enum fact fact, const struct operation *op, struct contract *c);

/* All are bits. `got` and `want` are of an element, or of the scale if that is what is wrong. */
struct block_example {
    uint32_t maximum; /* With its sign; 0 to dequantise. */
    uint32_t x;
    uint32_t global;
    uint32_t scale;
    uint32_t got;
    uint32_t want;
    uint32_t lane;
    uint32_t awkwardness; /* The example that is kept has the least. */
    bool shows_alone;     /* It is wrong too in a block that has only `maximum` and `x`. */
};

struct block_fault {
    uint64_t count;
    uint32_t digest;
    uint64_t refuted;    /* A bit for each fact that is not true of them all. */
    struct extent place; /* The maximum's magnitude or, to dequantise, the scale. */
    struct extent lanes; /* The element's, or else the maximum's. */
    struct extent got;
    struct block_example example;
};

struct block_tally {
    struct block_fault at[SYMPTOMS][REGIONS];
};

/* How hard the block's own value is to read, and an element's; an example has their sum. */
uint32_t block_awkwardness(const struct operation *op, uint32_t place, uint32_t global);
uint32_t element_awkwardness(const struct operation *op, uint32_t x);

/* Whether an example is to be kept in place of a fault's own. */
bool block_example_is_better(const struct block_example *example, const struct block_fault *fault);

void block_fault_merge(struct block_fault *into, const struct block_fault *from);

void block_tally_merge(struct block_tally *into, const struct block_tally *from);

/* The faults of the elements in a region, or those of whole blocks. */
uint64_t block_tally_count(const struct block_tally *tally, bool of_elements, enum region region);

#endif
