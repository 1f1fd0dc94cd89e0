#include "sweeps/cause/observe.h"

#include "oracle/operation/function.h"
#include "oracle/reference/direct.h"
#include "sweeps/reference.h"

enum { PROBES = 256 };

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
        probes->at[i] = example_in(&batch, worker->ports[0].out, i);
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

void observe_failure(struct worker *worker, const struct shape_pass *pass,
                     const struct cause_search *search, struct check *check) {
    const struct operation *op = &check->op;
    const struct tally *tally = &check->tally;
    const bool mostly_wrong =
        tally->classes[CLASS_NORMAL].mismatches && 2 * tally->mismatches > tally->inputs;
    struct probes probes = {0};
    if (!op->has_reference) { /* These guesses need to know what the operation computes. */
        run_probes(worker, pass, &probes);
    }
    if (probes.count && reads_bits_as_integer(op, search->known, search->known_count) &&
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

/* Where neighbouring inputs all have different results, code that swaps elements is wrong all
 * through the sweep. The shape pass then has nothing to judge, and so cannot see the swap. */
void observe_swap(struct worker *worker, const struct shape_pass *pass, struct check *check) {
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
