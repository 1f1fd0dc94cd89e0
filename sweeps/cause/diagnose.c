#include "sweeps/cause/diagnose.h"

#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/search.h"
#include "sweeps/engine.h"
#include "sweeps/patterns/describe.h"
#include "sweeps/reference.h"

#include <stdlib.h>

enum { PROBES = 256 };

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

/* The subject's results for some ordinary inputs, on which a guess at its fault is tested. */
struct probes {
    size_t count;
    struct example at[PROBES];
};

static void run_probes(struct worker *worker, const struct shape_pass *pass,
                       struct probes *probes) {
    const struct operation *op = &pass->domain->op;
    const struct domain quick = domain_thinned(pass->domain, DENSITY_QUICK);
    struct batch batch = batch_make(op, PROBES);
    for (uint64_t draw = 0; batch.n < PROBES && draw < (uint64_t)64 * PROBES; draw++) {
        const struct input input = domain_at(&quick, bits_random(quick.seed, draw) % quick.count);
        batch_set_input(&batch, batch.n, input);
        if (op->has_reference || class_of(op, input) == CLASS_NORMAL) {
            batch.n++;
        }
    }
    text_set(&worker->status->doing, "on a sample of normal inputs");
    const bool referred = reference_fill_apart(worker, &batch);
    oracle_answer(pass->oracle, &batch);
    probes->count =
        referred && batch.n && worker_call_apart(worker, HOST_OWN, &batch) ? batch.n : 0;
    for (size_t i = 0; i < probes->count; i++) {
        probes->at[i] = (struct example){batch_input(&batch, i),
                                         bits_load(worker->ports[0].out, op->result->size, i),
                                         .expected = batch_expected(&batch, i)};
    }
    batch_free(&batch);
}

/* Whether the subject takes a narrow float's bits for an integer, as `(float)x` does. */
static bool reads_bits_as_integer(const struct operation *op, const struct example *examples,
                                  size_t count) {
    if (!format_is_float(op->source) || op->source->size > 2 || op->function->steps ||
        op->function->whole || op->kind == OPERATION_SCALED) {
        return false;
    }
    struct operation integer = *op;
    integer.source = format_find("u16");
    size_t telling = 0; /* Many faults give Inf or NaN, so only finite results count. */
    for (const struct example *e = examples; e < examples + count; e++) {
        /* The integer result is either converted, or cut to size. */
        const struct number value = direct_value(&integer, &(struct contract){0}, e->input);
        const uint64_t cut =
            format_truncate(format_find("i64"), value) & bits_mask(8 * (int)op->result->size);
        const struct expected expected = direct_round(op->result, &(struct contract){0}, value);
        const bool converted =
            expected.rule != EXPECT_OPEN && expected_accepts(op->result, expected, e->got);
        const bool may_be_cut = op->operands > 1 || !format_is_float(op->result);
        if (!converted && !(may_be_cut && e->got == cut)) {
            return false;
        }
        const enum number_kind kind = format_decode(op->result, e->got).kind;
        telling += kind == NUMBER_ZERO || kind == NUMBER_FINITE;
    }
    return telling >= EXAMPLES_KEPT;
}

/* Whether the outputs rise, or fall, with the right results. They mostly do, however badly the code
 * rounds. A constant output never does, and bits from the wrong register do half the time. */
static bool tracks_input(const struct format *f, const struct probes *probes) {
    const uint64_t magnitude = format_mask(f) & ~format_sign(f);
    const struct example *const end = probes->at + probes->count;
    size_t pairs = 0;
    size_t rises = 0;
    size_t falls = 0;
    for (const struct example *a = probes->at; a < end; a++) {
        for (const struct example *b = probes->at; b < end; b++) {
            if ((a->expected.bits & magnitude) >
                (b->expected.bits & magnitude) + bits_one(f->pad + 1)) {
                pairs++;
                rises += (a->got & magnitude) > (b->got & magnitude);
                falls += (a->got & magnitude) < (b->got & magnitude);
            }
        }
    }
    size_t right = 0;
    for (const struct example *e = probes->at; e < end; e++) {
        right += (e->got & magnitude) == (e->expected.bits & magnitude);
    }
    return pairs < PROBES || 3 * MAX_OF(rises, falls) >= 2 * pairs || 4 * right >= probes->count;
}

static void observe(const struct diagnosis *d, struct check *check) {
    const struct operation *op = &check->op;
    const struct tally *tally = &check->tally;
    const bool mostly_wrong =
        tally->classes[CLASS_NORMAL].mismatches && 2 * tally->mismatches > tally->inputs;
    struct probes probes = {0};
    if (!op->has_reference) { /* These guesses need to know what the operation computes. */
        run_probes(d->worker, d->pass, &probes);
    }
    if (probes.count && reads_bits_as_integer(op, d->search.known, d->search.known_count) &&
        reads_bits_as_integer(op, probes.at, probes.count)) {
        check->observed = OBSERVED_INTEGER;
        text_set(&check->summary,
                 "it takes the bits of x for an integer. x holds the bits of the %s unless "
                 "--type %s=TYPE names its type",
                 op->source->name, op->source->name);
    } else if (mostly_wrong && !check->findings[FINDING_SHAPE].count &&
               !positions_show_in_sweep(&check->positions) && !tracks_input(op->result, &probes)) {
        check->observed = OBSERVED_UNRELATED;
        text_set(&check->summary,
                 "the output does not track the input at all. That is how an ABI mismatch looks: "
                 "check that the declaration and the compiled code agree on the types");
    } else {
        check->observed = OBSERVED_NO_FIT;
        text_set(&check->summary, "%s", cause_none(check));
    }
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
        observe(d, check);
    }
}

/* Where neighbouring inputs all have different results, code that swaps elements is wrong all
 * through the sweep. The shape pass then has nothing to judge, and so cannot see the swap. */
static void look_for_swap(struct worker *worker, const struct shape_pass *pass,
                          struct check *check) {
    enum { WIDEST = 64 };
    struct probes probes;
    run_probes(worker, pass, &probes);
    for (size_t mask = 1; probes.count == PROBES && mask < WIDEST; mask++) {
        size_t swapped = 0;
        size_t right = 0;
        for (size_t i = 0; i < PROBES; i++) {
            swapped +=
                expected_accepts(check->op.result, probes.at[i ^ mask].expected, probes.at[i].got);
            right += expected_accepts(check->op.result, probes.at[i].expected, probes.at[i].got);
        }
        if (swapped == PROBES && 2 * right < PROBES) {
            check->positions.claim = (struct claim){CLAIM_NEIGHBOUR, .bits = mask};
        }
    }
}

bool diagnose(struct worker *worker, const struct shape_pass *pass, struct share share,
              const struct call_set *wrong_calls, struct check *check) {
    if (worker->subject->array && !check->positions.count) {
        look_for_swap(worker, pass, check);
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
