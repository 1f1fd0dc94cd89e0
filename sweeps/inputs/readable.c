#include "sweeps/inputs/readable.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <math.h>

/* One operand takes each leading part at each scale. Several take each combination of the plain. */
static const double leading[] = {1, 1.1, 1.2, 1.25, 1.3, 1.5, 1.7, 1.9, 2, 2.5,
                                 3, 3.5, 4,   4.5,  5,   6,   7,   8,   9};
static const double plain[] = {1,    -1,  1.5, 0.1,      3,         -0.3,  1000, 0,   2,
                               -2.5, 7,   0.7, 10,       0.001,     -100,  1e-5, 1e5, 0.5,
                               -0.0, 1.1, 300, INFINITY, -INFINITY, 1e-20, 1e20};

enum { WIDEST_SCALE = 45, SCALES = 2 * WIDEST_SCALE + 1, PLAIN_FOR_THREE = 8 };

static uint64_t nearest(const struct format *f, double value) {
    const struct contract saturating = {.overflow =
                                            isinf(value) ? OVERFLOW_FORMAT : OVERFLOW_SATURATE};
    return direct_round(f, &saturating, format_decode(format_find("f64"), double_bits(value))).bits;
}

void readable_fill(const struct x_range *x_range, struct batch *batch) {
    const struct operation *op = &batch->op;
    const size_t choices = op->operands == 3 ? PLAIN_FOR_THREE : COUNT_OF(plain);
    size_t count = op->operands == 1 ? 2 * COUNT_OF(leading) * SCALES : 1;
    for (int k = 0; op->operands > 1 && k < op->operands; k++) {
        count *= choices;
    }
    batch->n = 0;
    batch->consecutive = false;
    for (size_t i = 0; i < count; i++) {
        struct input input = {{0}};
        size_t rest = i;
        for (int k = op->operands - 1; op->operands > 1 && k >= 0; k--) {
            input.x[k] = nearest(operand_format(op, k), plain[rest % choices]);
            rest /= choices;
        }
        if (op->operands == 1) {
            const int scale = (int)(i / 2 / COUNT_OF(leading)) - WIDEST_SCALE;
            const double size = leading[i / 2 % COUNT_OF(leading)] * pow(10, scale);
            input.x[0] = nearest(op->source, i % 2 ? -size : size);
        }
        if (x_range_holds(x_range, input.x[operation_lead(op)])) {
            batch_set_input(batch, batch->n++, input);
        }
    }
}
