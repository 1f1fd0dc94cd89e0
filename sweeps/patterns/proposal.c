#include "sweeps/patterns/proposal.h"

#include "sweeps/judge/marks.h"

const struct tested *proposal_test(struct proposal *p, const struct claim *claim) {
    struct tested *tested = p->tested;
    while (tested && !claim_equal(&tested->claim, claim)) {
        tested = tested->next;
    }
    if (tested) {
        return tested;
    }
    const size_t n = p->survey->n;
    uint8_t refuting[SLICE];
    tested = allocate(1, sizeof *tested);
    tested->claim = *claim;
    tested->is_slow = survey_test(p->survey, claim, tested->holds);
    marks_drop(memcpy(refuting, p->survey->right, n), tested->holds, n);
    tested->is_general = claim_is_model(claim) && !marks_count(refuting, n);
    tested->next = p->tested;
    p->tested = tested;
    return tested;
}

size_t choice_count(const struct choice *choice) {
    return choice->sides[0].count + choice->sides[1].count;
}

void choice_mark(const struct survey *survey, const struct choice *choice, int side,
                 uint8_t *taken) {
    const struct stretch *stretch = &choice->sides[side];
    memset(taken, 0, survey->n);
    for (size_t i = stretch->first; stretch->count && i <= stretch->last; i++) {
        taken[i] = survey->open[i] & choice->tested->holds[i] & survey->meets[choice->condition][i];
    }
}

bool proposal_is_habit(const struct proposal *p, const struct claim *claim) {
    return claim->kind == CLAIM_RATIO ||
           (claim->kind == CLAIM_CONTRACT &&
            !contract_rounds_earlier(&p->check->contract, &claim->contract));
}

bool proposal_can_afford(const struct check *check, const struct tested *tested) {
    return !tested->is_slow || check->tally.mismatches <= MAX_OF(check->tally.inputs / 16, 1 << 20);
}

struct choice choice_on_stretches(const struct survey *survey, const struct tested *tested,
                                  size_t condition, bool total) {
    return (struct choice){tested,
                           condition,
                           total,
                           {survey_stretch(survey, 0, tested->holds, condition, total),
                            survey_stretch(survey, 1, tested->holds, condition, total)}};
}
