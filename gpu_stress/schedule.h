/* Runs one update of a subject, with other threads' updates placed between its accesses. */
#ifndef GPU_STRESS_SCHEDULE_H
#define GPU_STRESS_SCHEDULE_H

#include "gpu_stress/watch.h"
#include "gpu_stress/workload.h"
#include "sweeps/worker.h"

enum { MOST_EVENTS = 64, MOST_STEPS = 4 * MOST_EVENTS, MOST_SCENE_BYTES = 128 };

/* Another thread's update, made just before one of the subject's accesses to the array. */
struct event {
    size_t before; /* The number of that access, from 0. */
    uint32_t index;
    uint64_t operand;
    bool undoes; /* It takes back the event before it, so it needs no index or operand. */
};

struct schedule {
    size_t count;
    struct event events[MOST_EVENTS]; /* In the order of their accesses. */
};

/* Something that happened to the array. */
struct happening {
    bool is_event;
    enum access_kind kind;
    size_t offset; /* In the round's memory. */
    size_t size;
    uint64_t operand; /* Of an event. */
    uint64_t before;  /* Its first eight bytes. */
    uint64_t after;
};

/* What a run of a schedule saw. */
struct trace {
    size_t accesses; /* To the array, or close to it. */
    size_t events;   /* How many took place: a call may end before it reaches them all. */
    size_t step_count;
    struct happening steps[MOST_STEPS];
    bool has_unseen_write;       /* The array changed by an access that was not announced. */
    bool has_other_state;        /* It wrote to memory other than the array and its stack. */
    bool leaves_array;           /* It reached past the array, within the word of a narrow cell. */
    struct message wrong_access; /* The first that was misaligned or went further. Or empty. */
    struct emulation_report emulation;
};

/* The trial has one round, whose first update is the subject's. The round starts again from
 * `before`, and gains an update for each event. */
void schedule_run(struct worker *worker, struct trial *trial, const struct schedule *schedule,
                  struct trace *trace);

/* Whether a second call of the subject has to wait while the first is stopped at some access, as
 * under a lock. No update of another thread can come between the accesses of such code. */
bool schedule_meets_lock(struct worker *worker, struct trial *trial);

/* Appends the steps: "it read 0x0064; another thread added 0x0007 (7), leaving 0x006B; ..." */
void trace_describe(const struct trace *trace, const struct trial *trial, struct message *text);

#endif
