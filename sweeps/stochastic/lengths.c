#include "sweeps/stochastic/lengths.h"

#include "oracle/format/value.h"
#include "sweeps/inputs/stochastic.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/stochastic/counting.h"

#include <math.h>
#include <stdlib.h>

enum { KEPT = 251, EVERY_LENGTH_TO = 130, DRAWS = 256, LAST_POSITIONS = 520 };

struct pass {
    struct worker *worker;
    const struct neighbours *neighbours;
    const struct shape_pass *asked;
    struct shape_results *results;
    uint64_t x[KEPT];
    struct neighbour_pair pairs[KEPT];
    size_t telling; /* The one that is nearest to a quarter of the way between its neighbours. */
    uint64_t calls;
};

/* Changes if any operand of the call does. */
static uint32_t digest_of_operands(const struct operation *op, const struct everyfloat_call *call) {
    uint32_t digest = 0;
    for (int k = 0; k < op->operands; k++) {
        digest += lanes_digest_all(call->x[k], op->source->size, call->n, (uint64_t)k * call->n);
    }
    return digest;
}

/* Position i has kept input (first + i * stride) mod KEPT. Returns the results, or NULL. */
static const char *call_on(struct pass *pass, size_t n, size_t first, size_t stride) {
    const struct operation *op = &pass->neighbours->op;
    const struct port *port = &pass->worker->ports[0];
    const size_t size = op->source->size;
    char *out = port->out + pass->calls % 4 * op->result->size;
    const struct everyfloat_call call = {
        out,
        {port->x_end[0] - n * size, op->random_bits ? port->x_end[1] - n * size : NULL},
        .n = n};
    memset(out - EVERYFLOAT_GUARD, GUARD_BYTE, n * op->result->size + (size_t)2 * EVERYFLOAT_GUARD);
    for (size_t i = 0; i < n; i++) {
        const size_t k = (first + i * stride) % KEPT;
        bits_store(call.x[0], size, i, pass->x[k]);
        bits_store(out, op->result->size, i, ~pass->pairs[k].inward.bits ^ 2);
    }
    if (op->random_bits) {
        stochastic_fill_r(op, pass->calls, (struct range){0, n}, false, call.x[1]);
    }
    pass->calls++;
    const uint32_t operands = digest_of_operands(op, &call);
    text_set(&pass->worker->status->doing, "in a call of length %zu", n);
    if (!worker_try_length(pass->worker, call)) {
        return NULL;
    }
    shape_judge_guards(pass->worker, pass->results, "out", out, n * op->result->size);
    if (digest_of_operands(op, &call) != operands) {
        shape_fail(pass->worker, pass->results, "it changes its operands");
    }
    pass->results->longest_call = MAX_OF(pass->results->longest_call, n);
    return out;
}

static void try_unlike_inputs(struct pass *pass, size_t n) {
    const struct operation *op = &pass->neighbours->op;
    const size_t first = bits_random(pass->asked->domain->seed, pass->calls) % KEPT;
    const char *out = call_on(pass, n, first, 1);
    for (size_t i = 0; out && i < n; i++) {
        const size_t k = (first + i) % KEPT;
        const uint64_t got = bits_load(out, op->result->size, i);
        if (!neighbours_accept(op->result, &pass->pairs[k], got)) {
            struct message text;
            text_set(&text, "position %zu has %s, which is no neighbour of %s", i,
                     value_text(op->result, got).text, value_text(op->source, pass->x[k]).text);
            shape_fail(pass->worker, pass->results, text.text);
            return;
        }
    }
}

static bool is_away(const struct pass *pass, const char *out, size_t i) {
    const struct format *f = pass->neighbours->op.result;
    return expected_accepts(f, pass->pairs[pass->telling].outward, bits_load(out, f->size, i));
}

/* Adds a failure unless right code may round the telling input away so often. */
static bool judge_count(struct pass *pass, const char *where, uint64_t away, uint64_t trials) {
    const struct counting counting = {pass->neighbours, .inputs = 1024, .trials = trials};
    const double fraction = pass->pairs[pass->telling].fraction;
    if (pass->worker->outcome != OUTCOME_DONE || counting_is_right(&counting, away, fraction)) {
        return true;
    }
    struct message text;
    text_set(&text, "%s rounds %s away %d times in %d, where about %.0f are due", where,
             value_text(pass->neighbours->op.source, pass->x[pass->telling]).text, (int)away,
             (int)trials, fraction * (double)trials);
    shape_fail(pass->worker, pass->results, text.text);
    return false;
}

static void try_each_position(struct pass *pass, size_t n) {
    uint16_t *away = allocate(n, sizeof *away);
    const char *out = "";
    for (int draw = 0; out && draw < DRAWS; draw++) {
        out = call_on(pass, n, pass->telling, 0);
        for (size_t i = 0; out && i < n; i++) {
            away[i] = (uint16_t)(away[i] + is_away(pass, out, i));
        }
    }
    size_t i = 0;
    while (i < n && judge_count(pass, text_word("position %zu", i).text, away[i], DRAWS)) {
        i++;
    }
    free(away);
}

/* A hidden generator may give a position the same noise in every call, so each draw is from
 * another. */
static void try_last_positions(struct pass *pass, size_t lanes) {
    uint64_t away = 0;
    for (size_t count = 1; count <= LAST_POSITIONS && pass->worker->outcome == OUTCOME_DONE;
         count++) {
        const char *out = call_on(pass, count * lanes, pass->telling, 0);
        away += out && is_away(pass, out, count * lanes - 1);
    }
    text_set(&pass->worker->status->doing, "in calls of many lengths");
    judge_count(pass, "the last position", away, LAST_POSITIONS);
}

static void run_pass(void *context) {
    struct pass *pass = context;
    const struct subject *subject = pass->worker->subject;
    const size_t lanes = MAX_OF(subject->lanes, 1);
    const size_t every = pass->results->shapes == SHAPES_FEW ? 3 : EVERY_LENGTH_TO;
    const size_t longest = subject->longest_call ? subject->longest_call : pass->asked->longest / 4;
    const bool has_draws = pass->telling < KEPT;
    pass->results->is_cut_short = subject->longest_call && longest < pass->asked->longest / 4;
    try_unlike_inputs(pass, 0);
    for (size_t count = 1;
         count * lanes <= MAX_OF(longest, lanes) && pass->worker->outcome == OUTCOME_DONE;
         count = count < every ? count + 1 : 4 * count + 3) {
        for (int i = 0; i < 4 && pass->worker->outcome == OUTCOME_DONE; i++) {
            try_unlike_inputs(pass, count * lanes);
        }
        const bool has_long_tail = count <= 3 || count == 15 || count == 63 || count == 127;
        if (has_long_tail && has_draws && subject->op.random_bits &&
            pass->worker->outcome == OUTCOME_DONE) {
            try_each_position(pass, count * lanes);
        }
    }
    if (has_draws && !subject->op.random_bits && pass->results->shapes != SHAPES_FEW) {
        try_last_positions(pass, lanes);
    }
}

bool lengths_try(struct worker *worker, const struct neighbours *neighbours,
                 const struct shape_pass *asked, struct shape_results *results) {
    results->shapes = asked->shapes == SHAPES_BY_COST ? SHAPES_ALL : asked->shapes;
    if (asked->shapes == SHAPES_NONE) {
        return true;
    }
    struct pass pass = {worker, neighbours, asked, results, .telling = KEPT};
    const struct domain few = stochastic_few(asked->domain, KEPT);
    /* Under this, right code may never round away. */
    const double least_fraction = counting_resolution(&neighbours->op);
    for (size_t k = KEPT; k-- > 0;) {
        pass.x[k] = domain_at(&few, k).x[0];
        pass.pairs[k] = neighbours_of(neighbours, pass.x[k]);
        const bool is_judged =
            pass.pairs[k].inward.rule == EXPECT_BITS && pass.pairs[k].outward.rule == EXPECT_BITS;
        const double distance = fabs(pass.pairs[k].fraction - 0.25);
        if (is_judged && pass.pairs[k].fraction >= least_fraction &&
            (pass.telling == KEPT || distance <= fabs(pass.pairs[pass.telling].fraction - 0.25))) {
            pass.telling = k;
        }
    }
    status_set_stage(worker->status, "shapes", 0);
    return worker_apart(worker, run_pass, &pass);
}
