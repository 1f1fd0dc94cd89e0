#include "sweeps/inputs/readable.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <math.h>

/* Adds an input, with each operand rounded to its format, if its x is in the range. */
static void add(struct batch *batch, const struct x_range *x_range,
                const double values[MAX_OPERANDS]) {
    const struct operation *op = &batch->op;
    const struct format *f64 = format_find("f64");
    struct input input = {0};
    for (int k = 0; k < MAX_OPERANDS && k < op->operands; k++) {
        const struct contract c = {.overflow =
                                       isinf(values[k]) ? OVERFLOW_FORMAT : OVERFLOW_SATURATE};
        input.x[k] =
            direct_round(operand_format(op, k), &c, format_decode(f64, double_bits(values[k])))
                .bits;
    }
    if (x_range_holds(x_range, input.x[operation_lead(op)])) {
        batch_set_input(batch, batch->n++, input);
    }
}

static void add_either_sign(struct batch *batch, const struct x_range *x_range, double x) {
    add(batch, x_range, (double[MAX_OPERANDS]){x});
    add(batch, x_range, (double[MAX_OPERANDS]){-x});
}

/* Half of the result's step at 1, so that 1 plus an odd multiple of it is a tie. */
static double half_step(const struct operation *op) {
    return ldexp(0.5, -op->result->mantissa);
}

static void fill_single(struct batch *batch, const struct x_range *x_range) {
    enum { WIDEST_SCALE = 45, USUAL_SCALE = 12, FOR_EVERY_SCALE = 3 };
    static const double leading[] = {1,   2, 5,   1.1, 1.2, 1.25, 1.3, 1.5, 1.7, 1.9,
                                     2.5, 3, 3.5, 4,   4.5, 6,    7,   8,   9};
    for (int scale = -WIDEST_SCALE; scale <= WIDEST_SCALE; scale++) {
        const bool is_usual = scale >= -USUAL_SCALE && scale <= USUAL_SCALE;
        for (size_t i = 0; i < (is_usual ? COUNT_OF(leading) : FOR_EVERY_SCALE); i++) {
            add_either_sign(batch, x_range, leading[i] * pow(10, scale));
        }
    }
    const double source_step = ldexp(1, -batch->op.source->mantissa);
    for (int halves = 1; halves <= 3; halves += 2) {
        const double tie = 1 + halves * half_step(&batch->op);
        add_either_sign(batch, x_range, tie);
        add_either_sign(batch, x_range, tie + (halves == 1 ? source_step : -source_step));
        add_either_sign(batch, x_range,
                        tie / half_step(&batch->op)); /* A tie that is a whole number. */
    }
    add_either_sign(batch, x_range, 0);
    add_either_sign(batch, x_range, INFINITY);
    add_either_sign(batch, x_range, NAN);
}

static void fill_several(struct batch *batch, const struct x_range *x_range) {
    enum { FOR_THREE = 10 };
    const double plain[] = {
        1,   -1,   1.5,  0.1, 3,        -0.3,      1000,  0,    half_step(&batch->op),
        7,   2,    -2.5, 0.7, 10,       0.001,     -100,  1e-5, 1e5,
        0.5, -0.0, 1.1,  300, INFINITY, -INFINITY, 1e-20, 1e20, NAN};
    const bool has_three = batch->op.operands == 3;
    const size_t choices = has_three ? FOR_THREE : COUNT_OF(plain);
    for (size_t i = 0; i < choices; i++) {
        for (size_t j = 0; j < choices; j++) {
            for (size_t k = 0; k < (has_three ? choices : 1); k++) {
                add(batch, x_range, (double[]){plain[i], plain[j], plain[k]});
            }
        }
    }
}

void readable_fill(const struct x_range *x_range, struct batch *batch) {
    batch->n = 0;
    batch->consecutive = false;
    if (operation_varying(&batch->op) == 1) {
        fill_single(batch, x_range);
    } else {
        fill_several(batch, x_range);
    }
}

bool readable_has(const struct operation *op, struct input input) {
    const uint64_t x = input.x[operation_lead(op)];
    const struct x_range only_x = x_range_between(x, x);
    struct batch batch = batch_make(op, MOST_READABLE);
    bool has = false;
    readable_fill(&only_x, &batch);
    for (size_t i = 0; i < batch.n; i++) {
        const struct input readable = batch_input(&batch, i);
        has = has || input_compare(&readable, &input) == 0;
    }
    batch_free(&batch);
    return has;
}
