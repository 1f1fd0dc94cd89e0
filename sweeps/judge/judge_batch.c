#include "sweeps/judge/judge_batch.h"

#include "sweeps/judge/accuracy.h"
#include "sweeps/judge/lanes.h"

#include <string.h>

struct marked {
    const struct batch *batch;
    const void *out;
    uint8_t *wrong;
    uint8_t *classes;
};

/* Counts the marked elements of a class or, with a `care` of 0, of any class. */
VECTORISED static uint32_t count_marked(const uint8_t *wrong, const uint8_t *classes, size_t n,
                                        uint8_t category, uint8_t care) {
    enum { PIECE = 1 << 15 }; /* So that a count fits in 16 bits. */
    uint32_t total = 0;
    for (size_t at = 0; at < n; at += PIECE) {
        uint16_t count = 0;
        for (size_t i = at; i < MIN_OF(n, at + PIECE); i++) {
            count = (uint16_t)(count + (wrong[i] & (((classes[i] ^ category) & care) == 0)));
        }
        total += count;
    }
    return total;
}

static struct example example_at(const struct marked *m, size_t i) {
    const struct batch *batch = m->batch;
    return (struct example){batch_input(batch, i), bits_load(m->out, batch->op.result->size, i),
                            .expected = batch_expected(batch, i)};
}

static void add_bins(const struct marked *m, struct tally *tally) {
    const struct batch *batch = m->batch;
    for (size_t at = 0, n = 1; at < batch->n; at += n) {
        if (batch->consecutive) {
            const struct input input = batch_input(batch, at);
            n = MIN_OF(batch->n - at, tally_bin_run(&batch->op, input));
            tally->bins[tally_bin(&batch->op, input)] +=
                count_marked(m->wrong + at, m->classes + at, n, 0, 0);
        } else if (m->wrong[at]) {
            tally->bins[tally_bin(&batch->op, batch_input(batch, at))]++;
        }
    }
}

/* Among consecutive inputs only the first few of a class can be kept, and only if the tally has
 * none as low. So a sweep that fails everywhere seldom looks at a single result. */
static void add_class(const struct marked *m, enum input_class category, struct tally *tally) {
    const struct batch *batch = m->batch;
    struct class_tally *known = &tally->classes[category];
    const struct input first = batch_input(batch, 0);
    const bool closed = batch->consecutive && known->kept == EXAMPLES_KEPT &&
                        input_compare(&known->first[EXAMPLES_KEPT - 1].input, &first) < 0;
    const uint32_t count =
        count_marked(m->wrong, m->classes, batch->n, (uint8_t)category, UINT8_MAX);
    if (!count) {
        return;
    }
    const uint32_t digest = lanes_digest(m->out, batch, m->wrong, m->classes, (uint8_t)category);
    known->mismatches += count;
    known->digest += digest;
    tally->digest += digest;
    uint32_t left = closed ? 0 : batch->consecutive ? MIN_OF(count, EXAMPLES_KEPT) : count;
    for (size_t i = 0; left; i++) {
        if (m->wrong[i] && m->classes[i] == category) {
            const struct example example = example_at(m, i);
            tally_offer_first(tally, category, &example);
            left--;
        }
    }
}

static void add_worst(struct marked *m, uint64_t furthest, struct tally *tally) {
    const struct batch *batch = m->batch;
    const struct input first = batch_input(batch, 0);
    if (furthest < tally->distance || (furthest == tally->distance && batch->consecutive &&
                                       input_compare(&tally->worst.input, &first) < 0)) {
        return;
    }
    /* Among consecutive inputs the first that is so far off is the one, and halving finds it. */
    size_t at = 0;
    size_t n = batch->n;
    while (batch->consecutive && n > 16) {
        const bool in_first = lanes_mark(m->out, batch, at, n / 2, m->wrong).distance == furthest;
        at += in_first ? 0 : n / 2;
        n = in_first ? n / 2 : n - n / 2;
    }
    for (size_t i = at; i < at + n; i++) {
        if (m->wrong[i]) {
            const struct example example = example_at(m, i);
            tally_offer_worst(tally, &example, example_distance(batch->op.result, &example));
        }
    }
}

/* A few mismatches are cheaper one by one than a pass over the whole batch. */
static void add_few(const struct oracle *oracle, const struct marked *m, struct tally *tally) {
    const uint8_t *const end = m->wrong + m->batch->n;
    for (const uint8_t *at = m->wrong; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        const size_t i = (size_t)(at - m->wrong);
        const struct batch one = batch_slice(m->batch, i, 1);
        const struct example example = example_at(m, i);
        uint8_t category = 0;
        oracle_classify(oracle, &one, at, &category);
        tally_add(tally, &one.op, category, &example);
    }
}

static void add_many(const struct oracle *oracle, struct marked *m, uint64_t count,
                     struct tally *tally) {
    oracle_classify(oracle, m->batch, m->wrong, m->classes);
    tally->mismatches += count;
    add_bins(m, tally);
    for (enum input_class category = 0; category < CLASS_COUNT; category++) {
        add_class(m, category, tally);
    }
}

/* As where a function is undefined, and the subject has a NaN of its own. */
static bool one_right_result(const struct batch *batch, const void *out) {
    const size_t size = batch->op.result->size;
    const struct expected expected = batch_expected(batch, 0);
    const uint64_t got = bits_load(out, size, 0);
    return expected.rule != EXPECT_BITS && expected_rule_accepts(batch->op.result, expected, got) &&
           lanes_all_equal(batch->rules, 1, batch->n, expected.rule) &&
           lanes_all_equal(out, size, batch->n, got);
}

void judge_batch(const struct oracle *oracle, const struct batch *batch, const void *out,
                 struct tally *tally) {
    enum { FEW = 128 }; /* One in this many. */
    static _Thread_local uint8_t room[2][LARGEST_BATCH];
    struct marked m = {batch, out, room[0], room[1]};
    struct misses misses = {0};
    tally->inputs += batch->n;
    tally->unjudged += batch->open;
    if (memcmp(out, batch->right, batch->n * batch->op.result->size) != 0 &&
        !one_right_result(batch, out)) {
        misses = lanes_mark(out, batch, 0, batch->n, m.wrong);
    }
    if (oracle->exact.measures) {
        misses.count = accuracy_judge(oracle, batch, out, misses.count ? m.wrong : NULL, tally);
    }
    if (!misses.count) {
        return;
    }
    if (misses.count < batch->n / FEW) {
        add_few(oracle, &m, tally);
    } else {
        add_many(oracle, &m, misses.count, tally);
    }
    if (!oracle->exact.measures) {
        add_worst(&m, misses.distance, tally);
    }
}
