#include "cli/supervisor.h"

#include "cli/progress.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting an interpreter or a GPU takes a while that says nothing about the subject. */
static const double LEAST_LOAD_SECONDS = 30;

static void end_group(int signal_number) {
    (void)signal_number;
    kill(0, SIGKILL);
}

/* The worker leads a process group, which ends with it or with the supervisor. */
static void isolate(pid_t supervisor) {
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    signal(SIGHUP, end_group);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    if (getppid() != supervisor) {
        raise(SIGHUP);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What a subject prints must not pass for our results. */
}

static void describe_host(const struct rig *rig, uint64_t before, uint64_t after, const char *when,
                          struct check *check) {
    if (!rig->subject->foreign) {
        check->host = host_describe(rig->own_state);
    }
    if (before != after) {
        text_set(
            check_note(check),
            "%s it set the floating-point environment (%s), so every thread then ran it that way",
            when, host_describe(after).text);
    }
}

/* One thread may run out of memory while another is inside the subject. */
static void note_exit(int status, void *context) {
    struct remains *remains = context;
    if (status != 0 && errno == ENOMEM) {
        remains->ending = ENDED_STOPPED;
        text_set(&remains->how, "ran out of memory");
        remains->finished = true;
    }
}

static _Noreturn void work(const struct job *job, pid_t supervisor, struct remains *remains) {
    static const enum ending endings[] = {
        [OUTCOME_DONE] = ENDED_WELL,       [OUTCOME_ERROR] = ENDED_ERROR,
        [OUTCOME_REFUSED] = ENDED_REFUSED, [OUTCOME_STOPPED] = ENDED_STOPPED,
        [OUTCOME_FAULT] = ENDED_CRASH,     [OUTCOME_ABSENT] = ENDED_ABSENT};
    struct rig rig = {.subject = job->subject,
                      .watch = &remains->watch,
                      .threads = job->threads,
                      .env = job->env};
    struct check *check = &remains->check;
    isolate(supervisor);
    on_exit(note_exit, remains);
    omp_set_num_threads(job->threads);
    if (rig_open(&rig)) {
        process_remove_traces(getpid());
        json_dumpb(job->subject->bindings, remains->bindings, sizeof remains->bindings - 1,
                   JSON_SORT_KEYS);
        check->device = job->subject->device;
        const uint64_t at_first = rig.own_state;
        describe_host(&rig, rig.our_state, rig.loaded_state, "loading", check);
        job->work(&rig, job->context, check);
        describe_host(&rig, at_first, rig.own_state, "calling", check);
    }
    rig_close(&rig);
    remains->ending = endings[rig.outcome];
    remains->how = rig.error;
    remains->finished = true;
    fflush(stdout);
    _exit(0);
}

/* How long one thread has been in one call. */
struct pulse {
    uint64_t beat;
    size_t received;
    double cpu_seconds; /* Its task's, at the last look; negative before the first. */
    double stalled;
};

/* Adds the time since the last look, but none that the task was suspended or kept from a core. */
static void take_pulse(const struct watch_slot *slot, double interval, struct pulse *pulse) {
    const uint64_t beat = slot->beat;
    const size_t received = slot->signs.received;
    if (beat != pulse->beat || beat % 2 == 0 || received != pulse->received) {
        *pulse = (struct pulse){beat, received, .cpu_seconds = -1};
        return;
    }
    const struct activity now = process_activity(slot->signs.task);
    const double on_core = pulse->cpu_seconds < 0 ? 0 : MAX_OF(now.seconds - pulse->cpu_seconds, 0);
    if (now.state == 'R') {
        pulse->stalled += MIN_OF(on_core, interval);
    } else if (now.state != 'T' && now.state != 't') {
        pulse->stalled += interval;
    }
    pulse->cpu_seconds = now.seconds;
}

static double time_limit(const struct job *job, const struct watch *watch) {
    return MAX_OF(job->subject->timeout, watch->loading ? LEAST_LOAD_SECONDS : 0);
}

/* Once some thread has been in one call for too long: the thread with the lowest inputs among
 * those that have been stuck for half as long. Until then, -1. */
static int find_stuck(const struct job *job, const struct watch *watch, double interval,
                      struct pulse *pulses) {
    const double limit = time_limit(job, watch);
    bool overdue = false;
    int stuck = -1;
    for (int i = 0; i < job->threads; i++) {
        take_pulse(&watch->slots[i], interval, &pulses[i]);
        overdue = overdue || pulses[i].stalled > limit;
        if (pulses[i].stalled > limit / 2 &&
            (stuck < 0 || watch->slots[i].range.first < watch->slots[stuck].range.first)) {
            stuck = i;
        }
    }
    return overdue ? stuck : -1;
}

static void describe_stall(const struct job *job, struct remains *remains) {
    const struct progress_signs *signs = &remains->watch.slots[remains->suspect].signs;
    const double limit = time_limit(job, &remains->watch);
    if (signs->received) {
        remains->ending = ENDED_ERROR;
        text_set(&remains->how,
                 "short reply: the subject sent %zu of %zu bytes, and then nothing. Does it flush "
                 "its output?",
                 (size_t)signs->received, (size_t)signs->expected);
    } else if (remains->watch.loading) {
        remains->ending = ENDED_REFUSED;
        text_set(&remains->how,
                 "the subject had not loaded after %g s; a longer --timeout gives it more", limit);
    } else {
        remains->ending = ENDED_HANG;
        text_set(&remains->how, "made no progress for %g s", limit);
    }
}

static void describe_death(const struct job *job, int status, struct remains *remains) {
    remains->exited = WIFEXITED(status);
    remains->ending = process_was_stopped(status) ? ENDED_STOPPED : ENDED_CRASH;
    text_set(&remains->how, "%s", process_ending(status).text);
    for (int i = 0; i < job->threads; i++) {
        if (remains->watch.slots[i].beat % 2) {
            remains->suspect = i;
        }
    }
}

static void watch_worker(const struct job *job, pid_t pid, struct remains *remains) {
    /* A longer gap between two looks means that this process was suspended too. */
    static const double LONGEST_INTERVAL = 0.1;
    struct pulse *pulses = allocate((size_t)job->threads, sizeof *pulses);
    struct progress progress = progress_start(remains->check.id);
    double last_look = process_clock();
    int status = 0;
    int stuck = -1;
    bool ended = false;
    while (!ended && stuck < 0 && !process_interrupted()) {
        ended = process_poll(pid, &status);
        const double interval = MIN_OF(process_clock() - last_look, LONGEST_INTERVAL);
        last_look = process_clock();
        stuck = ended ? -1 : find_stuck(job, &remains->watch, interval, pulses);
        progress_update(&progress, &remains->watch);
        if (job->look) {
            job->look(&remains->watch, job->context);
        }
    }
    kill(-pid, SIGKILL);
    if (!ended) {
        waitpid(pid, &status, 0);
    }
    process_remove_traces(pid);
    for (int i = 0; i < job->threads && job->subject->command.count; i++) {
        process_remove_traces(remains->watch.slots[i].signs.task);
    }
    progress_clear(&progress);
    free(pulses);
    remains->suspect = stuck;
    if (remains->finished) {
        return;
    }
    if (process_interrupted()) {
        remains->ending = ENDED_INTERRUPT;
    } else if (stuck >= 0) {
        describe_stall(job, remains);
    } else {
        describe_death(job, status, remains);
    }
}

struct remains *supervise(const struct job *job, const struct check *check) {
    struct remains *remains =
        mmap(NULL, sizeof *remains, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (remains == MAP_FAILED) {
        perror("everyfloat: cannot share memory with a worker");
        exit(2);
    }
    remains->check = *check;
    fflush(NULL);
    const pid_t supervisor = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        work(job, supervisor, remains);
    }
    if (pid < 0) {
        remains->ending = ENDED_STOPPED;
        text_set(&remains->how, "could not be started: %s", strerror(errno));
    } else {
        setpgid(pid, pid);
        watch_worker(job, pid, remains);
    }
    return remains;
}

void supervisor_free(struct remains *remains) {
    munmap(remains, sizeof *remains);
}
