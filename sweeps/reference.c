#include "sweeps/reference.h"

#include "sweeps/judge/lanes.h"
#include "sweeps/judge/marks.h"

#include <stdlib.h>

/* Whatever goes wrong in the reference leaves the question unanswered. A fault is passed on, for
 * the postmortem. */
static bool heed_reference(struct worker *worker) {
    const struct worker *reference = worker->reference;
    const enum outcome outcome = reference->outcome;
    if (outcome == OUTCOME_DONE) {
        return true;
    }
    struct message error = reference->error;
    if (outcome != OUTCOME_FAULT) {
        text_set(&error, "in the reference: %s", reference->error.text);
    }
    return worker_report(worker, outcome == OUTCOME_REFUSED ? OUTCOME_ERROR : outcome, &error);
}

/* Only a call shows whether Python gives results or exact values. */
static bool learn_format(struct worker *reference) {
    struct operation *op = &reference->subject->op;
    struct batch batch = batch_make(op, 1);
    batch_set_input(&batch, batch.n++, (struct input){0});
    text_set(&reference->status->doing, "in its first call");
    if (worker_call_apart(reference, HOST_OWN, &batch) &&
        *port_gave_doubles(&reference->ports[0])) {
        op->result = format_find("f64");
    }
    batch_free(&batch);
    return reference->outcome == OUTCOME_DONE;
}

bool reference_open(struct worker *worker) {
    struct subject *code = worker->subject->reference;
    if (!code) {
        return true;
    }
    worker->reference = allocate(1, sizeof *worker->reference);
    *worker->reference =
        (struct worker){code, worker->status, worker->threads, .is_reference = true};
    if (worker_open(worker->reference) &&
        (!code->shares_memory || learn_format(worker->reference))) {
        worker->subject->op.reference = code->op.result;
    }
    return heed_reference(worker);
}

void reference_close(struct worker *worker) {
    if (worker->reference) {
        worker_close(worker->reference);
        heed_reference(worker);
    }
    free(worker->reference);
    worker->reference = NULL;
}

/* Why a reference's latest results cannot stand, or NULL. */
static const char *flaw_of(const struct port *port, const struct batch *batch) {
    const struct format *f = batch->op.reference;
    if (*port_misfit(port)) {
        return "it gave an integer that the result's format cannot hold. It may give the exact "
               "value as a double instead";
    }
    const bool were_doubles = f != batch->op.result;
    if (port->subject->shares_memory && batch->op.result->width < 64 &&
        (*port_gave_doubles(port) != 0) != were_doubles) {
        return "the dtype of its results changed from one call to another";
    }
    const bool has_spare_bits = format_mask(f) != bits_mask(8 * (int)f->size);
    for (size_t i = 0; has_spare_bits && i < batch->n; i++) {
        if (bits_load(batch->reference, f->size, i) & ~format_mask(f)) {
            return "it gave bits that are outside the result's format. It may give the exact value "
                   "as a double instead";
        }
    }
    return NULL;
}

static void disown(struct worker *reference, const char *reason) {
    struct message error;
    text_set(&error, "%s", reason);
    worker_report(reference, OUTCOME_ERROR, &error);
}

/* Starts every output as `filler`, and returns whether any still is after the call. It looks only
 * at the `suspects`, and clears the others' marks. That array has as much room again, for scratch.
 */
static bool leaves_filler(struct worker *reference, int thread, const struct batch *batch,
                          uint64_t filler, uint8_t *suspects) {
    const size_t size = batch->op.result->size;
    char *out = reference->ports[thread].out;
    uint8_t *marks = suspects + batch->n;
    lanes_fill(out, size, batch->n, filler);
    if (!worker_call_batch(reference, thread, HOST_OWN, batch)) {
        return false;
    }
    marks_add_within(memset(marks, 0, batch->n), out, size, batch->n, UINT64_MAX,
                     extent_between(filler, filler));
    marks_keep(suspects, marks, batch->n);
    return memchr(suspects, 1, batch->n);
}

/* C code may leave an output unwritten. One that keeps each of two different fillers was. */
static void call_on_arrays(struct worker *reference, int thread, struct batch *batch) {
    const struct operation *op = &batch->op;
    if (reference->subject->shares_memory || operation_has(op, ROLE_IN_OUT) ||
        !reference->subject->array) {
        worker_call_batch(reference, thread, HOST_OWN, batch);
    } else {
        const uint64_t filler = 0xA5A5A5A5A5A5A5A5 & format_mask(op->result);
        uint8_t *suspects = memset(allocate(batch->n, 2), 1, batch->n);
        if (leaves_filler(reference, thread, batch, filler, suspects) &&
            leaves_filler(reference, thread, batch, filler ^ format_mask(op->result), suspects)) {
            disown(reference, "it does not write all of its results");
        }
        free(suspects);
    }
    memcpy(batch->reference, reference->ports[thread].out, batch->n * op->reference->size);
}

bool reference_fill(struct worker *worker, int thread, struct batch *batch) {
    struct worker *reference = worker->reference;
    if (!reference || !batch->n) {
        return true;
    }
    const struct port *port = &reference->ports[thread];
    const struct subject *code = reference->subject;
    const bool is_scalar = !code->array && batch->op.source->width != 4;
    *port_gave_doubles(port) = 0;
    /* Scalar code cannot touch its arrays, so it needs no copies of them. */
    if (is_scalar) {
        worker_call(reference, thread, HOST_OWN,
                    &(struct everyfloat_call){
                        batch->reference, {batch->x[0], batch->x[1], batch->x[2]}, .n = batch->n});
    } else {
        call_on_arrays(reference, thread, batch);
    }
    const char *flaw = reference->outcome == OUTCOME_DONE ? flaw_of(port, batch) : NULL;
    if (flaw) {
        disown(reference, flaw);
    }
    return heed_reference(worker);
}

struct refer_errand {
    struct worker *worker;
    struct batch *batch;
};

static void refer(void *context) {
    const struct refer_errand *errand = context;
    reference_fill(errand->worker, 0, errand->batch);
}

bool reference_fill_apart(struct worker *worker, struct batch *batch) {
    return !worker->reference || worker_apart(worker, refer, &(struct refer_errand){worker, batch});
}
