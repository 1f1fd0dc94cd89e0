#include "sweeps/patterns/propose.h"

#include "sweeps/judge/marks.h"
#include "sweeps/patterns/proposal.h"

#include <stdlib.h>

/* Whether a model that gives every result of the sample is likelier than a rival. A constant is the
 * plainer, unless the model is a common habit and has more than a few results. */
static bool is_general_beside(const struct proposal *p, const struct choice *model,
                              const struct choice *rival) {
    const bool is_plainer = proposal_is_habit(p, &model->tested->claim) && choice_count(model) >= 4;
    return model->tested->is_general && model->condition == 0 &&
           (is_plainer || !claim_is_constant(&rival->tested->claim));
}

/* Of two that account for as much, the one that was tried first stays, unless the other is true
 * more widely or says more. */
static bool is_better(const struct proposal *p, const struct choice *a, const struct choice *b) {
    const struct survey *survey = p->survey;
    if (choice_count(a) != choice_count(b) || !b->tested) {
        return choice_count(a) > choice_count(b);
    }
    const bool a_is_general = is_general_beside(p, a, b);
    const bool b_is_general = is_general_beside(p, b, a);
    if (a_is_general != b_is_general) {
        return a_is_general;
    }
    if (a->is_total != b->is_total) {
        return a->is_total;
    }
    if (a->condition == 0 || b->condition == 0) {
        return b->condition != 0;
    }
    return !a->is_total && a->tested == b->tested &&
           marks_count(survey->meets[a->condition], survey->n) <
               marks_count(survey->meets[b->condition], survey->n);
}

static void offer(const struct proposal *p, struct choice *best, struct choice choice) {
    if (!is_better(p, &choice, best)) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        if (choice.sides[side].count && !choice_is_convincing(p, &choice, side)) {
            choice.sides[side] = (struct stretch){0};
        }
    }
    if (is_better(p, &choice, best)) {
        *best = choice;
    }
}

/* With one operand, a range of x says most things more plainly than a condition does. */
static bool may_limit(struct condition condition, bool is_unary) {
    if (is_unary) {
        return condition.kind == WHERE_ANY ||
               (condition.kind == WHERE_CLASS && condition.of == CLASS_TIE);
    }
    return condition.kind != WHERE_CARRY;
}

/* A model must give the right results of its stretch too, or it would fit any error of an ulp. */
static void try_claim(const struct proposal *p, const struct tested *tested, struct choice *best) {
    enum { FEW_STRETCHES = 3 };
    const struct survey *survey = p->survey;
    const bool is_unary = survey->sample->op->operands == 1;
    uint8_t possible[SLICE];
    marks_keep(memcpy(possible, survey->open, survey->n), tested->holds, survey->n);
    for (size_t c = 0; c < survey->condition_count; c++) {
        uint8_t meeting[SLICE];
        marks_keep(memcpy(meeting, possible, survey->n), survey->meets[c], survey->n);
        const size_t at_most = marks_count(meeting, survey->n);
        const bool cannot_win = at_most < choice_count(best) ||
                                (at_most == choice_count(best) && c > 0 && best->is_total);
        if (at_most == 0 || cannot_win || !may_limit(survey->conditions[c], is_unary)) {
            continue;
        }
        const struct choice total = choice_on_stretches(survey, tested, c, true);
        offer(p, best, total);
        /* A few stretches where it always holds say more than one where it sometimes does. */
        const bool is_few = is_unary && c == 0 && total.sides[0].rivals <= FEW_STRETCHES &&
                            total.sides[1].rivals <= FEW_STRETCHES;
        if (is_few && best->tested == tested) {
            return;
        }
        if (!claim_is_model(&tested->claim)) {
            offer(p, best, choice_on_stretches(survey, tested, c, false));
        }
    }
}

enum { SCREENED = 48 };

/* Up to SCREENED of the open results, evenly spread, that are near the right one or else far. */
static size_t pick_screen(const struct survey *survey, bool near, struct example *screen) {
    size_t total = 0;
    for (size_t i = 0; i < survey->n; i++) {
        total += survey->open[i] && survey->near[i] == near;
    }
    size_t count = 0;
    for (size_t i = 0, seen = 0; i < survey->n; i++) {
        if (survey->open[i] && survey->near[i] == near && seen++ * SCREENED >= count * total) {
            screen[count++] = survey->sample->at[i].example;
        }
    }
    return count;
}

/* Tries on the whole sample only the claims that are true of the most in a small part of it. */
static void try_likely_claims(struct proposal *p, bool near, struct choice *best) {
    enum { MOST_TRIED = 64 };
    struct survey *survey = p->survey;
    struct example screen[SCREENED + 1];
    const size_t count = pick_screen(survey, near, screen);
    if (count == 0) {
        return;
    }
    const struct claims claims = claims_for(p->models, screen, count, &p->check->op);
    struct listed *listed = listed_make(survey->bench->oracle, screen, count);
    size_t *hits = allocate(claims.count, sizeof *hits);
    size_t with_hits[SCREENED + 2] = {0};
    for (size_t i = 0; i < claims.count; i++) {
        struct model *model = model_open(survey->bench->oracle, &claims.at[i], TIER_EXACT);
        uint8_t holds[SCREENED + 1];
        model_mark(model, survey->bench, &listed->results, listed->wrong, holds);
        hits[i] = claims.at[i].kind == CLAIM_UNWRITTEN ? count : marks_count(holds, count);
        with_hits[hits[i]]++;
        model_close(model);
    }
    size_t least = count;
    for (size_t tried = with_hits[least]; least > 1 && tried < MOST_TRIED;) {
        tried += with_hits[--least];
    }
    for (size_t i = 0; i < claims.count; i++) {
        const struct tested *tested = hits[i] >= least ? proposal_test(p, &claims.at[i]) : NULL;
        if (tested && proposal_can_afford(p->check, tested)) {
            try_claim(p, tested, best);
        }
    }
    free(hits);
    listed_free(listed);
    free(claims.at);
}

/* A constant of either sign may have just one on this side, and then says more. */
static void settle_sign(const struct survey *survey, const struct choice *choice,
                        struct rule *rule) {
    struct extent results = {0};
    for (size_t i = 0; rule->claim.kind == CLAIM_MAGNITUDE && i < survey->n; i++) {
        if (choice->tested->holds[i] && survey->meets[choice->condition][i] &&
            extent_holds(rule->guard, survey->x[i])) {
            extent_add(&results, survey->sample->at[i].example.got);
        }
    }
    if (results.any && results.low == results.high) {
        rule->claim = (struct claim){CLAIM_CONSTANT, .bits = results.low};
    }
}

static void accept(struct proposal *p, const struct choice *choice) {
    struct survey *survey = p->survey;
    uint8_t taken[2][SLICE];
    uint8_t both[SLICE];
    choice_mark(survey, choice, 0, taken[0]);
    choice_mark(survey, choice, 1, taken[1]);
    for (size_t i = 0; i < survey->n; i++) {
        both[i] = taken[0][i] | taken[1][i];
    }
    const bool is_plain = choice->is_total || choice->condition;
    const size_t also = is_plain ? 0 : survey_telling_condition(survey, both);
    for (int side = 0; side < 2 && p->count < p->room; side++) {
        const size_t first = marks_next(taken[side], 0, survey->n);
        if (first < survey->n) {
            p->chosen[p->count] = *choice;
            p->rules[p->count++] =
                (struct rule){choice->tested->claim,
                              survey->conditions[choice->condition],
                              survey->conditions[also],
                              side,
                              choice->sides[side].guard,
                              survey->x[first],
                              .is_total = choice->is_total && !choice->tested->is_slow};
            settle_sign(survey, choice, &p->rules[p->count - 1]);
            marks_drop(survey->open, taken[side], survey->n);
        }
    }
}

/* Whether only other rules' results lie between two rules that make the same claim. */
static bool are_one_fault(const struct proposal *p, size_t a, size_t b, struct extent guard) {
    const struct survey *survey = p->survey;
    const struct choice *choice = &p->chosen[a];
    if (choice->tested != p->chosen[b].tested || choice->condition != p->chosen[b].condition ||
        p->rules[a].side != p->rules[b].side || !choice->is_total || !p->chosen[b].is_total) {
        return false;
    }
    for (size_t i = 0; i < survey->n; i++) {
        const bool counts =
            survey->meets[choice->condition][i] && (survey->open[i] || survey->right[i]);
        if (counts && !choice->tested->holds[i] && extent_holds(guard, survey->x[i])) {
            return false;
        }
    }
    return true;
}

/* A small fault within a large one cuts the large one's stretch in two. This joins the pieces, and
 * puts them last, so that the small one has first pick. */
static void join_pieces(struct proposal *p) {
    for (size_t b = 1; b < p->count; b++) {
        for (size_t a = 0; a < b; a++) {
            struct rule joined = p->rules[a];
            const struct choice choice = p->chosen[a];
            extent_join(&joined.guard, p->rules[b].guard);
            if (!are_one_fault(p, a, b, joined.guard)) {
                continue;
            }
            size_t kept = 0;
            for (size_t i = 0; i < p->count; i++) {
                p->rules[kept] = p->rules[i];
                p->chosen[kept] = p->chosen[i];
                kept += i != a && i != b;
            }
            p->rules[kept] = joined;
            p->chosen[kept] = choice;
            p->count = kept + 1;
            b = 0;
        }
    }
}

/* Adds the best rules one by one. If `first` is not 0, one for that condition comes before them. */
static void cover(struct proposal *p, size_t first) {
    enum { FOR_THE_VAGUE = 4 };
    struct survey *survey = p->survey;
    p->count = 0;
    marks_drop(memset(survey->open, 1, survey->n), survey->right, survey->n);
    if (first) {
        const struct choice choice = vague_everywhere(p, CLAIM_NONE, first);
        accept(p, &choice);
    }
    while (p->count < p->room && marks_count(survey->open, survey->n)) {
        struct choice choice = {0};
        if (p->count + FOR_THE_VAGUE < p->room) {
            try_likely_claims(p, false, &choice);
            try_likely_claims(p, true, &choice);
            const struct choice model = vague_dominant(p);
            choice = choice_count(&model) > 2 * choice_count(&choice) ? model : choice;
        }
        choice = choice_count(&choice) ? choice : vague_best(p);
        if (!choice.tested || !choice_count(&choice)) {
            break;
        }
        accept(p, &choice);
    }
    join_pieces(p);
}

/* Some special values of an operand at which no rule gives every result, or WHERE_ANY. */
static struct condition unexplained_special(const struct proposal *p) {
    const struct operation *op = &p->check->op;
    for (const struct rule *rule = p->rules; rule < p->rules + p->count; rule++) {
        if (rule->claim.kind == CLAIM_NONE && condition_is_special_operand(rule->where)) {
            return rule->where;
        }
        for (enum value_kind kind = 0; !rule->is_total && op->operands > 1 && kind < VALUE_KINDS;
             kind++) {
            if (kind != IS_NORMAL &&
                extent_holds(kind_extent(op->source, kind, rule->side), rule->anchor)) {
                return (struct condition){WHERE_KINDS, operation_lead(op),
                                          KINDS_ONE(kind, rule->side)};
            }
        }
    }
    return (struct condition){0};
}

/* Code that mishandles an operand's special values may fit a different claim at each, and none at
 * some. One rule for them all is then plainer, if it saves a pattern on each side. */
static void gather_special_values(struct proposal *p) {
    enum { LEAST_SAVING = 2 };
    const struct condition known = unexplained_special(p);
    if (known.kind != WHERE_KINDS || p->count <= LEAST_SAVING) {
        return;
    }
    size_t fewest = p->count - LEAST_SAVING + 1;
    size_t best = 0;
    for (size_t c = 1; c < p->survey->condition_count; c++) {
        const struct condition wider = p->survey->conditions[c];
        if (wider.kind == WHERE_KINDS && wider.of == known.of &&
            (wider.set & known.set) == known.set && condition_is_special_operand(wider)) {
            cover(p, c);
            best = p->count < fewest ? c : best;
            fewest = MIN_OF(fewest, p->count);
        }
    }
    cover(p, best);
}

size_t propose(const struct check *check, struct bench *bench, const struct claims *models,
               const struct sample *sample, bool is_first, struct rule *rules, size_t room) {
    enum { MANY_RULES = 9 };
    struct proposal p = {check, models, survey_make(bench, sample),
                         .room = MIN_OF(room, MOST_PATTERNS), .rules = rules};
    p.wrong = marks_count(p.survey->open, p.survey->n);
    cover(&p, 0);
    gather_special_values(&p);
    if (p.count > MANY_RULES) { /* Then the small ones are likely to be scraps of one fault. */
        p.only_large = true;
        cover(&p, 0);
    }
    if (!is_first && marks_count(p.survey->open, p.survey->n)) {
        p.count = 0; /* More rules would only chip at what is left. */
    }
    while (p.tested) {
        struct tested *next = p.tested->next;
        free(p.tested);
        p.tested = next;
    }
    survey_free(p.survey);
    return p.count;
}
