#include "sweeps/patterns/rerun.h"

#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/marks.h"
#include "sweeps/judge/ordered.h"

#include <stdlib.h>

enum { MOST_RUNS = SLICE / 2, SHORTEST_RUN_BITS = 8 };

/* Runs, as in struct results, that wait to be counted together. */
struct runs {
    struct batch ends;
    uint64_t out[SLICE];
    uint8_t wrong[SLICE];
    uint64_t lengths[MOST_RUNS];
    struct range starts[MOST_RUNS]; /* The indexes at which the calls of each start. */
};

struct lane {
    struct ordered ordered;
    struct batch batch;
    struct runs runs;
    struct seen seen;
    char *saved;        /* A call's outputs, while it is made again. */
    uint8_t *unwritten; /* For each of them, */
    bool has_unwritten; /* if that is known for the call in hand. */
};

/* Each thread has a lane. The finder samples if there is a quota, and counts if there is `left`. */
struct visit {
    const struct rerun *rerun;
    size_t quota;
    struct call_set *left;
    int run_bits; /* As finder_run_bits gives them, or 0. */
    struct lane *lanes;
};

/* An output that still has its poison may have been written with just those bits. So the call is
 * made again with every output flipped, and those that stay so were never written. */
static void find_unwritten(struct worker *worker, struct lane *lane, const struct made_call *made) {
    const size_t size = worker->subject->op.result->size;
    const size_t n = made->call.n;
    if (!lane->saved) {
        lane->saved = allocate(2 * worker->subject->batch_size, size);
        lane->unwritten = allocate(worker->subject->batch_size, 1);
    }
    char *flipped = lane->saved + n * size;
    memcpy(lane->saved, made->call.out, n * size);
    lanes_poison(flipped, lane->saved, n * size);
    memcpy(made->call.out, flipped, n * size);
    worker_call(worker, made->thread, HOST_OWN, &made->call);
    marks_agree(lane->unwritten, made->call.out, flipped, size, n, UINT64_MAX);
    memcpy(made->call.out, lane->saved, n * size);
    lane->has_unwritten = true;
}

static bool has_poison(const struct results *results) {
    const size_t size = results->batch.op.result->size;
    uint64_t poison[SLICE];
    uint8_t marks[SLICE];
    lanes_poison(poison, results->batch.expected, results->batch.n * size);
    marks_agree(marks, results->out, poison, size, results->batch.n, UINT64_MAX);
    marks_keep(marks, results->wrong, results->batch.n);
    return marks_next(marks, 0, results->batch.n) < results->batch.n;
}

static void show_slice(const struct visit *visit, const struct made_call *made, size_t at,
                       size_t n) {
    const struct rerun *rerun = visit->rerun;
    const struct subject *subject = rerun->worker->subject;
    struct lane *lane = &visit->lanes[made->thread];
    uint8_t wrong[SLICE];
    if (!made->batch) {
        lane->batch.n = n;
        ordered_answer(&lane->ordered, made->call.first + at, &lane->batch);
    }
    struct results results = {made->batch ? batch_slice(made->batch, at, n) : lane->batch,
                              (const char *)made->call.out + at * subject->op.result->size, wrong,
                              .in_place = at % 64 == 0 && !made->is_sifted};
    const size_t count = judge_marks(rerun->sweep.oracle, &results.batch, results.out, wrong);
    const bool may_be_unwritten = count && subject->may_skip && !made->is_sifted;
    if (may_be_unwritten && !lane->has_unwritten && has_poison(&results)) {
        find_unwritten(rerun->worker, lane, made);
    }
    results.unwritten = lane->has_unwritten ? lane->unwritten + at : NULL;
    if (visit->left) {
        uint8_t left[SLICE];
        if (finder_count(rerun->finder, made->thread, &results, left)) {
            call_set_add(visit->left, (struct range){made->indexes.first, 1});
        }
        return;
    }
    lane->seen.count += count;
    uint32_t of_right_and_wrong[2] = {0};
    lanes_digest(results.out, &results.batch, wrong, wrong, 2, of_right_and_wrong);
    lane->seen.digest += of_right_and_wrong[1];
    if (visit->quota) {
        finder_sample(rerun->finder, made->thread, &results, visit->quota);
    }
}

static void count_runs(const struct visit *visit, int thread) {
    struct runs *runs = &visit->lanes[thread].runs;
    const struct results results = {runs->ends, runs->out, runs->wrong,
                                    .run_lengths = runs->lengths};
    uint8_t left[SLICE];
    if (runs->ends.n && finder_count(visit->rerun->finder, thread, &results, left)) {
        for (size_t i = 0; i < runs->ends.n; i += 2) {
            if (left[i]) {
                call_set_add(visit->left, runs->starts[i / 2]);
            }
        }
    }
    runs->ends.n = 0;
}

/* Inputs that share a result, among some that share their class and their answer. */
struct run {
    uint64_t got;
    struct extent x;
    size_t count;
};

/* It lengthens the latest run, if it can. */
static void add_run(const struct visit *visit, const struct made_call *made, struct run run,
                    struct expected expected) {
    struct lane *lane = &visit->lanes[made->thread];
    struct runs *runs = &lane->runs;
    struct batch *ends = &runs->ends;
    const struct format *f = ends->op.result;
    const bool goes_on =
        ends->n && run.x.low > lane->ordered.class_first &&
        (run.x.low & bits_mask(visit->run_bits)) &&
        bits_load(ends->x[0], ends->op.source->size, ends->n - 1) == run.x.low - 1 &&
        bits_load(runs->out, f->size, ends->n - 1) == run.got &&
        expected_equal(batch_expected(ends, ends->n - 1), expected);
    if (!goes_on && ends->n == SLICE) {
        count_runs(visit, made->thread);
    }
    for (int end = 0; !goes_on && end < 2; end++) {
        runs->lengths[ends->n / 2] = 0;
        runs->starts[ends->n / 2].first = made->indexes.first;
        runs->wrong[ends->n] = !expected_accepts(f, expected, run.got);
        bits_store(runs->out, f->size, ends->n, run.got);
        batch_set_expected(ends, ends->n, expected);
        bits_store(ends->x[0], ends->op.source->size, ends->n++, run.x.low);
    }
    const size_t latest = ends->n / 2 - 1;
    bits_store(ends->x[0], ends->op.source->size, ends->n - 1, run.x.high);
    runs->lengths[latest] += run.count;
    runs->starts[latest].count = made->indexes.first - runs->starts[latest].first + 1;
}

enum { MOST_RESULTS = 4 };

/* Sorts the n inputs from `first` by their results. Returns how many runs that makes, or 0 if it
 * would be more than MOST_RESULTS. */
static size_t sort_into_runs(uint64_t first, const void *out, size_t size, size_t n,
                             struct run runs[MOST_RESULTS]) {
    runs[0] = (struct run){bits_load(out, size, 0), extent_between(first, first + n - 1), n};
    if (lanes_all_equal(out, size, n, runs[0].got)) {
        return 1;
    }
    uint8_t unsorted[SLICE];
    uint8_t marks[SLICE];
    size_t count = 0;
    memset(unsorted, 1, n);
    for (size_t i = 0; i < n; i = marks_next(unsorted, i, n)) {
        if (count == MOST_RESULTS) {
            return 0;
        }
        const uint64_t got = bits_load(out, size, i);
        marks_add_within(memset(marks, 0, n), out, size, n, UINT64_MAX, extent_between(got, got));
        runs[count++] = (struct run){got, extent_between(first + i, first + marks_last(marks, n)),
                                     marks_count(marks, n)};
        marks_drop(unsorted, marks, n);
    }
    return count;
}

/* Most conversions, right or wrong, give few results for many inputs, and a claim is then tested
 * only at the ends of each run. Returns how many results from `at` it has dealt with in that way.
 */
static size_t take_runs(const struct visit *visit, const struct made_call *made, size_t at,
                        size_t n) {
    enum { MOST_PIECES = 32 };
    const struct subject *subject = visit->rerun->worker->subject;
    const size_t size = subject->op.result->size;
    size_t done = 0;
    for (int pieces = 0; done < n && pieces < MOST_PIECES; pieces++) {
        const uint64_t first = made->call.first + at + done;
        const size_t most = MIN_OF(n - done - 1, ~first & bits_mask(visit->run_bits)) + 1;
        struct expected expected;
        struct run runs[MOST_RESULTS];
        const size_t length =
            ordered_alike(&visit->lanes[made->thread].ordered, first, most, &expected);
        const size_t count = sort_into_runs(
            first, (const char *)made->call.out + (at + done) * size, size, length, runs);
        const uint64_t poison = ~expected.bits & bits_mask(8 * (int)size);
        bool may_be_unwritten = false;
        for (size_t k = 0; k < count; k++) {
            may_be_unwritten |=
                subject->may_skip && runs[k].got == poison && expected.rule != EXPECT_OPEN;
        }
        if (count == 0 || may_be_unwritten) {
            break;
        }
        for (size_t k = 0; k < count; k++) {
            add_run(visit, made, runs[k], expected);
        }
        done += length;
    }
    return done;
}

static void visit_call(void *context, const struct made_call *made) {
    const struct visit *visit = context;
    visit->lanes[made->thread].has_unwritten = false;
    for (size_t at = 0; at < made->call.n; at += SLICE) {
        const size_t n = MIN_OF(made->call.n - at, SLICE);
        const size_t done = visit->run_bits >= SHORTEST_RUN_BITS && !made->batch
                                ? take_runs(visit, made, at, n)
                                : 0;
        if (done < n) {
            show_slice(visit, made, at + done, n - done);
        }
    }
}

static bool run_visit(struct visit *visit, const struct call_set *calls, bool one_thread,
                      struct seen *seen) {
    struct worker *worker = visit->rerun->worker;
    struct sweep sweep = visit->rerun->sweep;
    visit->lanes = allocate((size_t)worker->threads, sizeof *visit->lanes);
    for (struct lane *lane = visit->lanes; lane < visit->lanes + worker->threads; lane++) {
        lane->ordered.oracle = sweep.oracle;
        lane->batch = batch_make(&sweep.oracle->op, SLICE);
        lane->runs.ends = batch_make(&sweep.oracle->op, SLICE);
    }
    sweep.calls = calls;
    sweep.one_thread = one_thread;
    sweep.visits_only_wrong = visit->left && finder_counts_only_wrong(visit->rerun->finder);
    sweep.visit = visit_call;
    sweep.context = visit;
    const bool ran = engine_visit(worker, &sweep);
    *seen = (struct seen){0};
    for (int thread = 0; thread < worker->threads; thread++) {
        struct lane *lane = &visit->lanes[thread];
        count_runs(visit, thread);
        seen->count += lane->seen.count;
        seen->digest += lane->seen.digest;
        batch_free(&lane->batch);
        batch_free(&lane->runs.ends);
        free(lane->saved);
        free(lane->unwritten);
    }
    free(visit->lanes);
    return ran;
}

bool rerun_sample(const struct rerun *rerun, const struct call_set *calls, struct seen *seen) {
    const uint64_t slices = marks_count(calls->has, calls->units) * (calls->unit / SLICE);
    const size_t quota = MAX_OF((uint64_t)2 * SLICE / MAX_OF(slices, 1), 1);
    return run_visit(&(struct visit){rerun, .quota = quota}, calls, false, seen);
}

bool rerun_alone(const struct rerun *rerun, const struct call_set *calls, struct seen *seen) {
    return run_visit(&(struct visit){.rerun = rerun}, calls, true, seen);
}

bool rerun_count(const struct rerun *rerun, const struct call_set *calls, struct call_set *left) {
    struct visit visit = {rerun, .left = left, .run_bits = finder_run_bits(rerun->finder)};
    struct seen unused;
    return run_visit(&visit, calls, false, &unused);
}
