/* The choices that are left when no claim holds on a convincing stretch. */
#include "oracle/fast/doubles.h"
#include "oracle/reference/ulps.h"
#include "sweeps/judge/marks.h"
#include "sweeps/patterns/proposal.h"

static struct choice on_whole_sides(const struct proposal *p, const struct tested *tested,
                                    size_t condition) {
    const struct survey *survey = p->survey;
    struct choice choice = {tested, .condition = condition};
    for (int side = 0; side < 2; side++) {
        const size_t count = survey_open(survey, side, choice.tested->holds);
        choice.sides[side] =
            (struct stretch){count, survey->side_start[side], survey->side_start[side + 1] - 1,
                             .guard = extent_of_side(p->check->op.source, side)};
    }
    return choice;
}

struct choice vague_everywhere(struct proposal *p, enum claim_kind kind, size_t condition) {
    return on_whole_sides(p, proposal_test(p, &(struct claim){.kind = kind}), condition);
}

/* A constant or a ratio that gives many of the open results, though others lie among them. */
static struct choice commonest(const struct proposal *p) {
    enum { LEAST_SHARE = 3, LEAST = 16 };
    const struct survey *survey = p->survey;
    struct choice best = {0};
    size_t most = MAX_OF(LEAST, marks_count(survey->open, survey->n) / LEAST_SHARE);
    /* The list has the latest first, so of two that give as many, the plainer comes last. */
    for (const struct tested *tested = p->tested; tested; tested = tested->next) {
        const enum claim_kind kind = tested->claim.kind;
        uint8_t far[SLICE];
        marks_drop(memcpy(far, tested->holds, survey->n), survey->near, survey->n);
        const size_t count = survey_open(survey, 0, far) + survey_open(survey, 1, far);
        const bool is_plain = claim_is_constant(&tested->claim) || kind == CLAIM_NAN ||
                              kind == CLAIM_RATIO || kind == CLAIM_RETURNS;
        if (is_plain && count >= most) {
            most = count;
            best = on_whole_sides(p, tested, 0);
        }
    }
    return best;
}

/* Any model gives results that are an ulp off, so most must be far from right. */
struct choice vague_dominant(const struct proposal *p) {
    const struct survey *survey = p->survey;
    struct choice best = {0};
    size_t most = MAX_OF(marks_count(survey->open, survey->n) * 7 / 8, 64);
    for (const struct tested *tested = p->tested; tested; tested = tested->next) {
        uint8_t far[SLICE];
        marks_drop(memcpy(far, tested->holds, survey->n), survey->near, survey->n);
        const struct choice whole = on_whole_sides(p, tested, 0);
        const bool is_mostly_far =
            3 * (survey_open(survey, 0, far) + survey_open(survey, 1, far)) >= choice_count(&whole);
        if (claim_is_model(&tested->claim) && proposal_can_afford(p->check, tested) &&
            is_mostly_far && choice_count(&whole) >= most &&
            !choice_only_saturates(survey, &whole)) {
            most = choice_count(&whole);
            best = whole;
        }
    }
    return best;
}

/* The smallest set of special values of an operand that has all the open results, or 0. */
static size_t operand_condition(const struct survey *survey) {
    size_t best = 0;
    for (size_t c = 1; c < survey->condition_count; c++) {
        const size_t meeting =
            survey_open(survey, 0, survey->meets[c]) + survey_open(survey, 1, survey->meets[c]);
        if (condition_is_special_operand(survey->conditions[c]) &&
            meeting == marks_count(survey->open, survey->n) &&
            (!best || marks_count(survey->meets[c], survey->n) <
                          marks_count(survey->meets[best], survey->n))) {
            best = c;
        }
    }
    return best;
}

/* How many open results have the right sign, and are within a factor of four of the right value. */
static size_t count_of_like_size(const struct survey *survey) {
    const struct format *f = survey->sample->op->result;
    size_t count = 0;
    for (size_t i = marks_next(survey->open, 0, survey->n); i < survey->n;
         i = marks_next(survey->open, i + 1, survey->n)) {
        const struct example *e = &survey->sample->at[i].example;
        const double ratio =
            double_of(format_decode(f, e->got)) / double_of(format_decode(f, e->expected.bits));
        count += ratio >= 0.25 && ratio <= 4;
    }
    return count;
}

static struct choice inaccurate(struct proposal *p) {
    enum { LEAST_SHARE = 4, LONG_STRETCH = 32 };
    const struct survey *survey = p->survey;
    if (ulps_measured(&p->check->op, &p->check->contract)) {
        return vague_everywhere(p, CLAIM_FINITE, 0);
    }
    if (p->check->op.kind == OPERATION_COMPARE) {
        return (struct choice){0};
    }
    /* Noise is near the right result now and then, and is not to be called inaccurate. */
    const struct choice whole = vague_everywhere(p, CLAIM_NEAR, 0);
    const struct choice apart = choice_on_stretches(survey, whole.tested, 0, false);
    if (choice_count(&apart) >= LONG_STRETCH &&
        choice_count(&apart) * 8 >= choice_count(&whole) * 7) {
        return apart;
    }
    const bool are_common =
        choice_count(&whole) * LEAST_SHARE >= marks_count(survey->open, survey->n);
    const struct choice finite = vague_everywhere(p, CLAIM_FINITE, 0);
    const size_t open = marks_count(survey->open, survey->n);
    if (2 * choice_count(&whole) < open && 2 * count_of_like_size(survey) >= open) {
        return finite;
    }
    return are_common ? whole : (struct choice){0};
}

struct choice vague_best(struct proposal *p) {
    const struct survey *survey = p->survey;
    const size_t open = marks_count(survey->open, survey->n);
    const size_t on_operand = operand_condition(survey);
    struct choice close = inaccurate(p);
    if (on_operand && p->check->op.operands > 1) {
        close.condition = on_operand;
        return choice_count(&close) == open ? close : vague_everywhere(p, CLAIM_NONE, on_operand);
    }
    const struct choice common = commonest(p);
    if (choice_count(&close) || choice_count(&common)) {
        return choice_count(&common) ? common : close;
    }
    const size_t condition =
        on_operand ? on_operand : survey_telling_condition(survey, survey->open);
    return condition ? vague_everywhere(p, CLAIM_NONE, condition) : (struct choice){0};
}
