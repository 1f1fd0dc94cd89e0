/* The shape pass. Consecutive inputs give neighbouring lanes the same result, so an ordered sweep
 * cannot see an array function swap its lanes, mishandle a tail or write out of bounds. */
#ifndef SWEEPS_ARRAYS_SHAPE_H
#define SWEEPS_ARRAYS_SHAPE_H

#include "oracle/oracle.h"
#include "results/check.h"
#include "sweeps/arrays/misplaced.h"
#include "sweeps/worker.h"

struct shape_pass {
    const struct oracle *oracle;
    const struct domain *domain;
    bool clean;     /* The sweep of the domain found no mismatch. */
    size_t longest; /* The length that its calls grow to. */
    enum shapes shapes;
};

struct shape_results {
    struct finding finding;
    struct misplaced *misplaced; /* If set, it is shown each wrong result. */
    uint64_t excused;            /* Inputs that were wrong in order too. */
    size_t longest_call;
    bool is_cut_short;  /* The subject is too slow for longer calls. */
    enum shapes shapes; /* As it ran. */
};

/* What lies on each side of an output array, for EVERYFLOAT_GUARD bytes. */
enum { GUARD_BYTE = 0xA5 };

/* Counts a failure of the call in hand. The first is described by `what`. */
void shape_fail(const struct worker *worker, struct shape_results *results, const char *what);

/* Counts a failure for each guard that the call touched, around the array of this name. */
void shape_judge_guards(const struct worker *worker, struct shape_results *results,
                        const char *name, const char *array, size_t bytes);

/* Calls the subject on shuffled inputs of mixed classes: at every length to 257 and every element
 * alignment, and then at odd, misaligned lengths of every scale. A failure is a call that touches a
 * guard or an operand, or a wrong result for an input that the subject gets right in order. False
 * if the subject could not be run. */
bool shape_run(struct worker *worker, const struct shape_pass *pass, struct shape_results *results);

#endif
