#include "sweeps/probe.h"

#include "oracle/ulps.h"
#include "oracle/value.h"

enum { GROWTH = 64, LONGEST = GROWTH * GROWTH };

/* An array function gets the input among its neighbours, in the place that a sweep gives it. Any
 * other gets only copies of it. Returns its place. */
static size_t fill(const struct subject *subject, const struct example *example,
                   struct block *block) {
    const struct operation *op = &subject->op;
    for (size_t i = 0; i < block->n; i++) {
        block_set_input(block, i,
                        subject->array ? domain_neighbour(op, example->input, block->n, i)
                                       : example->input);
        block_set_want(block, i, example->want);
    }
    return subject->array ? domain_place(op, example->input, block->n) : block->n / 2;
}

bool probe_input(struct rig *rig, const struct contract *c, enum host_env env,
                 struct example *example, size_t *length) {
    const struct operation *op = &rig->subject->op;
    const struct port *port = &rig->ports[0];
    struct block block = block_make(op, LONGEST);
    *example = (struct example){example->input, .want = direct_want(op, c, example->input)};
    for (block.n = 1; block.n <= LONGEST; block.n *= GROWTH) {
        const size_t place = fill(rig->subject, example, &block);
        const double began = process_clock();
        text_set(&rig->watch->doing, "on the input %s%s", value_input(op, example->input).text,
                 rig->subject->array && block.n > 1 ? " or one of its neighbours" : "");
        if (!rig_call_apart(rig, env, &block)) {
            break;
        }
        *length = block.n;
        example->got = bits_load(port->out, op->result->size, place);
        example->shows_alone = !ulps_passes(op, c, example->input, example->want, example->got);
        if (block.n == 1 && *port_misfit(port)) {
            example->misfit = (int64_t)*port_misfit(port);
            example->got = *port_misfit(port) & bits_mask(8 * (int)op->result->size);
            break;
        }
        const bool is_slow = (process_clock() - began) * GROWTH > rig->subject->timeout / 2;
        if (example->shows_alone || is_slow) {
            break;
        }
    }
    block_free(&block);
    return rig->outcome == OUTCOME_DONE;
}
