#include "gpu_stress/judge.h"

#include "gpu_stress/chain.h"
#include "oracle/format/value.h"
#include "oracle/reference/direct.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = ROUND_ADDS };

/* One round, and what has been found in it. */
struct round {
    const struct trial *trial;
    const unsigned char *before;
    const unsigned char *after;
    const struct everyfloat_add *adds;
    const struct everyfloat_seen *seen;
    uint64_t failures[FINDING_COUNT];
    struct contention contention;
    struct finding *findings; /* If set, the first failure of each kind is described here. */
    struct wrong_sums *sums;  /* If set, it gains each wrong sum. */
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

static void describe_neighbour(const struct round *r, size_t at, struct finding *finding) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    const struct format *f = r->trial->op.source;
    const size_t base = r->adds[0].base;
    const size_t cell = at / f->size * f->size;
    text_set(&finding->text, "element %td, which nothing adds to, went from %s to %s, with %s",
             ((ptrdiff_t)cell - (ptrdiff_t)base) / (ptrdiff_t)f->size,
             value_hex(f, bits_load(r->before + cell, f->size, 0)).text,
             value_hex(f, bits_load(r->after + cell, f->size, 0)).text, r->trial->where.text);
    text_add(&finding->text, " (length %zu, from byte %zu of a word)", launch->cells, base % 4);
    if (launch->round_adds == 1) {
        text_add(&finding->text, ", when %s was added to %s", value_hex(f, r->adds[0].addend).text,
                 value_hex(f, bits_load(r->before + base, f->size, r->adds[0].index)).text);
    }
}

/* `starts` is as from group_by_cell. */
static void judge_neighbours(struct round *r, const uint16_t *starts) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    const size_t base = r->adds[0].base;
    const int shift = __builtin_ctzll(launch->size);
    for (size_t at = 0; at < launch->round_bytes; at++) {
        if (r->before[at] == r->after[at]) {
            continue;
        }
        const size_t cell = (at - base) >> shift;
        const bool in_array = at >= base && cell < launch->cells;
        const bool added_to = in_array && starts[cell] != starts[cell + 1];
        if (!added_to) {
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
    const struct input input = {.x = {start, r->adds[i].addend}};
    const struct expected expected = direct_expected(&t->op, &t->contract, input);
    const bool stored = expected_accepts(t->op.result, expected, end);
    const bool returned = !t->launch.returns_old || r->seen[i].result == start;
    if (stored && returned) {
        return;
    }
    if (!stored && r->sums && r->sums->count < MOST_WRONG_SUMS) {
        r->sums->at = r->sums->at ? r->sums->at : allocate(MOST_WRONG_SUMS, sizeof *r->sums->at);
        r->sums->at[r->sums->count++] = (struct example){input, end, .expected = expected};
    }
    struct finding *finding = count_failure(r, FINDING_SINGLE);
    if (!finding) {
        return;
    }
    if (stored) {
        *finding = (struct finding){
            .shows = SHOWS_RESULT,
            .example = {input, r->seen[i].result, .expected = {start, EXPECT_BITS}}};
        text_set(&finding->text, "it does not return the old value, with %s", t->where.text);
    } else {
        *finding =
            (struct finding){.shows = SHOWS_RESULT, .example = {input, end, .expected = expected}};
        text_set(&finding->text, "one add leaves the cell %s, with %s",
                 end == start ? "as it was" : "with the wrong sum", t->where.text);
    }
}

static void judge_sum(struct round *r, uint64_t start, uint64_t end, const uint16_t *order,
                      size_t n) {
    const struct trial *t = r->trial;
    const struct format *f = t->op.result;
    uint64_t sum = start;
    for (size_t k = 0; k < n; k++) {
        sum = direct_add(&t->op, &t->contract, sum, r->adds[order[k]].addend);
    }
    if (sum == end) {
        return;
    }
    struct finding *finding = count_failure(r, FINDING_SUM);
    if (finding) {
        text_set(&finding->text,
                 "%zu add%s took a cell from %s to %s, but every order gives %s, with %s", n,
                 n == 1 ? "" : "s", value_text(f, start).text, value_text(f, end).text,
                 value_text(f, sum).text, t->where.text);
    }
}

static void judge_chain(struct round *r, uint64_t start, uint64_t end, const uint16_t *order,
                        size_t n) {
    const struct trial *t = r->trial;
    const bool arbitrary = t->workload.values == VALUES_CHAIN;
    struct link links[ROUND_ADDS];
    for (size_t k = 0; k < n; k++) {
        const uint64_t old = r->seen[order[k]].result;
        const uint64_t addend = r->adds[order[k]].addend;
        links[k] = (struct link){old, addend, direct_add(&t->op, &t->contract, old, addend)};
        if (arbitrary) {
            const bool moved =
                links[k].sum != old && format_decode(t->op.result, old).kind != NUMBER_NAN;
            r->contention.links++;
            r->contention.moved += moved;
        }
    }
    if (chain_holds(t->op.result, start, end, links, n, NULL)) {
        return;
    }
    struct finding *finding = count_failure(r, FINDING_CHAIN);
    if (finding) {
        chain_holds(t->op.result, start, end, links, n, &finding->text);
        text_add(&finding->text, ", with %s", t->where.text);
    }
}

/* Whether another thread changed the cell between the read before add i and the add's result. */
static bool was_contended(const struct round *r, size_t i) {
    const struct trial *t = r->trial;
    const struct everyfloat_seen *seen = &r->seen[i];
    if (t->launch.returns_old) {
        return seen->result != seen->before;
    }
    const struct input input = {.x = {seen->before, r->adds[i].addend}};
    return !expected_accepts(t->op.result, direct_expected(&t->op, &t->contract, input),
                             seen->result);
}

static void judge_cell(struct round *r, size_t cell, const uint16_t *order, size_t n) {
    const struct trial *t = r->trial;
    const uint64_t start = bits_load(r->before + r->adds[0].base, t->launch.size, cell);
    const uint64_t end = bits_load(r->after + r->adds[0].base, t->launch.size, cell);
    if (t->workload.values == VALUES_BOUNDARIES || t->workload.values == VALUES_EVERY_PAIR) {
        judge_single(r, start, end, order[0]);
        return;
    }
    if (t->workload.values == VALUES_SUMS || !format_is_float(t->op.result)) {
        judge_sum(r, start, end, order, n);
    }
    if (t->launch.returns_old) {
        judge_chain(r, start, end, order, n);
    }
    if (!t->workload.rivals) { /* The launcher counts the races that it forces. */
        for (size_t k = 0; k < n; k++) {
            r->contention.contended += was_contended(r, order[k]);
        }
    }
}

/* A fast test for a round of consecutive 16-bit pairs. A round that fails it is judged in full. */
static bool singles_are_right(const struct round *r) {
    const struct trial *t = r->trial;
    const size_t n = t->launch.round_adds;
    const size_t base = r->adds[0].base;
    const size_t end = base + n * sizeof(uint16_t);
    uint16_t cells[ROUND_ADDS];
    uint16_t addends[ROUND_ADDS];
    uint16_t sums[ROUND_ADDS];
    uint8_t rules[ROUND_ADDS] = {EXPECT_BITS};
    uint64_t wrong_old_bits = 0;
    memcpy(cells, r->before + base, end - base);
    for (size_t i = 0; i < n; i++) {
        addends[i] = (uint16_t)r->adds[i].addend;
        sums[i] = (uint16_t)(cells[i] + addends[i]); /* For floats, the oracle replaces it. */
        wrong_old_bits |= r->seen[i].result ^ cells[i];
    }
    struct batch batch = {.op = t->op,
                          .n = n,
                          .consecutive = true,
                          .x = {cells, addends},
                          .expected = sums,
                          .rules = rules};
    if (format_is_float(t->op.result)) {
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
    if (memcmp(r->after + base, sums, end - base) == 0) {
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

/* A counting sort. Afterwards, the adds to cell c are order[starts[c]] up to order[starts[c + 1]].
 * `starts` must begin as cells + 2 zeros. */
static void group_by_cell(const struct round *r, uint16_t *starts, uint16_t *order) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    for (size_t i = 0; i < launch->round_adds; i++) {
        starts[r->adds[i].index + 2]++;
    }
    for (size_t cell = 2; cell < launch->cells + 2; cell++) {
        starts[cell] = (uint16_t)(starts[cell] + starts[cell - 1]);
    }
    /* starts[c + 1] is now where cell c begins. Placing c's adds moves it to where c ends. */
    for (size_t i = 0; i < launch->round_adds; i++) {
        order[starts[r->adds[i].index + 1]++] = (uint16_t)i;
    }
}

static struct round judge_round(const struct trial *trial, size_t number, struct finding *findings,
                                struct wrong_sums *sums) {
    const struct everyfloat_launch *launch = &trial->launch;
    struct round r = {
        .trial = trial,
        .before = trial->before + number * launch->round_bytes,
        .after = launch->memory + number * launch->round_bytes,
        .adds = launch->adds + number * launch->round_adds,
        .seen = launch->seen + number * launch->round_adds,
        .findings = findings,
        .sums = sums,
    };
    if (trial->fast && singles_are_right(&r)) {
        return r;
    }
    uint16_t starts[MOST_CELLS + 2] = {0};
    uint16_t order[ROUND_ADDS] = {0};
    group_by_cell(&r, starts, order);
    judge_neighbours(&r, starts);
    for (size_t cell = 0; cell < launch->cells; cell++) {
        if (starts[cell] < starts[cell + 1]) {
            judge_cell(&r, cell, order + starts[cell], (size_t)(starts[cell + 1] - starts[cell]));
        }
    }
    return r;
}

void judge_trial(const struct trial *trial, struct check *check, struct contention *seen,
                 struct wrong_sums *sums) {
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
        if (rounds[i].failures[FINDING_SINGLE] && sums->count < MOST_WRONG_SUMS) {
            judge_round(trial, i, NULL, sums);
        }
        seen->contended += rounds[i].contention.contended;
        seen->links += rounds[i].contention.links;
        seen->moved += rounds[i].contention.moved;
        check->tally.inputs += trial->launch.round_adds;
    }
    free(rounds);
}
