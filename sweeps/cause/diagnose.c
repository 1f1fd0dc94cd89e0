#include "sweeps/cause/diagnose.h"

#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/causes.h"
#include "sweeps/engine.h"

#include <stdlib.h>

enum { PROBES = 256 };

/* Outputs that the subject is known to give. Each refuted candidate adds its counterexamples. */
struct evidence {
    struct example *at;
    size_t count;
    struct share share; /* Of the domain, that a cause must hold on. */
};

static void add_evidence(struct evidence *evidence, const struct tally *tally) {
    evidence->count += tally_examples(tally, evidence->at + evidence->count);
}

/* A cause may not hide outputs by leaving them unjudged. But which values fit an integer at all
 * depends on how they are rounded. */
static bool may_leave_open(const struct check *check, const struct contract *c) {
    if (format_is_float(check->op.result)) {
        return c->nan == NAN_OPEN;
    }
    if (c->via || c->overflow != check->contract.overflow) {
        return false;
    }
    return c->nan == NAN_OPEN || c->round != check->contract.round;
}

static bool fits(const struct check *check, const struct contract *c,
                 const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->count; i++) {
        const struct expected expected = direct_expected(&check->op, c, evidence->at[i].input);
        if ((expected.rule == EXPECT_OPEN && !may_leave_open(check, c)) ||
            !ulps_passes(&check->op, c, evidence->at[i].input, expected, evidence->at[i].got)) {
            return false;
        }
    }
    return true;
}

/* Whether a domain passes, with no more than so many inputs unjudged. */
static bool passes(struct worker *worker, const struct oracle *oracle, const struct domain *domain,
                   uint64_t most_unjudged, struct evidence *evidence) {
    struct tally tally = {0};
    const struct sweep sweep = {"diagnosis",
                                oracle,
                                domain,
                                evidence->share,
                                .one_thread = domain->shuffled,
                                .stop_early = true,
                                .tallies = {&tally}};
    const bool ran = engine_sweep(worker, &sweep);
    add_evidence(evidence, &tally);
    return ran && !tally.mismatches && tally.unjudged <= most_unjudged;
}

static bool open_oracle(struct worker *worker, const struct shape_pass *pass,
                        const struct domain *domain, const struct contract *c,
                        struct oracle *oracle) {
    return engine_oracle(worker, domain, c,
                         pass->oracle->tier == TIER_DIRECT ? ORACLE_DIRECT : ORACLE_AUTO, oracle);
}

/* These refute most wrong candidates at a fraction of the cost. They take in the whole range, so
 * they are not for a shard. */
static bool holds_on_samples(struct worker *worker, const struct shape_pass *pass,
                             const struct contract *c, struct evidence *evidence) {
    if (evidence->share.count > 1) {
        return true;
    }
    const struct domain quick = domain_thinned(pass->domain, DENSITY_QUICK);
    const struct domain shuffled = domain_shuffled(pass->domain);
    struct oracle oracle;
    bool held = open_oracle(worker, pass, &quick, c, &oracle) &&
                passes(worker, &oracle, &shuffled, UINT64_MAX, evidence);
    if (held && quick.count != pass->domain->count) {
        held = passes(worker, &oracle, &quick, UINT64_MAX, evidence);
    }
    oracle_close(&oracle);
    return held;
}

/* Whether the whole check passes, with as much of it judged as before. */
static bool holds(struct worker *worker, const struct shape_pass *pass, const struct check *check,
                  const struct contract *c, struct evidence *evidence) {
    if (!holds_on_samples(worker, pass, c, evidence)) {
        return false;
    }
    const uint64_t most_unjudged = may_leave_open(check, c) ? UINT64_MAX : check->tally.unjudged;
    struct oracle oracle;
    struct shape_results shapes = {0};
    bool held = open_oracle(worker, pass, pass->domain, c, &oracle) &&
                passes(worker, &oracle, pass->domain, most_unjudged, evidence);
    if (held && worker->subject->array) {
        held = shape_run(worker, &(struct shape_pass){&oracle, pass->domain, true, pass->longest},
                         &shapes) &&
               !shapes.finding.count;
    }
    oracle_close(&oracle);
    return held;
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
        batch.n += class_of(op, input) == CLASS_NORMAL;
    }
    oracle_answer(pass->oracle, &batch);
    text_set(&worker->status->doing, "on a sample of normal inputs");
    probes->count = batch.n && worker_call_apart(worker, HOST_OWN, &batch) ? batch.n : 0;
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
        op->function->whole) {
        return false;
    }
    struct operation integer = *op;
    integer.source = format_find("u16");
    size_t telling = 0; /* An Inf is what many faults give. */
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
        telling += format_decode(op->result, e->got).kind <= NUMBER_FINITE;
    }
    return telling >= EXAMPLES_KEPT;
}

/* Any code, however badly it rounds, mostly gives the larger of two right results the larger
 * output, or mostly the smaller. A constant never does, and bits from the wrong register do half
 * the time. */
static bool tracks_input(const struct format *f, const struct probes *probes) {
    const uint64_t magnitude = format_sign(f) - 1;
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

/* Finds the first of the candidates under which the whole check passes. */
static bool search(struct worker *worker, const struct shape_pass *pass, const struct check *check,
                   const struct contract *candidates, size_t count, struct evidence *evidence,
                   struct contract *found) {
    for (size_t i = 0; i < count && worker->outcome == OUTCOME_DONE; i++) {
        if (fits(check, &candidates[i], evidence) &&
            holds(worker, pass, check, &candidates[i], evidence)) {
            *found = candidates[i];
            return true;
        }
    }
    return false;
}

/* Code that rounds the wrong way often has no case for NaN either. The two are not one cause, but
 * it helps to know the first. Overwrites the candidates. */
static bool search_numbers(struct worker *worker, const struct shape_pass *pass,
                           const struct check *check, struct contract *candidates, size_t count,
                           struct evidence *evidence, struct contract *found) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* A format with no Inf would turn numbers into NaNs, and so leave them unjudged too. */
        const struct contract c = candidates[i];
        if (c.nan == check->contract.nan && (!c.via || c.via->has_infinity)) {
            candidates[kept] = c;
            candidates[kept++].nan = NAN_OPEN;
        }
    }
    const uint64_t wrong_nans = check->tally.classes[CLASS_NAN].mismatches;
    const bool mixed = wrong_nans > 0 && check->tally.mismatches > wrong_nans;
    return mixed && search(worker, pass, check, candidates, kept, evidence, found);
}

static void observe(struct worker *worker, const struct shape_pass *pass, struct check *check,
                    const struct evidence *evidence) {
    const struct tally *tally = &check->tally;
    text_set(&check->summary, "no single cause: ");
    struct probes probes;
    run_probes(worker, pass, &probes);
    if (reads_bits_as_integer(&check->op, evidence->at, evidence->count) &&
        reads_bits_as_integer(&check->op, probes.at, probes.count)) {
        text_add(&check->summary,
                 "it takes the bits of x for an integer. x holds the bits of the %s unless "
                 "--type %s=TYPE names its type",
                 check->op.source->name, check->op.source->name);
    } else if (!check->findings[FINDING_SHAPE].count && tally->classes[CLASS_NORMAL].mismatches &&
               2 * tally->mismatches > tally->inputs && !tracks_input(check->op.result, &probes)) {
        text_add(&check->summary,
                 "the output does not track the input at all. That is how an ABI mismatch looks: "
                 "check that the declaration and the compiled code agree on the types");
    } else {
        text_add(&check->summary, "%s", causes_none(check));
    }
}

bool diagnose(struct worker *worker, const struct shape_pass *pass, struct share share,
              struct check *check) {
    size_t count = 0;
    struct contract *candidates = causes_list(&check->op, &check->contract, &count);
    struct evidence evidence = {allocate((6 * count + 1) * TALLY_EXAMPLES, sizeof *evidence.at), 0,
                                share};
    add_evidence(&evidence, &check->tally);
    struct contract found;
    if (search(worker, pass, check, candidates, count, &evidence, &found)) {
        check->diagnosed = true;
        check->cause = found;
        check->summary = causes_describe(&check->contract, &found);
    } else if (search_numbers(worker, pass, check, candidates, count, &evidence, &found)) {
        found.nan = check->contract.nan;
        text_set(&check->summary, "no single cause: it mishandles %s, and on all the others %s",
                 check->op.kind == OPERATION_CONVERT ? "NaN inputs" : "inputs that should give NaN",
                 causes_describe(&check->contract, &found).text);
    } else if (worker->outcome == OUTCOME_DONE) {
        observe(worker, pass, check, &evidence);
    }
    free(evidence.at);
    free(candidates);
    return worker->outcome == OUTCOME_DONE;
}
