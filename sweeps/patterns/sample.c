#include "sweeps/patterns/sample.h"

#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/marks.h"

#include <stdlib.h>

enum { ROOM = 1 << 15 };

static uint32_t kind_of(const struct format *f, uint64_t bits) {
    const struct number x = format_decode(f, bits);
    return 4 * (uint32_t)x.kind + 2 * x.subnormal + x.negative;
}

/* With one operand, each binade is a stratum. With more, each combination of kinds is. */
static uint32_t stratum_of(const struct operation *op, const struct example *example) {
    uint32_t stratum = op->operands == 1 ? (uint32_t)tally_bin(op, example->input) : 0;
    for (int k = 0; k < op->operands; k++) {
        stratum = 16 * stratum + kind_of(operand_format(op, k), example->input.x[k]);
    }
    stratum = 16 * stratum + kind_of(op->result, example->got);
    return 16 * stratum + kind_of(op->result, example->expected.bits);
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_stratum(const void *first, const void *second) {
    const struct sampled *a = first;
    const struct sampled *b = second;
    const int order =
        compare(2 * (uint64_t)a->stratum + a->wrong, 2 * (uint64_t)b->stratum + b->wrong);
    return order ? order : compare(a->hash, b->hash);
}

static int by_rank(const void *first, const void *second) {
    const struct sampled *a = first;
    const struct sampled *b = second;
    const int order = compare(a->rank, b->rank);
    return order ? order : compare(a->hash, b->hash);
}

static int by_x(const void *first, const void *second, void *lead) {
    const struct input *a = &((const struct sampled *)first)->example.input;
    const struct input *b = &((const struct sampled *)second)->example.input;
    const int order = compare(a->x[*(int *)lead], b->x[*(int *)lead]);
    return order ? order : input_compare(a, b);
}

/* Keeps those with the lowest hashes in each stratum, so that thinning sooner changes nothing. */
static void thin(struct sample *sample) {
    struct sampled *at = sample->at;
    size_t distinct = 0;
    qsort(at, sample->count, sizeof *at, by_stratum);
    for (size_t i = 0; i < sample->count; i++) {
        const struct sampled *last = distinct ? &at[distinct - 1] : NULL;
        const bool follows = last && last->stratum == at[i].stratum && last->wrong == at[i].wrong;
        if (!follows || last->hash != at[i].hash) {
            at[i].rank = follows ? last->rank + 1 : 0;
            at[distinct++] = at[i];
        }
    }
    qsort(at, distinct, sizeof *at, by_rank);
    size_t kept[2] = {0};
    sample->count = 0;
    for (size_t i = 0; i < distinct; i++) {
        if (kept[at[i].wrong]++ < sample->most) {
            at[sample->count++] = at[i];
        }
    }
}

static uint64_t hash_of(struct input input) {
    return bits_random(bits_random(bits_random(0, input.x[0]), input.x[1]), input.x[2]);
}

static void sample_add(struct sample *sample, const struct example *example, bool wrong,
                       bool unwritten) {
    const struct sampled sampled = {*example, wrong, unwritten, stratum_of(sample->op, example),
                                    .hash = hash_of(example->input)};
#pragma omp critical(everyfloat_sample)
    {
        if (!sample->at) {
            sample->at = allocate(ROOM, sizeof *sample->at);
        }
        if (sample->count == ROOM) {
            thin(sample);
        }
        sample->at[sample->count++] = sampled;
    }
}

static void add_result(struct sample *sample, const struct results *results, size_t i) {
    const struct example example = results_example(results, i);
    if (example.expected.rule != EXPECT_OPEN) {
        sample_add(sample, &example, results->wrong[i],
                   results->unwritten && results->unwritten[i]);
    }
}

void sample_add_marked(struct sample *sample, const struct results *results, const uint8_t *marks,
                       size_t quota) {
    const size_t n = results->batch.n;
    if (marks_count(marks, n) <= quota) {
        for (size_t i = marks_next(marks, 0, n); i < n; i = marks_next(marks, i + 1, n)) {
            add_result(sample, results, i);
        }
        return;
    }
    /* One from each of `quota` equal stretches, at or after a random place in it. */
    const uint64_t seed = hash_of(batch_input(&results->batch, 0));
    for (size_t k = 0; k < quota; k++) {
        const size_t start = n * k / quota;
        const size_t end = n * (k + 1) / quota;
        size_t i = marks_next(marks, start + bits_random(seed, k) % (end - start), end);
        i = i < end ? i : marks_next(marks, start, end);
        if (i < end) {
            add_result(sample, results, i);
        }
    }
    add_result(sample, results, marks_next(marks, 0, n));
    add_result(sample, results, marks_last(marks, n));
}

void sample_settle(struct sample *sample) {
    int lead = operation_lead(sample->op);
    if (sample->count) {
        thin(sample);
        qsort_r(sample->at, sample->count, sizeof *sample->at, by_x, &lead);
    }
}

void sample_forget_wrong(struct sample *sample) {
    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++) {
        sample->at[kept] = sample->at[i];
        kept += !sample->at[i].wrong;
    }
    sample->count = kept;
}

struct listed *listed_make(const struct oracle *oracle, const struct example *examples,
                           size_t count) {
    struct listed *listed = allocate(1, sizeof *listed);
    struct batch batch = batch_make(&oracle->op, MAX_OF(count, 1));
    batch.n = count;
    for (size_t i = 0; i < count; i++) {
        batch_set_input(&batch, i, examples[i].input);
        bits_store(listed->out, oracle->op.result->size, i, examples[i].got);
    }
    oracle_answer(oracle, &batch);
    judge_marks(oracle, &batch, listed->out, listed->wrong);
    listed->results =
        (struct results){batch, listed->out, listed->wrong, .unwritten = listed->unwritten};
    return listed;
}

struct listed *sample_list(const struct sample *sample, const struct oracle *oracle) {
    struct example *examples = allocate(SLICE, sizeof *examples);
    for (size_t i = 0; i < sample->count; i++) {
        examples[i] = sample->at[i].example;
    }
    struct listed *listed = listed_make(oracle, examples, sample->count);
    for (size_t i = 0; i < sample->count; i++) {
        listed->unwritten[i] = sample->at[i].unwritten;
    }
    free(examples);
    return listed;
}

void listed_free(struct listed *listed) {
    batch_free(&listed->results.batch);
    free(listed);
}
