#include "methods/passes.h"

#include <inttypes.h>

/* What was saved of a subject that is not sealed stands only if it gives those outputs still. */
static bool confirm_saved(struct worker *worker, const struct sweep *sweep, struct check *check) {
    if (worker->subject->sealed || !check->tally.inputs) {
        return true;
    }
    const struct range range = engine_range(worker->subject, sweep->domain, sweep->share);
    uint32_t outputs = 0;
    if (!engine_outputs(worker, "comparing with the saved run", sweep->domain,
                        (struct range){range.first, check->tally.inputs}, &outputs)) {
        return false;
    }
    if (outputs != check->tally.outputs) {
        check->tally = (struct tally){0};
        text_set(check_note(check),
                 "it no longer gives the outputs that were saved, so the check began again");
    }
    return true;
}

struct sweep passes_sweep_of(const struct worker *worker, const struct request *request,
                             const struct oracle *oracle, struct check *check) {
    return (struct sweep){"sweep",
                          oracle,
                          &request->domain,
                          request->share,
                          request->settings.saves,
                          .digests_outputs = request->settings.saves && !worker->subject->sealed,
                          .tallies = {&check->tally}};
}

bool passes_sweep(struct worker *worker, const struct sweep *sweep, struct check *check) {
    if (!confirm_saved(worker, sweep, check)) {
        return false;
    }
    if (check->tally.mismatches &&
        sweep->wrong_calls) { /* Any call of the saved run may have had them. */
        call_set_add(sweep->wrong_calls,
                     (struct range){sweep->wrong_calls->range.first, check->tally.inputs});
    }
    if (!engine_sweep(worker, sweep)) {
        return false;
    }
    check->coverage.reach = REACH_ALL;
    check->exhaustive =
        !check_is_partial(check) && coverage_is_exhaustive(&check->coverage, check->op.source);
    return true;
}

bool passes_sample_outputs(struct worker *worker, const struct request *request,
                           struct check *check) {
    if (worker->subject->sealed || request->share.count < 2) {
        return true;
    }
    const struct domain sample = request->op.block ? domain_thinned(&request->domain, DENSITY_TOUCH)
                                                   : domain_shuffled(&request->domain);
    uint32_t outputs = 0;
    const bool ran =
        engine_outputs(worker, "sample", &sample, (struct range){0, sample.count}, &outputs);
    check->part.sample = text_word("%08" PRIx32, outputs);
    return ran;
}

size_t passes_longest_call(const struct request *request) {
    if (request->settings.effort != EFFORT_QUICK) {
        return LARGEST_CALL;
    }
    return request->domain.density == DENSITY_TOUCH ? 1 << 12 : 1 << 18;
}

void passes_note_refusal(const struct worker *worker, struct check *check) {
    if (worker->refuses_empty) {
        text_set(check_note(check),
                 "it answers a call of length 0 with an error, so that length was not judged");
    }
}

void passes_record_shapes(const struct worker *worker, const struct shape_pass *pass,
                          const struct shape_results *results, struct check *check) {
    const bool ran = worker->outcome == OUTCOME_DONE;
    check->findings[FINDING_SHAPE] = results->finding;
    check->part.excused = results->excused;
    check->longest_call = results->longest_call;
    check->shapes = results->shapes == SHAPES_BY_COST ? SHAPES_ALL : results->shapes;
    if (ran && pass->shapes != SHAPES_FEW && pass->shapes != SHAPES_ALL &&
        results->shapes == SHAPES_FEW) {
        text_set(check_note(check),
                 "each new length of array is slow for it, so the shape pass tried about a dozen, "
                 "and not every one to 257; --shapes all tries them");
    }
    passes_note_refusal(worker, check);
    if (ran && results->is_cut_short) {
        text_set(check_note(check),
                 "it is too slow for calls of more than %s elements, so none was made; a longer "
                 "--timeout allows them",
                 text_count(results->longest_call).text);
    }
}

void passes_settle(struct worker *worker, struct check *check) {
    if (check->part.excused && !check_mismatches(check)) {
        struct finding *finding = &check->findings[FINDING_ORDER];
        finding->count = check->part.excused;
        text_set(&finding->text, "the sweep found nothing, but the shape pass has a wrong result");
    }
    if (check_mismatches(check)) {
        check->status = STATUS_FAIL;
    } else if (check->tally.inputs > check->tally.unjudged) {
        check->status = STATUS_PASS;
    } else {
        check->part.idle = check_is_partial(check);
        check->status = check->part.idle ? STATUS_SKIPPED : STATUS_ERROR;
        text_set(&check->reason,
                 check->part.idle ? "this part has nothing to judge" : NOTHING_JUDGED);
    }
    worker->status->settled = true;
}

void passes_run(struct worker *worker, const struct request *asked, struct check *check,
                passes_function *run_passes) {
    struct request request = *asked;
    request.domain.op = check->op; /* Now with the format of any reference. */
    struct oracle oracle;
    check->coverage.reach = REACH_SOME;
    if (engine_oracle(worker, &request.domain, &check->contract, request.settings.oracle,
                      &oracle)) {
        check->oracle =
            text_word("%s%s", tier_names[oracle.tier], oracle.audits ? " and direct" : "");
        run_passes(worker, &request, &oracle, check);
    }
    oracle_close(&oracle);
}
