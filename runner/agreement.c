#include "runner/agreement.h"

#include "base/process.h"
#include "oracle/oracle.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/causes.h"
#include "sweeps/inputs/domain.h"

#include <omp.h>
#include <stdlib.h>

enum { BATCH_SIZE = 4096, SAMPLE_BATCHES = 16, BATCHES_PER_AUDIT = 4096 };

/* Comparing two contracts takes about two seconds for each 2^31 inputs. */
static bool is_too_long(const struct part *part) {
    return part->count >= bits_one(34);
}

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

/* Whether `cause` accepts all that the part's own contract does, on every `stride`th batch. */
static bool holds_on(const struct check *check, const struct contract *cause, uint64_t stride) {
    const struct part *part = &check->part;
    if (causes_changes(kept_by(check), cause) == 0) {
        return true;
    }
    const struct domain domain =
        domain_make(&check->op, part->x_range, (enum density)part->density, part->seed);
    if (cause->bounded || domain.count != part->total || is_too_long(part)) {
        return false;
    }
    struct oracle kept_oracle = oracle_open(&check->op, kept_by(check), TIER_EXACT);
    struct oracle cause_oracle = oracle_open(&check->op, cause, TIER_EXACT);
    struct batch kept = batch_make(&check->op, BATCH_SIZE);
    struct batch other = batch_make(&check->op, BATCH_SIZE);
    bool holds = true;
    for (uint64_t at = 0; holds && at < part->count; at += stride * BATCH_SIZE) {
        const struct range range = {part->first + at, MIN_OF(BATCH_SIZE, part->count - at)};
        domain_fill(&domain, range, &kept);
        oracle_answer(&kept_oracle, &kept);
        domain_fill(&domain, range, &other);
        oracle_answer(&cause_oracle, &other);
        holds = implies(&kept, &other) && !process_interrupted();
        const bool audited = stride == 1 && at / BATCH_SIZE % BATCHES_PER_AUDIT == 0;
        if (holds && audited) {
            struct message error;
            holds = oracle_audit(&kept_oracle, &kept, &error) &&
                    oracle_audit(&cause_oracle, &other, &error);
        }
    }
    batch_free(&kept);
    batch_free(&other);
    oracle_close(&kept_oracle);
    oracle_close(&cause_oracle);
    return holds;
}

/* Whether `cause` accepts each wrong result that a part has kept as an example. */
static bool explains_examples(const struct operation *op, const struct check *part,
                              const struct contract *cause) {
    struct example examples[TALLY_EXAMPLES];
    const size_t count = tally_examples(&part->tally, examples);
    for (size_t i = 0; i < count; i++) {
        const struct expected expected = direct_expected(op, cause, examples[i].input);
        if (!ulps_passes(op, cause, examples[i].input, expected, examples[i].got)) {
            return false;
        }
    }
    return true;
}

/* Tests the examples, then a sample, and only then every input: nearly every candidate fails one of
 * the cheap tests. */
static bool holds_everywhere(const struct check *whole, const struct check *parts, size_t count,
                             const struct contract *cause) {
    for (size_t i = 0; i < count; i++) {
        if (!explains_examples(&whole->op, &parts[i], cause)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t stride = parts[i].part.count / BATCH_SIZE / SAMPLE_BATCHES + 2;
        if (!holds_on(&parts[i], cause, stride)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!holds_on(&parts[i], cause, 1)) {
            return false;
        }
    }
    return true;
}

/* If a part failed and no contract explains it, then none explains the whole. */
static bool may_have_cause(const struct check *parts, size_t count) {
    for (const struct check *part = parts; part < parts + count; part++) {
        const uint64_t own = check_mismatches(part) - part->findings[FINDING_ORDER].count;
        if (own && !part->diagnosed) {
            return false;
        }
    }
    return true;
}

/* Whether no part has a cause, and all give the same summary. */
static bool share_a_summary(const struct check *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (parts[i].diagnosed || strcmp(parts[i].summary.text, parts[0].summary.text) != 0) {
            return false;
        }
    }
    return true;
}

/* Whether a part has a cause that holds_on may have been unable to try on the other parts. */
static bool has_untried_cause(const struct check *whole, const struct check *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (parts[i].diagnosed) {
            return whole->contract.bounded || is_too_long(&whole->part);
        }
    }
    return false;
}

static void search_causes(struct check *whole, const struct check *parts, size_t count) {
    size_t candidate_count = 0;
    struct contract *candidates = causes_list(&whole->op, &whole->contract, &candidate_count);
    for (size_t i = 0; i < candidate_count && !whole->diagnosed && !process_interrupted(); i++) {
        whole->cause = candidates[i];
        whole->diagnosed = holds_everywhere(whole, parts, count, &candidates[i]);
    }
    free(candidates);
}

void agreement_diagnose(struct check *whole, const struct check *parts, size_t count) {
    omp_set_num_threads(1); /* This process may fork again, which threads would not survive. */
    if (may_have_cause(parts, count)) {
        search_causes(whole, parts, count);
    }
    if (whole->diagnosed) {
        whole->summary = causes_describe(&whole->contract, &whole->cause);
    } else if (share_a_summary(parts, count) && !strstr(parts->summary.text, causes_none(parts))) {
        whole->summary = parts->summary;
    } else if (has_untried_cause(whole, parts, count)) {
        text_set(&whole->summary, "no single cause: none was shown to hold on every part");
    } else {
        text_set(&whole->summary, "no single cause: %s", causes_none(whole));
    }
}
