#include "sweeps/rig.h"

#include "sweeps/lanes.h"

#include <stdlib.h>
#include <string.h>

bool rig_report(struct rig *rig, enum outcome outcome, const struct message *error) {
    enum outcome none = OUTCOME_DONE;
    if (outcome != OUTCOME_DONE && atomic_compare_exchange_strong(&rig->outcome, &none, outcome)) {
        rig->error = *error;
    }
    return outcome == OUTCOME_DONE;
}

static void open_port(struct rig *rig, int thread) {
    struct message error;
    watch_beat(&rig->watch->slots[thread]);
    rig_report(rig, port_open(&rig->ports[thread], rig->subject, &error), &error);
    watch_beat(&rig->watch->slots[thread]);
}

bool rig_open(struct rig *rig) {
    struct watch *watch = rig->watch;
    struct message error;
    watch_stage(watch, "loading", 0);
    text_set(&watch->doing, "while it was being loaded");
    watch->loading = true;
    rig->our_state = host_read();
    watch_beat(&watch->slots[0]);
    if (rig->subject->driver->load) {
        rig_report(rig, rig->subject->driver->load(rig->subject, &error), &error);
    }
    rig->loaded_state = host_read();
    rig->own_state = host_with(rig->loaded_state, rig->env);
    host_write(rig->our_state);
    watch_beat(&watch->slots[0]);
    if (rig->outcome == OUTCOME_DONE) {
        rig->ports = allocate((size_t)rig->threads, sizeof *rig->ports);
#pragma omp parallel for num_threads(rig->threads)
        for (int thread = 0; thread < rig->threads; thread++) {
            open_port(rig, thread);
        }
    }
    watch->loading = rig->outcome != OUTCOME_DONE;
    return rig->outcome == OUTCOME_DONE;
}

bool rig_close(struct rig *rig) {
    if (rig->ports) {
#pragma omp parallel for num_threads(rig->threads)
        for (int thread = 0; thread < rig->threads; thread++) {
            struct message error;
            rig_report(rig, port_close(&rig->ports[thread], &error), &error);
        }
    }
    free(rig->ports);
    rig->ports = NULL;
    return rig->outcome == OUTCOME_DONE;
}

void rig_enter(struct rig *rig, int thread, enum host_env env) {
    struct watch_slot *slot = &rig->watch->slots[thread];
    const uint64_t state = host_with(rig->own_state, env);
    slot->env = env;
    slot->state = state;
    watch_beat(slot);
    if (state != rig->our_state) {
        host_write(state);
    }
}

/* A change that a call leaves behind, as lazy set-up does, would last in the user's program. So it
 * lasts here too: undoing it would repair the subject. */
void rig_leave(struct rig *rig, int thread) {
    struct watch_slot *slot = &rig->watch->slots[thread];
    const uint64_t state = host_read();
    if (state != slot->state && slot->env == HOST_OWN) {
        rig->own_state = state;
    }
    if (state != rig->our_state) {
        host_write(rig->our_state);
    }
    watch_beat(slot);
}

bool rig_call(struct rig *rig, int thread, enum host_env env, const struct everyfloat_call *call) {
    struct message error;
    rig_enter(rig, thread, env);
    const enum outcome outcome = rig->subject->driver->call(&rig->ports[thread], call, &error);
    rig_leave(rig, thread);
    return rig_report(rig, outcome, &error);
}

bool rig_call_block(struct rig *rig, int thread, enum host_env env, const struct block *block) {
    const struct operation *op = &block->op;
    const struct port *port = &rig->ports[thread];
    struct everyfloat_call call = {.out = port->out, .n = block->n};
    for (int k = 0; k < op->operands; k++) {
        call.x[k] = memcpy(port->x[k], block->x[k], block->n * operand_format(op, k)->size);
    }
    if (rig->subject->may_skip) {
        lanes_poison(port->out, block->right, block->n * op->result->size);
    }
    return rig_call(rig, thread, env, &call);
}
