#include "sweeps/patterns/survey.h"

#include "sweeps/judge/marks.h"

#include <stdlib.h>

/* Adds the condition that an operand has the value that most wrong results have, if many do. */
static void add_common_value(struct survey *survey, int k) {
    enum { TRIED = 16, LEAST = 4 };
    const struct batch *batch = &survey->listed->results.batch;
    const size_t wrong = marks_count(survey->open, survey->n);
    struct condition *best = &survey->conditions[survey->condition_count];
    size_t most = MAX_OF(LEAST - 1, wrong / 8);
    for (size_t t = 0; t < TRIED; t++) {
        const size_t i = marks_next(survey->open, survey->n * t / TRIED, survey->n);
        if (i == survey->n) {
            break;
        }
        const struct condition condition = {WHERE_VALUE, k, batch_input(batch, i).x[k]};
        uint8_t meets[SLICE];
        condition_mark(condition, survey->bench->oracle, &survey->listed->results, survey->open,
                       meets);
        marks_keep(meets, survey->open, survey->n);
        if (marks_count(meets, survey->n) > most) {
            most = marks_count(meets, survey->n);
            *best = condition;
        }
    }
    survey->condition_count += best->kind == WHERE_VALUE;
}

static void test_conditions(struct survey *survey) {
    const struct oracle *oracle = survey->bench->oracle;
    uint8_t all[SLICE];
    memset(all, 1, sizeof all);
    survey->condition_count = conditions_list(&oracle->op, survey->conditions);
    for (int k = 0; k < oracle->op.operands; k++) {
        if (k != operation_lead(&oracle->op)) {
            add_common_value(survey, k);
        }
    }
    for (size_t c = 0; c < survey->condition_count; c++) {
        condition_mark(survey->conditions[c], oracle, &survey->listed->results, all,
                       survey->meets[c]);
    }
}

struct survey *survey_make(struct bench *bench, const struct sample *sample) {
    const struct operation *op = sample->op;
    struct survey *survey = allocate(1, sizeof *survey);
    survey->sample = sample;
    survey->bench = bench;
    survey->n = survey->side_start[2] = sample->count;
    survey->listed = sample_list(sample, bench->oracle);
    for (size_t i = 0; i < sample->count; i++) {
        survey->x[i] = sample->at[i].example.input.x[operation_lead(op)];
        survey->side_start[1] += side_of_bits(op->source, survey->x[i]) == 0;
        survey->open[i] = sample->at[i].wrong;
        survey->right[i] = !sample->at[i].wrong;
    }
    if (op->kind != OPERATION_COMPARE) {
        survey_test(survey, &(struct claim){.kind = CLAIM_NEAR}, survey->near);
    }
    test_conditions(survey);
    return survey;
}

void survey_free(struct survey *survey) {
    listed_free(survey->listed);
    free(survey);
}

bool survey_test(struct survey *survey, const struct claim *claim, uint8_t *holds) {
    struct model *model = model_open(survey->bench->oracle, claim, TIER_EXACT);
    const bool is_slow = model_is_slow(model, survey->bench->oracle);
    uint8_t all[SLICE];
    memset(all, 1, sizeof all);
    model_mark(model, survey->bench, &survey->listed->results, all, holds);
    model_close(model);
    return is_slow;
}

static void offer(struct stretch *best, struct stretch stretch) {
    const size_t rivals = best->rivals + (stretch.count > 0);
    if (stretch.count > best->count) {
        *best = stretch;
    }
    best->rivals = rivals;
}

struct stretch survey_stretch(const struct survey *survey, int side, const uint8_t *holds,
                              size_t condition, bool total) {
    const struct format *f = survey->sample->op->source;
    const struct extent whole = extent_of_side(f, side);
    const uint8_t *meets = survey->meets[condition];
    const size_t end = survey->side_start[side + 1];
    struct stretch best = {0};
    struct stretch current = {.guard = whole};
    for (size_t i = survey->side_start[side]; i < end;) {
        /* Results that share their x are in a stretch together or not at all. */
        const uint64_t x = survey->x[i];
        const size_t first = i;
        size_t accounted = 0;
        bool is_refuted = false;
        for (; i < end && survey->x[i] == x; i++) {
            accounted += meets[i] & holds[i] & survey->open[i];
            is_refuted |= meets[i] & !holds[i] & (survey->open[i] | (survey->right[i] & total));
        }
        if (is_refuted) {
            current.guard.high = x - bits_one(f->pad);
            offer(&best, current);
            current = (struct stretch){.guard = {true, x + bits_one(f->pad), whole.high}};
        } else if (accounted) {
            current.first = current.count ? current.first : first;
            current.last = i - 1;
            current.count += accounted;
        }
    }
    offer(&best, current);
    return best;
}

size_t survey_open(const struct survey *survey, int side, const uint8_t *marks) {
    const size_t start = survey->side_start[side];
    const size_t n = survey->side_start[side + 1] - start;
    uint8_t open[SLICE];
    memcpy(open, survey->open + start, n);
    if (marks) {
        marks_keep(open, marks + start, n);
    }
    return marks_count(open, n);
}

/* The sample favours special values, so to be normal would seem rare. */
static bool is_commonplace(struct condition condition) {
    return condition.kind == WHERE_KINDS && condition.set == KINDS_BOTH(IS_NORMAL);
}

size_t survey_telling_condition(const struct survey *survey, const uint8_t *marks) {
    enum { LEAST_RIGHT = 8 };
    const size_t n = survey->n;
    const size_t marked = marks_count(marks, n);
    uint8_t beside[SLICE] = {0}; /* The right results whose x lie among theirs. */
    for (int side = 0; side < 2; side++) {
        const size_t end = survey->side_start[side + 1];
        const size_t first = marks_next(marks, survey->side_start[side], end);
        const uint8_t *last = memrchr(marks + first, 1, end - first);
        for (size_t i = survey->side_start[side]; last && i < end; i++) {
            beside[i] = survey->right[i] && survey->x[i] >= survey->x[first] &&
                        survey->x[i] <= survey->x[last - marks];
        }
    }
    const size_t right = marks_count(beside, n);
    size_t best = 0;
    size_t fewest = right >= LEAST_RIGHT ? right * 5 / 8 : 0;
    for (size_t c = 1; c < survey->condition_count; c++) {
        uint8_t both[SLICE];
        marks_keep(memcpy(both, marks, n), survey->meets[c], n);
        if (marks_count(both, n) < marked || is_commonplace(survey->conditions[c])) {
            continue;
        }
        marks_keep(memcpy(both, beside, n), survey->meets[c], n);
        if (marks_count(both, n) < fewest) {
            fewest = marks_count(both, n);
            best = c;
        }
    }
    return best;
}
