#include "gpu_stress/judge.h"

#include "gpu_stress/chain.h"
#include "oracle/format/value.h"
#include "oracle/reference/direct.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = ROUND_UPDATES };

/* One round, and what has been found in it. */
struct round {
    const struct trial *trial;
    const unsigned char *before;
    const unsigned char *after;
    const struct everyfloat_update *updates;
    const struct everyfloat_seen *seen;
    bool raced;
    int lane; /* Of a pair: the one that is being judged. */
    uint64_t unjudged;
    uint64_t failures[FINDING_COUNT];
    struct contention contention;
    struct finding *findings;    /* If set, the first failure of each kind is described here. */
    struct wrong_results *wrong; /* If set, it gains each wrong result. */
};

/* Counts a failure. Returns the finding to describe it in, or NULL if it needs no description. */
static struct finding *count_failure(struct round *r, enum finding_kind kind) {
    r->failures[kind]++;
    if (!r->findings) {
        return NULL;
    }
    const bool first = r->failures[kind] == 1 && r->findings[kind].count == 0;
    return first ? &r->findings[kind] : NULL;
}

static uint64_t operand_of(const struct round *r, size_t i) {
    return operands_lane(&r->trial->op, r->updates[i].operand, r->lane);
}

static uint64_t result_of(const struct round *r, size_t i) {
    return operands_lane(&r->trial->op, r->seen[i].result, r->lane);
}

static uint64_t after_update(const struct round *r, uint64_t old, size_t i) {
    return direct_update(&r->trial->op, &r->trial->contract, old, operand_of(r, i));
}

static bool is_same(const struct format *f, uint64_t a, uint64_t b) {
    return a == b ||
           (format_decode(f, a).kind == NUMBER_NAN && format_decode(f, b).kind == NUMBER_NAN);
}

/* Ends a finding's text. */
static void add_where(const struct round *r, struct message *text) {
    if (r->trial->op.is_pair) {
        text_add(text, ", in the %s half", r->lane ? "high" : "low");
    }
    text_add(text, ", with %s", r->trial->where.text);
}

static void describe_neighbour(const struct round *r, size_t at, struct finding *finding) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    const struct format *f = r->trial->op.source;
    const size_t base = r->updates[0].base;
    const size_t value = at / f->size * f->size;
    const size_t cell = at / launch->size * launch->size;
    text_set(&finding->text,
             "element %td, which nothing updates, went from %s to %s (length %zu, from byte %zu of "
             "a word)",
             ((ptrdiff_t)cell - (ptrdiff_t)base) / (ptrdiff_t)launch->size,
             value_hex(f, bits_load(r->before + value, f->size, 0)).text,
             value_hex(f, bits_load(r->after + value, f->size, 0)).text, launch->cells, base % 4);
    if (launch->round_updates == 1 && !r->trial->op.is_pair) {
        text_add(&finding->text, ", when it was given %s for a cell that held %s",
                 value_hex(f, r->updates[0].operand).text,
                 value_hex(f, bits_load(r->before + base, f->size, r->updates[0].index)).text);
    }
    text_add(&finding->text, ", with %s", r->trial->where.text);
}

/* `starts` is as from group_by_cell. */
static void judge_neighbours(struct round *r, const uint16_t *starts) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    const size_t base = r->updates[0].base;
    const int shift = __builtin_ctzll(launch->size);
    for (size_t at = 0; at < launch->round_bytes; at++) {
        if (r->before[at] == r->after[at]) {
            continue;
        }
        const size_t cell = (at - base) >> shift;
        const bool in_array = at >= base && cell < launch->cells;
        const bool is_updated = in_array && starts[cell] != starts[cell + 1];
        if (!is_updated) {
            struct finding *finding = count_failure(r, FINDING_NEIGHBOUR);
            if (finding) {
                describe_neighbour(r, at, finding);
            }
            return;
        }
    }
}

static void judge_single(struct round *r, uint64_t start, uint64_t end, size_t i) {
    const struct trial *t = r->trial;
    const struct input input = {.x = {start, operand_of(r, i)}};
    const struct expected expected = direct_expected(&t->op, &t->contract, input);
    const bool stored = expected_accepts(t->op.result, expected, end);
    const bool returned = !t->launch.returns_old || result_of(r, i) == start;
    r->unjudged += expected_is_unjudged(expected.rule);
    if (stored && returned) {
        return;
    }
    if (!stored && r->wrong && r->wrong->count < MOST_WRONG_RESULTS) {
        r->wrong->at =
            r->wrong->at ? r->wrong->at : allocate(MOST_WRONG_RESULTS, sizeof *r->wrong->at);
        r->wrong->at[r->wrong->count++] = (struct example){input, end, .expected = expected};
    }
    struct finding *finding = count_failure(r, FINDING_SINGLE);
    if (!finding) {
        return;
    }
    if (stored) {
        *finding =
            (struct finding){.shows = SHOWS_RESULT,
                             .example = {input, result_of(r, i), .expected = {start, EXPECT_BITS}}};
        text_set(&finding->text, "it does not return the old value");
    } else {
        *finding =
            (struct finding){.shows = SHOWS_RESULT, .example = {input, end, .expected = expected}};
        text_set(&finding->text, "one update leaves the cell %s",
                 end == start ? "as it was" : "wrong");
    }
    add_where(r, &finding->text);
}

static void judge_sum(struct round *r, uint64_t start, uint64_t end, const uint16_t *order,
                      size_t n) {
    const struct format *f = r->trial->op.result;
    uint64_t total = start;
    for (size_t k = 0; k < n; k++) {
        total = after_update(r, total, order[k]);
    }
    struct finding *finding = is_same(f, total, end) ? NULL : count_failure(r, FINDING_SUM);
    if (finding) {
        text_set(&finding->text, "%zu update%s took a cell from %s to %s, but every order gives %s",
                 n, n == 1 ? "" : "s", value_text(f, start).text, value_text(f, end).text,
                 value_text(f, total).text);
        add_where(r, &finding->text);
    }
}

/* The end of a minimum or a maximum shows only the loss of its best operand. So if it returns
 * nothing, the cell that was read just after each update must be at least as good as its operand.
 */
static void judge_retreat(struct round *r, const uint16_t *order, size_t n) {
    const struct format *f = r->trial->op.result;
    for (size_t k = 0; k < n; k++) {
        const uint64_t after = result_of(r, order[k]);
        if (is_same(f, after_update(r, after, order[k]), after)) {
            continue;
        }
        struct finding *finding = count_failure(r, FINDING_SUM);
        if (finding) {
            text_set(&finding->text, "after an update with %s, the cell held %s",
                     value_text(f, operand_of(r, order[k])).text, value_text(f, after).text);
            add_where(r, &finding->text);
        }
        return;
    }
}

static void judge_chain(struct round *r, uint64_t start, uint64_t end, const uint16_t *order,
                        size_t n) {
    const struct format *f = r->trial->op.result;
    struct link links[ROUND_UPDATES];
    for (size_t k = 0; k < n; k++) {
        const uint64_t old = result_of(r, order[k]);
        links[k] = (struct link){old, operand_of(r, order[k]), after_update(r, old, order[k])};
        if (r->trial->workload.values == VALUES_CHAIN) {
            r->contention.links++;
            r->contention.moved += !is_same(f, links[k].next, old);
        }
    }
    if (chain_holds(f, start, end, links, n, NULL)) {
        return;
    }
    struct finding *finding = count_failure(r, FINDING_CHAIN);
    if (finding) {
        chain_holds(f, start, end, links, n, &finding->text);
        add_where(r, &finding->text);
    }
}

/* Whether update i had work to do, and another thread changed the cell between the read before it
 * and its result. */
static bool was_contended(const struct round *r, size_t i) {
    const struct trial *t = r->trial;
    const uint64_t before = operands_lane(&t->op, r->seen[i].before, r->lane);
    if (t->launch.returns_old && result_of(r, i) == before) {
        return false;
    }
    const uint64_t alone = after_update(r, before, i);
    const bool is_disturbed =
        t->launch.returns_old || !is_same(t->op.result, alone, result_of(r, i));
    return alone != before && is_disturbed;
}

static void judge_lane(struct round *r, size_t cell, const uint16_t *order, size_t n) {
    const struct trial *t = r->trial;
    const size_t base = r->updates[0].base;
    const uint64_t start =
        operands_lane(&t->op, bits_load(r->before + base, t->launch.size, cell), r->lane);
    const uint64_t end =
        operands_lane(&t->op, bits_load(r->after + base, t->launch.size, cell), r->lane);
    if (t->workload.values == VALUES_BOUNDARIES || t->workload.values == VALUES_EVERY_PAIR) {
        judge_single(r, start, end, order[0]);
        return;
    }
    const bool wraps = t->op.function->update == UPDATE_ADD && !format_is_float(t->op.result);
    if (t->workload.values == VALUES_SUMS || wraps) {
        judge_sum(r, start, end, order, n);
    }
    if (t->launch.returns_old) {
        judge_chain(r, start, end, order, n);
    } else if (update_only_advances(&t->op)) {
        judge_retreat(r, order, n);
    }
    for (size_t k = 0; r->raced && r->lane == 0 && k < n; k++) {
        r->contention.contended += was_contended(r, order[k]);
    }
}

/* A fast test for a round of consecutive 16-bit pairs. A round that fails it is judged in full. */
static bool singles_are_right(const struct round *r) {
    const struct trial *t = r->trial;
    const size_t n = t->launch.round_updates;
    const size_t base = r->updates[0].base;
    const size_t end = base + n * sizeof(uint16_t);
    uint16_t cells[ROUND_UPDATES];
    uint16_t operands[ROUND_UPDATES];
    uint16_t results[ROUND_UPDATES];
    uint8_t rules[ROUND_UPDATES] = {EXPECT_BITS};
    uint64_t wrong_old_bits = 0;
    memcpy(cells, r->before + base, end - base);
    for (size_t i = 0; i < n; i++) {
        operands[i] = (uint16_t)r->updates[i].operand;
        wrong_old_bits |= r->seen[i].result ^ cells[i];
    }
    struct batch batch = {.op = t->op,
                          .n = n,
                          .consecutive = true,
                          .x = {cells, operands},
                          .expected = results,
                          .rules = rules};
    if (operation_is_bitwise(&t->op)) {
        for (size_t i = 0; i < n; i++) {
            results[i] = (uint16_t)after_update(r, cells[i], i);
        }
    } else {
        oracle_answer(t->fast, &batch);
    }
    if (t->launch.returns_old && wrong_old_bits) {
        return false;
    }
    const bool margins_kept = !memcmp(r->before, r->after, base) &&
                              !memcmp(r->before + end, r->after + end, t->launch.round_bytes - end);
    if (!margins_kept) {
        return false;
    }
    if (memcmp(r->after + base, results, end - base) == 0) {
        return true;
    }
    /* Other bits may still be right, such as another NaN. */
    for (size_t i = 0; i < n; i++) {
        const uint64_t got = bits_load(r->after + base, sizeof(uint16_t), i);
        if (!expected_accepts(t->op.result, batch_expected(&batch, i), got)) {
            return false;
        }
    }
    return true;
}

/* A counting sort. Afterwards, the updates of cell c are order[starts[c]] up to order[starts[c +
 * 1]]. `starts` must begin as cells + 2 zeros. */
static void group_by_cell(const struct round *r, uint16_t *starts, uint16_t *order) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    for (size_t i = 0; i < launch->round_updates; i++) {
        starts[r->updates[i].index + 2]++;
    }
    for (size_t cell = 2; cell < launch->cells + 2; cell++) {
        starts[cell] = (uint16_t)(starts[cell] + starts[cell - 1]);
    }
    /* starts[c + 1] is now where cell c begins. Placing c's updates moves it to where c ends. */
    for (size_t i = 0; i < launch->round_updates; i++) {
        order[starts[r->updates[i].index + 1]++] = (uint16_t)i;
    }
}

static struct round judge_round(const struct trial *trial, size_t number, struct finding *findings,
                                struct wrong_results *wrong) {
    const struct everyfloat_launch *launch = &trial->launch;
    struct round r = {
        .trial = trial,
        .before = trial->before + number * launch->round_bytes,
        .after = launch->memory + number * launch->round_bytes,
        .updates = launch->updates + number * launch->round_updates,
        .seen = launch->seen + number * launch->round_updates,
        .raced = trial->raced && trial->raced[number],
        .findings = findings,
        .wrong = wrong,
    };
    if (trial->fast && singles_are_right(&r)) {
        return r;
    }
    uint16_t starts[MOST_CELLS + 2] = {0};
    uint16_t order[ROUND_UPDATES] = {0};
    group_by_cell(&r, starts, order);
    judge_neighbours(&r, starts);
    for (size_t cell = 0; cell < launch->cells; cell++) {
        const size_t n = (size_t)(starts[cell + 1] - starts[cell]);
        for (r.lane = 0; n && r.lane <= trial->op.is_pair; r.lane++) {
            judge_lane(&r, cell, order + starts[cell], n);
        }
    }
    return r;
}

void judge_trial(const struct trial *trial, struct check *check, struct contention *seen,
                 struct wrong_results *wrong) {
    struct round *rounds = allocate(trial->launch.rounds, sizeof *rounds);
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t i = 0; i < trial->launch.rounds; i++) {
        rounds[i] = judge_round(trial, i, NULL, NULL);
    }
    /* Only the first failure of each kind is put into words, by judging its round again. */
    for (size_t i = 0; i < trial->launch.rounds; i++) {
        for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
            if (rounds[i].failures[kind] && !check->findings[kind].count) {
                judge_round(trial, i, check->findings, NULL);
            }
            check->findings[kind].count += rounds[i].failures[kind];
        }
        if (rounds[i].failures[FINDING_SINGLE] && wrong->count < MOST_WRONG_RESULTS) {
            judge_round(trial, i, NULL, wrong);
        }
        seen->contended += rounds[i].contention.contended;
        seen->links += rounds[i].contention.links;
        seen->moved += rounds[i].contention.moved;
        check->tally.unjudged += rounds[i].unjudged;
        check->tally.inputs += trial->launch.round_updates;
    }
    free(rounds);
}

bool judge_one_round(const struct trial *trial, struct check *check) {
    const struct round r = judge_round(trial, 0, check->findings, NULL);
    bool is_right = true;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        check->findings[kind].count += r.failures[kind];
        is_right = is_right && !r.failures[kind];
    }
    check->tally.inputs += trial->launch.round_updates;
    return is_right;
}
