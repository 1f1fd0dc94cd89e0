/* A loaded subject with a port for each thread. Every call to it goes through here, so that it is
 * watched, and so that the subject's floating-point environment and ours never mix. */
#ifndef SWEEPS_RIG_H
#define SWEEPS_RIG_H

#include "subjects/subject.h"
#include "sweeps/watch.h"

struct rig {
    struct subject *subject;
    struct watch *watch;
    int threads;
    enum host_env env; /* What HOST_OWN stands for, over the subject's own settings. */

    struct port *ports;
    uint64_t our_state;
    uint64_t loaded_state;        /* As the subject left it when it was loaded. */
    _Atomic uint64_t own_state;   /* That with `env`, and with whatever its calls have left set. */
    _Atomic enum outcome outcome; /* The first thing that went wrong, which ends the work. */
    struct message error;
};

/* Loads the subject. Set the first four members, and zero the rest. Close it even if this fails. */
bool rig_open(struct rig *rig);

bool rig_close(struct rig *rig);

/* Records an outcome, if it is the first bad one. Returns whether it is OUTCOME_DONE. */
bool rig_report(struct rig *rig, enum outcome outcome, const struct message *error);

/* Brackets a stay inside the subject on the calling thread. */
void rig_enter(struct rig *rig, int thread, enum host_env env);
void rig_leave(struct rig *rig, int thread);

bool rig_call(struct rig *rig, int thread, enum host_env env, const struct everyfloat_call *call);

/* Calls the subject on a block that has its answers. The results are at the start of the thread's
 * `out` array. */
bool rig_call_block(struct rig *rig, int thread, enum host_env env, const struct block *block);

#endif
