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
static void isolate(void) {
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    signal(SIGHUP, end_group);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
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

static _Noreturn void work(const struct job *job, struct remains *remains) {
    static const enum ending endings[] = {[OUTCOME_DONE] = ENDED_WELL,
                                          [OUTCOME_ERROR] = ENDED_ERROR,
                                          [OUTCOME_FAULT] = ENDED_CRASH,
                                          [OUTCOME_ABSENT] = ENDED_ABSENT};
    struct rig rig = {.subject = job->subject,
                      .watch = &remains->watch,
                      .threads = job->threads,
                      .env = job->env};
    struct check *check = &remains->check;
    isolate();
    omp_set_num_threads(job->threads);
    if (rig_open(&rig)) {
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

struct pulse {
    uint64_t beat;
    double since;
};

/* Once some thread has been in one call for too long: the thread with the lowest inputs among
 * those that have been stuck for half as long. Until then, -1. */
static int find_stuck(const struct job *job, const struct watch *watch, struct pulse *pulses) {
    const double now = process_clock();
    const double limit = MAX_OF(job->subject->timeout, watch->loading ? LEAST_LOAD_SECONDS : 0);
    bool overdue = false;
    int stuck = -1;
    for (int i = 0; i < job->threads; i++) {
        const uint64_t beat = watch->slots[i].beat;
        if (beat != pulses[i].beat || beat % 2 == 0) {
            pulses[i] = (struct pulse){beat, now};
        }
        overdue = overdue || now - pulses[i].since > limit;
        if (now - pulses[i].since > limit / 2 &&
            (stuck < 0 || watch->slots[i].range.first < watch->slots[stuck].range.first)) {
            stuck = i;
        }
    }
    return overdue ? stuck : -1;
}

static void watch_worker(const struct job *job, pid_t pid, struct remains *remains) {
    struct pulse *pulses = allocate((size_t)job->threads, sizeof *pulses);
    struct progress progress = progress_start(remains->check.id);
    int status = 0;
    int stuck = -1;
    bool ended = false;
    while (!ended && stuck < 0 && !process_interrupted()) {
        ended = process_poll(pid, &status);
        stuck = ended ? -1 : find_stuck(job, &remains->watch, pulses);
        progress_update(&progress, &remains->watch);
        if (job->look) {
            job->look(&remains->watch, job->context);
        }
    }
    kill(-pid, SIGKILL);
    if (!ended) {
        waitpid(pid, &status, 0);
    }
    progress_clear(&progress);
    free(pulses);
    remains->suspect = stuck;
    if (remains->finished) {
        return;
    }
    if (stuck >= 0) {
        remains->ending = ENDED_HANG;
        text_set(&remains->how, "made no progress for %g s", job->subject->timeout);
        return;
    }
    remains->ending = ended ? ENDED_CRASH : ENDED_INTERRUPT;
    text_set(&remains->how, "%s", process_ending(status).text);
    for (int i = 0; i < job->threads; i++) {
        remains->suspect = remains->watch.slots[i].beat % 2 ? i : remains->suspect;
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
    const pid_t pid = fork();
    if (pid == 0) {
        work(job, remains);
    }
    if (pid < 0) {
        remains->ending = ENDED_ERROR;
        text_set(&remains->how, "cannot start a worker: %s", strerror(errno));
    } else {
        setpgid(pid, pid);
        watch_worker(job, pid, remains);
    }
    return remains;
}

void supervisor_free(struct remains *remains) {
    munmap(remains, sizeof *remains);
}
