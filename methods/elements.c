/* The method for an operation that gives a result for each input: the sweep, the shapes, shuffled
 * inputs, host environments and diagnosis. */
#include "methods/hosts.h"
#include "methods/method.h"
#include "sweeps/cause/diagnose.h"
#include "sweeps/judge/unjudged.h"

#include <inttypes.h>
#include <stdlib.h>

/* What was saved of a subject that is not sealed stands only if it gives those outputs still. */
static bool confirm_saved(struct worker *worker, const struct request *request,
                          struct check *check) {
    if (worker->subject->sealed || !check->tally.inputs) {
        return true;
    }
    const struct range range = engine_range(worker->subject, &request->domain, request->share);
    uint32_t outputs = 0;
    if (!engine_outputs(worker, "comparing with the saved run", &request->domain,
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

static bool sweep_values(struct worker *worker, const struct request *request,
                         const struct oracle *oracle, struct call_set *wrong_calls,
                         struct check *check) {
    const struct sweep sweep = {"sweep",
                                oracle,
                                &request->domain,
                                request->share,
                                request->settings.saves,
                                .digests_outputs =
                                    request->settings.saves && !worker->subject->sealed,
                                .tallies = {&check->tally},
                                .wrong_calls = wrong_calls};
    *wrong_calls = engine_calls(worker->subject, &sweep);
    if (!confirm_saved(worker, request, check)) {
        return false;
    }
    if (check->tally.mismatches) { /* Any call of the saved run may have had them. */
        call_set_add(wrong_calls, (struct range){wrong_calls->range.first, check->tally.inputs});
    }
    if (!engine_sweep(worker, &sweep)) {
        return false;
    }
    check->coverage.reach = REACH_ALL;
    check->exhaustive =
        !check_is_partial(check) && coverage_is_exhaustive(&check->coverage, check->op.source);
    return true;
}

/* So that `merge` can tell if shards ran other code than their digests show. */
static bool sample_outputs(struct worker *worker, const struct request *request,
                           struct check *check) {
    if (worker->subject->sealed || request->share.count < 2) {
        return true;
    }
    const struct domain sample = domain_shuffled(&request->domain);
    uint32_t outputs = 0;
    const bool ran =
        engine_outputs(worker, "sample", &sample, (struct range){0, sample.count}, &outputs);
    check->part.sample = text_word("%08" PRIx32, outputs);
    return ran;
}

static size_t longest_call(const struct request *request) {
    if (request->settings.effort != EFFORT_QUICK) {
        return LARGEST_CALL;
    }
    return request->domain.density == DENSITY_TOUCH ? 1 << 12 : 1 << 18;
}

static bool try_shapes(struct worker *worker, const struct shape_pass *pass, struct check *check) {
    if (!worker->subject->array) {
        return true;
    }
    struct shape_results results = {.misplaced = misplaced_make()};
    const bool ran = shape_run(worker, pass, &results);
    check->positions = misplaced_describe(results.misplaced, check, pass->oracle);
    free(results.misplaced);
    check->findings[FINDING_SHAPE] = results.finding;
    check->part.excused = results.excused;
    check->longest_call = results.longest_call;
    check->shapes = results.shapes == SHAPES_BY_COST ? SHAPES_ALL : results.shapes;
    if (ran && pass->shapes == SHAPES_BY_COST && results.shapes == SHAPES_FEW) {
        text_set(check_note(check),
                 "each new length of array is slow for it, so the shape pass tried about a dozen, "
                 "and not every one to 257; --shapes all tries them");
    }
    if (worker->refuses_empty) {
        text_set(check_note(check),
                 "it answers a call of length 0 with an error, so that length was not judged");
    }
    if (ran && results.is_cut_short) {
        text_set(check_note(check),
                 "it is too slow for calls of more than %s elements, so none was made; a longer "
                 "--timeout allows them",
                 text_count(results.longest_call).text);
    }
    return ran;
}

static bool try_shuffled(struct worker *worker, const struct shape_pass *pass, struct check *check,
                         struct tally *tally) {
    const struct domain domain = domain_shuffled(pass->domain);
    const bool ran = engine_sweep(worker, &(struct sweep){"shuffled inputs", pass->oracle, &domain,
                                                          .one_thread = true, .tallies = {tally}});
    check->shuffled = (struct shuffled_results){tally->inputs, tally->mismatches, tally->digest,
                                                tally->accuracy.error, tally->accuracy.specials};
    /* A bound that is suggested must pass these too. */
    struct error_sizes misrounded = tally->accuracy.sizes;
    misrounded.absolute = misrounded.relative = 0;
    error_sizes_join(&check->tally.accuracy.sizes, &misrounded);
    return ran;
}

/* Wrong results of a later pass are a failure of their own, unless the check has failed already. */
static void count_late_results(const struct tally *tally, struct check *check) {
    struct example examples[TALLY_EXAMPLES];
    if (check_mismatches(check) || !tally_examples(tally, examples)) {
        return;
    }
    struct finding *finding = &check->findings[FINDING_ORDER];
    *finding = (struct finding){tally->mismatches, .shows = SHOWS_RESULT, .example = examples[0],
                                .digest = tally->digest};
    text_set(&finding->text,
             "the sweep found nothing, but a second pass over %s inputs, in another order, has a "
             "wrong result",
             text_count(tally->inputs).text);
}

/* The first share has the passes that cannot be split. */
static bool run_later_passes(struct worker *worker, const struct request *request,
                             const struct shape_pass *pass, struct check *check) {
    const bool leads = request->share.index == 0;
    struct tally *tallies = allocate(2, sizeof *tallies);
    bool ran = sample_outputs(worker, request, check);
    if (ran && leads) {
        ran = try_shapes(worker, pass, check) && try_shuffled(worker, pass, check, &tallies[0]);
        count_late_results(&tallies[0], check);
    }
    if (ran && !check_mismatches(check)) {
        ran = hosts_try(worker, request, pass->oracle, check, &tallies[1]);
        count_late_results(&tallies[1], check);
    }
    if (ran && leads && !check_mismatches(check)) {
        ran = unjudged_try(worker, pass->oracle, &request->domain, check);
    }
    free(tallies);
    return ran;
}

static void settle(struct worker *worker, struct check *check) {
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

static void run_passes(struct worker *worker, const struct request *request,
                       const struct oracle *oracle, struct check *check) {
    struct call_set wrong_calls;
    const bool swept = sweep_values(worker, request, oracle, &wrong_calls, check);
    struct oracle unaudited = *oracle;
    unaudited.audits = false;
    const bool clean = request->share.count < 2 && !check->tally.mismatches;
    const struct shape_pass pass = {&unaudited, &request->domain, clean, longest_call(request),
                                    request->settings.shapes};
    if (swept && run_later_passes(worker, request, &pass, check)) {
        settle(worker, check);
        if (check->tally.mismatches) {
            diagnose(worker, &pass, request->share, &wrong_calls, check);
        }
    }
    free(wrong_calls.has);
}

static void run(struct worker *worker, const struct request *asked, struct check *check) {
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

static bool plan(struct request *request, struct check *check, struct message *error) {
    (void)error;
    check->coverage = domain_coverage(&request->domain);
    return true;
}

const struct method elements_method = {.plan = plan, .run = run};
