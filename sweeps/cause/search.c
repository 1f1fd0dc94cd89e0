#include "sweeps/cause/search.h"

#include "oracle/reference/ulps.h"

#include <stdlib.h>

struct variant {
    struct contract contract;
    size_t changes;
};

struct variants {
    struct variant *at;
    size_t count;
};

/* Replaces the variants by their combinations with each value of one more part. */
static void combine(struct variants *variants, const struct contract_part *part,
                    const struct check *check) {
    struct variants combined = {0};
    for (size_t value = 0;; value++) {
        struct contract alone = check->contract;
        if (!contract_vary(part, &alone, &check->op, value)) {
            break;
        }
        if (check->op.has_reference && contract_flushes_inputs(&alone)) {
            continue; /* The reference has already seen them. */
        }
        const bool is_change = contract_differs(part, &check->contract, &alone);
        combined.at =
            reallocate(combined.at, (combined.count + variants->count) * sizeof *combined.at);
        for (size_t i = 0; i < variants->count; i++) {
            struct variant variant = variants->at[i];
            contract_vary(part, &variant.contract, &check->op, value);
            variant.changes += is_change;
            combined.at[combined.count++] = variant;
        }
    }
    if (combined.at) {
        free(variants->at);
        *variants = combined;
    }
}

struct cause_search cause_search_open(const struct check *check) {
    struct variants variants = {allocate(1, sizeof *variants.at), 1};
    variants.at->contract = check->contract;
    for (size_t i = 0; contract_part_at(i); i++) {
        /* Within a bound, that some other rounding also passes would show nothing. */
        if (!(check->contract.bounded && contract_part_at(i)->moves_rounding)) {
            combine(&variants, contract_part_at(i), check);
        }
    }
    struct cause_search search = {check, .candidates =
                                             allocate(variants.count, sizeof *search.candidates)};
    for (size_t changes = 1; changes <= MOST_CONTRACT_PARTS; changes++) {
        for (size_t i = 0; i < variants.count; i++) {
            if (variants.at[i].changes == changes) {
                search.candidates[search.count++] = variants.at[i].contract;
            }
        }
    }
    free(variants.at);
    cause_search_learn_tally(&search, &check->tally);
    return search;
}

void cause_search_close(struct cause_search *search) {
    free(search->candidates);
    free(search->known);
}

void cause_search_learn(struct cause_search *search, const struct example *example) {
    search->known = reallocate(search->known, (search->known_count + 1) * sizeof *search->known);
    search->known[search->known_count++] = *example;
}

void cause_search_learn_tally(struct cause_search *search, const struct tally *tally) {
    struct example examples[TALLY_EXAMPLES];
    const size_t count = tally_examples(tally, examples);
    for (size_t i = 0; i < count; i++) {
        cause_search_learn(search, &examples[i]);
    }
}

/* A cause may not hide outputs by leaving them unjudged. But which values fit an integer at all
 * depends on how they are rounded. */
bool cause_may_leave_open(const struct check *check, const struct contract *c) {
    if (format_is_float(check->op.result) || c->via || c->overflow != check->contract.overflow) {
        return false;
    }
    return c->round != check->contract.round;
}

bool cause_is_plausible(const struct check *check, const struct contract *c) {
    const struct contract *asked = &check->contract;
    const bool goes_via = contract_differs(contract_part_find("via"), asked, c) && c->via;
    if (goes_via && c->via->width < 16) {
        return false;
    }
    const bool truncates = c->round == ROUND_TOWARD_ZERO && asked->round != ROUND_TOWARD_ZERO;
    const bool is_one_habit = goes_via && (truncates || c->unfused != asked->unfused);
    return contract_changes(asked, c) <= (is_one_habit ? 2 : 1);
}

bool cause_is_plausible_for(const struct check *check, const struct contract *c,
                            const struct example *example) {
    const struct contract *asked = &check->contract;
    const bool rounds_rarely = c->round != asked->round && c->round == ROUND_ODD;
    if (!cause_is_plausible(check, c) || rounds_rarely) {
        return false;
    }
    /* Going through a narrower format can turn almost anything into 0, Inf or NaN. */
    const bool is_finite = format_decode(check->op.result, example->got).kind == NUMBER_FINITE;
    return is_finite || !contract_rounds_earlier(asked, c) ||
           (c->via && c->via->mantissa > check->op.result->mantissa && c->via->width >= 32);
}

/* Whether a contract judges, and so accounts for, any known output that the check's rejects. */
static bool explains_any(const struct cause_search *search, const struct contract *c) {
    const struct operation *op = &search->check->op;
    const struct contract *asked = &search->check->contract;
    for (size_t i = 0; i < search->known_count; i++) {
        const struct input input = search->known[i].input;
        const bool is_wrong =
            !ulps_passes(op, asked, input, direct_expected(op, asked, input), search->known[i].got);
        if (is_wrong && direct_expected(op, c, input).rule != EXPECT_OPEN) {
            return true;
        }
    }
    return false;
}

bool cause_search_fits(const struct cause_search *search, const struct contract *c) {
    const struct operation *op = &search->check->op;
    bool leaves_open = false;
    for (size_t i = 0; i < search->known_count; i++) {
        const struct example *known = &search->known[i];
        const struct expected expected = direct_expected(op, c, known->input);
        if (!ulps_passes(op, c, known->input, expected, known->got)) {
            /* What refutes one candidate is likely to refute the next, so it goes first. */
            const struct example refuting = *known;
            memmove(search->known + 1, search->known, i * sizeof *search->known);
            search->known[0] = refuting;
            return false;
        }
        leaves_open = leaves_open || expected.rule == EXPECT_OPEN;
    }
    return !leaves_open || (cause_may_leave_open(search->check, c) && explains_any(search, c));
}

const struct contract *cause_search_next(struct cause_search *search) {
    while (search->next < search->count) {
        const struct contract *candidate = &search->candidates[search->next++];
        if (cause_search_fits(search, candidate)) {
            return candidate;
        }
    }
    return NULL;
}

void cause_name(struct check *check, const struct contract *c) {
    check_set_cause(check, c);
    check->patterns = patterns_of_tally(&check->op, &check->tally,
                                        &(struct claim){CLAIM_CONTRACT, .contract = *c});
}

const char *cause_none(const struct check *check) {
    enum { NEAR_ULPS = 16 };
    const struct finding *shape = &check->findings[FINDING_SHAPE];
    const struct accuracy *accuracy = &check->tally.accuracy;
    if (shape->count && shape->shows == SHOWS_RESULT) {
        return "its result for an input depends on the array around it";
    }
    if (!accuracy->misrounded || accuracy->specials || accuracy->error >= NEAR_ULPS) {
        return "no contract gives every one of its outputs";
    }
    if (accuracy->misrounded == check->tally.mismatches) {
        return "it is not correctly rounded";
    }
    return "its error is over the bound";
}
