#include "sweeps/judge/judge_batch.h"

#include "sweeps/judge/accuracy.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/marks.h"

#include <string.h>

/* A batch and the subject's results, with a class for each and a mark of 1 on each wrong one. */
struct marked {
    const struct batch *batch;
    const void *out;
    uint8_t *wrong;
    uint8_t *classes;
};

/* Counts the marked elements of one class. */
VECTORISED static uint32_t count_marked(const uint8_t *wrong, const uint8_t *classes, size_t n,
                                        uint8_t category) {
    enum { PIECE = 1 << 15 }; /* So that a count fits in 16 bits. */
    uint32_t total = 0;
    for (size_t at = 0; at < n; at += PIECE) {
        uint16_t count = 0;
        for (size_t i = at; i < MIN_OF(n, at + PIECE); i++) {
            count = (uint16_t)(count + (wrong[i] & (classes[i] == category)));
        }
        total += count;
    }
    return total;
}

static struct example example_at(const struct marked *m, size_t i) {
    return example_in(m->batch, m->out, i);
}

static void add_bins(const struct marked *m, struct tally *tally) {
    const struct batch *batch = m->batch;
    const int lead = operation_lead(&batch->op);
    if (!batch->consecutive) {
        for (size_t i = 0; i < batch->n; i++) {
            if (m->wrong[i]) {
                const struct input input = batch_input(batch, i);
                tally->bins[tally_bin(&batch->op, input)]++;
                tally_place(tally, &batch->op, input.x[lead]);
            }
        }
        return;
    }
    for (size_t at = 0; at < batch->n;) {
        const struct input input = batch_input(batch, at);
        const size_t n = MIN_OF(batch->n - at, tally_bin_run(&batch->op, input));
        const struct batch in_bin = batch_slice(batch, at, n);
        const struct extent wrong_x = marks_extent(m->wrong + at, &in_bin);
        tally->bins[tally_bin(&batch->op, input)] += marks_count(m->wrong + at, n);
        extent_join(&tally->wrong_x[side_of_bits(batch->op.source, input.x[lead])], wrong_x);
        at += n;
    }
}

/* How many of a class's `count` mismatches could be kept as examples. The tally keeps the lowest
 * inputs. So of consecutive inputs only the first few can be kept, and none can if the tally is
 * full of lower ones. That keeps a sweep fast even if it fails everywhere. */
static uint32_t possible_examples(const struct batch *batch, const struct class_tally *known,
                                  uint32_t count) {
    if (!batch->consecutive) {
        return count;
    }
    const struct input first = batch_input(batch, 0);
    if (known->kept == EXAMPLES_KEPT &&
        input_compare(&known->first[EXAMPLES_KEPT - 1].input, &first) < 0) {
        return 0;
    }
    return MIN_OF(count, EXAMPLES_KEPT);
}

static void add_class(const struct marked *m, enum input_class category, uint32_t digest,
                      struct tally *tally) {
    const struct batch *batch = m->batch;
    struct class_tally *known = &tally->classes[category];
    if (!memchr(m->classes, (int)category, batch->n)) {
        return;
    }
    const uint32_t count = count_marked(m->wrong, m->classes, batch->n, (uint8_t)category);
    known->mismatches += count;
    known->digest += digest;
    tally->digest += digest;
    uint32_t left = possible_examples(batch, known, count);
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
    if (furthest < tally->distance) {
        return;
    }
    /* Of two inputs at the same distance, the lower is kept. */
    if (furthest == tally->distance && batch->consecutive &&
        input_compare(&tally->worst.input, &first) < 0) {
        return;
    }
    /* Among consecutive inputs the worst is the first at that distance, so bisection finds it. */
    size_t at = 0;
    size_t n = batch->n;
    while (batch->consecutive && n > 16) {
        const size_t half = n / 2;
        if (lanes_mark(m->out, batch, at, half, m->wrong).distance == furthest) {
            n = half;
        } else {
            at += half;
            n -= half;
        }
    }
    for (size_t i = at; i < at + n; i++) {
        if (m->wrong[i]) {
            const struct example example = example_at(m, i);
            tally_offer_worst(tally, &example, example_distance(batch->op.result, &example));
        }
    }
}

/* A few mismatches are cheaper to add one by one than by passes over the whole batch. */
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
    uint32_t digests[CLASS_COUNT] = {0};
    lanes_digest(m->out, m->batch, m->wrong, m->classes, CLASS_COUNT, digests);
    for (enum input_class category = 0; category < CLASS_COUNT; category++) {
        add_class(m, category, digests[category], tally);
    }
}

/* Whether every result is the same, and is accepted by a rule though its bits are not the expected
 * ones. That is common where a function is undefined, and the subject gives a different NaN. */
static bool all_same_and_accepted(const struct batch *batch, const void *out) {
    const size_t size = batch->op.result->size;
    const struct expected expected = batch_expected(batch, 0);
    const uint64_t got = bits_load(out, size, 0);
    return expected.rule != EXPECT_BITS && expected_rule_accepts(batch->op.result, expected, got) &&
           lanes_all_equal(batch->rules, 1, batch->n, expected.rule) &&
           lanes_all_equal(out, size, batch->n, got);
}

static struct misses mark_unexpected(const struct batch *batch, const void *out, uint8_t *wrong) {
    if (memcmp(out, batch->expected, batch->n * batch->op.result->size) == 0 ||
        all_same_and_accepted(batch, out)) {
        return (struct misses){0};
    }
    return lanes_mark(out, batch, 0, batch->n, wrong);
}

size_t judge_marks(const struct oracle *oracle, const struct batch *batch, const void *out,
                   uint8_t *wrong) {
    const size_t unexpected = mark_unexpected(batch, out, wrong).count;
    if (!unexpected) {
        memset(wrong, 0, batch->n);
        return 0;
    }
    return oracle->contract.bounded ? accuracy_judge(oracle, batch, out, wrong, NULL) : unexpected;
}

static void judge(const struct oracle *oracle, const struct batch *batch, const void *out,
                  struct tally *tally, struct accuracy *accuracy) {
    enum { FEW = 128 }; /* Mismatches are few if they are rarer than one in this many. */
    static _Thread_local uint8_t wrong[LARGEST_BATCH];
    static _Thread_local uint8_t classes[LARGEST_BATCH];
    struct marked m = {batch, out, wrong, classes};
    struct misses misses = mark_unexpected(batch, out, wrong);
    tally->inputs += batch->n;
    tally->unjudged += batch->open;
    if (oracle->exact.measures) {
        misses.count = accuracy_judge(oracle, batch, out, misses.count ? m.wrong : NULL, accuracy);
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

void judge_batch(const struct oracle *oracle, const struct batch *batch, const void *out,
                 struct tally *tally) {
    judge(oracle, batch, out, tally, &tally->accuracy);
}

void judge_failures(const struct oracle *oracle, const struct batch *batch, const void *out,
                    struct tally *tally) {
    judge(oracle, batch, out, tally, NULL);
}
