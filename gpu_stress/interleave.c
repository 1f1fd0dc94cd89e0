#include "gpu_stress/interleave.h"

#include "gpu_stress/judge.h"

#include <stdlib.h>

enum {
    BOUND = 3,          /* Every schedule of up to so many events is tried, */
    MOST_ACCESSES = 24, /* before any of so many accesses. */
    LONGEST_ARRAY = 8,
    PLACES = 4 * LONGEST_ARRAY * (LONGEST_ARRAY + 1) / 2, /* Lanes, lengths and elements. */
    SPECIALS = 6,
    SPECIAL_BOUND = 2, /* As BOUND, for the scenes of special values. */
    SPECIAL_SCENES = SPECIALS * SPECIALS * SPECIALS,
    ARENA = 16 << 10 /* No other data lies near the round's memory, in the middle of this. */
};

enum move { MOVE_CELL, MOVE_NEIGHBOUR, MOVE_UNDO, MOVE_COUNT };

/* One call to try under every schedule: its array, its values, and what other threads may do. */
struct scene {
    struct trial trial;
    struct everyfloat_update updates[1 + MOST_EVENTS];
    struct everyfloat_seen seen[1 + MOST_EVENTS];
    unsigned char before[MOST_SCENE_BYTES];
    uint64_t operands[MOST_EVENTS]; /* For each event in turn. */
    uint32_t neighbour;             /* The subject's own element, if it has none. */
    bool has_specials;
    uint64_t neighbour_mask; /* With this, the move changes one lane of the subject's pair. */
};

struct search {
    struct worker *worker;
    struct check *check;
    struct interleaving *found;
    uint64_t seed;
    unsigned char *arena;
    struct scene scene;
    struct schedule schedule;
    struct trace trace;
    struct check judged; /* What the judges make of the latest schedule. */
};

/* Values that code often treats apart. Updates with them give the same result in any order. */
static uint64_t special(const struct check *check, size_t which) {
    const struct format *f = check->op.source;
    const uint64_t top_bit = bits_one(f->width - 1);
    const uint64_t integers[SPECIALS] = {1, 0, format_mask(f), top_bit, top_bit - 1, 2};
    if (!format_is_float(f)) {
        return integers[which % SPECIALS];
    }
    const uint64_t one = format_truncate(f, (struct number){NUMBER_FINITE, .significand = 1});
    const bool keeps_infinity = f->has_infinity && check->contract.overflow == OVERFLOW_FORMAT;
    const uint64_t extreme = keeps_infinity ? format_largest(f) + 1 : one;
    const uint64_t floats[SPECIALS] = {one,
                                       0,
                                       format_join(f, true, 0),
                                       format_nan(f, (struct number){.kind = NUMBER_NAN}),
                                       extreme,
                                       format_join(f, true, extreme)};
    return operands_pack(&check->op, floats[which % SPECIALS], floats[which % SPECIALS]);
}

/* Sets the array's length, where it starts in a word, the subject's element and its neighbour. */
static void set_place(struct scene *scene, uint64_t number) {
    struct everyfloat_launch *launch = &scene->trial.launch;
    const size_t lanes = workload_lanes(launch);
    const size_t place = number * 59 % PLACES; /* So that the first few scenes are far apart. */
    size_t index = place / 4;
    launch->cells = 1;
    while (index >= launch->cells) {
        index -= launch->cells++;
    }
    const size_t first_lane = place % lanes;
    scene->updates[0].index = scene->neighbour = (uint32_t)index;
    scene->updates[0].base = (uint16_t)(MARGIN + first_lane * launch->size);
    for (size_t k = 0; k < launch->cells && scene->neighbour == index; k++) {
        const size_t other = (k + number / 4) % launch->cells;
        if ((first_lane + other) / lanes == (first_lane + index) / lanes) {
            scene->neighbour = (uint32_t)other;
        }
    }
}

/* With `specials`, the number also picks the start, the operand and the other threads' operand. */
static void set_scene(struct search *s, uint64_t number, bool specials) {
    const struct operation *op = &s->check->op;
    struct scene *scene = &s->scene;
    const bool returns_old = s->worker->subject->atomic->returns_old;
    const bool prefers_chain = returns_old && number % 3 == 0;
    const bool is_chain =
        operands_suit(op, VALUES_CHAIN) && (prefers_chain || !operands_suit(op, VALUES_SUMS));
    const struct draw draw = {op, &s->check->contract, is_chain ? VALUES_CHAIN : VALUES_SUMS,
                              bits_random(s->seed, number)};
    scene->trial = (struct trial){*op,
                                  s->check->contract,
                                  .workload = {.values = draw.values},
                                  .launch = {.size = operation_cell_size(op),
                                             .rounds = 1,
                                             .round_bytes = MOST_SCENE_BYTES,
                                             .memory = s->arena + ARENA / 2,
                                             .updates = scene->updates,
                                             .seen = scene->seen,
                                             .returns_old = returns_old},
                                  .before = scene->before,
                                  .where = {"another thread between its accesses"}};
    scene->has_specials = specials;
    set_place(scene, number);
    const struct everyfloat_launch *launch = &scene->trial.launch;
    const uint64_t fill = operands_fill(op->source, number);
    for (size_t at = 0; at < sizeof scene->before; at += sizeof fill) {
        memcpy(scene->before + at, &fill, sizeof fill);
    }
    for (size_t cell = 0; cell < launch->cells; cell++) {
        bits_store(scene->before + scene->updates[0].base, launch->size, cell,
                   specials ? special(s->check, number) : operands_start(draw, cell));
    }
    /* For a minimum or a maximum, half of the scenes have every event move the cell, and still
     * leave the subject's operand the best. In the others, any operand may win. */
    const bool advances = draw.seed & 2;
    const size_t own = advances ? ROUND_UPDATES - 1 : draw.seed / 4 % ROUND_UPDATES;
    scene->updates[0].operand =
        specials ? special(s->check, number / SPECIALS) : operands_at(draw, own);
    for (size_t k = 0; k < MOST_EVENTS; k++) {
        const size_t i = advances ? 7 * (k + 2) : bits_random(draw.seed, ~k) % ROUND_UPDATES;
        scene->operands[k] =
            specials ? special(s->check, number / SPECIALS / SPECIALS) : operands_at(draw, i);
    }
    scene->neighbour_mask = UINT64_MAX;
    if (op->is_pair && (draw.seed & 1) != number / 2 % 2) {
        scene->neighbour = scene->updates[0].index;
        scene->neighbour_mask = format_mask(op->source) << (number % 2 ? op->source->width : 0);
    }
}

/* Adds an event to the schedule. False if the move makes no sense here. */
static bool push(struct search *s, size_t before, enum move move) {
    const struct scene *scene = &s->scene;
    const size_t k = s->schedule.count;
    struct event event = {before, scene->updates[0].index, scene->operands[k], move == MOVE_UNDO};
    if (move == MOVE_NEIGHBOUR) {
        if (scene->neighbour == event.index && scene->neighbour_mask == UINT64_MAX) {
            return false;
        }
        event.index = scene->neighbour;
        event.operand &= scene->neighbour_mask;
    }
    if (move == MOVE_UNDO) {
        const struct event *last = k ? &s->schedule.events[k - 1] : NULL;
        if (!last || last->undoes || last->before == before ||
            update_only_advances(&s->check->op)) {
            return false;
        }
    }
    s->schedule.events[s->schedule.count++] = event;
    return true;
}

static void run_schedule(struct search *s) {
    schedule_run(s->worker, &s->scene.trial, &s->schedule, &s->trace);
    s->found->emulation = s->trace.emulation;
    s->found->leaves_array = s->trace.leaves_array;
    if (s->trace.wrong_access.text[0] && s->check->findings[FINDING_ACCESS].count++ == 0) {
        s->check->findings[FINDING_ACCESS].text = s->trace.wrong_access;
    }
}

/* Whether the subject's update is wrong, with no other thread, on a cell that holds these bits. */
static bool is_wrong_alone(const struct search *s, uint64_t cell) {
    struct search *lone = allocate(1, sizeof *lone);
    struct scene *scene = &lone->scene;
    *scene = s->scene;
    struct everyfloat_launch *launch = &scene->trial.launch;
    scene->trial.before = scene->before;
    launch->updates = scene->updates;
    launch->seen = scene->seen;
    bits_store(scene->before + scene->updates[0].base, launch->size, scene->updates[0].index, cell);
    schedule_run(s->worker, &scene->trial, &lone->schedule, &lone->trace);
    const bool is_wrong = !judge_one_round(&scene->trial, &lone->judged);
    free(lone);
    return is_wrong;
}

/* A lone update of special values may be unjudged, or already reported as wrong. A schedule in
 * which the cell held such a value says nothing about a race. */
static bool is_excused(const struct search *s) {
    const struct scene *scene = &s->scene;
    const bool may_be_wrong_alone =
        s->check->contract.ignore || s->check->findings[FINDING_SINGLE].count;
    if (!scene->has_specials || !may_be_wrong_alone) {
        return false;
    }
    const size_t size = scene->trial.launch.size;
    const size_t offset = scene->updates[0].base + scene->updates[0].index * size;
    for (size_t i = 0; i < s->trace.step_count; i++) {
        const struct happening *step = &s->trace.steps[i];
        if (step->is_event && step->offset == offset && is_wrong_alone(s, step->after)) {
            return true;
        }
    }
    return is_wrong_alone(s, bits_load(scene->before + offset, size, 0));
}

/* Runs the schedule, and returns whether the judges accept it. */
static bool holds(struct search *s) {
    run_schedule(s);
    s->found->schedules++;
    s->found->events += s->trace.events;
    if (!judge_one_round(&s->scene.trial, &s->judged)) {
        if (!is_excused(s)) {
            return false;
        }
        memset(s->judged.findings, 0, sizeof s->judged.findings);
    }
    return !s->trace.wrong_access.text[0];
}

/* Tries each way to add up to `more` events to the schedule. It stops at one that fails. */
static bool holds_with(struct search *s, size_t more) { /* NOLINT(misc-no-recursion) */
    if (!holds(s)) {
        return false;
    }
    const size_t accesses = MIN_OF(s->trace.accesses, MOST_ACCESSES);
    const size_t count = s->schedule.count;
    for (size_t at = count ? s->schedule.events[count - 1].before : 0; more && at < accesses;
         at++) {
        for (enum move move = 0; move < MOVE_COUNT; move++) {
            if (push(s, at, move) && !holds_with(s, more - 1)) {
                return false;
            }
            s->schedule.count = count;
        }
    }
    return true;
}

/* A loop that gives up loses an update only after many retries: so an event comes before each of
 * the first accesses. */
static bool holds_through_retries(struct search *s, enum move move) {
    for (size_t at = 0; at < MOST_EVENTS; at++) {
        push(s, at, move);
    }
    return holds(s);
}

/* Depths up to BOUND are searched in full. The two after that are the runs of retries. */
static bool scene_holds(struct search *s, size_t depth) {
    s->schedule.count = 0;
    if (depth <= BOUND) {
        return holds_with(s, depth);
    }
    return holds_through_retries(s, depth == BOUND + 1 ? MOVE_CELL : MOVE_NEIGHBOUR);
}

static bool all_hold(struct search *s, enum effort effort) {
    static const uint64_t counts[] = {
        [EFFORT_QUICK] = PLACES / 4, [EFFORT_NORMAL] = PLACES, [EFFORT_FULL] = 16 * PLACES};
    for (size_t depth = 1; depth <= BOUND + 2; depth++) {
        const uint64_t scenes = counts[effort] + (depth <= SPECIAL_BOUND ? SPECIAL_SCENES : 0);
        for (uint64_t number = 0; number < scenes; number++) {
            set_scene(s, number, number >= counts[effort]);
            if (!scene_holds(s, depth)) {
                return false;
            }
        }
    }
    return true;
}

static void report_failure(struct search *s) {
    struct message steps = {{0}};
    trace_describe(&s->trace, &s->scene.trial, &steps);
    if (!s->trace.wrong_access.text[0] && schedule_meets_lock(s->worker, &s->scene.trial)) {
        s->found->shortfall = "it takes a lock";
        return;
    }
    bool is_shown = false;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        struct finding finding = s->judged.findings[kind];
        if (finding.count) {
            text_add(&finding.text, "%s", is_shown ? "" : steps.text);
            s->check->findings[kind] = finding;
            is_shown = true;
        }
    }
}

static struct search *search_open(struct worker *worker, const struct settings *settings,
                                  struct check *check, struct interleaving *found) {
    struct search *s = allocate(1, sizeof *s);
    s->worker = worker;
    s->check = check;
    s->found = found;
    s->seed = settings->seed;
    s->arena = allocate_aligned(ARENA);
    memset(s->arena, 0, ARENA);
    status_set_stage(worker->status, "interleaving", 0);
    text_set(&worker->status->doing, "with other threads' updates between its accesses");
    /* What it sets up on its first call is no state that threads could race for. */
    set_scene(s, 0, false);
    schedule_run(worker, &s->scene.trial, &s->schedule, &s->trace);
    s->trace.has_other_state = false;
    s->trace.emulation = found->emulation;
    return s;
}

static void search_close(struct search *s) {
    free(s->arena);
    free(s);
}

void interleave_watch(struct worker *worker, const struct settings *settings, struct check *check,
                      struct interleaving *found) {
    struct search *s = search_open(worker, settings, check, found);
    for (uint64_t number = 0; number < PLACES; number++) {
        set_scene(s, number, false);
        run_schedule(s);
        if (s->trace.accesses > MOST_ACCESSES) {
            found->shortfall = "it makes too many accesses to the array";
        }
    }
    search_close(s);
}

void interleave(struct worker *worker, const struct settings *settings, struct check *check,
                struct interleaving *found) {
    struct search *s = search_open(worker, settings, check, found);
    s->trace.leaves_array = found->leaves_array;
    if (!all_hold(s, settings->effort)) {
        report_failure(s);
    } else if (s->trace.has_unseen_write) {
        found->shortfall = "it writes the array by assembly, or by code that is already compiled";
    } else if (s->trace.has_other_state) {
        found->shortfall = "it writes to memory other than the array";
    }
    check->tally.inputs += s->judged.tally.inputs;
    search_close(s);
}
