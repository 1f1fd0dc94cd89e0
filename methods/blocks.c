/* The method for a block format: the sweep, the shapes, host environments and diagnosis. */
#include "methods/hosts.h"
#include "methods/method.h"
#include "methods/passes.h"
#include "sweeps/blocks/block_diagnose.h"
#include "sweeps/blocks/block_judge.h"
#include "sweeps/blocks/block_shape.h"

#include <stdlib.h>

#define NO_VECTORS "TestFloat's layout has no place for a block"

static bool serves(const struct request *request) {
    return request->op.block;
}

/* A second interval can only be the same magnitudes again, with a sign. */
static bool is_range_of_maxima(const struct x_range *x_range, const struct format *f) {
    const struct interval *last = &x_range->at[x_range->count - 1];
    const bool has_more = x_range->count > 1 && (last->high & ~format_sign(f)) > x_range->at->high;
    return x_range->at->low <= format_largest(f) && !has_more &&
           !side_of_bits(f, x_range->at->high);
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    if (option(&request->options, OPTION_VECTORS)) {
        return fail(error, NO_VECTORS);
    }
    if (option(&request->options, OPTION_RANGE) && !request->op.narrows) {
        return fail(error, "dequantising takes no --range");
    }
    if (option(&request->options, OPTION_RANGE) &&
        !is_range_of_maxima(&request->domain.x_range, request->op.source)) {
        return fail(error, "for a block format, --range bounds the largest magnitude in a block, "
                           "as in 1e-30:1e30");
    }
    check->coverage = domain_coverage(&request->domain);
    return true;
}

static bool try_shapes(struct worker *worker, const struct request *request,
                       const struct oracle *oracle, struct check *check) {
    const struct shape_pass pass = {oracle, &request->domain, false, passes_longest_call(request),
                                    request->settings.shapes};
    struct shape_results results = {0};
    const bool ran = block_shape_run(worker, &pass, &results);
    passes_record_shapes(worker, &pass, &results, check);
    return ran;
}

static bool try_hosts(struct worker *worker, const struct request *request,
                      const struct oracle *oracle, struct check *check) {
    struct tally *control = allocate(1, sizeof *control);
    const bool ran = hosts_try(worker, request, oracle, check, control);
    if (control->mismatches) {
        struct finding *finding = &check->findings[FINDING_ORDER];
        *finding = (struct finding){control->mismatches, .digest = control->digest};
        text_set(&finding->text, "the sweep found nothing, but a second pass has a wrong block: %s",
                 blocks_first_example(&check->op, control).text);
    }
    free(control);
    return ran;
}

static void run_passes(struct worker *worker, const struct request *request,
                       const struct oracle *oracle, struct check *check) {
    struct block_facts *facts = block_facts_make(&oracle->blocks, worker->subject->packing);
    struct sweep sweep = passes_sweep_of(worker, request, oracle, check);
    sweep.facts = facts;
    bool ran = passes_sweep(worker, &sweep, check) && passes_sample_outputs(worker, request, check);
    if (ran && request->share.index == 0) {
        ran = try_shapes(worker, request, oracle, check);
    }
    if (ran && !check_mismatches(check)) {
        ran = try_hosts(worker, request, oracle, check);
    }
    if (ran) {
        passes_settle(worker, check);
    }
    if (ran && check->tally.mismatches) {
        block_diagnose(worker, &sweep, check);
    }
    free(facts);
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    passes_run(worker, request, check, run_passes);
}

const struct method blocks_method = {
    .serves = serves, .plan = plan, .run = run, .cannot_list = NO_VECTORS};
