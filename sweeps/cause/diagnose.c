#include "sweeps/cause/diagnose.h"

#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/observe.h"
#include "sweeps/engine.h"
#include "sweeps/patterns/describe.h"
#include "sweeps/reference.h"

#include <stdlib.h>

struct diagnosis {
    struct worker *worker;
    const struct shape_pass *pass;
    struct share share; /* Of the domain, that a cause must hold on. */
    struct cause_search search;
};

/* Whether a domain passes, with no more than so many inputs unjudged. */
static bool passes(struct diagnosis *d, const struct oracle *oracle, const struct domain *domain,
                   uint64_t most_unjudged) {
    struct tally tally = {0};
    const struct sweep sweep = {"diagnosis",
                                oracle,
                                domain,
                                d->share,
                                .one_thread = domain->shuffled,
                                .stop_early = true,
                                .tallies = {&tally}};
    const bool ran = engine_sweep(d->worker, &sweep);
    cause_search_learn_tally(&d->search, &tally);
    return ran && !tally.mismatches && tally.unjudged <= most_unjudged;
}

static bool open_oracle(const struct diagnosis *d, const struct domain *domain,
                        const struct contract *c, struct oracle *oracle) {
    const bool direct = d->pass->oracle->tier == TIER_DIRECT;
    return engine_oracle(d->worker, domain, c, direct ? ORACLE_DIRECT : ORACLE_AUTO, oracle);
}

/* These refute most wrong candidates at a fraction of the cost. They take in the whole range, so
 * they are not for a shard. */
static bool holds_on_samples(struct diagnosis *d, const struct contract *c) {
    if (d->share.count > 1) {
        return true;
    }
    const struct domain quick = domain_thinned(d->pass->domain, DENSITY_QUICK);
    const struct domain shuffled = domain_shuffled(d->pass->domain);
    struct oracle oracle;
    bool held = open_oracle(d, &quick, c, &oracle) && passes(d, &oracle, &shuffled, UINT64_MAX);
    if (held && quick.count != d->pass->domain->count) {
        held = passes(d, &oracle, &quick, UINT64_MAX);
    }
    oracle_close(&oracle);
    return held;
}

/* Whether the whole check passes, with as much of it judged as before. */
static bool holds(struct diagnosis *d, const struct contract *c) {
    if (!holds_on_samples(d, c)) {
        return false;
    }
    const struct check *check = d->search.check;
    const struct domain *domain = d->pass->domain;
    /* A flush makes more zeros, and each counts as unjudged if its sign is. */
    const bool frees_more_signs =
        (c->ignore & IGNORE_ZERO_SIGN) && c->flush != check->contract.flush;
    const uint64_t most_unjudged =
        cause_may_leave_open(check, c) || frees_more_signs ? UINT64_MAX : check->tally.unjudged;
    struct oracle oracle;
    bool held = open_oracle(d, domain, c, &oracle) && passes(d, &oracle, domain, most_unjudged);
    if (held && d->worker->subject->array) {
        const struct shape_pass again = {&oracle, domain, .clean = true,
                                         .longest = d->pass->longest, .shapes = check->shapes};
        struct shape_results shapes = {0};
        held = shape_run(d->worker, &again, &shapes) && !shapes.finding.count;
        if (shapes.finding.shows == SHOWS_RESULT) {
            cause_search_learn(&d->search, &shapes.finding.example);
        }
    }
    oracle_close(&oracle);
    return held;
}

/* The first of the remaining candidates under which the whole check passes, or NULL. */
static const struct contract *find_contract(struct diagnosis *d) {
    while (d->worker->outcome == OUTCOME_DONE) {
        const struct contract *candidate = cause_search_next(&d->search);
        if (!candidate || holds(d, candidate)) {
            return candidate;
        }
    }
    return NULL;
}

/* A subject whose results change from call to call keeps no contract, and has no other pattern. */
static void explain_failure(struct diagnosis *d, const struct rerun *rerun,
                            const struct call_set *wrong_calls, struct check *check) {
    struct claim claim = {.kind = CLAIM_NONE};
    if (!describe_sample(rerun, wrong_calls, &claim)) {
        return;
    }
    finder_teach(rerun->finder, &d->search);
    const struct contract *cause = claim.kind == CLAIM_NONE ? find_contract(d) : NULL;
    if (cause) {
        cause_name(check, cause);
        finder_settle_cause(rerun->finder);
    } else if (claim.kind != CLAIM_NONE) {
        finder_settle_all(rerun->finder, &claim);
    } else if (d->worker->outcome == OUTCOME_DONE) {
        describe_all(rerun, wrong_calls);
    }
    if (!cause && d->worker->outcome == OUTCOME_DONE) {
        observe_failure(d->worker, d->pass, &d->search, check);
    }
}

bool diagnose(struct worker *worker, const struct shape_pass *pass, struct share share,
              const struct call_set *wrong_calls, struct check *check) {
    if (worker->subject->array && !check->positions.count) {
        observe_swap(worker, pass, check);
    }
    struct diagnosis d = {worker, pass, share, cause_search_open(check)};
    const struct rerun rerun = {worker,
                                finder_open(check, pass->oracle, worker->threads),
                                {"patterns", pass->oracle, pass->domain, .share = share}};
    explain_failure(&d, &rerun, wrong_calls, check);
    finder_close(rerun.finder);
    cause_search_close(&d.search);
    return worker->outcome == OUTCOME_DONE;
}
