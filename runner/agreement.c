#include "runner/agreement.h"

#include "base/process.h"
#include "oracle/oracle.h"
#include "sweeps/cause/search.h"
#include "sweeps/inputs/domain.h"
#include "sweeps/inputs/readable.h"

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
    if (!memcmp(kept->expected, other->expected, kept->n * f->size) &&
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
    if (contract_changes(kept_by(check), cause) == 0) {
        return true;
    }
    struct domain domain =
        domain_make(&check->op, check->coverage.x_range, (enum density)part->density, part->seed);
    domain_set_scales(&domain, &check->coverage.scales);
    if (cause->bounded || check->op.has_reference || domain.count != part->total ||
        is_too_long(part)) {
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

/* Tests a sample, and only then every input: nearly every candidate fails on the sample. */
static bool holds_everywhere(const struct check *parts, size_t count,
                             const struct contract *cause) {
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

/* Whether every part saw the same thing, and that is more than that no contract fits. */
static bool share_an_observation(const struct check *parts, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (parts[i].observed != parts[0].observed ||
            strcmp(parts[i].summary.text, parts[0].summary.text) != 0) {
            return false;
        }
    }
    return parts[0].observed != OBSERVED_NOTHING && parts[0].observed != OBSERVED_NO_FIT;
}

/* Whether a part has a cause that holds_on may have been unable to try on the other parts. */
static bool has_untried_cause(const struct check *whole, const struct check *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (parts[i].diagnosed) {
            return whole->contract.bounded || whole->op.has_reference || whole->op.block ||
                   is_too_long(&whole->part);
        }
    }
    return false;
}

/* As one run would, it prefers a readable example to those of the tally. */
static void take_readable_example(struct check *whole, const struct check *parts, size_t count) {
    struct example *readable = allocate(count, sizeof *readable);
    size_t found = 0;
    for (const struct check *part = parts; part < parts + count; part++) {
        if (part->patterns.count && readable_has(&part->op, part->patterns.at->example.input)) {
            readable[found++] = part->patterns.at->example;
        }
    }
    patterns_take_example(&whole->op, &whole->patterns, readable, found);
    free(readable);
}

static void find_cause(struct check *whole, const struct check *parts, size_t count) {
    struct cause_search search = cause_search_open(whole);
    for (size_t i = 0; i < count; i++) {
        cause_search_learn_tally(&search, &parts[i].tally);
    }
    const struct contract *candidate = cause_search_next(&search);
    while (candidate && !whole->diagnosed && !process_interrupted()) {
        if (holds_everywhere(parts, count, candidate)) {
            cause_name(whole, candidate);
            take_readable_example(whole, parts, count);
        } else {
            candidate = cause_search_next(&search);
        }
    }
    cause_search_close(&search);
}

/* What is right for a block depends on the subject's own scale, so contracts cannot be compared
 * without it. */
static void share_a_cause(struct check *whole, const struct check *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].diagnosed || contract_changes(&parts[i].cause, &parts->cause)) {
            return;
        }
    }
    cause_name(whole, &parts->cause);
}

void agreement_diagnose(struct check *whole, const struct check *parts, size_t count) {
    omp_set_num_threads(1); /* This process may fork again, which threads would not survive. */
    if (whole->op.block) {
        share_a_cause(whole, parts, count);
    } else if (may_have_cause(parts, count)) {
        find_cause(whole, parts, count);
    }
    if (whole->diagnosed) {
        return;
    }
    if (share_an_observation(parts, count)) {
        whole->observed = parts->observed;
        whole->summary = parts->summary;
        return;
    }
    const bool untried = has_untried_cause(whole, parts, count);
    whole->observed = OBSERVED_NO_FIT;
    text_set(&whole->summary, "%s",
             untried ? "no contract was shown to hold on every part" : cause_none(whole));
}
