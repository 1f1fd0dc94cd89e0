#include "runner/agreement.h"

#include "base/process.h"
#include "oracle/oracle.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/search.h"
#include "sweeps/inputs/domain.h"

#include <omp.h>
#include <stdlib.h>

/* Comparing two contracts takes about two seconds for each 2^31 inputs. */
enum { BATCH_SIZE = 4096, LONGEST_BITS = 34, SAMPLE_BATCHES = 16 };

/* Whether every result that `kept` accepts is one that `other` does. */
static bool implies(const struct batch *kept, const struct batch *other) {
    const struct format *f = kept->op.result;
    if (!memcmp(kept->right, other->right, kept->n * f->size) &&
        !memcmp(kept->rules, other->rules, kept->n)) {
        return true;
    }
    for (size_t i = 0; i < kept->n; i++) {
        const struct expected a = batch_expected(kept, i);
        const struct expected b = batch_expected(other, i);
        const bool narrower = a.rule == EXPECT_BITS || a.rule == b.rule ||
                              (a.rule == EXPECT_QUIET_NAN && b.rule == EXPECT_NAN);
        if (!narrower || !expected_accepts(f, b, a.bits)) {
            return false;
        }
    }
    return true;
}

/* The contract that a part is known to keep. */
static const struct contract *kept_by(const struct check *part) {
    return part->diagnosed ? &part->cause : &part->contract;
}

/* Compares the two contracts on every `stride`th batch of a part. */
static bool holds_on(const struct check *check, const struct contract *cause, uint64_t stride) {
    const struct part *part = &check->part;
    if (contract_changes(kept_by(check), cause) == 0) {
        return true;
    }
    const struct domain domain =
        domain_make(&check->op, part->x_range, (enum density)part->density, part->seed);
    struct oracle oracles[] = {oracle_open(&check->op, kept_by(check), TIER_EXACT),
                               oracle_open(&check->op, cause, TIER_EXACT)};
    struct batch batches[] = {batch_make(&check->op, BATCH_SIZE),
                              batch_make(&check->op, BATCH_SIZE)};
    struct message error;
    bool holds = !cause->bounded && domain.count == part->total && part->count >> LONGEST_BITS == 0;
    for (uint64_t at = 0; holds && at < part->count; at += stride * BATCH_SIZE) {
        const struct range range = {part->first + at, MIN_OF(BATCH_SIZE, part->count - at)};
        for (size_t k = 0; k < 2; k++) {
            domain_fill(&domain, range, &batches[k]);
            oracle_answer(&oracles[k], &batches[k]);
        }
        holds = implies(&batches[0], &batches[1]) && !process_interrupted();
        const bool audited = stride == 1 && at / BATCH_SIZE % 4096 == 0;
        for (size_t k = 0; holds && audited && k < 2; k++) {
            holds = oracle_audit(&oracles[k], &batches[k], &error);
        }
    }
    for (size_t k = 0; k < 2; k++) {
        batch_free(&batches[k]);
        oracle_close(&oracles[k]);
    }
    return holds;
}

/* The cheap tests go first, since nearly every candidate fails one of them. */
static bool holds_everywhere(const struct check *whole, const struct check *parts, size_t count,
                             const struct contract *cause) {
    struct example examples[TALLY_EXAMPLES];
    bool holds = true;
    for (const struct check *part = parts; part < parts + count; part++) {
        for (size_t i = 0, n = tally_examples(&part->tally, examples); holds && i < n; i++) {
            const struct expected expected = direct_expected(&whole->op, cause, examples[i].input);
            holds = ulps_passes(&whole->op, cause, examples[i].input, expected, examples[i].got);
        }
    }
    for (size_t i = 0; holds && i < count; i++) {
        holds = holds_on(&parts[i], cause, parts[i].part.count / BATCH_SIZE / SAMPLE_BATCHES + 2);
    }
    for (size_t i = 0; holds && i < count; i++) {
        holds = holds_on(&parts[i], cause, 1);
    }
    return holds;
}

/* No contract gives the outputs of a part that has failed without one. */
static bool may_have_cause(const struct check *parts, size_t count) {
    for (const struct check *part = parts; part < parts + count; part++) {
        const uint64_t own = check_mismatches(part) - part->findings[FINDING_ORDER].count;
        if (own && !part->diagnosed) {
            return false;
        }
    }
    return true;
}

void agreement_diagnose(struct check *whole, const struct check *parts, size_t count) {
    omp_set_num_threads(1); /* This process may fork again, which threads would not survive. */
    bool one_voice = true;
    bool untried = false;
    for (const struct check *part = parts; part < parts + count; part++) {
        one_voice =
            one_voice && !part->diagnosed && !strcmp(part->summary.text, parts->summary.text);
        untried = untried || (part->diagnosed &&
                              (whole->contract.bounded || whole->part.count >> LONGEST_BITS));
    }
    size_t candidate_count = 0;
    struct contract *candidates = causes_list(&whole->op, &whole->contract, &candidate_count);
    const size_t worth_trying = may_have_cause(parts, count) ? candidate_count : 0;
    for (size_t i = 0; i < worth_trying && !whole->diagnosed && !process_interrupted(); i++) {
        whole->cause = candidates[i];
        whole->diagnosed = holds_everywhere(whole, parts, count, &candidates[i]);
    }
    free(candidates);
    if (whole->diagnosed) {
        whole->summary = contract_describe(&whole->contract, &whole->cause);
    } else if (one_voice && !strstr(parts->summary.text, cause_none(parts))) {
        whole->summary = parts->summary;
    } else {
        text_set(&whole->summary, "no single cause: %s",
                 untried ? "none was shown to hold on every part" : cause_none(whole));
    }
}
