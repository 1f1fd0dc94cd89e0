#include "sweeps/patterns/finder.h"

#include "sweeps/inputs/readable.h"
#include "sweeps/judge/marks.h"
#include "sweeps/patterns/conditions.h"
#include "sweeps/patterns/propose.h"

#include <stdlib.h>

enum { MOST_RULES = MOST_PATTERNS - 2 };

/* What one thread has counted. */
struct counts {
    struct bench *bench;
    struct pattern taken[MOST_RULES];
    struct pattern left[2];
};

struct finder {
    struct check *check;
    const struct oracle *oracle;
    int threads;
    struct counts *counts;
    struct claims models;
    struct sample sample;
    struct sample beside;   /* Wrong results that the check did not count. */
    struct sample readable; /* The same, for the inputs of readable.h. */
    size_t rule_count;
    size_t counted; /* The rules before this one have their patterns. */
    struct rule rules[MOST_RULES];
    struct model *rule_models[MOST_RULES];
    struct pattern patterns[MOST_RULES];
    struct patterns left;
};

static void add_model(struct finder *finder) {
    const struct rule *rule = &finder->rules[finder->rule_count];
    const enum tier most = finder->oracle->tier == TIER_DIRECT ? TIER_DIRECT : TIER_EXACT;
    finder->rule_models[finder->rule_count++] = model_open(finder->oracle, &rule->claim, most);
}

/* A fault of some lanes shows in the sweep too, where it would pass for one of certain values. */
static void add_positional_rules(struct finder *finder) {
    const struct positions *positions = &finder->check->positions;
    const struct condition lanes = {WHERE_LANES, .set = positions->lanes};
    if (!positions_show_in_sweep(positions)) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        finder->rules[finder->rule_count] =
            (struct rule){positions->claim, positions->lanes ? lanes : (struct condition){0},
                          .side = side, .guard = extent_of_side(finder->check->op.source, side)};
        add_model(finder);
    }
}

struct finder *finder_open(struct check *check, const struct oracle *oracle, int threads) {
    struct finder *finder = allocate(1, sizeof *finder);
    const size_t sampled = oracle->vectorised || !oracle->exact.measures ? SLICE / 2 : SLICE / 8;
    finder->check = check;
    finder->oracle = oracle;
    finder->threads = threads;
    finder->counts = allocate((size_t)threads, sizeof *finder->counts);
    finder->sample = finder->beside = (struct sample){&check->op, .most = sampled};
    finder->left =
        patterns_of_tally(&check->op, &check->tally, &(struct claim){.kind = CLAIM_NONE});
    finder->readable = (struct sample){&check->op, .most = MOST_READABLE};
    for (int thread = 0; thread < threads; thread++) {
        finder->counts[thread].bench = bench_make(oracle);
    }
    add_positional_rules(finder);
    return finder;
}

void finder_close(struct finder *finder) {
    for (int thread = 0; thread < finder->threads; thread++) {
        bench_free(finder->counts[thread].bench);
    }
    for (size_t r = 0; r < finder->rule_count; r++) {
        model_close(finder->rule_models[r]);
    }
    free(finder->counts);
    free(finder->models.at);
    free(finder->sample.at);
    free(finder->beside.at);
    free(finder->readable.at);
    free(finder);
}

/* Makes the two ends of each run agree: both are marked if both were or, with `either`, one was. */
static void join_ends(uint8_t *marks, const struct results *results, bool either) {
    for (size_t i = 0; results->run_lengths && i < results->batch.n; i += 2) {
        marks[i] = marks[i + 1] = either ? marks[i] | marks[i + 1] : marks[i] & marks[i + 1];
    }
}

static bool may_meet(struct extent guard, const struct batch *batch) {
    const int lead = operation_lead(&batch->op);
    const size_t size = batch->op.source->size;
    return !batch->consecutive ||
           extent_common(guard, extent_between(bits_load(batch->x[lead], size, 0),
                                               bits_load(batch->x[lead], size, batch->n - 1)))
               .any;
}

/* Moves the results that a rule takes from `left` to `taken`. With `refuting`, it also marks the
 * right results in its region of which the claim is false. Returns false if it marked nothing. */
static bool apply(const struct finder *finder, size_t r, struct bench *bench,
                  const struct results *results, uint8_t *left, uint8_t *taken, uint8_t *refuting) {
    const struct rule *rule = &finder->rules[r];
    const struct batch *batch = &results->batch;
    const size_t n = batch->n;
    uint8_t region[SLICE];
    uint8_t marks[SLICE];
    if (!may_meet(rule->guard, batch)) {
        return false;
    }
    marks_add_within(memset(region, 0, n), batch->x[operation_lead(&batch->op)],
                     batch->op.source->size, n, UINT64_MAX, rule->guard);
    if (!refuting) {
        marks_keep(region, left, n);
    }
    if (rule->where.kind != WHERE_ANY && marks_next(region, 0, n) < n) {
        condition_mark(rule->where, finder->oracle, results, region, marks);
        marks_keep(region, marks, n);
    }
    if (marks_next(region, 0, n) == n) {
        return false;
    }
    join_ends(memcpy(taken, region, n), results, false);
    join_ends(region, results, true);
    model_mark(finder->rule_models[r], bench, results, region, marks);
    join_ends(marks, results, false);
    marks_keep(taken, marks, n);
    marks_keep(taken, left, n);
    marks_drop(left, taken, n);
    if (refuting) {
        marks_drop(memcpy(refuting, region, n), marks, n);
        marks_drop(refuting, results->wrong, n);
    }
    return true;
}

void finder_sample(struct finder *finder, int thread, const struct results *results, size_t quota) {
    const size_t n = results->batch.n;
    uint8_t marks[SLICE];
    uint8_t taken[SLICE];
    memcpy(marks, results->wrong, n);
    for (size_t r = 0; r < finder->rule_count; r++) {
        apply(finder, r, finder->counts[thread].bench, results, marks, taken, NULL);
    }
    sample_add_marked(&finder->sample, results, marks, quota);
    marks_drop(memset(marks, 1, n), results->wrong, n);
    sample_add_marked(&finder->sample, results, marks, quota);
}

void finder_sample_beside(struct finder *finder, const struct results *results, size_t quota,
                          bool are_readable) {
    uint8_t right[SLICE];
    marks_drop(memset(right, 1, results->batch.n), results->wrong, results->batch.n);
    sample_add_marked(&finder->sample, results, right, quota);
    if (!finder->check->positions.count) {
        sample_add_marked(are_readable ? &finder->readable : &finder->beside, results,
                          results->wrong, quota);
    }
}

bool finder_has_wrong(const struct finder *finder) {
    for (size_t i = 0; i < finder->sample.count; i++) {
        if (finder->sample.at[i].wrong) {
            return true;
        }
    }
    return false;
}

void finder_teach(struct finder *finder, struct cause_search *search) {
    sample_settle(&finder->sample);
    for (size_t i = 0; i < finder->sample.count; i++) {
        cause_search_learn(search, &finder->sample.at[i].example);
    }
}

/* The x of one side that the check was to try. */
static struct extent x_tried(const struct check *check, int side) {
    const struct x_range *x_range = &check->coverage.x_range;
    struct extent tried = {0};
    for (size_t i = 0; i < x_range->count; i++) {
        extent_join(&tried, extent_common(extent_of_side(check->op.source, side),
                                          extent_between(x_range->at[i].low, x_range->at[i].high)));
    }
    return tried;
}

static void start_count(struct finder *finder) {
    for (struct counts *c = finder->counts; c < finder->counts + finder->threads; c++) {
        for (size_t r = finder->counted; r < finder->rule_count; r++) {
            const struct rule *rule = &finder->rules[r];
            c->taken[r] = (struct pattern){rule->claim, rule->where, rule->also, rule->side,
                                           .one_right_result = true};
            if (rule->is_total) {
                c->taken[r].holds = extent_common(rule->guard, x_tried(finder->check, rule->side));
            }
        }
        c->left[0] = (struct pattern){.side = 0};
        c->left[1] = (struct pattern){.side = 1};
    }
}

bool finder_propose(struct finder *finder, uint64_t most_x) {
    const struct format *f = finder->check->op.source;
    if (!finder->models.at) {
        finder->models = claims_of_models(finder->check);
    }
    sample_settle(&finder->sample);
    const size_t count = propose(
        finder->check, finder->counts->bench, &finder->models, &finder->sample,
        finder->counted == 0, finder->rules + finder->rule_count, MOST_RULES - finder->rule_count);
    for (size_t i = 0; i < count; i++) {
        struct rule *rule = &finder->rules[finder->rule_count];
        rule->is_total = rule->is_total && (rule->guard.high - rule->guard.low) >> f->pad < most_x;
        add_model(finder);
    }
    start_count(finder);
    return finder->rule_count > finder->counted;
}

bool finder_needs(const struct finder *finder, struct extent x) {
    for (size_t r = finder->counted; r < finder->rule_count; r++) {
        if (finder->rules[r].is_total && extent_common(finder->rules[r].guard, x).any) {
            return true;
        }
    }
    return false;
}

bool finder_counts_only_wrong(const struct finder *finder) {
    return !finder_needs(finder, extent_between(0, UINT64_MAX)) &&
           !positions_show_in_sweep(&finder->check->positions);
}

int finder_run_bits(const struct finder *finder) {
    int bits = 64;
    for (size_t r = 0; r < finder->rule_count; r++) {
        const bool is_of_lanes = finder->rules[r].where.kind == WHERE_LANES;
        bits = MIN_OF(bits, is_of_lanes ? 0 : model_monotone_bits(finder->rule_models[r]));
    }
    return bits;
}

/* Counts the marked results, and keeps the one with the lowest input until a plainer is found. */
static void add_results(struct pattern *p, const struct results *results, const uint8_t *marks) {
    const struct batch *batch = &results->batch;
    const size_t first = marks_next(marks, 0, batch->n);
    const struct example example = results_example(results, first);
    if (!p->count || input_compare(&example.input, &p->example.input) < 0) {
        p->one_right_result &= !p->count || p->example.expected.bits == example.expected.bits;
        p->example = example;
    }
    extent_join(&p->wrong, marks_extent(marks, batch));
    p->count += results->run_lengths ? 0 : marks_count(marks, batch->n);
    for (size_t i = first; results->run_lengths && i < batch->n; i += 2) {
        p->count += marks[i] ? results->run_lengths[i / 2] : 0;
    }
}

/* What a pattern tells of its results, beyond its claim. */
static void add_details(struct pattern *p, struct bench *bench, const struct results *results,
                        const uint8_t *taken) {
    const struct batch *batch = &results->batch;
    const struct format *f = batch->op.result;
    const size_t n = batch->n;
    const enum claim_kind kind = p->claim.kind;
    uint8_t marks[SLICE];
    if (p->also.kind != WHERE_ANY) {
        condition_mark(p->also, bench->oracle, results, taken, marks);
        marks_keep(marks, taken, n);
        p->also = memcmp(marks, taken, n) ? (struct condition){0} : p->also;
    }
    if (kind == CLAIM_NEAR || kind == CLAIM_FINITE) {
        bench_add_errors(bench, results, taken, &p->errors);
    }
    for (int sign = 0; kind == CLAIM_MAGNITUDE && sign < 2; sign++) {
        marks_add_within(memset(marks, 0, n), results->out, f->size, n, UINT64_MAX,
                         extent_of_side(f, sign));
        marks_keep(marks, taken, n);
        extent_join(&p->by_sign[sign], marks_extent(marks, batch));
    }
    if (kind == CLAIM_CONSTANT && p->one_right_result) {
        const uint64_t right = p->example.expected.bits;
        marks_add_within(memset(marks, 0, n), batch->expected, f->size, n, UINT64_MAX,
                         extent_between(right, right));
        marks_keep(marks, taken, n);
        p->one_right_result = memcmp(marks, taken, n) == 0;
    }
}

/* Narrows where the claim holds to the stretch around the anchor that has none of these results. */
static void refute(struct pattern *p, uint64_t anchor, const struct results *results,
                   const uint8_t *refuting) {
    const struct batch *batch = &results->batch;
    const struct format *f = batch->op.source;
    for (size_t i = 0; results->run_lengths && i < batch->n; i += 2) {
        if (refuting[i] && batch_input(batch, i).x[0] < anchor &&
            anchor < batch_input(batch, i + 1).x[0]) {
            p->holds = (struct extent){0};
        }
    }
    const struct extent stretches[] = {extent_between(0, anchor),
                                       extent_between(anchor, UINT64_MAX)};
    for (int above = 0; above < 2 && marks_next(refuting, 0, batch->n) < batch->n; above++) {
        uint8_t marks[SLICE];
        marks_add_within(memset(marks, 0, batch->n), batch->x[operation_lead(&batch->op)], f->size,
                         batch->n, UINT64_MAX, extent_common(stretches[above], p->holds));
        marks_keep(marks, refuting, batch->n);
        const struct extent x = marks_extent(marks, batch);
        if (extent_holds(x, anchor)) {
            p->holds = (struct extent){0};
        } else if (x.any && above) {
            p->holds.high = x.low - bits_one(f->pad);
        } else if (x.any) {
            p->holds.low = x.high + bits_one(f->pad);
        }
    }
}

bool finder_count(struct finder *finder, int thread, const struct results *results, uint8_t *left) {
    const struct batch *batch = &results->batch;
    const struct format *f = batch->op.source;
    const size_t n = batch->n;
    struct counts *counts = &finder->counts[thread];
    uint8_t taken[SLICE];
    uint8_t refuting[SLICE];
    memcpy(left, results->wrong, n);
    for (size_t r = 0; r < finder->rule_count; r++) {
        struct pattern *p = &counts->taken[r];
        const bool is_new = r >= finder->counted;
        const bool tests_right = is_new && p->holds.any;
        if (!apply(finder, r, counts->bench, results, left, taken, tests_right ? refuting : NULL) ||
            !is_new) {
            continue;
        }
        if (tests_right) {
            refute(p, finder->rules[r].anchor, results, refuting);
        }
        if (marks_next(taken, 0, n) < n) {
            add_results(p, results, taken);
            add_details(p, counts->bench, results, taken);
        }
    }
    const bool any_left = marks_next(left, 0, n) < n;
    for (int side = 0; any_left && side < 2; side++) {
        marks_add_within(memset(taken, 0, n), batch->x[operation_lead(&batch->op)], f->size, n,
                         UINT64_MAX, extent_of_side(f, side));
        marks_keep(taken, left, n);
        if (marks_next(taken, 0, n) < n) {
            add_results(&counts->left[side], results, taken);
        }
    }
    return any_left;
}

/* As pattern_join, for two threads' counts under one rule. Either may have no results. */
static void join_counts(const struct operation *op, struct pattern *into,
                        const struct pattern *more) {
    const struct extent holds = extent_common(into->holds, more->holds);
    if (!into->count) {
        *into = *more;
    } else if (more->count) {
        const bool is_lower = input_compare(&more->example.input, &into->example.input) < 0;
        const struct example lowest = is_lower ? more->example : into->example;
        pattern_join(op, into, more);
        into->example = lowest;
    }
    into->holds = holds;
}

static void offer_examples(const struct operation *op, struct pattern *p,
                           const struct results *results, const uint8_t *marks) {
    const size_t n = results->batch.n;
    for (size_t i = marks_next(marks, 0, n); i < n; i = marks_next(marks, i + 1, n)) {
        const struct example example = results_example(results, i);
        const bool has_right_result = p->claim.kind != CLAIM_CONSTANT || !p->one_right_result ||
                                      example.expected.bits == p->example.expected.bits;
        if (extent_holds(p->wrong, example.input.x[operation_lead(op)]) && has_right_result &&
            example_is_plainer(op, &example, &p->example)) {
            p->example = example;
        }
    }
}

/* Gives each pattern the plainest of a sample's results that its rule takes. */
static void improve_examples(struct finder *finder, struct sample *sample) {
    const struct operation *op = &finder->check->op;
    sample_settle(sample);
    struct listed *listed = sample_list(sample, finder->oracle);
    uint8_t left[SLICE];
    uint8_t taken[SLICE];
    memcpy(left, listed->wrong, sample->count);
    for (size_t r = 0; r < finder->counted; r++) {
        if (apply(finder, r, finder->counts->bench, &listed->results, left, taken, NULL)) {
            offer_examples(op, &finder->patterns[r], &listed->results, taken);
        }
    }
    for (size_t i = 0; i < finder->left.count; i++) {
        offer_examples(op, &finder->left.at[i], &listed->results, left);
    }
    listed_free(listed);
}

uint64_t finder_left(const struct finder *finder) {
    uint64_t total = 0;
    for (size_t i = 0; i < finder->left.count; i++) {
        total += finder->left.at[i].count;
    }
    return total;
}

static bool audit(struct finder *finder, struct message *error) {
    struct listed *listed = sample_list(&finder->sample, finder->oracle);
    bool agreed = true;
    for (size_t r = finder->counted; agreed && r < finder->rule_count; r++) {
        const bool repeats = r > finder->counted &&
                             claim_equal(&finder->rules[r].claim, &finder->rules[r - 1].claim);
        agreed = repeats || model_audit(finder->rule_models[r], finder->counts->bench,
                                        &listed->results, error);
    }
    listed_free(listed);
    return agreed;
}

bool finder_end_count(struct finder *finder, bool *same, struct message *error) {
    const struct operation *op = &finder->check->op;
    struct counts *all = finder->counts;
    const uint64_t before = finder_left(finder);
    uint64_t taken = 0;
    if (!audit(finder, error)) {
        return false;
    }
    for (; finder->counted < finder->rule_count; finder->counted++) {
        const size_t r = finder->counted;
        for (int thread = 1; thread < finder->threads; thread++) {
            join_counts(op, &all->taken[r], &all[thread].taken[r]);
        }
        finder->patterns[r] = all->taken[r];
        taken += all->taken[r].count;
    }
    finder->left.count = 0;
    for (int side = 0; side < 2; side++) {
        for (int thread = 1; thread < finder->threads; thread++) {
            join_counts(op, &all->left[side], &all[thread].left[side]);
        }
        if (all->left[side].count) {
            finder->left.at[finder->left.count++] = all->left[side];
        }
    }
    *same = taken + finder_left(finder) == before;
    improve_examples(finder, &finder->sample);
    sample_forget_wrong(&finder->sample);
    return true;
}

void finder_settle(struct finder *finder) {
    struct check *check = finder->check;
    const struct operation *op = &check->op;
    const bool has_every_x = op->operands == 1 && check->coverage.inputs == INPUTS_ALL;
    struct patterns *patterns = allocate(1, sizeof *patterns);
    improve_examples(finder, &finder->sample);
    improve_examples(finder, &finder->beside);
    improve_examples(finder, &finder->readable);
    for (struct pattern *p = finder->patterns; p < finder->patterns + finder->counted; p++) {
        const bool has_no_right =
            has_every_x && p->count - 1 == (p->wrong.high - p->wrong.low) >> op->source->pad;
        if (!pattern_is_total(p)) {
            p->holds = has_no_right ? p->wrong : (struct extent){0};
        }
        if (p->claim.kind == CLAIM_NEAR) { /* Its errors now tell how near. */
            p->claim.kind = CLAIM_FINITE;
        }
        if (p->count) {
            patterns_add(op, patterns, p);
        }
    }
    for (size_t i = 0; i < finder->left.count; i++) {
        patterns_add(op, patterns, &finder->left.at[i]);
    }
    check->patterns = *patterns;
    free(patterns);
}

void finder_settle_all(struct finder *finder, const struct claim *claim) {
    finder->counted = 0;
    finder->left = patterns_of_tally(&finder->check->op, &finder->check->tally, claim);
    finder_settle(finder);
}

void finder_settle_cause(struct finder *finder) {
    struct check *check = finder->check;
    const struct sample *readable = &finder->readable;
    struct example *examples = allocate(readable->count + 1, sizeof *examples);
    for (size_t i = 0; i < readable->count; i++) {
        examples[i] = readable->at[i].example;
    }
    patterns_take_example(&check->op, &check->patterns, examples, readable->count);
    free(examples);
}
