#include "sweeps/agreement.h"

#include "oracle/oracle.h"
#include "oracle/ulps.h"
#include "sweeps/causes.h"
#include "sweeps/domain.h"

#include <omp.h>
#include <stdlib.h>

/* Comparing two contracts takes about two seconds for each 2^31 inputs. */
enum { BLOCK = 4096, LONGEST_BITS = 34 };

/* Whether every result that `kept` accepts is one that `other` does. */
static bool implies(const struct block *kept, const struct block *other) {
    const struct format *f = kept->op.result;
    if (!memcmp(kept->right, other->right, kept->n * f->size) &&
        !memcmp(kept->rules, other->rules, kept->n)) {
        return true;
    }
    for (size_t i = 0; i < kept->n; i++) {
        const struct want a = block_want(kept, i);
        const struct want b = block_want(other, i);
        const bool narrower = a.rule == WANT_BITS || a.rule == b.rule ||
                              (a.rule == WANT_QUIET_NAN && b.rule == WANT_NAN);
        if (!narrower || !want_accepts(f, b, a.bits)) {
            return false;
        }
    }
    return true;
}

static bool holds_on(const struct check *check, const struct contract *cause) {
    const struct contract *kept = check->diagnosed ? &check->cause : &check->contract;
    const struct part *part = &check->part;
    if (check_mismatches(check) && !check->diagnosed) {
        return false;
    }
    if (causes_changes(kept, cause) == 0) {
        return true;
    }
    const struct domain domain =
        domain_make(&check->op, part->span, (enum density)part->density, part->seed);
    struct oracle oracles[] = {oracle_open(&check->op, kept, TIER_EXACT),
                               oracle_open(&check->op, cause, TIER_EXACT)};
    struct block blocks[] = {block_make(&check->op, BLOCK), block_make(&check->op, BLOCK)};
    struct message error;
    bool holds = !cause->bounded && domain.count == part->total && part->count >> LONGEST_BITS == 0;
    for (uint64_t at = 0; holds && at < part->count; at += BLOCK) {
        for (size_t k = 0; k < 2; k++) {
            domain_fill(&domain, (struct range){part->first + at, MIN_OF(BLOCK, part->count - at)},
                        &blocks[k]);
            oracle_answer(&oracles[k], &blocks[k]);
            holds = holds && (at / BLOCK % 4096 || oracle_audit(&oracles[k], &blocks[k], &error));
        }
        holds = holds && implies(&blocks[0], &blocks[1]);
    }
    for (size_t k = 0; k < 2; k++) {
        block_free(&blocks[k]);
        oracle_close(&oracles[k]);
    }
    return holds;
}

static bool holds_everywhere(const struct check *whole, const struct check *parts, size_t count,
                             const struct contract *cause) {
    struct example examples[TALLY_EXAMPLES];
    bool holds = true;
    for (size_t i = 0, n = tally_examples(&whole->tally, examples); holds && i < n; i++) {
        holds = ulps_passes(&whole->op, cause, examples[i].input,
                            direct_want(&whole->op, cause, examples[i].input), examples[i].got);
    }
    for (size_t i = 0; holds && i < count; i++) {
        holds = holds_on(&parts[i], cause);
    }
    return holds;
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
    for (size_t i = 0; i < candidate_count && !whole->diagnosed; i++) {
        whole->cause = candidates[i];
        whole->diagnosed = holds_everywhere(whole, parts, count, &candidates[i]);
    }
    free(candidates);
    if (whole->diagnosed) {
        whole->summary = causes_describe(&whole->contract, &whole->cause);
    } else if (one_voice && !strstr(parts->summary.text, causes_none(parts))) {
        whole->summary = parts->summary;
    } else {
        text_set(&whole->summary, "no single cause: %s",
                 untried ? "none was shown to hold on every part" : causes_none(whole));
    }
}
