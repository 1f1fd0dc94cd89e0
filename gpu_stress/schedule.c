#include "gpu_stress/schedule.h"

#include "oracle/format/value.h"
#include "oracle/reference/direct.h"

#include <pthread.h>
#include <time.h>

enum {
    WORD = 4,      /* A narrow cell may be updated through the aligned word that holds it. */
    NEARBY = 4096, /* An access this close to the round's memory is meant for the array. */
    LOCK_SECONDS = 1
};

struct run {
    struct watch watch; /* First, so that a pointer to it is one to the run. */
    struct trial *trial;
    const struct schedule *schedule;
    struct trace *trace;
    uintptr_t stack_top;
    unsigned char known[MOST_SCENE_BYTES]; /* The memory, as the announced accesses have left it. */
    struct happening pending;              /* The latest access, whose outcome is not yet known. */
};

static uint64_t bytes_at(const unsigned char *memory, const struct happening *step) {
    uint64_t bits = 0;
    memcpy(&bits, memory + step->offset, MIN_OF(step->size, sizeof bits));
    return bits;
}

static void record(struct run *r, struct happening step) {
    const unsigned char *memory = r->trial->launch.memory;
    step.before = bytes_at(r->known, &step);
    step.after = bytes_at(memory, &step);
    if (step.kind != ACCESS_READ) {
        memcpy(r->known + step.offset, memory + step.offset, step.size);
    }
    if (r->trace->step_count < MOST_STEPS) {
        r->trace->steps[r->trace->step_count++] = step;
    }
}

/* Records the latest access, now that it has been made. */
static void settle(struct run *r) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    if (r->pending.size) {
        record(r, r->pending);
        r->pending.size = 0;
    }
    if (memcmp(r->known, launch->memory, launch->round_bytes) != 0) {
        r->trace->has_unseen_write = true;
        memcpy(r->known, launch->memory, launch->round_bytes);
    }
}

static uint64_t opposite(const struct operation *op, uint64_t operand) {
    const struct format *f = op->source;
    if (format_is_float(f)) {
        return operand ^ operands_pack(op, format_sign(f), format_sign(f));
    }
    return (0 - operand) & format_mask(f);
}

/* Makes an event's update, with the oracle's result. The judges treat it like any other. */
static void perform_event(struct run *r, const struct event *event) {
    const struct operation *op = &r->trial->op;
    struct everyfloat_launch *launch = &r->trial->launch;
    const size_t i = launch->round_updates++;
    struct everyfloat_update *update = &launch->updates[i];
    *update = (struct everyfloat_update){event->operand, event->index, launch->updates[0].base};
    if (event->undoes) {
        update->index = update[-1].index;
        update->operand = op->function->update == UPDATE_ADD ? opposite(op, update[-1].operand)
                                                             : launch->seen[i - 1].result;
    }
    unsigned char *cell = everyfloat_cell(launch, launch->memory, i);
    const uint64_t old = bits_load(cell, launch->size, 0);
    uint64_t lanes[2] = {0};
    for (int lane = 0; lane <= op->is_pair; lane++) {
        lanes[lane] = direct_update(op, &r->trial->contract, operands_lane(op, old, lane),
                                    operands_lane(op, update->operand, lane));
    }
    const uint64_t next = operands_pack(op, lanes[0], lanes[1]);
    bits_store(cell, launch->size, 0, next);
    launch->seen[i] = (struct everyfloat_seen){old, launch->returns_old ? old : next};
    record(r, (struct happening){true, ACCESS_UPDATE, (size_t)(cell - launch->memory), launch->size,
                                 .operand = update->operand});
}

static void judge_access(struct run *r, struct access access, ptrdiff_t offset) {
    const struct everyfloat_launch *launch = &r->trial->launch;
    const ptrdiff_t size = (ptrdiff_t)access.size;
    const ptrdiff_t base = launch->updates[0].base;
    const ptrdiff_t word = ((const unsigned char *)r->watch.cell - launch->memory) / WORD * WORD;
    const bool in_array =
        offset >= base && offset + size <= base + (ptrdiff_t)(launch->cells * launch->size);
    const bool in_word = offset >= word && offset + size <= word + WORD;
    const bool is_misaligned = access.needs_alignment && offset % MIN_OF(size, 8) != 0;
    r->trace->leaves_array |= !in_array && in_word;
    if ((!is_misaligned && (in_array || in_word)) || r->trace->wrong_access.text[0]) {
        return;
    }
    struct message *text = &r->trace->wrong_access;
    text_set(text, "to update element %u of %zu, it %s %td byte%s at byte %td of the array",
             launch->updates[0].index, launch->cells, access.kind == ACCESS_READ ? "read" : "wrote",
             size, size > 1 ? "s" : "", offset - base);
    if (is_misaligned) {
        text_add(text, ". That address is misaligned: it is %td past a multiple of %td",
                 (offset + NEARBY) % size, size);
    } else {
        text_add(text, ", which has only %zu bytes", launch->cells * launch->size);
    }
}

/* How far an address is from the start of the round's memory. False if it is nowhere near. */
static bool is_nearby(const struct trial *trial, struct access access, ptrdiff_t *offset) {
    *offset = (ptrdiff_t)((uintptr_t)access.address - (uintptr_t)trial->launch.memory);
    return *offset >= -NEARBY && *offset < NEARBY;
}

static void before_access(struct watch *watch, struct access access) {
    struct run *r = (struct run *)watch;
    struct trace *trace = r->trace;
    ptrdiff_t offset = 0;
    if (!is_nearby(r->trial, access, &offset)) {
        const uintptr_t address = (uintptr_t)access.address;
        const bool on_stack =
            address > (uintptr_t)__builtin_frame_address(0) && address < r->stack_top;
        trace->has_other_state |= access.kind != ACCESS_READ && !on_stack;
        return;
    }
    settle(r);
    judge_access(r, access, offset);
    const struct event *events = r->schedule->events;
    while (trace->events < r->schedule->count && events[trace->events].before == trace->accesses) {
        perform_event(r, &events[trace->events++]);
    }
    trace->accesses++;
    if (offset >= 0 && (size_t)offset + access.size <= r->trial->launch.round_bytes) {
        r->pending = (struct happening){false, access.kind, (size_t)offset, .size = access.size};
    }
}

/* Not inlined, so that all of the subject's stack lies below its caller's. */
static __attribute__((noinline)) void call_watched(struct worker *worker, struct trial *trial,
                                                   struct watch *watch) {
    struct everyfloat_launch *launch = &trial->launch;
    memcpy(launch->memory, trial->before, launch->round_bytes);
    launch->round_updates = 1;
    watch->cell = everyfloat_cell(launch, launch->memory, 0);
    watch->cell_size = launch->size;
    worker->status->slots[0].input =
        (struct input){.x = {bits_load(watch->cell, launch->size, 0), launch->updates[0].operand}};
    worker->status->slots[0].has_input = true;
    worker_enter(worker, 0, HOST_OWN);
    watch_set(watch);
    everyfloat_perform(launch, worker->subject->atomic->watched, launch->memory, 0);
    watch_set(NULL);
    worker_leave(worker, 0);
}

void schedule_run(struct worker *worker, struct trial *trial, const struct schedule *schedule,
                  struct trace *trace) {
    struct run run = {{.before = before_access, .emulation = trace->emulation},
                      trial,
                      schedule,
                      trace,
                      .stack_top = (uintptr_t)__builtin_frame_address(0)};
    trace->accesses = trace->events = trace->step_count = 0;
    trace->wrong_access.text[0] = '\0';
    memcpy(run.known, trial->before, trial->launch.round_bytes);
    call_watched(worker, trial, &run.watch);
    settle(&run);
    trace->emulation = run.watch.emulation;
}

struct lock_test {
    struct watch watch; /* First, as in struct run. */
    struct trial *trial;
    everyfloat_updater *updater;
    size_t calls;
    pthread_t second;
    bool is_waiting;
};

static void *call_again(void *context) {
    const struct lock_test *test = context;
    const struct everyfloat_launch *launch = &test->trial->launch;
    const struct everyfloat_update *update = &launch->updates[0];
    test->updater(launch->memory + update->base, update->index, launch->cells, update->operand);
    return NULL;
}

static void try_second_call(struct watch *watch, struct access access) {
    enum { MOST_CALLS = 8 };
    struct lock_test *test = (struct lock_test *)watch;
    ptrdiff_t offset = 0;
    if (test->is_waiting || !is_nearby(test->trial, access, &offset) ||
        test->calls++ >= MOST_CALLS || pthread_create(&test->second, NULL, call_again, test) != 0) {
        return;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_SECONDS;
    test->is_waiting = pthread_timedjoin_np(test->second, NULL, &deadline) != 0;
}

bool schedule_meets_lock(struct worker *worker, struct trial *trial) {
    struct lock_test test = {
        {.before = try_second_call}, trial, .updater = worker->subject->atomic->watched};
    call_watched(worker, trial, &test.watch);
    if (test.is_waiting) {
        worker_enter(worker, 0, HOST_OWN);
        pthread_join(test.second, NULL);
        worker_leave(worker, 0);
    }
    return test.is_waiting;
}

static struct word bits_text(uint64_t bits, size_t size) {
    return text_word("0x%0*llX", 2 * (int)MIN_OF(size, sizeof bits), (unsigned long long)bits);
}

static void describe_event(const struct trial *trial, const struct happening *step,
                           struct message *text) {
    static const char *const verbs[] = {[UPDATE_ADD] = "added",
                                        [UPDATE_MIN] = "took the minimum with",
                                        [UPDATE_MAX] = "took the maximum with",
                                        [UPDATE_EXCHANGE] = "swapped in"};
    const struct operation *op = &trial->op;
    const struct everyfloat_update *own = &trial->launch.updates[0];
    const size_t index = (step->offset - own->base) / step->size;
    text_add(text, "another thread %s %s", verbs[op->function->update],
             op->is_pair ? bits_text(step->operand, step->size).text
                         : value_text(op->source, step->operand).text);
    if (index != own->index) {
        text_add(text, " next door, at element %zu", index);
    }
    text_add(text, ", leaving %s", bits_text(step->after, step->size).text);
}

static void describe_access(const struct trial *trial, const struct happening *step,
                            struct message *text) {
    static const char *const verbs[] = {[ACCESS_READ] = "read",
                                        [ACCESS_WRITE] = "stored",
                                        [ACCESS_SWAP] = "swapped in",
                                        [ACCESS_UPDATE] = "atomically made it"};
    const struct everyfloat_launch *launch = &trial->launch;
    const bool failed = step->kind == ACCESS_SWAP && step->before == step->after;
    text_add(text, "%s %s %s", failed ? "its compare-and-swap" : "it",
             failed ? "found and left" : verbs[step->kind],
             bits_text(step->after, step->size).text);
    if (launch->memory + step->offset != everyfloat_cell(launch, launch->memory, 0) ||
        step->size != launch->size) {
        text_add(text, " (%zu bytes from byte %td)", step->size,
                 (ptrdiff_t)step->offset - launch->updates[0].base);
    }
}

void trace_describe(const struct trace *trace, const struct trial *trial, struct message *text) {
    enum { AT_EACH_END = 4 };
    const struct everyfloat_launch *launch = &trial->launch;
    text_add(text, "\nit was given %s for element %u of %zu",
             bits_text(launch->updates[0].operand, launch->size).text, launch->updates[0].index,
             launch->cells);
    for (size_t i = 0; i < trace->step_count; i++) {
        const struct happening *step = &trace->steps[i];
        if (i == AT_EACH_END && trace->step_count > 2 * AT_EACH_END + 1) {
            text_add(text, "\n... and so on, with %zu updates by other threads in all",
                     trace->events);
            i = trace->step_count - AT_EACH_END - 1;
            continue;
        }
        text_add(text, "\n");
        if (step->is_event) {
            describe_event(trial, step, text);
        } else {
            describe_access(trial, step, text);
        }
    }
    if (launch->returns_old) {
        text_add(text, "\nit returned %s", bits_text(launch->seen[0].result, launch->size).text);
    }
}
