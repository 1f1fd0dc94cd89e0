#include "sweeps/blocks/block_diagnose.h"

#include "results/block_patterns.h"
#include "sweeps/blocks/block_judge.h"

#include <stdlib.h>

struct diagnosis {
    struct worker *worker;
    const struct sweep *swept;
    struct check *check;
    struct tally asked; /* Of a sample, under the check's own rule. */
    struct tally other;
};

/* The tally is that of a domain under another rule. */
static bool sweep_under(struct diagnosis *d, const struct block_rule *rule, struct sweep sweep,
                        struct tally *tally) {
    struct oracle oracle = *d->swept->oracle;
    oracle.blocks.rule = *rule;
    oracle.audits = false;
    sweep.oracle = &oracle;
    sweep.tallies[HOST_OWN] = memset(tally, 0, sizeof *tally);
    return engine_sweep(d->worker, &sweep);
}

static bool is_held_anywhere(const struct block_tally *tally, enum fact fact) {
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS; region++) {
            const struct block_fault *fault = &tally->at[symptom][region];
            if (fault->count && !(fault->refuted >> fact & 1)) {
                return true;
            }
        }
    }
    return false;
}

/* A rule that gives a few wrong results, but would spoil more of the right ones, is not what the
 * subject does. */
static void drop_where_no_better(struct diagnosis *d, enum fact fact, bool of_elements) {
    for (enum region region = 0; region < REGIONS; region++) {
        const uint64_t wrong = block_tally_count(&d->other.blocks, of_elements, region);
        const bool is_no_better =
            wrong && wrong >= block_tally_count(&d->asked.blocks, of_elements, region);
        for (enum symptom symptom = 0; is_no_better && symptom < SYMPTOMS; symptom++) {
            d->check->tally.blocks.at[symptom][region].refuted |= bits_one((int)fact);
        }
    }
}

static bool vet_facts(struct diagnosis *d) {
    const struct block_facts *facts = d->swept->facts;
    const struct domain domain = domain_thinned(d->swept->domain, DENSITY_TOUCH);
    const struct sweep sample = {"diagnosis", .domain = &domain};
    if (!sweep_under(d, &d->swept->oracle->blocks.rule, sample, &d->asked)) {
        return false;
    }
    for (enum fact fact = 0; fact < FACTS; fact++) {
        const bool is_held = is_held_anywhere(&d->check->tally.blocks, fact);
        const bool is_packing = facts->rules[fact].moves_lanes;
        if (!((facts->of_scales | facts->of_elements) >> fact & 1) || !(is_held || is_packing)) {
            continue;
        }
        if (!sweep_under(d, &facts->rules[fact], sample, &d->other)) {
            return false;
        }
        drop_where_no_better(d, fact, facts->of_elements >> fact & 1);
        if (is_packing && d->other.mismatches && d->other.mismatches < d->asked.mismatches / 2) {
            text_set(check_note(d->check),
                     "it may need --packing %s, which leaves %s of the %s faults in a sample",
                     fact_rows[fact].name, text_count(d->other.mismatches).text,
                     text_count(d->asked.mismatches).text);
        }
    }
    return true;
}

static void try_alone(struct diagnosis *d, enum symptom symptom, struct block_example *example,
                      struct blocks *blocks) {
    const struct operation *op = &d->check->op;
    const uint32_t elements[] = {op->narrows ? example->maximum : example->x, example->x};
    struct block_results results;
    struct message error;
    blocks_set_one(op, elements, op->narrows && symptom >= FIRST_OF_ELEMENTS ? 2 : 1,
                   example->scale, blocks);
    blocks->global = example->global;
    memset(&d->other, 0, sizeof d->other);
    if (block_call(d->worker, 0, HOST_OWN, blocks, &results) &&
        blocks_judge(&(struct block_judge){.oracle = &d->swept->oracle->blocks}, blocks, &results,
                     &d->other, &error)) {
        for (enum region region = 0; region < REGIONS; region++) {
            example->shows_alone =
                example->shows_alone ||
                block_tally_count(&d->other.blocks, symptom >= FIRST_OF_ELEMENTS, region);
        }
    }
}

static void try_examples(void *context) {
    struct diagnosis *d = context;
    struct blocks blocks = blocks_make(&d->check->op, 1);
    text_set(&d->worker->status->doing, "on a block that has only one of its examples");
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS && d->worker->outcome == OUTCOME_DONE;
             region++) {
            struct block_fault *fault = &d->check->tally.blocks.at[symptom][region];
            if (fault->count) {
                try_alone(d, symptom, &fault->example, &blocks);
            }
        }
    }
    blocks_free(&blocks);
}

static void seek_cause(struct diagnosis *d) {
    struct check *check = d->check;
    struct contract c = check->contract;
    if (check_mismatches(check) != check->tally.mismatches ||
        !block_likely_cause(&check->tally.blocks, &check->op, &c)) {
        return;
    }
    const struct block_rule rule = block_rule_make(&d->swept->oracle->blocks, &c);
    const struct sweep again = {"diagnosis", .domain = d->swept->domain, .share = d->swept->share,
                                .stop_early = true};
    if (sweep_under(d, &rule, again, &d->other) && !d->other.mismatches) {
        check_set_cause(check, &c);
    }
}

void block_diagnose(struct worker *worker, const struct sweep *swept, struct check *check) {
    struct diagnosis *d = allocate(1, sizeof *d);
    *d = (struct diagnosis){worker, swept, .check = check};
    if (vet_facts(d) && worker_apart(worker, try_examples, d)) {
        seek_cause(d);
    }
    if (worker->outcome == OUTCOME_DONE && !check->diagnosed) {
        check->observed = OBSERVED_NO_FIT;
        text_set(&check->summary, "no contract gives every one of its outputs");
    }
    free(d);
}
