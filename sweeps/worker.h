/* A loaded subject with a port for each thread. Every call to it goes through here, so that it is
 * watched, and so that the subject's floating-point environment and ours never mix. */
#ifndef SWEEPS_WORKER_H
#define SWEEPS_WORKER_H

#include "subjects/subject.h"
#include "sweeps/worker_status.h"

struct worker {
    struct subject *subject;
    struct worker_status *status;
    int threads;
    enum host_env env; /* What HOST_OWN stands for, over the subject's own settings. */

    bool is_reference;
    struct worker *reference; /* For the subject's, if it has one. It shares the status. */
    struct port *ports;
    uint64_t our_state;
    uint64_t loaded_state;        /* As the subject left it when it was loaded. */
    _Atomic uint64_t own_state;   /* That with `env`, and with whatever its calls have left set. */
    _Atomic enum outcome outcome; /* The first thing that went wrong, which ends the work. */
    struct message error;
    bool refuses_empty; /* The subject answered a call of length 0 with an error. */
};

/* Loads the subject. Set the first four members, and zero the rest. Close it even if this fails. */
bool worker_open(struct worker *worker);

bool worker_close(struct worker *worker);

/* Records an outcome, if it is the first bad one. Returns whether it is OUTCOME_DONE. */
bool worker_report(struct worker *worker, enum outcome outcome, const struct message *error);

/* Brackets a stay inside the subject on the calling thread. */
void worker_enter(struct worker *worker, int thread, enum host_env env);
void worker_leave(struct worker *worker, int thread);

/* Makes exactly this call, and records no outcome. */
enum outcome worker_try(struct worker *worker, int thread, enum host_env env,
                        struct everyfloat_call call, struct message *error);

/* Makes exactly this call through port 0, and returns whether it was answered. A subject may refuse
 * a length of 0. Its port is then opened afresh, so its arrays move. */
bool worker_try_length(struct worker *worker, struct everyfloat_call call);

/* Makes a call, in pieces if the subject is too slow for all of it. */
bool worker_call(struct worker *worker, int thread, enum host_env env,
                 const struct everyfloat_call *call);

/* Calls the subject on a batch that has its answers. The results are at the start of the thread's
 * `out` array. */
bool worker_call_batch(struct worker *worker, int thread, enum host_env env,
                       const struct batch *batch);

/* Runs work that calls the subject through port 0 on a new thread, as all must outside a sweep.
 * The subject's OpenMP regions then have OWN_THREADS of their own, where on our thread they would
 * borrow the oracle's, and could leave those with another floating-point environment. */
bool worker_apart(struct worker *worker, void (*work)(void *context), void *context);

/* worker_call_batch, in that way. */
bool worker_call_apart(struct worker *worker, enum host_env env, const struct batch *batch);

#endif
