#include "sweeps/inputs/thresholds.h"

#include "oracle/operation/function.h"
#include "sweeps/inputs/aim.h"

#include <string.h>

enum { SIDES = 3, SIGNS = 2 };

typedef struct input aimer(struct aim *aim);

static const struct {
    const char *function;
    aimer *build;
} aimers[] = {
    {"add", aim_add}, {"sub", aim_sub}, {"inc", aim_inc},  {"dec", aim_dec},   {"mul", aim_mul},
    {"div", aim_div}, {"fma", aim_fma}, {"axpy", aim_fma}, {"sqrt", aim_sqrt}, {"recip", aim_recip},
};

/* An array function is called once for each run of its per-call operands, and only a long run
 * reaches its vector code. So each of its cases is expanded into a run, and it takes fewer turns to
 * make up for that. */
static const struct effort {
    uint64_t turns;
    uint64_t array_turns;
    uint64_t array_run;
} efforts[] = {
    [DENSITY_TOUCH] = {.turns = 8, .array_turns = 2, .array_run = 16},
    [DENSITY_QUICK] = {.turns = 1024, .array_turns = 32, .array_run = 64},
    [DENSITY_USUAL] = {.turns = 8192, .array_turns = 256, .array_run = 64},
};

struct layout {
    aimer *build; /* NULL if the operation has no threshold cases. */
    bool whole;   /* The result is a whole number. */
    uint64_t targets;
    uint64_t turns;
    uint64_t run;
};

static aimer *aimer_of(const struct operation *op) {
    if (op->kind == OPERATION_CONVERT || op->function->whole != WHOLE_NONE) {
        return aim_round;
    }
    for (size_t i = 0; i < COUNT_OF(aimers); i++) {
        if (strcmp(op->function->name, aimers[i].function) == 0) {
            return aimers[i].build;
        }
    }
    return NULL;
}

static struct layout layout_of(const struct domain *d) {
    const struct effort *effort = &efforts[MIN_OF(d->density, DENSITY_USUAL)];
    const bool in_runs = operation_takes_arrays(&d->op);
    const bool whole = !format_is_float(d->op.result) || d->op.function->whole != WHOLE_NONE;
    return (struct layout){
        .build = aimer_of(&d->op),
        .whole = whole,
        .targets = whole ? TARGETS_WHOLE : TARGETS_FLOAT,
        .turns = in_runs ? effort->array_turns : effort->turns,
        .run = in_runs ? effort->array_run : 1,
    };
}

/* The exponents of the results that may need rounding. */
static struct exponent_range rounded_tops(const struct operation *op, const struct layout *layout,
                                          uint64_t turn) {
    const int precision = targets_precision(op->source);
    if (layout->whole) {
        return (struct exponent_range){1, precision};
    }
    if (layout->build == aim_inc || layout->build == aim_dec) {
        /* Rounding matters where x is tiny compared with 1, or 1 is tiny compared with x. */
        const int tops[] = {1, precision + 1, 2, precision + 2, 0, precision};
        const int top = tops[turn % COUNT_OF(tops)];
        return (struct exponent_range){top, top};
    }
    const struct exponent_range result = targets_normal_tops(op->result);
    if (op->kind != OPERATION_CONVERT) {
        return result;
    }
    const struct exponent_range source = targets_normal_tops(op->source);
    return (struct exponent_range){MAX_OF(source.low, result.low),
                                   MIN_OF(source.high, result.high)};
}

/* Which threshold to use for a row. A single operand has few ways to meet a fixed threshold: once
 * it has missed by each of its bits, more turns would be repeats. So later turns use only the
 * random thresholds. */
static size_t target_number(const struct operation *op, const struct layout *layout, uint64_t row,
                            uint64_t turn) {
    if (op->operands > 1 || turn < (uint64_t)targets_precision(op->source)) {
        return row;
    }
    const bool underflows = op->kind == OPERATION_CONVERT && !layout->whole &&
                            format_least_exponent(op->source) < format_least_exponent(op->result);
    const uint64_t random = TARGETS_RANDOM + (underflows ? TARGETS_RANDOM_SUBNORMAL : 0);
    return layout->targets - 1 - row % random;
}

static struct input aimed_input(const struct domain *d, const struct layout *layout,
                                uint64_t number) {
    const uint64_t row = number / SIDES / SIGNS % layout->targets;
    struct aim aim = {
        .domain = d,
        .side = (enum side)(SIDE_BELOW + (int)(number % SIDES)),
        .turn = number / SIDES / SIGNS / layout->targets,
        .dice = {.seed = bits_random(d->seed + 3, number)},
    };
    const size_t k = target_number(&d->op, layout, row, aim.turn);
    const struct exponent_range tops = rounded_tops(&d->op, layout, aim.turn);
    const struct target target = layout->whole ? targets_whole(k, tops, &aim.dice)
                                               : targets_float(d->op.result, k, tops, &aim.dice);
    aim.target = target.value;
    aim.target.negative = number / SIDES % SIGNS;
    aim.movable = target.movable;
    return layout->build(&aim);
}

/* Element `place` of a run: the aimed case first, and then with the neighbours of its last operand,
 * on alternate sides. Aimed cases have x first, so it moves to its place here. */
static struct input in_run(const struct operation *op, struct input aimed, uint64_t place) {
    const int last = op->operands - 1;
    const struct format *f = operand_format(op, last);
    const enum side side = place % 2 ? SIDE_ABOVE : SIDE_BELOW;
    struct input input = aimed;
    input.x[0] = aimed.x[op->lead];
    input.x[op->lead] = aimed.x[0];
    if (last != op->lead) {
        input.x[last] = dyadic_beside(f, dyadic_of(f, input.x[last]), side, (place + 1) / 2);
    }
    return input;
}

uint64_t thresholds_count(const struct domain *domain) {
    const struct layout layout = layout_of(domain);
    return layout.build ? layout.turns * layout.targets * SIGNS * SIDES * layout.run : 0;
}

void thresholds_fill(const struct domain *domain, uint64_t first, struct batch *batch,
                     size_t done) {
    const struct layout layout = layout_of(domain);
    for (uint64_t index = first; done < batch->n;) {
        const struct input aimed = aimed_input(domain, &layout, index / layout.run);
        for (uint64_t place = index % layout.run; place < layout.run && done < batch->n; place++) {
            batch_set_input(batch, done++,
                            layout.run > 1 ? in_run(&domain->op, aimed, place) : aimed);
            index++;
        }
    }
}
