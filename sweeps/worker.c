#include "sweeps/worker.h"

#include "subjects/framing.h"
#include "sweeps/judge/lanes.h"

#include <mpfr.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool worker_report(struct worker *worker, enum outcome outcome, const struct message *error) {
    enum outcome none = OUTCOME_DONE;
    if (outcome != OUTCOME_DONE &&
        atomic_compare_exchange_strong(&worker->outcome, &none, outcome)) {
        worker->error = *error;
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

static void open_port(struct worker *worker, int thread) {
    struct thread_status *slot = &worker->status->slots[thread];
    struct message error;
    worker->ports[thread] =
        (struct port){worker->subject, .has_threads = thread == 0, .signs = &slot->signs};
    slot->in_reference = worker->is_reference;
    status_beat(slot);
    worker_report(worker, port_open(&worker->ports[thread], &error), &error);
    status_beat(slot);
}

/* Starts the first port afresh, after its process has ended. */
static void reopen(struct worker *worker) {
    struct message unused;
    port_close(&worker->ports[0], &unused);
    worker->status->loading = true;
    open_port(worker, 0);
    worker->status->loading = worker->outcome != OUTCOME_DONE;
}

bool worker_open(struct worker *worker) {
    struct worker_status *status = worker->status;
    struct message error;
    status_set_stage(status, "loading", 0);
    text_set(&status->doing, "while it was being loaded");
    status->loading = true;
    worker->our_state = host_read();
    status->slots[0].signs.task = own_task();
    status->slots[0].in_reference = worker->is_reference;
    status_beat(&status->slots[0]);
    host_write(host_inherited());
    if (worker->subject->driver->load) {
        worker_report(worker, worker->subject->driver->load(worker->subject, &error), &error);
    }
    worker->loaded_state = host_read();
    worker->own_state = host_with(worker->loaded_state, worker->env);
    host_write(worker->our_state);
    status_beat(&status->slots[0]);
    if (worker->outcome == OUTCOME_DONE) {
        worker->ports = allocate((size_t)worker->threads, sizeof *worker->ports);
#pragma omp parallel for num_threads(worker->threads)
        for (int thread = 0; thread < worker->threads; thread++) {
            open_port(worker, thread);
        }
    }
    status->loading = worker->outcome != OUTCOME_DONE;
    return worker->outcome == OUTCOME_DONE;
}

bool worker_close(struct worker *worker) {
    if (worker->ports) {
#pragma omp parallel for num_threads(worker->threads)
        for (int thread = 0; thread < worker->threads; thread++) {
            struct message error;
            worker_report(worker, port_close(&worker->ports[thread], &error), &error);
        }
    }
    free(worker->ports);
    worker->ports = NULL;
    return worker->outcome == OUTCOME_DONE;
}

void worker_enter(struct worker *worker, int thread, enum host_env env) {
    struct thread_status *slot = &worker->status->slots[thread];
    const uint64_t state = host_with(worker->own_state, env);
    slot->in_reference = worker->is_reference;
    slot->env = env;
    slot->state = state;
    atomic_store_explicit(&slot->signs.task, own_task(), memory_order_relaxed);
    status_beat(slot);
    if (state != worker->our_state) {
        host_write(state);
    }
}

/* A change that a call leaves behind, as lazy set-up does, would last in the user's program. So it
 * lasts here too: undoing it would repair the subject. */
void worker_leave(struct worker *worker, int thread) {
    struct thread_status *slot = &worker->status->slots[thread];
    const uint64_t state = host_read();
    if (state != slot->state && slot->env == HOST_OWN) {
        worker->own_state = state;
    }
    if (state != worker->our_state) {
        host_write(worker->our_state);
    }
    status_beat(slot);
}

enum outcome worker_try(struct worker *worker, int thread, enum host_env env,
                        struct everyfloat_call call, struct message *error) {
    call.misfit = port_misfit(&worker->ports[thread]);
    worker_enter(worker, thread, env);
    const enum outcome outcome = framing_call(&worker->ports[thread], &call, error);
    worker_leave(worker, thread);
    return outcome;
}

bool worker_try_length(struct worker *worker, struct everyfloat_call call) {
    struct message error;
    *port_misfit(&worker->ports[0]) = 0;
    const enum outcome outcome = worker_try(worker, 0, HOST_OWN, call, &error);
    if (outcome == OUTCOME_REFUSED && call.n == 0) {
        worker->refuses_empty = true;
        reopen(worker);
        return false;
    }
    return worker_report(worker, outcome, &error);
}

/* How many of a call's inputs, from the first, have the same constants. */
static size_t constant_run(const struct operation *op, const struct everyfloat_call *call) {
    size_t n = call->n;
    for (int k = 0; k < op->operands && call->x[k]; k++) {
        if (operand_role(op, k) == ROLE_CONSTANT) {
            n = everyfloat_run_length(call->x[k], operand_format(op, k)->size, n);
        }
    }
    return n;
}

/* Makes a call whose length the subject does not take. The last input is repeated to fill its
 * lanes, and what lay there is then put back. */
static enum outcome try_filled_out(struct worker *worker, int thread, enum host_env env,
                                   struct everyfloat_call call, struct message *error) {
    const struct operation *op = &worker->subject->op;
    const size_t n = call.n;
    const size_t extra = subject_whole_lanes(worker->subject, n) - n;
    char *ends[MAX_OPERANDS + 1] = {(char *)call.out + n * op->result->size};
    size_t bytes[MAX_OPERANDS + 1] = {extra * op->result->size};
    uint64_t saved[MAX_OPERANDS + 1][MOST_LANES];
    memcpy(saved[0], ends[0], bytes[0]);
    for (int k = 0; k < op->operands && call.x[k]; k++) {
        const size_t size = operand_format(op, k)->size;
        ends[k + 1] = (char *)call.x[k] + n * size;
        bytes[k + 1] = extra * size;
        memcpy(saved[k + 1], ends[k + 1], bytes[k + 1]);
        lanes_fill(ends[k + 1], size, extra, bits_load(call.x[k], size, n - 1));
    }
    call.n += extra;
    const enum outcome outcome = worker_try(worker, thread, env, call, error);
    for (int k = 0; k <= MAX_OPERANDS && ends[k]; k++) {
        memcpy(ends[k], saved[k], bytes[k]);
    }
    return outcome;
}

bool worker_call(struct worker *worker, int thread, enum host_env env,
                 const struct everyfloat_call *call) {
    const struct subject *subject = worker->subject;
    const struct operation *op = &subject->op;
    const size_t longest =
        subject->longest_call ? subject_whole_lanes(subject, subject->longest_call) : call->n;
    struct everyfloat_call piece = *call;
    struct message error;
    *port_misfit(&worker->ports[thread]) = 0;
    for (size_t left = call->n;; left -= piece.n) {
        piece.n = MIN_OF(left, longest);
        piece.n = constant_run(op, &piece);
        const enum outcome outcome = piece.n == subject_whole_lanes(subject, piece.n)
                                         ? worker_try(worker, thread, env, piece, &error)
                                         : try_filled_out(worker, thread, env, piece, &error);
        if (!worker_report(worker, outcome, &error)) {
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

bool worker_apart(struct worker *worker, void (*work)(void *context), void *context) {
    struct errand errand = {work, context};
    pthread_t thread;
    const int code = pthread_create(&thread, NULL, run_errand, &errand);
    if (code) {
        struct message error;
        text_set(&error, "could not be given a thread: %s", strerror(code));
        return worker_report(worker, OUTCOME_STOPPED, &error);
    }
    pthread_join(thread, NULL);
    return worker->outcome == OUTCOME_DONE;
}

bool worker_call_batch(struct worker *worker, int thread, enum host_env env,
                       const struct batch *batch) {
    const struct operation *op = &batch->op;
    const struct port *port = &worker->ports[thread];
    struct everyfloat_call call = {.out = port->out, .n = batch->n};
    for (int k = 0; k < op->operands; k++) {
        call.x[k] = memcpy(port->x[k], batch->x[k], batch->n * operand_format(op, k)->size);
    }
    if (worker->subject->may_skip) {
        lanes_poison(port->out, batch->expected, batch->n * op->result->size);
    }
    return worker_call(worker, thread, env, &call);
}

struct batch_errand {
    struct worker *worker;
    enum host_env env;
    const struct batch *batch;
};

static void call_batch(void *context) {
    const struct batch_errand *errand = context;
    worker_call_batch(errand->worker, 0, errand->env, errand->batch);
}

bool worker_call_apart(struct worker *worker, enum host_env env, const struct batch *batch) {
    return worker_apart(worker, call_batch, &(struct batch_errand){worker, env, batch});
}
