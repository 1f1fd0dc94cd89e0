#include "sweeps/probe.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"
#include "sweeps/reference.h"

enum { GROWTH = 64, LONGEST = GROWTH * GROWTH };

/* An array function gets the input among its neighbours, in the place that a sweep gives it. Any
 * other gets only copies of it. Returns its place. */
static size_t fill(const struct subject *subject, const struct example *example,
                   struct batch *batch) {
    const struct operation *op = &subject->op;
    for (size_t i = 0; i < batch->n; i++) {
        batch_set_input(batch, i,
                        subject->array ? domain_neighbour(op, example->input, batch->n, i)
                                       : example->input);
        batch_set_expected(batch, i, example->expected);
    }
    return subject->array ? domain_place(op, example->input, batch->n) : batch->n / 2;
}

bool probe_input(struct worker *worker, const struct contract *c, enum host_env env,
                 struct example *example, size_t *length) {
    const struct operation *op = &worker->subject->op;
    const struct port *port = &worker->ports[0];
    struct batch batch = batch_make(op, LONGEST);
    batch_set_input(&batch, batch.n++, example->input);
    text_set(&worker->status->doing, "on the input %s", value_input(op, example->input).text);
    const bool referred = reference_fill_apart(worker, &batch);
    const struct input input = batch_input(&batch, 0);
    *example = (struct example){input, .expected = direct_expected(op, c, input)};
    for (; referred && batch.n <= LONGEST; batch.n *= GROWTH) {
        const size_t place = fill(worker->subject, example, &batch);
        const double began = process_clock();
        text_set(&worker->status->doing, "on the input %s%s", value_input(op, example->input).text,
                 worker->subject->array && batch.n > 1 ? " or one of its neighbours" : "");
        if (!worker_call_apart(worker, env, &batch)) {
            break;
        }
        *length = batch.n;
        example->got = bits_load(port->out, op->result->size, place);
        example->shows_alone = !ulps_passes(op, c, example->input, example->expected, example->got);
        if (batch.n == 1 && *port_misfit(port)) {
            example->misfit = (int64_t)*port_misfit(port);
            example->got = *port_misfit(port) & bits_mask(8 * (int)op->result->size);
            break;
        }
        const bool is_slow = (process_clock() - began) * GROWTH > worker->subject->timeout / 2;
        if (example->shows_alone || is_slow) {
            break;
        }
    }
    batch_free(&batch);
    return worker->outcome == OUTCOME_DONE;
}
