#include "gpu_stress/stress.h"

#include "gpu_stress/addends.h"
#include "gpu_stress/judge.h"
#include "gpu_stress/launch_cpu.h"
#include "oracle/reference/direct.h"
#include "sweeps/cause/search.h"
#include "sweeps/patterns/stored.h"

#include <malloc.h>
#include <stdlib.h>

enum {
    ENOUGH_CONTENTION = 1000, /* Contended adds for each kind of value, at which we stop. */
    LEAST_CONTENTION = 50,    /* Fewer than this show too little to pass. */
    PATIENCE_SECONDS = 5,
    MOST_ROUNDS = 2048 /* In one launch. */
};

/* Faults that need no race come first, so that they are found in their simplest form. */
static const struct workload lone = {"one add to one cell", VALUES_CHAIN, 3, 2, 1, false};
static const struct workload boundaries = {
    "one add to each cell", VALUES_BOUNDARIES, ROUND_ADDS - 1, 1, ROUND_ADDS - 1, false};
static const struct workload every_pair = {
    "one add to each cell", VALUES_EVERY_PAIR, ROUND_ADDS, 1, ROUND_ADDS, false};

static const struct workload shapes[] = {
    {.name = "forced retries on one cell", .cells = 1, .stride = 1, .rivals = true},
    {.name = "forced retries on a few cells", .cells = 7, .stride = 1, .rivals = true},
    {.name = "one hot cell", .cells = 1, .stride = 1},
    {.name = "the lanes of one word", .cells = 0, .stride = 1},
    {.name = "a few cells", .cells = 7, .stride = 1},
    {.name = "every other cell", .cells = 5, .stride = 2},
    {.name = "a scatter", .cells = 251, .stride = 1},
};

static const struct geometry {
    bool shared;
    bool divergent;
    unsigned grid;
    unsigned block;
} geometries[] = {
    {.grid = 1024, .block = 128},
    {.grid = 4096, .block = 32},
    {.grid = 13, .block = 45},
    {.grid = 1, .block = 256},
    {.grid = 256, .block = 96, .divergent = true},
    {.grid = 256, .block = 256, .shared = true},
    {.grid = 64, .block = 77, .shared = true, .divergent = true},
};

struct stress {
    struct worker *worker;
    const struct settings *settings;
    struct check *check;
    const struct oracle *fast; /* As for struct trial. */
    struct emulation_report emulation;
    struct contention seen;
    struct wrong_sums wrong_sums;
    uint64_t contended_sums;  /* Contended adds in the workloads for the sum judge, */
    uint64_t contended_links; /* and in those for the chain judge. */
    struct word primitives;   /* The emulated CUDA atomics that ran. */
};

/* Done after every trial, so that the figures outlive a crash. */
static void record_figures(const struct stress *s) {
    json_t *keys = json_pack("{ss so s{so so so so}}", "unit", "adds", "evidence",
                             json_sprintf("%s contended", text_count(s->seen.contended).text),
                             "contention", "contended", json_count(s->seen.contended), "forced",
                             json_count(s->emulation.forced), "links", json_count(s->seen.links),
                             "moved", json_count(s->seen.moved));
    struct message text = {{0}};
    set_text(keys, "primitives", s->primitives.text);
    json_dumpb(keys, text.text, sizeof text.text - 1, JSON_COMPACT);
    s->check->own_keys = text;
    json_decref(keys);
}

static bool has_every_pair(const struct operation *op, enum effort effort) {
    return op->source->width == 8 || (op->source->width == 16 && effort == EFFORT_FULL);
}

static void run_trial(struct stress *s, const struct workload *workload, const struct geometry *g,
                      uint64_t seed, struct range rounds) {
    const struct everyfloat_atomic *atomic = s->worker->subject->atomic;
    struct trial trial = {
        .op = s->check->op,
        .contract = s->check->contract,
        .fast = s->fast,
        .workload = *workload,
        .launch = {.returns_old = atomic->returns_old,
                   .shared = g->shared,
                   .divergent = g->divergent,
                   .grid = g->grid,
                   .block = g->block},
    };
    trial_make(&trial, seed, rounds.first, rounds.count);
    text_set(&trial.where, "%s", workload->name);
    if (atomic->launch) {
        text_add(&trial.where, " in %s memory, <<<%u, %u>>>%s", g->shared ? "shared" : "global",
                 g->grid, g->block, g->divergent ? ", divergent" : "");
    }
    text_set(&s->worker->status->doing, "with %s", trial.where.text);
    if (atomic->launch) {
        struct message error;
        worker_enter(s->worker, 0, HOST_OWN);
        const enum outcome outcome = subject_outcome(atomic->launch(&trial.launch), &error);
        worker_leave(s->worker, 0);
        worker_report(s->worker, outcome, &error);
    } else {
        const bool together = workload->adds > 1 &&
                              (workload->values == VALUES_SUMS || workload->values == VALUES_CHAIN);
        launch_cpu(s->worker, &trial.contract, &trial.launch, together, &s->emulation);
    }
    if (s->worker->outcome == OUTCOME_DONE) {
        judge_trial(&trial, s->check, &s->seen, &s->wrong_sums);
        record_figures(s);
    }
    trial_free(&trial);
}

/* Runs a workload in each geometry, or in the first that --memory allows. */
static void run_workload(struct stress *s, const struct workload *workload, uint64_t seed,
                         uint64_t rounds, bool once) {
    const bool on_gpu = s->worker->subject->atomic->launch != NULL;
    status_set_stage(s->worker->status, workload->name, rounds);
    for (const struct geometry *g = geometries; g < geometries + COUNT_OF(geometries); g++) {
        if (on_gpu && s->settings->memory == (g->shared ? MEMORY_GLOBAL : MEMORY_SHARED)) {
            continue;
        }
        for (uint64_t at = 0; at < rounds && s->worker->outcome == OUTCOME_DONE;
             at += MOST_ROUNDS) {
            s->worker->status->done = at;
            run_trial(s, workload, g, bits_random(seed, (uint64_t)(g - geometries)),
                      (struct range){at, MIN_OF(rounds - at, MOST_ROUNDS)});
        }
        if (once || !on_gpu) {
            return;
        }
    }
}

/* Returns how many of its adds were contended. */
static uint64_t run_shapes(struct stress *s, enum values values, uint64_t seed, uint64_t rounds) {
    const uint64_t before = s->seen.contended;
    const uint64_t first_stream = values == VALUES_CHAIN ? 1 : 0;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct workload workload = shapes[i];
        workload.values = values;
        workload.adds = ROUND_ADDS;
        if (!workload.rivals || s->worker->subject->atomic->emulation) {
            run_workload(s, &workload, bits_random(seed, first_stream + 2 * i), rounds, false);
        }
    }
    return s->seen.contended - before;
}

/* What the judges that rely on a race have had to work with: the lesser of the two counts. */
static uint64_t contention(const struct stress *s) {
    const bool chained = s->worker->subject->atomic->returns_old;
    return chained ? MIN_OF(s->contended_sums, s->contended_links) : s->contended_sums;
}

static void run_wide_pairs(struct stress *s) {
    const struct operation *op = &s->check->op;
    const struct domain pairs =
        domain_make(op, x_range_whole(op->source), DENSITY_USUAL, s->settings->seed);
    struct oracle oracle = {0};
    if (!format_is_float(op->result) ||
        engine_oracle(s->worker, &pairs, &s->check->contract, ORACLE_AUTO, &oracle)) {
        s->fast = s->settings->oracle == ORACLE_AUTO ? &oracle : NULL;
        s->check->oracle = text_word("%s", tier_names[s->fast ? oracle.tier : TIER_DIRECT]);
        run_workload(s, &every_pair, s->settings->seed, pairs.count / ROUND_ADDS, true);
        s->fast = NULL;
    }
    oracle_close(&oracle);
}

static void run_all(struct stress *s) {
    static const uint64_t rounds[] = {
        [EFFORT_QUICK] = 40, [EFFORT_NORMAL] = 320, [EFFORT_FULL] = 2560};
    const enum effort effort = s->settings->effort;
    const uint64_t seed = s->settings->seed;
    const int width = s->check->op.source->width;
    const bool all_pairs = has_every_pair(&s->check->op, effort);
    s->check->coverage.reach = REACH_SOME;
    run_workload(s, &lone, seed, MOST_ROUNDS, false);
    if (width > 8) {
        run_workload(s, &boundaries, seed, 4 * rounds[effort], false);
    }
    if (all_pairs && width == 8) { /* Bytes go through every lane as well. */
        run_workload(s, &every_pair, seed, 4 * bits_one(16) / ROUND_ADDS, false);
    } else if (all_pairs) {
        run_wide_pairs(s);
    }
    const bool can_race = s->worker->threads > 1 || s->worker->subject->atomic->launch;
    const double deadline = process_clock() + PATIENCE_SECONDS;
    uint64_t attempt = 0;
    do {
        s->contended_sums += run_shapes(s, VALUES_SUMS, seed + attempt, rounds[effort]);
        s->contended_links += run_shapes(s, VALUES_CHAIN, seed + attempt++, rounds[effort]);
    } while (can_race && contention(s) < ENOUGH_CONTENTION && !check_mismatches(s->check) &&
             s->worker->outcome == OUTCOME_DONE && process_clock() < deadline);
    if (s->worker->outcome == OUTCOME_DONE) {
        s->check->coverage.reach = REACH_ALL;
    }
}

static void report_emulation(struct stress *s) {
    static const char *const primitives[] = {EVERYFLOAT_PRIMITIVES};
    struct message used = {{0}};
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (s->emulation.used >> i & 1) {
            text_add(&used, "%s%s", used.text[0] ? ", " : "", primitives[i]);
        }
    }
    s->primitives = text_word("%.90s", used.text[0] ? used.text : "none");
    record_figures(s);
    text_set(check_note(s->check),
             "it ran on the CPU; emulated primitives used: %s; %s forced retries",
             s->primitives.text, text_count(s->emulation.forced).text);
    if (s->emulation.straight) {
        text_set(check_note(s->check), "the expression went straight to everyfloat's emulated "
                                       "atomicAdd, so no code of yours was tested");
    }
}

/* Whether the whole stress passes under a contract. */
static bool holds(const struct stress *s, struct cause_search *search, const struct contract *c) {
    struct check *again = allocate(1, sizeof *again);
    *again = (struct check){.op = s->check->op, .contract = *c};
    struct stress rerun = {.worker = s->worker, .settings = s->settings, .check = again};
    run_all(&rerun);
    free(rerun.wrong_sums.at);
    if (again->findings[FINDING_SINGLE].count) {
        cause_search_learn(search, &again->findings[FINDING_SINGLE].example);
    }
    const bool passed = !check_mismatches(again) && s->worker->outcome == OUTCOME_DONE;
    free(again);
    return passed;
}

/* Each test is a whole stress run, so only a few contracts get one. */
static void find_contract(const struct stress *s) {
    enum { MOST_TESTS = 8 };
    struct cause_search search = cause_search_open(s->check);
    cause_search_learn(&search, &s->check->findings[FINDING_SINGLE].example);
    for (int tests = 0; tests < MOST_TESTS && !s->check->diagnosed; tests++) {
        const struct contract *candidate = cause_search_next(&search);
        if (candidate && holds(s, &search, candidate)) {
            cause_name(s->check, candidate);
        }
    }
    cause_search_close(&search);
}

static void name_cause(const struct stress *s) {
    struct check *check = s->check;
    if (check->findings[FINDING_NEIGHBOUR].count) {
        text_set(&check->summary, "it changes memory beside the cell");
        return;
    }
    if (!check->findings[FINDING_SINGLE].count) {
        text_set(&check->summary,
                 "single adds are right, but adds that race are not: it is not atomic");
        return;
    }
    if (format_is_float(check->op.result)) {
        find_contract(s);
    }
    if (!check->diagnosed) {
        text_set(&check->summary, "it is wrong even when no other thread adds to the cell");
    }
    struct operation add; /* A float's sums are those of the plain add. */
    if (!check->diagnosed &&
        operation_find(text_word("%s_add", check->op.source->name).text, &add)) {
        check->patterns =
            listed_patterns(&add, &check->contract, s->wrong_sums.at, s->wrong_sums.count);
    }
}

void stress_plan(const struct settings *settings, struct check *check) {
    const bool every = has_every_pair(&check->op, settings->effort);
    check->coverage =
        (struct coverage){INPUTS_DRAWN, x_range_whole(check->op.source),
                          .label = every ? "stress, every pair" : "stress, boundaries"};
    if (every) {
        coverage_add_extra(&check->coverage, "every pair");
    }
    record_figures(&(struct stress){.check = check});
}

/* These are known only once the subject is loaded. */
static void add_extras(const struct stress *s) {
    const struct everyfloat_atomic *atomic = s->worker->subject->atomic;
    if (atomic->returns_old) {
        coverage_add_extra(&s->check->coverage, "the chain judge");
    }
    if (atomic->launch && s->settings->memory != MEMORY_SHARED) {
        coverage_add_extra(&s->check->coverage, "global memory");
    }
    if (atomic->launch && s->settings->memory != MEMORY_GLOBAL) {
        coverage_add_extra(&s->check->coverage, "shared memory");
    }
}

void stress_check(struct worker *worker, const struct settings *settings, struct check *check) {
    struct stress s = {.worker = worker, .settings = settings, .check = check};
    /* Each launch's arrays then reuse the pages of the one before. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    check->oracle = text_word("direct");
    add_extras(&s);
    run_all(&s);
    if (worker->outcome != OUTCOME_DONE) {
        return;
    }
    if (worker->subject->atomic->emulation) {
        report_emulation(&s);
    }
    if (!worker->subject->atomic->returns_old) {
        text_set(check_note(check), "it returns nothing, so the chain judge did not run");
    }
    if (check_mismatches(check)) {
        check->status = STATUS_FAIL;
        worker->status->settled = true;
        name_cause(&s);
        free(s.wrong_sums.at);
    } else if (s.emulation.warp) {
        text_set(&check->reason, "it is right with one lane in a warp, but it uses warp "
                                 "intrinsics, and lanes that work together need --device cuda");
    } else if (contention(&s) < LEAST_CONTENTION) {
        text_set(&check->reason,
                 "only %s adds met another thread's, too few to show that it is atomic; it needs "
                 "two threads on free cores",
                 text_count(contention(&s)).text);
    } else if (10 * s.seen.moved < 9 * s.seen.links) {
        text_set(&check->reason,
                 "under 90%% of the chain's adds changed their cell, too few to judge");
    } else {
        check->status = STATUS_PASS;
    }
}
