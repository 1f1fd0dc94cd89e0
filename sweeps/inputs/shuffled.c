#include "sweeps/inputs/shuffled.h"

enum { SPECIALS = 5 };

/* For a float: zero, the smallest subnormal, 1, the largest value, and the code after it. For an
 * integer: -2 to 2. */
static uint64_t special(const struct format *f, uint64_t k) {
    if (!format_is_float(f)) {
        return (k - 2) & format_mask(f);
    }
    const uint64_t magnitudes[SPECIALS] = {0, 1, (uint64_t)f->bias << f->mantissa,
                                           format_largest(f), format_largest(f) + 1};
    return (magnitudes[k] << f->pad) & format_mask(f);
}

static bool is_in_x_range(const struct domain *domain, struct input input) {
    return x_range_holds(&domain->x_range, input.x[operation_lead(&domain->op)]);
}

/* The input that a run keeps returning to. The first runs use each special value in turn. In later
 * runs, one operand in eight is special. */
static struct input centre_of(const struct domain *sample, uint64_t run) {
    const struct operation *op = &sample->op;
    const uint64_t r = bits_random(~sample->seed, run);
    const struct input plain = domain_at(sample, r % sample->count);
    struct input input = plain;
    for (int k = 0; k < operation_varying(op); k++) {
        const uint64_t own = bits_random(r, (uint64_t)k);
        if (run < SPECIALS) {
            input.x[k] = special(operand_format(op, k), run);
        } else if (own % 8 == 0) {
            input.x[k] = special(operand_format(op, k), (own >> 3) % SPECIALS);
        }
    }
    return is_in_x_range(sample, input) ? input : plain;
}

/* The input with one bit flipped, counting through the operands in order. If `bit` is past the last
 * operand, x and y are swapped instead. */
static struct input relative_of(const struct operation *op, struct input input, int bit) {
    for (int k = 0; k < operation_varying(op); k++) {
        const struct format *f = operand_format(op, k);
        if (bit < f->width) {
            input.x[k] ^= bits_one(bit + f->pad);
            return input;
        }
        bit -= f->width;
    }
    const bool swaps = operation_varying(op) > 1 && operand_format(op, 0) == operand_format(op, 1);
    return swaps ? (struct input){.x = {input.x[1], input.x[0], input.x[2]}} : input;
}

void shuffled_fill(const struct domain *domain, struct range range, struct batch *batch) {
    const struct operation *op = &domain->op;
    const struct domain sample = domain_sample(domain);
    uint64_t run_length = 2;
    for (int k = 0; k < operation_varying(op); k++) {
        run_length += 2 * (uint64_t)operand_format(op, k)->width;
    }
    struct input centre = {0};
    for (size_t i = 0; i < range.count; i++) {
        const uint64_t place = (range.first + i) % run_length;
        if (i == 0 || place == 0) {
            centre = centre_of(&sample, (range.first + i) / run_length);
        }
        const struct input input = place % 2 ? relative_of(op, centre, (int)(place / 2)) : centre;
        batch_set_input(batch, i, is_in_x_range(domain, input) ? input : centre);
    }
}
