/* The steps that the methods for elements and for blocks share. */
#ifndef METHODS_PASSES_H
#define METHODS_PASSES_H

#include "request/request.h"
#include "sweeps/arrays/shape.h"
#include "sweeps/engine.h"

typedef void passes_function(struct worker *worker, const struct request *request,
                             const struct oracle *oracle, struct check *check);

/* Runs a method's passes with an audited oracle. */
void passes_run(struct worker *worker, const struct request *asked, struct check *check,
                passes_function *run_passes);

/* The sweep of the request's share, into the check's tally. */
struct sweep passes_sweep_of(const struct worker *worker, const struct request *request,
                             const struct oracle *oracle, struct check *check);

/* Runs that sweep, or what a saved run left of it. */
bool passes_sweep(struct worker *worker, const struct sweep *sweep, struct check *check);

/* Digests a few outputs, so that `merge` can tell if shards ran other code than their digests show.
 */
bool passes_sample_outputs(struct worker *worker, const struct request *request,
                           struct check *check);

/* The length that the shape pass grows to. */
size_t passes_longest_call(const struct request *request);

void passes_record_shapes(const struct worker *worker, const struct shape_pass *pass,
                          const struct shape_results *results, struct check *check);

/* Adds a note if the subject refused a call of length 0. */
void passes_note_refusal(const struct worker *worker, struct check *check);

/* Gives the check its status, once every pass has run. */
void passes_settle(struct worker *worker, struct check *check);

#endif
