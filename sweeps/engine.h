/* Runs a subject over a domain on every thread, and tallies the results. */
#ifndef SWEEPS_ENGINE_H
#define SWEEPS_ENGINE_H

#include "oracle/oracle.h"
#include "results/tally.h"
#include "sweeps/call_set.h"
#include "sweeps/worker.h"

enum oracle_choice { ORACLE_AUTO, ORACLE_DIRECT, ORACLE_AUDIT };

/* One call that a sweep has just made. */
struct made_call {
    int thread;
    struct range indexes;
    struct everyfloat_call call;
    const struct batch *batch; /* With its answers; or NULL, if the step table judges the sweep. */
    bool
        is_sifted; /* Then `call` and `batch` have only some of its results, all of them written. */
};

/* Calls the subject on a batch of inputs and judges it, in a way of its own. It adds to the tally's
 * count of inputs. */
typedef bool sweep_trial(const void *context, struct worker *worker, int thread,
                         struct batch *batch, struct tally *tally);

struct sweep {
    const char *stage; /* For the progress bar. */
    const struct oracle *oracle;
    const struct domain *domain;
    struct share share; /* All of it, if this is zero. */
    /* It skips the inputs that the tally has, and saves its progress in the worker's status. */
    bool saves;
    bool digests_outputs;
    bool one_thread; /* So that the subject meets the inputs in exactly their order. */
    bool stop_early; /* Soon after a mismatch. The counts then depend on timing. */
    /* The domain is run under each environment that has a tally, and added to that tally. */
    struct tally *tallies[HOST_COUNT];
    struct call_set *wrong_calls;    /* If set, it gains each call that has a wrong result. */
    const struct block_facts *facts; /* If set, they are tested on the faults of blocks. */

    /* In place of the oracle. If its size is 0, its batches are the subject's usual ones. */
    sweep_trial *trial;
    size_t trial_size;

    /* For engine_visit, in place of the tallies. */
    const struct call_set *calls;
    bool visits_only_wrong; /* So right results may be sifted out. */
    void (*visit)(void *context, const struct made_call *made);
    void *context; /* For that, or for the trial. */
};

/* Opens the fastest oracle that pays for a domain, and audits it. Close it even if this fails. */
bool engine_oracle(struct worker *worker, const struct domain *domain, const struct contract *c,
                   enum oracle_choice choice, struct oracle *oracle);

/* The indexes that a share of a domain has, for this subject. */
struct range engine_range(const struct subject *subject, const struct domain *domain,
                          struct share share);

/* False if the subject could not be run, or if the direct tier disowns an example: the worker says
 * which. Counts and examples do not depend on the number of threads. */
bool engine_sweep(struct worker *worker, const struct sweep *sweep);

/* An empty set of the calls that such a sweep makes. */
struct call_set engine_calls(const struct subject *subject, const struct sweep *sweep);

/* Makes some of a sweep's calls again, just as they were, and shows each to a visitor. */
bool engine_visit(struct worker *worker, const struct sweep *sweep);

/* Runs the subject on a range without judging it, and gives the digest of its outputs. */
bool engine_outputs(struct worker *worker, const char *stage, const struct domain *domain,
                    struct range range, uint32_t *digest);

#endif
