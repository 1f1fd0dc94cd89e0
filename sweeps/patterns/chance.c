/* Tells a claim that fits from one that fits by chance. */
#include "sweeps/judge/marks.h"
#include "sweeps/patterns/proposal.h"

#include <math.h>

/* How surprising it would be, in bits, if the claim were true of these results by chance. To hit a
 * result that is far from the right one is harder than to hit its neighbour. Among the many other
 * claims, a hit for the same right result again, in the same binade, is no surprise. */
static size_t surprise(const struct proposal *p, const struct claim *claim, const uint8_t *taken) {
    const struct survey *survey = p->survey;
    const struct operation *op = &p->check->op;
    const size_t most = (size_t)MIN_OF(12, MAX_OF(op->result->width - 1, 1));
    const bool counts_repeats = proposal_is_habit(p, claim);
    const struct example *last = NULL;
    size_t bits = 0;
    for (size_t i = marks_next(taken, 0, survey->n); i < survey->n;
         i = marks_next(taken, i + 1, survey->n)) {
        const struct example *e = &survey->sample->at[i].example;
        const bool repeats = last && last->expected.bits == e->expected.bits &&
                             tally_bin(op, last->input) == tally_bin(op, e->input);
        if (counts_repeats || !repeats) {
            bits += survey->near[i]
                        ? MIN_OF(most, (size_t)bits_length(example_distance(op->result, e)))
                        : most;
        }
        last = e;
    }
    return bits;
}

/* If a claim is true in many stretches, with others between, then it is true by turns, and a
 * stretch is only as surprising as that many heads in a row. */
static size_t surprise_by_turns(const struct survey *survey, const struct choice *choice,
                                int side) {
    enum { MANY = 8 };
    if (choice->sides[side].rivals < MANY) {
        return SIZE_MAX;
    }
    size_t hits = 0;
    size_t tries = 0;
    size_t misses_since_hit = 0;
    for (size_t i = survey->side_start[side]; i < survey->side_start[side + 1]; i++) {
        if (!survey->open[i] || !survey->meets[choice->condition][i]) {
            continue;
        }
        if (choice->tested->holds[i]) {
            tries += 1 + (hits++ ? misses_since_hit : 0);
            misses_since_hit = 0;
        } else {
            misses_since_hit++;
        }
    }
    return (size_t)((double)choice->sides[side].count * log2((double)tries / (double)hits));
}

/* Whether they are all the open results of a side whose x is a zero, an Inf or a NaN. */
static bool are_all_of_a_kind(const struct survey *survey, int side, const uint8_t *taken,
                              size_t count) {
    const struct operation *op = survey->sample->op;
    for (size_t c = 0; c < survey->condition_count; c++) {
        const struct condition condition = survey->conditions[c];
        const bool is_special = condition.set == KINDS_BOTH(IS_ZERO) ||
                                condition.set == KINDS_BOTH(IS_INFINITE) ||
                                condition.set == KINDS_NAN;
        if (condition.kind != WHERE_KINDS || condition.of >= op->operands || !is_special ||
            survey_open(survey, side, survey->meets[c]) != count) {
            continue;
        }
        uint8_t outside[SLICE];
        marks_drop(memcpy(outside, taken, survey->n), survey->meets[c], survey->n);
        if (!marks_count(outside, survey->n)) {
            return true;
        }
    }
    return false;
}

/* A function that has lost its precision goes in steps, and each step is no fault of its own. A
 * clamp is, but that runs on to the end of the side. */
static bool is_plateau(const struct survey *survey, const struct choice *choice, int side) {
    const struct operation *op = survey->sample->op;
    const struct claim *claim = &choice->tested->claim;
    const struct extent guard = choice->sides[side].guard;
    const struct extent normal = kind_extent(op->source, IS_NORMAL, side);
    return survey->bench->oracle->exact.measures && claim_is_constant(claim) &&
           format_decode(op->result, claim->bits).kind == NUMBER_FINITE && op->operands == 1 &&
           (choice->condition || !choice->is_total ||
            (guard.low > normal.low && guard.high < normal.high));
}

bool choice_only_saturates(const struct survey *survey, const struct choice *choice) {
    enum { FEW = 4 };
    const struct claim *claim = &choice->tested->claim;
    const bool is_whole_story =
        choice->tested->is_general &&
        choice_count(choice) + marks_count(survey->right, survey->n) == survey->n;
    if (!claim_is_model(claim) || claim->kind == CLAIM_CONTRACT || is_whole_story) {
        return false;
    }
    uint64_t results[FEW];
    size_t distinct = 0;
    for (size_t i = 0; i < survey->n; i++) {
        const uint64_t got = survey->sample->at[i].example.got;
        const bool is_taken = survey->open[i] && choice->tested->holds[i] &&
                              survey->meets[choice->condition][i] &&
                              (extent_holds(choice->sides[0].guard, survey->x[i]) ||
                               extent_holds(choice->sides[1].guard, survey->x[i]));
        size_t known = 0;
        while (known < distinct && results[known] != got) {
            known++;
        }
        if (is_taken && known == FEW) {
            return false;
        }
        if (is_taken && known == distinct) {
            results[distinct++] = got;
        }
    }
    return true;
}

bool choice_is_convincing(const struct proposal *p, const struct choice *choice, int side) {
    enum { MUCH = 48, SOME = 12, LITTLE = 4, FEW = 4, LEAST_SHARE = 16 };
    const struct survey *survey = p->survey;
    const struct tested *tested = choice->tested;
    const size_t count = choice->sides[side].count;
    uint8_t taken[SLICE];
    choice_mark(survey, choice, side, taken);
    const size_t bits =
        MIN_OF(surprise(p, &tested->claim, taken), surprise_by_turns(survey, choice, side));
    const bool is_of_a_kind = are_all_of_a_kind(survey, side, taken, count);
    marks_drop(taken, survey->near, survey->n);
    const size_t far = marks_count(taken, survey->n);
    const size_t open = survey_open(survey, side, NULL);
    const size_t open_far = open - survey_open(survey, side, survey->near);

    const bool is_large = count * LEAST_SHARE >= p->wrong;
    const bool is_complete = count == open || (far > 0 && far == open_far) || is_of_a_kind;
    const bool is_local_model = claim_is_model(&tested->claim) && !tested->is_general;
    if (p->only_large && !is_large) {
        return is_of_a_kind && !is_local_model && p->check->op.operands == 1;
    }
    if (choice_only_saturates(survey, choice)) {
        return false;
    }
    if (is_plateau(survey, choice, side) && 2 * count < open && count < MUCH) {
        return false;
    }
    if (is_local_model) {
        return (is_complete || is_large) && bits >= SOME;
    }
    const bool fills_its_range =
        choice->is_total && count >= MUCH && !survey->bench->oracle->exact.measures;
    if ((is_complete && (bits >= LITTLE || fills_its_range)) || (far > 0 && open_far <= FEW)) {
        return true;
    }
    /* With one operand, a small stretch is still a whole range of inputs. */
    const bool stands_out = far * LEAST_SHARE > open_far || (choice->is_total && 2 * far > count);
    return bits >= MUCH && (is_large || (stands_out && p->check->op.operands == 1));
}
