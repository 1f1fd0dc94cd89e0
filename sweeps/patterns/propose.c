#include "sweeps/patterns/propose.h"

#include "oracle/reference/ulps.h"
#include "sweeps/judge/marks.h"
#include "sweeps/patterns/survey.h"

#include <math.h>
#include <stdlib.h>

/* A claim, and the results of the sample of which it is true. */
struct tested {
    struct claim claim;
    bool is_slow;
    bool is_general; /* It is a model that gives every right result too. */
    struct tested *next;
    uint8_t holds[SLICE];
};

/* A claim on a stretch of each side, one of which may be empty. */
struct choice {
    const struct tested *tested;
    size_t condition;
    bool is_total;
    struct stretch sides[2];
};

struct proposal {
    const struct check *check;
    const struct claims *models;
    struct survey *survey;
    struct tested *tested;
    size_t count;
    size_t room;
    struct rule *rules;
    struct choice chosen[MOST_PATTERNS]; /* What each rule came from. */
};

static const struct tested *test(struct proposal *p, const struct claim *claim) {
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

static size_t accounts_for(const struct choice *choice) {
    return choice->sides[0].count + choice->sides[1].count;
}

static void mark_taken(const struct survey *survey, const struct choice *choice, int side,
                       uint8_t *taken) {
    const struct stretch *stretch = &choice->sides[side];
    memset(taken, 0, survey->n);
    for (size_t i = stretch->first; stretch->count && i <= stretch->last; i++) {
        taken[i] = survey->open[i] & choice->tested->holds[i] & survey->meets[choice->condition][i];
    }
}

/* How surprising it would be, in bits, if the claim were true of these results by chance. To hit a
 * result that is far from the right one is harder than to hit its neighbour. A constant that is hit
 * again for the same right result, in the same binade, is no surprise. */
static size_t surprise(const struct survey *survey, const struct claim *claim,
                       const uint8_t *taken) {
    const struct operation *op = survey->sample->op;
    const size_t most = (size_t)MIN_OF(12, MAX_OF(op->result->width - 1, 1));
    const struct example *last = NULL;
    size_t bits = 0;
    for (size_t i = marks_next(taken, 0, survey->n); i < survey->n;
         i = marks_next(taken, i + 1, survey->n)) {
        const struct example *e = &survey->sample->at[i].example;
        const bool repeats = claim_is_constant(claim) && last &&
                             last->expected.bits == e->expected.bits &&
                             tally_bin(op, last->input) == tally_bin(op, e->input);
        if (!repeats) {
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
           (choice->condition || (guard.low > normal.low && guard.high < normal.high));
}

/* Whether a stretch is more than chance. Among many results, some few fit any claim. */
static bool is_convincing(const struct survey *survey, const struct choice *choice, int side) {
    enum { MUCH = 48, SOME = 12, LITTLE = 4, FEW = 4, LEAST_SHARE = 16 };
    const struct tested *tested = choice->tested;
    const size_t count = choice->sides[side].count;
    uint8_t taken[SLICE];
    mark_taken(survey, choice, side, taken);
    const size_t bits =
        MIN_OF(surprise(survey, &tested->claim, taken), surprise_by_turns(survey, choice, side));
    const bool is_of_a_kind = are_all_of_a_kind(survey, side, taken, count);
    marks_drop(taken, survey->near, survey->n);
    const size_t far = marks_count(taken, survey->n);
    const size_t open = survey_open(survey, side, NULL);
    const size_t open_far = open - survey_open(survey, side, survey->near);

    if (is_plateau(survey, choice, side) && 2 * count < open && count < MUCH) {
        return false;
    }
    const bool is_complete = count == open || (far > 0 && far == open_far) || is_of_a_kind;
    const bool is_local_model = claim_is_model(&tested->claim) && !tested->is_general;
    if (is_complete && bits >= (is_local_model ? SOME : LITTLE)) {
        return true;
    }
    if (far > 0 && open_far <= FEW) {
        return true;
    }
    const bool is_large = count * LEAST_SHARE >= open || far * LEAST_SHARE > open_far;
    return bits >= MUCH && (is_large || (choice->is_total && 2 * far > count));
}

/* Of two that account for as much, the one that was tried first stays, unless the other is true
 * more widely or says more. */
static bool is_better(const struct survey *survey, const struct choice *a, const struct choice *b) {
    if (accounts_for(a) != accounts_for(b) || !b->tested) {
        return accounts_for(a) > accounts_for(b);
    }
    const bool a_is_general = a->tested->is_general && a->condition == 0;
    const bool b_is_general = b->tested->is_general && b->condition == 0;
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

static void offer(const struct survey *survey, struct choice *best, struct choice choice) {
    if (!is_better(survey, &choice, best)) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        if (choice.sides[side].count && !is_convincing(survey, &choice, side)) {
            choice.sides[side] = (struct stretch){0};
        }
    }
    if (is_better(survey, &choice, best)) {
        *best = choice;
    }
}

static struct choice choice_of(const struct survey *survey, const struct tested *tested,
                               size_t condition, bool total) {
    return (struct choice){tested,
                           condition,
                           total,
                           {survey_stretch(survey, 0, tested->holds, condition, total),
                            survey_stretch(survey, 1, tested->holds, condition, total)}};
}

/* A model must give the right results of its stretch too, or it would fit any error of an ulp. */
static void try_claim(const struct survey *survey, const struct tested *tested,
                      struct choice *best) {
    enum { FEW_STRETCHES = 3 };
    const bool is_unary = survey->sample->op->operands == 1;
    uint8_t possible[SLICE];
    marks_keep(memcpy(possible, survey->open, survey->n), tested->holds, survey->n);
    for (size_t c = 0; c < survey->condition_count; c++) {
        uint8_t meeting[SLICE];
        marks_keep(memcpy(meeting, possible, survey->n), survey->meets[c], survey->n);
        const size_t at_most = marks_count(meeting, survey->n);
        const bool cannot_win = at_most < accounts_for(best) ||
                                (at_most == accounts_for(best) && c > 0 && best->is_total);
        if (at_most == 0 || cannot_win || survey->conditions[c].kind == WHERE_CARRY) {
            continue;
        }
        const struct choice total = choice_of(survey, tested, c, true);
        offer(survey, best, total);
        /* A few stretches where it always holds say more than one where it sometimes does. */
        const bool is_few = is_unary && c == 0 && total.sides[0].rivals <= FEW_STRETCHES &&
                            total.sides[1].rivals <= FEW_STRETCHES;
        if (is_few && best->tested == tested) {
            return;
        }
        if (!claim_is_model(&tested->claim)) {
            offer(survey, best, choice_of(survey, tested, c, false));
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

/* A slow model is run on each wrong result of the check, so there must not be too many. */
static bool can_afford(const struct check *check, const struct tested *tested) {
    return !tested->is_slow || check->tally.mismatches <= MAX_OF(check->tally.inputs / 16, 1 << 20);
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
        const struct tested *tested = hits[i] >= least ? test(p, &claims.at[i]) : NULL;
        if (tested && can_afford(p->check, tested)) {
            try_claim(survey, tested, best);
        }
    }
    free(hits);
    listed_free(listed);
    free(claims.at);
}

/* A claim for all of each side, whatever else is wrong there. */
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

static struct choice everywhere(struct proposal *p, enum claim_kind kind, size_t condition) {
    return on_whole_sides(p, test(p, &(struct claim){.kind = kind}), condition);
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

static struct choice inaccurate(struct proposal *p) {
    enum { LEAST_SHARE = 4, LONG_STRETCH = 32 };
    const struct survey *survey = p->survey;
    if (ulps_measured(&p->check->op, &p->check->contract)) {
        return everywhere(p, CLAIM_FINITE, 0);
    }
    if (p->check->op.kind == OPERATION_COMPARE) {
        return (struct choice){0};
    }
    /* Noise is near the right result now and then, and is not to be called inaccurate. */
    const struct choice whole = everywhere(p, CLAIM_NEAR, 0);
    const struct choice apart = choice_of(survey, whole.tested, 0, false);
    if (accounts_for(&apart) >= LONG_STRETCH &&
        accounts_for(&apart) * 8 >= accounts_for(&whole) * 7) {
        return apart;
    }
    const bool are_common =
        accounts_for(&whole) * LEAST_SHARE >= marks_count(survey->open, survey->n);
    return are_common ? whole : (struct choice){0};
}

/* What can be said of results that no claim gives bit for bit. */
static struct choice best_vague(struct proposal *p) {
    const struct survey *survey = p->survey;
    const size_t open = marks_count(survey->open, survey->n);
    const size_t on_operand = operand_condition(survey);
    struct choice close = inaccurate(p);
    if (on_operand && p->check->op.operands > 1) {
        close.condition = on_operand;
        return accounts_for(&close) == open ? close : everywhere(p, CLAIM_NONE, on_operand);
    }
    const struct choice common = commonest(p);
    if (accounts_for(&close) || accounts_for(&common)) {
        return accounts_for(&common) ? common : close;
    }
    const size_t condition =
        on_operand ? on_operand : survey_telling_condition(survey, survey->open);
    return condition ? everywhere(p, CLAIM_NONE, condition) : (struct choice){0};
}

static void accept(struct proposal *p, const struct choice *choice) {
    struct survey *survey = p->survey;
    uint8_t taken[2][SLICE];
    uint8_t both[SLICE];
    mark_taken(survey, choice, 0, taken[0]);
    mark_taken(survey, choice, 1, taken[1]);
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
        const struct choice choice = everywhere(p, CLAIM_NONE, first);
        accept(p, &choice);
    }
    while (p->count < p->room && marks_count(survey->open, survey->n)) {
        struct choice choice = {0};
        if (p->count + FOR_THE_VAGUE < p->room) {
            try_likely_claims(p, false, &choice);
            try_likely_claims(p, true, &choice);
        }
        choice = accounts_for(&choice) ? choice : best_vague(p);
        if (!accounts_for(&choice)) {
            break;
        }
        accept(p, &choice);
    }
    join_pieces(p);
}

/* Code that mishandles an operand's special values may fit a different claim at each, and none at
 * some. One rule for them all is then plainer, if it saves two patterns or more. */
static void gather_special_values(struct proposal *p) {
    enum { LEAST_SAVING = 4 };
    const struct rule *vague = p->rules;
    while (vague < p->rules + p->count &&
           !(vague->claim.kind == CLAIM_NONE && condition_is_special_operand(vague->where))) {
        vague++;
    }
    if (vague == p->rules + p->count || vague->where.kind != WHERE_KINDS ||
        p->count <= LEAST_SAVING) {
        return;
    }
    const struct condition known = vague->where;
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
               const struct sample *sample, struct rule *rules, size_t room) {
    struct proposal p = {check, models, survey_make(bench, sample),
                         .room = MIN_OF(room, MOST_PATTERNS), .rules = rules};
    cover(&p, 0);
    gather_special_values(&p);
    while (p.tested) {
        struct tested *next = p.tested->next;
        free(p.tested);
        p.tested = next;
    }
    survey_free(p.survey);
    return p.count;
}
