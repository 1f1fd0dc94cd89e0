/* Tests a claim on results. */
#ifndef SWEEPS_PATTERNS_MODEL_H
#define SWEEPS_PATTERNS_MODEL_H

#include "oracle/oracle.h"
#include "results/pattern.h"
#include "sweeps/patterns/results.h"

/* One thread's room for testing claims about the results of one oracle's operation. */
struct bench {
    const struct oracle *oracle;
    struct decoder decoder; /* For results. */
    struct batch batch;
    _Alignas(64) uint64_t out[SLICE];
    _Alignas(64) double got[SLICE];
    _Alignas(64) double right[SLICE];
    _Alignas(64) uint8_t marks[SLICE];
};

struct bench *bench_make(const struct oracle *oracle);

void bench_free(struct bench *bench);

struct model {
    struct claim claim;
    struct format format; /* One that has no name, if the claim needs it. */
    struct oracle oracle; /* If claim_is_model holds. */
};

/* `asked` is the check's oracle. `most` is as for oracle_open. */
struct model *model_open(const struct oracle *asked, const struct claim *claim, enum tier most);

void model_close(struct model *model);

/* Whether it needs MPFR for each input, though the check's own oracle does not. */
bool model_is_slow(const struct model *model, const struct oracle *asked);

/* If a claim is true at both ends of a run, as in struct results, then it is true of the whole run,
 * provided that this does not cross a multiple of 2 to this power. */
int model_monotone_bits(const struct model *model);

/* Marks the results of which the claim is true. Those that are not `wanted` may get either mark. */
void model_mark(const struct model *model, struct bench *bench, const struct results *results,
                const uint8_t *wanted, uint8_t *holds);

/* Compares the model's fast tier, if it has one, with MPFR on these inputs. */
bool model_audit(const struct model *model, struct bench *bench, const struct results *results,
                 struct message *error);

/* Adds the marked results, which are finite, to the errors. */
void bench_add_errors(struct bench *bench, const struct results *results, const uint8_t *marks,
                      struct errors *errors);

#endif
