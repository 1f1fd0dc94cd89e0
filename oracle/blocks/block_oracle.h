/* What is right for a block. Its scale is judged by its maximum. Its elements are judged under the
 * scale that it was given, so that a wrong scale is one fault and not a whole block of them. */
#ifndef ORACLE_BLOCKS_BLOCK_ORACLE_H
#define ORACLE_BLOCKS_BLOCK_ORACLE_H

#include "oracle/fast/decoder.h"
#include "oracle/fast/rounder.h"

/* A contract or, with the last members, a way to be wrong that no contract has. */
struct block_rule {
    struct contract contract;
    struct rounder rounder;
    double times; /* Each value is multiplied by this before it is rounded. */
    bool moves_lanes;
    uint16_t from[LARGEST_BLOCK]; /* If so, the lane whose result each lane has. */
};

struct block_oracle {
    struct operation op;
    const struct format *wide; /* The format that is quantised, or dequantised to. */
    const struct format *element;
    const struct format *scale;
    bool is_mx;
    bool is_direct; /* MPFR does all the rounding. */
    struct decoder wides;
    struct decoder scales;
    double codes[256]; /* The value of each stored byte: NaN for one that is no code. */
    struct block_rule rule;
};

/* One block of a call, with what the subject made of it. */
struct block {
    const void *in;
    const double *x; /* The values of `in`. */
    const void *got;
    uint32_t scale;
    uint32_t
        maximum; /* To quantise: the bits of its largest magnitude, where NaN is the largest. */
    double global;
};

/* What the values are multiplied by. Right code may use any factor from `low` to `high`. */
struct block_factor {
    double usual;
    double low;
    double high;
    double other; /* If not 0, a whole block may have this in place of the usual one. */
};

struct block_oracle block_oracle_open(const struct operation *op, const struct contract *c,
                                      bool is_direct);

void block_oracle_close(struct block_oracle *o);

struct block_rule block_rule_make(const struct block_oracle *o, const struct contract *c);

/* The value of a pattern of the wide format, of a scale, and of a result. */
double block_wide_value(const struct block_oracle *o, uint32_t bits);
double block_scale_value(const struct block_oracle *o, uint32_t bits);
double block_result_value(const struct block_oracle *o, uint32_t bits);

/* Reads n inputs of a call. */
void block_read(const struct block_oracle *o, const void *in, size_t n, double *x);

/* The magnitude that a contract takes a block's maximum to have. */
double block_maximum(const struct block_oracle *o, const struct contract *c, const struct block *b);

/* The scale that a finite maximum asks for, before it is rounded or clamped. */
double block_exact_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                         double global);

/* That scale's bits, without a sign, by the direct tier. */
uint32_t block_right_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                           double global);

/* 0 if a finite scale with no sign is right, -1 if it is too small, and 1 if it is too large. */
int block_compare_scale(const struct block_oracle *o, const struct contract *c, double maximum,
                        double global, uint32_t scale);

/* To quantise, the block's scale must be finite and not 0. */
struct block_factor block_factor(const struct block_oracle *o, const struct block *b,
                                 bool scale_is_right);

/* A block's values times a factor. */
void block_values(const struct block_oracle *o, const struct block_rule *rule,
                  const struct block *b, double factor, double *values);

/* Rounds at most ROUNDER_PIECE values to results. */
void block_round(const struct block_oracle *o, const struct block_rule *rule, const double *values,
                 size_t n, void *results);

/* Sets `wrong` to 1 or 0 for each element, and returns whether any is wrong. `want` has the results
 * under the usual factor. */
bool block_judge(const struct block_oracle *o, const struct block_rule *rule, const struct block *b,
                 struct block_factor factor, const void *want, uint8_t *wrong);

/* The three steps together. It fills in `want`. */
bool block_judge_under(const struct block_oracle *o, const struct block_rule *rule,
                       const struct block *b, struct block_factor factor, void *want,
                       uint8_t *wrong);

/* Whether the direct tier gives the same `want`. */
bool block_audit(const struct block_oracle *o, const struct block *b, struct block_factor factor,
                 const void *want);

#endif
