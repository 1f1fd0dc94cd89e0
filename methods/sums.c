/* The method for a sum or a dot product, whose order is the subject's own. sweeps/sums/ runs it. */
#include "methods/method.h"
#include "methods/passes.h"
#include "sweeps/sums/trial.h"

static bool serves(const struct request *request) {
    return request->op.kind == OPERATION_SUM;
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    static const enum option_id useless[] = {OPTION_VECTORS, OPTION_RANGE, OPTION_ORACLE};
    for (size_t i = 0; i < COUNT_OF(useless); i++) {
        if (option(&request->options, useless[i])) {
            return fail(error, "--%s does not go with a sum or a dot product",
                        option_name(useless[i]));
        }
    }
    if (request->settings.shapes == SHAPES_NONE) {
        return fail(error, "a sum is checked by its lengths, so it takes --shapes few or all");
    }
    check->coverage = (struct coverage){INPUTS_LISTED, x_range_whole(request->op.source),
                                        .label = "exact sums, specials and random terms"};
    text_set(&check->own_keys, "{\"unit\": \"sums\"}");
    check->cases =
        (uint32_t)bits_random(request->settings.seed, request->settings.effort == EFFORT_QUICK);
    return true;
}

/* Where terms are lost, the trials of values would only say so again. */
static void run_trials(void *context) {
    struct sums *s = context;
    sums_try_precision(s);
    sums_try_positions(s);
    if (!s->check->findings[FINDING_TERMS].count) {
        sums_try_values(s);
    }
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    const struct format *accumulate = check->contract.accumulate;
    struct sums s = {worker,
                     check,
                     &check->op,
                     accumulate ? accumulate : operation_sum_format(check->op.source),
                     .shapes = request->settings.shapes == SHAPES_FEW ? SHAPES_FEW : SHAPES_ALL,
                     .longest =
                         request->settings.effort == EFFORT_QUICK ? 1 << 18 : LARGEST_CALL / 2,
                     .dice = {.seed = request->settings.seed}};
    check->coverage.reach = REACH_SOME;
    check->shapes = s.shapes;
    status_set_stage(worker->status, "sums", 0);
    if (worker_apart(worker, run_trials, &s)) {
        check->coverage.reach = REACH_ALL;
        passes_settle(worker, check);
    }
    passes_note_refusal(worker, check);
}

const struct method sums_method = {
    .serves = serves,
    .plan = plan,
    .run = run,
    .cannot_split = "a sum is one short check, which cannot be split or resumed",
    .cannot_explain = "a sum has no one right result to explain: use 'everyfloat check'",
    .cannot_list = "TestFloat's layout has no place for a sum",
};
