#include "sweeps/rig.h"

#include "sweeps/lanes.h"

#include <mpfr.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool rig_report(struct rig *rig, enum outcome outcome, const struct message *error) {
    enum outcome none = OUTCOME_DONE;
    if (outcome != OUTCOME_DONE && atomic_compare_exchange_strong(&rig->outcome, &none, outcome)) {
        rig->error = *error;
    }
    return outcome == OUTCOME_DONE;
}

static pid_t own_task(void) {
    static _Thread_local pid_t task;
    if (!task) {
        task = gettid();
    }
    return task;
}

static void open_port(struct rig *rig, int thread) {
    struct watch_slot *slot = &rig->watch->slots[thread];
    struct message error;
    rig->ports[thread] =
        (struct port){rig->subject, .has_threads = thread == 0, .signs = &slot->signs};
    watch_beat(slot);
    rig_report(rig, port_open(&rig->ports[thread], &error), &error);
    watch_beat(slot);
}

bool rig_reopen(struct rig *rig) {
    struct message unused;
    port_close(&rig->ports[0], &unused);
    rig->watch->loading = true;
    open_port(rig, 0);
    rig->watch->loading = rig->outcome != OUTCOME_DONE;
    return rig->outcome == OUTCOME_DONE;
}

bool rig_open(struct rig *rig) {
    struct watch *watch = rig->watch;
    struct message error;
    watch_stage(watch, "loading", 0);
    text_set(&watch->doing, "while it was being loaded");
    watch->loading = true;
    rig->our_state = host_read();
    watch->slots[0].signs.task = own_task();
    watch_beat(&watch->slots[0]);
    host_write(host_inherited());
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
    atomic_store_explicit(&slot->signs.task, own_task(), memory_order_relaxed);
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

enum outcome rig_try(struct rig *rig, int thread, enum host_env env, struct everyfloat_call call,
                     struct message *error) {
    call.misfit = port_misfit(&rig->ports[thread]);
    rig_enter(rig, thread, env);
    const enum outcome outcome = rig->subject->driver->call(&rig->ports[thread], &call, error);
    rig_leave(rig, thread);
    return outcome;
}

bool rig_call(struct rig *rig, int thread, enum host_env env, const struct everyfloat_call *call) {
    const struct operation *op = &rig->subject->op;
    const size_t longest = rig->subject->longest_call ? rig->subject->longest_call : call->n;
    struct everyfloat_call piece = *call;
    struct message error;
    *port_misfit(&rig->ports[thread]) = 0;
    for (size_t left = call->n;; left -= piece.n) {
        piece.n = MIN_OF(left, longest);
        if (!rig_report(rig, rig_try(rig, thread, env, piece, &error), &error)) {
            return false;
        }
        if (left == piece.n) {
            return true;
        }
        piece.first += piece.n;
        piece.out = (char *)piece.out + piece.n * op->result->size;
        for (int k = 0; k < op->operands && piece.x[k]; k++) {
            piece.x[k] = (char *)piece.x[k] + piece.n * operand_format(op, k)->size;
        }
    }
}

struct errand {
    void (*work)(void *context);
    void *context;
};

static void *run_errand(void *argument) {
    const struct errand *errand = argument;
    omp_set_num_threads(OWN_THREADS);
    errand->work(errand->context);
    mpfr_free_cache();
    return NULL;
}

bool rig_apart(struct rig *rig, void (*work)(void *context), void *context) {
    struct errand errand = {work, context};
    pthread_t thread;
    const int code = pthread_create(&thread, NULL, run_errand, &errand);
    if (code) {
        struct message error;
        text_set(&error, "could not be given a thread: %s", strerror(code));
        return rig_report(rig, OUTCOME_STOPPED, &error);
    }
    pthread_join(thread, NULL);
    return rig->outcome == OUTCOME_DONE;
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

struct block_errand {
    struct rig *rig;
    enum host_env env;
    const struct block *block;
};

static void call_block(void *context) {
    const struct block_errand *errand = context;
    rig_call_block(errand->rig, 0, errand->env, errand->block);
}

bool rig_call_apart(struct rig *rig, enum host_env env, const struct block *block) {
    return rig_apart(rig, call_block, &(struct block_errand){rig, env, block});
}
