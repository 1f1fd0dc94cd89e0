#include "sweeps/stochastic/counting.h"

#include "oracle/fast/doubles.h"
#include "sweeps/inputs/stochastic.h"
#include "sweeps/judge/lanes.h"

#include <math.h>

enum { LANES = COUNTED_TOGETHER };

/* The chance that a statistical test fails right code, over all the inputs of a check. */
static const double FALSE_ALARM = 1e-9;

/* A hidden generator may have as few bits as this. */
enum { LEAST_HIDDEN_BITS = 8 };

struct counting counting_plan(const struct domain *domain) {
    static const int calls[] = {[DENSITY_TOUCH] = 22,
                                [DENSITY_QUICK] = 26,
                                [DENSITY_USUAL] = 32,
                                [DENSITY_FULL] = 37,
                                [DENSITY_WALK] = 37};
    const int bits = (int)domain->op.random_bits;
    const uint64_t affordable = bits ? bits_one(calls[domain->density]) >> bits : 0;
    const uint64_t most = domain->density >= DENSITY_USUAL ? 1 << 16 : 1 << 12;
    if (!domain->boundaries && MAX_OF(domain->count, LANES) <= affordable) {
        return (struct counting){NULL, domain->count, bits_one(bits), true, domain->seed};
    }
    if (affordable >= LANES) {
        return (struct counting){NULL, MIN_OF(affordable, most), bits_one(bits), true,
                                 domain->seed};
    }
    const bool is_quick = domain->density < DENSITY_USUAL;
    const uint64_t inputs = is_quick ? 512 : 1024;
    return (struct counting){NULL, domain->boundaries ? inputs : MIN_OF(inputs, domain->count),
                             bits_one(is_quick ? 14 : 18), false, domain->seed};
}

/* The tests of struct accepted, for each lane. */
struct lane_tests {
    uint32_t mask[LANES];
    uint32_t low[LANES];
    uint32_t width[LANES];
};

struct group {
    const struct counting *counting;
    struct input inputs[LANES];
    struct neighbour_pair pairs[LANES];
    struct lane_tests inward;
    struct lane_tests outward;
    uint64_t away[LANES];
    bool has_stray[LANES]; /* It has had a result that is neither neighbour. */
};

static void set_test(struct lane_tests *tests, size_t lane, const struct format *f,
                     struct expected expected) {
    const struct accepted accepted = expected_accepted(f, expected);
    tests->mask[lane] = (uint32_t)accepted.mask;
    tests->low[lane] = (uint32_t)accepted.low;
    tests->width[lane] = (uint32_t)accepted.width;
}

static inline void count_loop(const struct group *g, const void *got, size_t rows,
                              uint32_t *restrict away, uint32_t *restrict strays, size_t size) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const uint32_t bits = (uint32_t)bits_load(got, size, row * LANES + lane);
            const uint32_t is_inward =
                (bits & g->inward.mask[lane]) - g->inward.low[lane] <= g->inward.width[lane];
            const uint32_t is_outward =
                (bits & g->outward.mask[lane]) - g->outward.low[lane] <= g->outward.width[lane];
            away[lane] += is_outward;
            strays[lane] |= 1 ^ (is_inward | is_outward);
        }
    }
}

VECTORISED static void count_rows(const struct group *g, const void *got, size_t size, size_t rows,
                                  uint32_t *restrict away, uint32_t *restrict strays) {
    BITS_SIZED(size, count_loop, g, got, rows, away, strays);
}

static inline void rows_loop(void *r, size_t rows, uint64_t first, size_t size) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            bits_store(r, size, row * LANES + lane, first + row);
        }
    }
}

VECTORISED static void count_up_rows(void *r, size_t size, size_t rows, uint64_t first) {
    BITS_SIZED(size, rows_loop, r, rows, first);
}

/* Repeats the first row of an array. */
static void tile_rows(char *array, size_t size, size_t rows) {
    for (size_t done = 1; done < rows; done *= 2) {
        memcpy(array + done * LANES * size, array, MIN_OF(done, rows - done) * LANES * size);
    }
}

static void lay_out(const struct group *g, const struct port *port, struct range rows) {
    const struct operation *op = &g->counting->neighbours->op;
    for (size_t lane = 0; lane < LANES; lane++) {
        bits_store(port->x[0], op->source->size, lane, g->inputs[lane].x[0]);
        bits_store(port->out, op->result->size, lane, ~g->pairs[lane].inward.bits ^ 2);
    }
    tile_rows(port->x[0], op->source->size, rows.count);
    tile_rows(port->out, op->result->size, port->subject->may_skip ? rows.count : 1);
    if (g->counting->is_exact) {
        count_up_rows(port->x[1], op->source->size, rows.count, rows.first);
    } else if (op->random_bits) {
        stochastic_fill_r(op, g->counting->seed,
                          (struct range){rows.first * LANES, rows.count * LANES}, false,
                          port->x[1]);
    }
}

static void add_stray(struct group *g, const struct port *port, size_t lane, struct tally *tally) {
    const struct neighbours *neighbours = g->counting->neighbours;
    const struct operation *op = &neighbours->op;
    size_t at = lane;
    while (neighbours_accept(op->result, &g->pairs[lane],
                             bits_load(port->out, op->result->size, at))) {
        at += LANES;
    }
    struct input input = g->inputs[lane];
    input.x[1] = op->random_bits ? bits_load(port->x[1], op->source->size, at) : 0;
    neighbours_add_fault(neighbours, &g->pairs[lane], input,
                         bits_load(port->out, op->result->size, at), tally);
    g->has_stray[lane] = true;
}

/* Array code may seed a hidden generator afresh in each call, so it gets all of its trials in one.
 */
static bool run_trials(struct group *g, struct worker *worker, int thread, size_t used,
                       struct tally *tally) {
    const struct operation *op = &g->counting->neighbours->op;
    const struct port *port = &worker->ports[thread];
    const uint64_t trials = g->counting->trials;
    const uint64_t most =
        worker->subject->array && !op->random_bits ? trials : worker->subject->batch_size / LANES;
    for (struct range rows = {0}; rows.first < trials; rows.first += rows.count) {
        rows.count = MIN_OF(most, trials - rows.first);
        lay_out(g, port, rows);
        const struct everyfloat_call call = {
            port->out, {port->x[0], port->x[1]}, .n = rows.count * LANES};
        if (!worker_call(worker, thread, HOST_OWN, &call)) {
            return false;
        }
        uint32_t away[LANES] = {0};
        uint32_t strays[LANES] = {0};
        count_rows(g, port->out, op->result->size, rows.count, away, strays);
        for (size_t lane = 0; lane < used; lane++) {
            g->away[lane] += away[lane];
            if (strays[lane] && !g->has_stray[lane]) {
                add_stray(g, port, lane, tally);
            }
        }
    }
    return true;
}

/* By Chernoff's bound, a share as far from p as f is has a chance below e^-(trials * this). */
static double divergence(double f, double p) {
    return (f > 0 ? f * log(f / p) : 0) + (f < 1 ? (1 - f) * log((1 - f) / (1 - p)) : 0);
}

double counting_resolution(const struct operation *op) {
    return double_power(-(int)(op->random_bits ? op->random_bits : LEAST_HIDDEN_BITS));
}

/* The bound on trials times divergence, for a test of each side of each input. Half of the chance
 * is left to the shape pass. */
static double threshold_of(const struct counting *counting) {
    return log(4 * (double)MAX_OF(counting->inputs, 1024) / FALSE_ALARM) / (double)counting->trials;
}

/* N bits can give either count that is next to the exact one. */
bool counting_is_right(const struct counting *counting, uint64_t away, double fraction) {
    const double exact = fraction * (double)counting->trials;
    if (counting->is_exact) {
        return (double)away == floor(exact) || (double)away == ceil(exact);
    }
    const double share = (double)away / (double)counting->trials;
    const double step = counting_resolution(&counting->neighbours->op);
    const double least = floor(fraction / step) * step;
    const double most = ceil(fraction / step) * step;
    const double nearest = MIN_OF(MAX_OF(share, least), most);
    return share == nearest || divergence(share, nearest) <= threshold_of(counting);
}

static void judge_frequency(const struct group *g, size_t lane, struct tally *tally) {
    const struct counting *counting = g->counting;
    const struct neighbour_pair *pair = &g->pairs[lane];
    const double share = (double)g->away[lane] / (double)counting->trials;
    if (counting->is_exact) {
        tally->faults.frequencies.bias =
            MAX_OF(tally->faults.frequencies.bias, fabs(share - pair->fraction));
    }
    if (counting_is_right(counting, g->away[lane], pair->fraction)) {
        return;
    }
    const bool is_nearest =
        (share == 0 && pair->fraction <= 0.5) || (share == 1 && pair->fraction >= 0.5);
    const unsigned traits = (unsigned)(share == 0) << TRAIT_TRUNCATES |
                            (unsigned)is_nearest << TRAIT_NEAREST |
                            1U << (share < pair->fraction ? TRAIT_SELDOM : TRAIT_OFTEN);
    const struct fault_example example = {
        g->inputs[lane], g->away[lane],
        (uint64_t)llround(pair->fraction * (double)counting->trials), pair->outward.bits};
    faults_add(&tally->faults, &counting->neighbours->op, FAULT_FREQUENCY, &example, traits);
}

bool counting_try(const void *context, struct worker *worker, int thread, struct batch *batch,
                  struct tally *tally) {
    const struct counting *counting = context;
    const struct format *f = counting->neighbours->op.result;
    struct group g = {.counting = counting};
    for (size_t lane = 0; lane < LANES; lane++) {
        g.inputs[lane].x[0] = batch_input(batch, lane % batch->n).x[0];
        g.pairs[lane] = neighbours_of(counting->neighbours, g.inputs[lane].x[0]);
        set_test(&g.inward, lane, f, g.pairs[lane].inward);
        set_test(&g.outward, lane, f, g.pairs[lane].outward);
    }
    if (!run_trials(&g, worker, thread, batch->n, tally)) {
        return false;
    }
    struct frequencies *frequencies = &tally->faults.frequencies;
    frequencies->trials = counting->trials;
    frequencies->are_exact = counting->is_exact;
    if (!counting->is_exact) { /* By Hoeffding's bound, this is missed as seldom as a false alarm is
                                  raised. */
        frequencies->bias =
            counting_resolution(&counting->neighbours->op) + 2 * sqrt(threshold_of(counting) / 2);
    }
    for (size_t lane = 0; lane < batch->n; lane++) {
        const struct neighbour_pair *pair = &g.pairs[lane];
        const bool is_open = pair->inward.rule == EXPECT_OPEN || pair->outward.rule == EXPECT_OPEN;
        tally->inputs++;
        tally->unjudged +=
            expected_is_unjudged(pair->inward.rule) || expected_is_unjudged(pair->outward.rule);
        frequencies->inputs++;
        if (!is_open && !g.has_stray[lane] && pair->inward.bits != pair->outward.bits) {
            judge_frequency(&g, lane, tally);
        }
    }
    return true;
}
