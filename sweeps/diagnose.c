#include "sweeps/diagnose.h"

#include "oracle/function.h"
#include "oracle/ulps.h"
#include "sweeps/causes.h"
#include "sweeps/engine.h"

#include <stdlib.h>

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
    return c->nan == NAN_OPEN ||
           (!format_is_float(check->op.result) && !c->via && c->round != check->contract.round &&
            c->overflow == check->contract.overflow);
}

static bool fits(const struct check *check, const struct contract *c,
                 const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->count; i++) {
        const struct want want = direct_want(&check->op, c, evidence->at[i].input);
        if ((want.rule == WANT_OPEN && !may_leave_open(check, c)) ||
            !ulps_passes(&check->op, c, evidence->at[i].input, want, evidence->at[i].got)) {
            return false;
        }
    }
    return true;
}

/* Whether a domain passes, with as much of it judged as the check judged. */
static bool holds_on(struct rig *rig, const struct shape_pass *pass, const struct contract *c,
                     uint64_t most_unjudged, bool with_shapes, struct evidence *evidence) {
    struct oracle oracle;
    struct tally tally = {0};
    struct finding shapes = {0};
    const struct sweep sweep = {"diagnosis",        &oracle,
                                pass->domain,       evidence->share,
                                .stop_early = true, .tallies = {&tally}};
    const struct shape_pass again = {&oracle, pass->domain, true, pass->large, NULL};
    const bool held =
        engine_oracle(rig, pass->domain, c,
                      pass->oracle->tier == TIER_DIRECT ? ORACLE_DIRECT : ORACLE_AUTO, &oracle) &&
        engine_sweep(rig, &sweep) && !tally.mismatches && tally.unjudged <= most_unjudged &&
        (!with_shapes || (shape_run(rig, &again, &shapes) && !shapes.count));
    add_evidence(evidence, &tally);
    oracle_close(&oracle);
    return held;
}

/* The boundaries go first, since they refute most wrong candidates at a fraction of the cost. */
static bool holds(struct rig *rig, const struct shape_pass *pass, const struct check *check,
                  const struct contract *c, struct evidence *evidence) {
    const struct domain quick = domain_thinned(pass->domain, DENSITY_QUICK);
    return (quick.count == pass->domain->count || evidence->share.count > 1 ||
            holds_on(rig, &(struct shape_pass){pass->oracle, &quick, true, false, NULL}, c,
                     UINT64_MAX, false, evidence)) &&
           holds_on(rig, pass, c, may_leave_open(check, c) ? UINT64_MAX : check->tally.unjudged,
                    rig->subject->array, evidence);
}

/* Whether the subject takes a narrow float's bits for an integer, as `(float)x` does. */
static bool reads_bits_as_integer(const struct operation *op, const struct evidence *evidence) {
    struct operation integer = *op;
    integer.source = format_find("u16");

    bool all = format_is_float(op->source) && op->source->size <= 2 && !op->function->steps &&
               !op->function->whole;
    size_t telling = 0; /* An Inf is what many faults give. */
    for (size_t i = 0; all && i < evidence->count; i++) {
        /* The integer result is either converted, or cut to size. */
        const struct example *e = &evidence->at[i];
        const struct number value = direct_value(&integer, &(struct contract){0}, e->input);
        telling += format_decode(op->result, e->got).kind <= NUMBER_FINITE;
        const uint64_t cut =
            format_truncate(format_find("i64"), value) & bits_mask(8 * (int)op->result->size);
        all = (e->got == cut && op->operands > 1) ||
              want_accepts(op->result, direct_round(op->result, &(struct contract){0}, value),
                           e->got);
    }
    return all && telling >= EXAMPLES_KEPT;
}

/* Any code, however badly it rounds, mostly gives the larger of two right results the larger
 * output. A constant never does, and bits from the wrong register do half the time. */
static bool tracks_input(struct rig *rig, const struct shape_pass *pass) {
    enum { PROBES = 256 };
    const struct operation *op = &pass->domain->op;
    const struct domain quick = domain_thinned(pass->domain, DENSITY_QUICK);
    struct block block = block_make(op, PROBES);
    for (uint64_t draw = 0; block.n < PROBES && draw < (uint64_t)64 * PROBES; draw++) {
        const struct input input = domain_at(&quick, bits_random(quick.seed, draw) % quick.count);
        block_set_input(&block, block.n, input);
        block.n += class_of(op, input) == CLASS_NORMAL;
    }
    oracle_answer(pass->oracle, &block);
    text_set(&rig->watch->doing, "on a sample of normal inputs");
    rig_call_block(rig, 0, HOST_OWN, &block);
    const size_t n = block.n;
    const uint64_t magnitude = format_sign(op->result) - 1;
    size_t pairs = 0;
    size_t agreed = 0;
    for (size_t i = 0; i < n * n; i++) {
        const size_t a = i / n;
        const size_t b = i % n;
        if ((block_want(&block, a).bits & magnitude) >
            (block_want(&block, b).bits & magnitude) + bits_one(op->result->pad + 1)) {
            pairs++;
            agreed += (bits_load(rig->ports[0].out, op->result->size, a) & magnitude) >
                      (bits_load(rig->ports[0].out, op->result->size, b) & magnitude);
        }
    }
    block_free(&block);
    return pairs < PROBES || 3 * agreed >= 2 * pairs;
}

/* Finds the first of the candidates under which the whole check passes. */
static bool search(struct rig *rig, const struct shape_pass *pass, const struct check *check,
                   const struct contract *candidates, size_t count, struct evidence *evidence,
                   struct contract *found) {
    for (size_t i = 0; i < count && rig->outcome == OUTCOME_DONE; i++) {
        if (fits(check, &candidates[i], evidence) &&
            holds(rig, pass, check, &candidates[i], evidence)) {
            *found = candidates[i];
            return true;
        }
    }
    return false;
}

/* Code that rounds the wrong way often has no case for NaN either. The two are not one cause, but
 * it helps to know the first. Overwrites the candidates. */
static bool search_numbers(struct rig *rig, const struct shape_pass *pass,
                           const struct check *check, struct contract *candidates, size_t count,
                           struct evidence *evidence, struct contract *found) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* A format with no Inf would turn numbers into NaNs, and so leave them unjudged too. */
        const struct contract c = candidates[i];
        if (c.nan == check->contract.nan && (!c.via || c.via->family == FAMILY_IEEE)) {
            candidates[kept] = c;
            candidates[kept++].nan = NAN_OPEN;
        }
    }
    const bool mixed = check->tally.mismatches > check->tally.classes[CLASS_NAN].mismatches;
    return mixed && search(rig, pass, check, candidates, kept, evidence, found);
}

static void observe(struct rig *rig, const struct shape_pass *pass, struct check *check,
                    const struct evidence *evidence) {
    const struct tally *tally = &check->tally;
    text_set(&check->summary, "no single cause: ");
    if (reads_bits_as_integer(&check->op, evidence)) {
        text_add(&check->summary,
                 "it takes the bits of x for an integer. x holds the bits of the %s unless "
                 "--type %s=TYPE names its type",
                 check->op.source->name, check->op.source->name);
    } else if (!check->findings[FINDING_SHAPE].count && tally->classes[CLASS_NORMAL].mismatches &&
               2 * tally->mismatches > tally->inputs && !tracks_input(rig, pass)) {
        text_add(&check->summary,
                 "the output does not track the input at all. That is how an ABI mismatch looks: "
                 "check that the declaration and the compiled code agree on the types");
    } else {
        text_add(&check->summary, "%s", causes_none(check));
    }
}

bool diagnose(struct rig *rig, const struct shape_pass *pass, struct share share,
              struct check *check) {
    size_t count = 0;
    struct contract *candidates = causes_list(&check->op, &check->contract, &count);
    struct evidence evidence = {allocate((4 * count + 1) * TALLY_EXAMPLES, sizeof *evidence.at), 0,
                                share};
    add_evidence(&evidence, &check->tally);
    struct contract found;
    if (search(rig, pass, check, candidates, count, &evidence, &found)) {
        check->diagnosed = true;
        check->cause = found;
        check->summary = causes_describe(&check->contract, &found);
    } else if (search_numbers(rig, pass, check, candidates, count, &evidence, &found)) {
        found.nan = check->contract.nan;
        text_set(&check->summary,
                 "no single cause: it mishandles NaN inputs, and on all the others %s",
                 causes_describe(&check->contract, &found).text);
    } else if (rig->outcome == OUTCOME_DONE) {
        observe(rig, pass, check, &evidence);
    }
    free(evidence.at);
    free(candidates);
    return rig->outcome == OUTCOME_DONE;
}
