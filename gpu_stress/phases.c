#include "gpu_stress/phases.h"

#include "gpu_stress/launch_cpu.h"
#include "gpu_stress/warps.h"

#include <stdlib.h>

enum {
    ENOUGH_CONTENTION = 1000, /* Contended updates for each kind of value, at which we stop. */
    PATIENCE_SECONDS = 5,     /* For those, if real threads are the only evidence. */
    MOST_ROUNDS = 2048        /* In one launch. */
};

static const uint64_t rounds_for[] = {
    [EFFORT_QUICK] = 20, [EFFORT_NORMAL] = 160, [EFFORT_FULL] = 2560};

static const struct workload lone = {"one update to one cell", VALUES_CHAIN, 3, 2, 1};
static const struct workload boundaries = {"one update to each cell", VALUES_BOUNDARIES,
                                           ROUND_UPDATES - 1, 1, ROUND_UPDATES - 1};
static const struct workload every_pair = {"one update to each cell", VALUES_EVERY_PAIR,
                                           ROUND_UPDATES, 1, ROUND_UPDATES};

static const struct workload shapes[] = {
    {.name = "one hot cell", .cells = 1, .stride = 1},
    {.name = "the lanes of one word", .cells = 0, .stride = 1},
    {.name = "a few cells", .cells = 7, .stride = 1},
    {.name = "every other cell", .cells = 5, .stride = 2},
    {.name = "a scatter", .cells = 251, .stride = 1},
};

/* Who makes the updates of a round. */
enum crew { CREW_ANY, CREW_ONE_THREAD, CREW_WARPS, CREW_THREADS };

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

bool phases_have_every_pair(const struct operation *op, enum effort effort) {
    const size_t size = operation_cell_size(op);
    return size == 1 || (size == 2 && effort == EFFORT_FULL);
}

bool phases_have_threads(const struct worker *worker) {
    return worker->subject->atomic->launch || launch_cpu_can_race(worker);
}

static struct word primitives_text(unsigned used) {
    static const char *const names[] = {EVERYFLOAT_PRIMITIVES};
    struct message text = {{0}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (used >> i & 1) {
            text_add(&text, "%s%s", text.text[0] ? ", " : "", names[i]);
        }
    }
    return text_word("%.90s", used ? text.text : "none");
}

void phases_record(const struct stress *s) {
    struct message evidence = {{0}};
    if (s->interleaving.schedules) {
        text_add(&evidence, "%s schedules, ", text_count(s->interleaving.schedules).text);
    }
    if (s->warp_updates) {
        text_add(&evidence, "%s by whole warps, ", text_count(s->warp_updates).text);
    }
    text_add(&evidence, "%s contended", text_count(s->seen.contended).text);
    const bool adds = s->check->op.function->update == UPDATE_ADD;
    json_t *keys =
        json_pack("{ss ss s{so so so so so so}}", "unit", adds ? "adds" : "updates", "evidence",
                  evidence.text, "contention", "contended", json_count(s->seen.contended),
                  "schedules", json_count(s->interleaving.schedules), "forced",
                  json_count(s->interleaving.events), "in_warps", json_count(s->warp_updates),
                  "links", json_count(s->seen.links), "moved", json_count(s->seen.moved));
    if (s->worker && s->worker->subject->emulated) {
        set_text(keys, "primitives", primitives_text(s->emulation.used).text);
    }
    struct message text = {{0}};
    json_dumpb(keys, text.text, sizeof text.text - 1, JSON_COMPACT);
    s->check->own_keys = text;
    json_decref(keys);
}

/* Whether the next phase can tell anything. Wrong results for special values alone do not stop it:
 * a user may have accepted those, and they must not hide a race. */
static bool may_go_on(const struct stress *s) {
    return s->worker->outcome == OUTCOME_DONE &&
           check_mismatches(s->check) == s->check->findings[FINDING_SINGLE].count;
}

static void launch_gpu(struct worker *worker, const struct everyfloat_launch *launch) {
    struct message error;
    worker_enter(worker, 0, HOST_OWN);
    const enum outcome outcome = subject_outcome(worker->subject->atomic->launch(launch), &error);
    worker_leave(worker, 0);
    worker_report(worker, outcome, &error);
}

/* Returns whether every update was made. */
static bool launch(struct stress *s, enum crew crew, struct trial *trial, uint64_t seed,
                   bool *raced) {
    if (s->worker->subject->atomic->launch) {
        launch_gpu(s->worker, &trial->launch);
        memset(raced, crew == CREW_THREADS, trial->launch.rounds);
    } else if (crew == CREW_WARPS) {
        struct finding *hang = &s->check->findings[FINDING_HANG];
        s->warp_updates += trial->launch.rounds * trial->launch.round_updates;
        hang->count = !warps_launch(s->worker, &trial->launch, seed, &s->emulation, &hang->text);
        return !hang->count;
    } else if (crew == CREW_THREADS) {
        launch_cpu_together(s->worker, &trial->launch, s->deadline, raced, &s->emulation);
    } else {
        launch_cpu_apart(s->worker, &trial->launch, &s->emulation);
    }
    return s->worker->outcome == OUTCOME_DONE;
}

static void run_trial(struct stress *s, const struct workload *workload, enum crew crew,
                      struct geometry g, uint64_t seed, struct range rounds) {
    const struct everyfloat_atomic *atomic = s->worker->subject->atomic;
    bool raced[MOST_ROUNDS] = {false};
    if (crew == CREW_ONE_THREAD) {
        g.grid = g.block = 1;
    }
    struct trial trial = {
        .op = s->check->op,
        .contract = s->check->contract,
        .fast = s->fast,
        .workload = *workload,
        .launch = {.returns_old = atomic->returns_old,
                   .shared = g.shared,
                   .divergent = g.divergent,
                   .grid = g.grid,
                   .block = g.block},
        .raced = raced,
    };
    trial_make(&trial, seed, rounds.first, rounds.count);
    text_set(&trial.where, "%s%s", workload->name, crew == CREW_WARPS ? ", in whole warps" : "");
    if (atomic->launch) {
        text_add(&trial.where, " in %s memory, <<<%u, %u>>>%s", g.shared ? "shared" : "global",
                 g.grid, g.block, g.divergent ? ", divergent" : "");
    }
    text_set(&s->worker->status->doing, "with %s", trial.where.text);
    if (launch(s, crew, &trial, seed, raced)) {
        judge_trial(&trial, s->check, &s->seen, &s->wrong);
    }
    phases_record(s); /* Now, so that the figures outlive a crash. */
    trial_free(&trial);
}

/* On a GPU, it runs in each geometry or, with `once`, in the first that --memory allows. */
static void run_workload(struct stress *s, const struct workload *workload, enum crew crew,
                         uint64_t seed, uint64_t rounds, bool once) {
    const bool on_gpu = s->worker->subject->atomic->launch != NULL;
    status_set_stage(s->worker->status, workload->name, rounds);
    for (const struct geometry *g = geometries; g < geometries + COUNT_OF(geometries); g++) {
        if (on_gpu && s->settings->memory == (g->shared ? MEMORY_GLOBAL : MEMORY_SHARED)) {
            continue;
        }
        for (uint64_t at = 0; at < rounds && s->worker->outcome == OUTCOME_DONE;
             at += MOST_ROUNDS) {
            s->worker->status->done = at;
            run_trial(s, workload, crew, *g, bits_random(seed, (uint64_t)(g - geometries)),
                      (struct range){at, MIN_OF(rounds - at, MOST_ROUNDS)});
        }
        if (once || !on_gpu) {
            return;
        }
    }
}

/* Runs each shape on one kind of value. Returns how many updates were contended. */
static uint64_t run_shapes(struct stress *s, enum values values, enum crew crew, uint64_t seed,
                           uint64_t rounds) {
    const uint64_t before = s->seen.contended;
    for (size_t i = 0; operands_suit(&s->check->op, values) && i < COUNT_OF(shapes); i++) {
        struct workload workload = shapes[i];
        workload.values = values;
        workload.updates = ROUND_UPDATES;
        if (!s->check->findings[FINDING_HANG].count) {
            run_workload(s, &workload, crew, bits_random(seed, 2 * i + (values == VALUES_CHAIN)),
                         rounds, crew == CREW_ONE_THREAD);
        }
    }
    return s->seen.contended - before;
}

static void run_wide_pairs(struct stress *s) {
    const struct operation *op = &s->check->op;
    const struct domain pairs =
        domain_make(op, x_range_whole(op->source), DENSITY_USUAL, s->settings->seed);
    struct oracle oracle = {0};
    if (operation_is_bitwise(op) ||
        engine_oracle(s->worker, &pairs, &s->check->contract, ORACLE_AUTO, &oracle)) {
        const bool may_be_fast = s->settings->oracle == ORACLE_AUTO && !s->check->contract.ignore;
        s->fast = may_be_fast ? &oracle : NULL;
        s->check->oracle = text_word("%s", tier_names[s->fast ? oracle.tier : TIER_DIRECT]);
        run_workload(s, &every_pair, CREW_ANY, s->settings->seed, pairs.count / ROUND_UPDATES,
                     true);
        s->fast = NULL;
    }
    oracle_close(&oracle);
}

/* Faults that need no race come first, so that they are found in their simplest form. On a GPU,
 * neighbouring cells are updated at once even here. */
static void run_without_races(struct stress *s) {
    const struct operation *op = &s->check->op;
    const uint64_t seed = s->settings->seed;
    const uint64_t rounds = rounds_for[s->settings->effort];
    struct workload first = lone;
    first.values = operands_suit(op, VALUES_CHAIN) ? VALUES_CHAIN : VALUES_SUMS;
    run_workload(s, &first, CREW_ANY, seed, MOST_ROUNDS, false);
    if (op->source->width == 8) { /* Bytes go through every lane as well. */
        run_workload(s, &every_pair, CREW_ANY, seed, 4 * bits_one(16) / ROUND_UPDATES, false);
    } else {
        run_workload(s, &boundaries, CREW_ANY, seed, 8 * rounds, false);
    }
    if (op->source->width > 8 && phases_have_every_pair(op, s->settings->effort)) {
        run_wide_pairs(s);
    }
    run_shapes(s, VALUES_SUMS, CREW_ONE_THREAD, seed, rounds / 2);
    run_shapes(s, VALUES_CHAIN, CREW_ONE_THREAD, seed, rounds / 2);
}

/* The workloads repeat until enough updates have met another. After the schedules have passed they
 * run just once, and the threads do not wait long for each other. */
static void run_threads(struct stress *s) {
    const struct operation *op = &s->check->op;
    const uint64_t rounds = rounds_for[s->settings->effort];
    const bool needs_sums = operands_suit(op, VALUES_SUMS);
    const bool needs_links =
        operands_suit(op, VALUES_CHAIN) && s->worker->subject->atomic->returns_old;
    s->has_threads = true;
    const double brief = 0.002 * (double)rounds;
    s->deadline = process_clock() + (phases_interleaved(s) ? brief : PATIENCE_SECONDS + brief);
    uint64_t sums = 0;
    uint64_t links = 0;
    uint64_t seed = ~s->settings->seed;
    do {
        sums += run_shapes(s, VALUES_SUMS, CREW_THREADS, seed, rounds);
        links += run_shapes(s, VALUES_CHAIN, CREW_THREADS, seed--, rounds);
        s->least_contended = MIN_OF(needs_sums ? sums : links, needs_links ? links : sums);
    } while (!phases_interleaved(s) && s->least_contended < ENOUGH_CONTENTION && may_go_on(s) &&
             process_clock() < s->deadline);
}

void phases_run(struct stress *s) {
    const bool is_watched = s->worker->subject->atomic->watched != NULL;
    s->check->coverage.reach = REACH_SOME;
    if (is_watched) {
        interleave_watch(s->worker, s->settings, s->check, &s->interleaving);
    }
    /* A misaligned atomic can take a thousand times as long, so it gets no more work. */
    if (may_go_on(s)) {
        run_without_races(s);
    }
    s->has_raced = may_go_on(s);
    if (is_watched && may_go_on(s)) {
        interleave(s->worker, s->settings, s->check, &s->interleaving);
    }
    emulation_report_add(&s->emulation, &s->interleaving.emulation);
    if (s->emulation.has_warps && may_go_on(s)) {
        const uint64_t rounds = rounds_for[s->settings->effort] / 10;
        run_shapes(s, VALUES_SUMS, CREW_WARPS, s->settings->seed, rounds);
        run_shapes(s, VALUES_CHAIN, CREW_WARPS, s->settings->seed, rounds);
    }
    if (phases_have_threads(s->worker) && may_go_on(s)) {
        run_threads(s);
    }
    phases_record(s);
    if (s->worker->outcome == OUTCOME_DONE && s->has_raced) {
        s->check->coverage.reach = REACH_ALL;
    }
}
