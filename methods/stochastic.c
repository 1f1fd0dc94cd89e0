/* The method for a stochastic rounding: the neighbours of every input, and the frequencies of some.
 */
#include "sweeps/inputs/stochastic.h"
#include "methods/method.h"
#include "methods/passes.h"
#include "sweeps/stochastic/counting.h"
#include "sweeps/stochastic/lengths.h"

#include <stdlib.h>

static bool serves(const struct request *request) {
    return request->op.is_stochastic;
}

static bool counts_every_input(const struct domain *domain) {
    const struct counting counting = counting_plan(domain);
    return counting.is_exact && !domain->boundaries && counting.inputs == domain->count;
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    if (option(&request->options, OPTION_VECTORS)) {
        return fail(error, "a file of vectors cannot show a stochastic rounding");
    }
    check->coverage = domain_coverage(&request->domain);
    if (check->coverage.inputs == INPUTS_ALL && !counts_every_input(&request->domain)) {
        check->coverage.inputs = INPUTS_EVERY_X;
    }
    return true;
}

/* The sweep is of the request's domain. If it does not count the frequencies itself, this does, and
 * adds to its faults. */
static bool count_few(struct worker *worker, const struct sweep *swept,
                      const struct counting *counting) {
    if (swept->trial == counting_try) {
        return true;
    }
    struct tally *tally = allocate(1, sizeof *tally);
    const bool has_few = !swept->domain->boundaries && swept->domain->count == counting->inputs;
    const struct domain few =
        has_few ? *swept->domain : stochastic_few(swept->domain, counting->inputs);
    const bool ran =
        engine_sweep(worker, &(struct sweep){"frequencies", NULL, &few, swept->share,
                                             .stop_early = swept->stop_early, .tallies = {tally},
                                             .trial = counting_try, .trial_size = COUNTED_TOGETHER,
                                             .context = (void *)counting});
    faults_merge(&swept->tallies[HOST_OWN]->faults, &tally->faults);
    free(tally);
    return ran;
}

static void set_trial(struct sweep *sweep, struct counting *counting,
                      struct neighbours *neighbours) {
    *counting = counting_plan(sweep->domain);
    counting->neighbours = neighbours;
    const bool counts = counts_every_input(sweep->domain);
    sweep->trial = counts ? counting_try : neighbours_try;
    sweep->trial_size = counts ? COUNTED_TOGETHER : 0;
    sweep->context = counts ? (void *)counting : (void *)neighbours;
}

static struct shape_pass lengths_of(const struct worker *worker, const struct request *request) {
    const bool is_due = worker->subject->array && request->share.index == 0;
    return (struct shape_pass){NULL, &request->domain, true, passes_longest_call(request),
                               is_due ? request->settings.shapes : SHAPES_NONE};
}

static bool try_lengths(struct worker *worker, const struct request *request,
                        const struct neighbours *neighbours, struct check *check) {
    if (!worker->subject->array || request->share.index > 0 || check_mismatches(check)) {
        return true;
    }
    const struct shape_pass pass = lengths_of(worker, request);
    struct shape_results results = {0};
    const bool ran = lengths_try(worker, neighbours, &pass, &results);
    passes_record_shapes(worker, &pass, &results, check);
    return ran;
}

static bool passes_under(struct worker *worker, const struct request *request,
                         const struct contract *c) {
    struct tally *tally = allocate(1, sizeof *tally);
    const struct domain quick = domain_thinned(&request->domain, DENSITY_TOUCH);
    const struct domain *const domains[] = {&quick, &request->domain};
    struct neighbours neighbours;
    struct counting counting;
    bool passes =
        neighbours_open(worker, &request->domain, c, request->settings.oracle, &neighbours);
    for (size_t i = 0; passes && i < COUNT_OF(domains); i++) {
        struct sweep sweep = {"diagnosis",        NULL,
                              domains[i],         i ? request->share : (struct share){0},
                              .stop_early = true, .tallies = {memset(tally, 0, sizeof *tally)}};
        set_trial(&sweep, &counting, &neighbours);
        passes = engine_sweep(worker, &sweep) && !tally->faults.count &&
                 count_few(worker, &sweep, &counting) && !tally->faults.count;
    }
    const struct shape_pass lengths = lengths_of(worker, request);
    struct shape_results results = {0};
    passes =
        passes && lengths_try(worker, &neighbours, &lengths, &results) && !results.finding.count;
    neighbours_close(&neighbours);
    free(tally);
    return passes;
}

static void seek_cause(struct worker *worker, const struct request *request, struct check *check) {
    static const char *const changes[][2] = {{"overflow", "saturate"},
                                             {"overflow", "saturate-finite"},
                                             {"overflow", "format"},
                                             {"flush", "inputs"},
                                             {"flush", "tiny"}};
    for (size_t i = 0;
         i < COUNT_OF(changes) && !check->diagnosed && worker->outcome == OUTCOME_DONE; i++) {
        struct contract c = check->contract;
        struct message unused;
        if (contract_set(&c, &check->op, changes[i][0], changes[i][1], &unused) &&
            contract_changes(&c, &check->contract) && passes_under(worker, request, &c)) {
            check_set_cause(check, &c);
        }
    }
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    struct neighbours neighbours;
    struct counting counting;
    struct sweep sweep = passes_sweep_of(worker, request, NULL, check);
    /* Its results may be random, so nothing could confirm a saved run. */
    if (!worker->subject->sealed) {
        check->tally = (struct tally){0};
    }
    sweep.digests_outputs = false;
    set_trial(&sweep, &counting, &neighbours);
    check->coverage.reach = REACH_SOME;
    const bool opened = neighbours_open(worker, &request->domain, &check->contract,
                                        request->settings.oracle, &neighbours);
    check->oracle = text_word(
        "%s", tier_names[sweep.trial == counting_try ? TIER_DIRECT : neighbours.down.tier]);
    if (opened && passes_sweep(worker, &sweep, check) && count_few(worker, &sweep, &counting) &&
        neighbours_confirm(worker, &neighbours, &check->tally.faults) &&
        try_lengths(worker, request, &neighbours, check)) {
        check->tally.faults.show_alone = !worker->subject->array && request->op.random_bits;
        passes_settle(worker, check);
        if (check->tally.faults.count) {
            seek_cause(worker, request, check);
        }
    }
    neighbours_close(&neighbours);
}

const struct method stochastic_method = {
    .serves = serves,
    .plan = plan,
    .run = run,
    .cannot_explain =
        "one result shows little of a stochastic rounding: use 'everyfloat check' with --range X:X",
    .cannot_list = "a stochastic rounding has no one right result to list",
};
