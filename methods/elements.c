/* The method for an operation that gives a result for each input: the sweep, the shapes, shuffled
 * inputs, host environments and diagnosis. */
#include "methods/hosts.h"
#include "methods/method.h"
#include "methods/passes.h"
#include "oracle/reference/flags.h"
#include "sweeps/cause/diagnose.h"
#include "sweeps/judge/unjudged.h"
#include "sweeps/live_flags.h"

#include <stdlib.h>

static bool try_shapes(struct worker *worker, const struct shape_pass *pass, struct check *check) {
    if (!worker->subject->array) {
        return true;
    }
    struct shape_results results = {.misplaced = misplaced_make()};
    const bool ran = shape_run(worker, pass, &results);
    check->positions = misplaced_describe(results.misplaced, check, pass->oracle);
    free(results.misplaced);
    passes_record_shapes(worker, pass, &results, check);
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
    bool ran = passes_sample_outputs(worker, request, check);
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
    if (ran && check->contract.flags) {
        ran = live_flags_try(worker, &request->domain, request->share, request->settings.oracle,
                             check);
    }
    free(tallies);
    return ran;
}

/* A call to a Python function costs as much as thousands of elements, and it runs in a test that
 * someone is waiting for. */
static enum shapes shapes_of(const struct subject *subject, const struct settings *settings) {
    const bool is_brief =
        subject->caller && settings->shapes == SHAPES_BY_COST && settings->effort != EFFORT_FULL;
    return is_brief ? SHAPES_SOME : settings->shapes;
}

static void run_passes(struct worker *worker, const struct request *request,
                       const struct oracle *oracle, struct check *check) {
    struct sweep sweep = passes_sweep_of(worker, request, oracle, check);
    struct call_set wrong_calls = engine_calls(worker->subject, &sweep);
    sweep.wrong_calls = &wrong_calls;
    const bool swept = passes_sweep(worker, &sweep, check);
    struct oracle unaudited = *oracle;
    unaudited.audits = false;
    const bool clean = request->share.count < 2 && !check->tally.mismatches;
    const enum shapes shapes = shapes_of(worker->subject, &request->settings);
    const size_t longest = shapes == SHAPES_SOME ? 1 << 18 : LARGEST_CALL;
    const struct shape_pass pass = {&unaudited, &request->domain, clean,
                                    MIN_OF(passes_longest_call(request), longest), shapes};
    if (swept && run_later_passes(worker, request, &pass, check)) {
        passes_settle(worker, check);
        if (check->tally.mismatches) {
            diagnose(worker, &pass, request->share, &wrong_calls, check);
        }
    }
    free(wrong_calls.has);
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    passes_run(worker, request, check, run_passes);
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    const struct contract *c = &request->contract;
    if (c->flags && (request->kind->option != OPTION_EXPR || request->spec.on_gpu)) {
        return fail(error,
                    "--flags reads this process's own flags, so it goes with --expr on the CPU");
    }
    if (c->flags && !flags_live_defined(&request->op, c)) {
        return fail(error, "IEEE 754 gives no flags for %s with %s",
                    operation_name(&request->op).text, contract_text(c, request->op.result).text);
    }
    check->coverage = domain_coverage(&request->domain);
    return true;
}

const struct method elements_method = {.plan = plan, .run = run};
