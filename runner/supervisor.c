#include "runner/supervisor.h"

#include "runner/progress.h"
#include "sweeps/reference.h"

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

static void describe_host(const struct worker *worker, uint64_t before, uint64_t after,
                          const char *when, struct check *check) {
    if (!worker->subject->foreign) {
        check->host = host_describe(worker->own_state);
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
    struct worker_report *report = context;
    if (status != 0 && errno == ENOMEM) {
        report->ending = ENDED_STOPPED;
        text_set(&report->how, "ran out of memory");
        report->finished = true;
    }
}

static _Noreturn void work(const struct job *job, pid_t supervisor, struct worker_report *report) {
    static const enum ending endings[] = {
        [OUTCOME_DONE] = ENDED_WELL,       [OUTCOME_ERROR] = ENDED_ERROR,
        [OUTCOME_REFUSED] = ENDED_REFUSED, [OUTCOME_STOPPED] = ENDED_STOPPED,
        [OUTCOME_FAULT] = ENDED_CRASH,     [OUTCOME_ABSENT] = ENDED_ABSENT};
    struct worker worker = {.subject = job->subject,
                            .status = &report->status,
                            .threads = job->threads,
                            .env = job->env};
    struct check *check = &report->check;
    isolate(supervisor);
    on_exit(note_exit, report);
    omp_set_num_threads(job->threads);
    if (worker_open(&worker) && reference_open(&worker)) {
        process_remove_traces(getpid());
        json_dumpb(job->subject->bindings, report->bindings, sizeof report->bindings - 1,
                   JSON_SORT_KEYS);
        check->device = job->subject->device;
        if (job->subject->reference) {
            check->op.reference = job->subject->op.reference;
        }
        const uint64_t at_first = worker.own_state;
        describe_host(&worker, worker.our_state, worker.loaded_state, "loading", check);
        job->work(&worker, job->context, check);
        describe_host(&worker, at_first, worker.own_state, "calling", check);
    }
    reference_close(&worker);
    worker_close(&worker);
    report->ending = endings[worker.outcome];
    report->how = worker.error;
    report->finished_at = process_clock();
    report->finished = true;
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
static void take_pulse(const struct thread_status *slot, double interval, struct pulse *pulse) {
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

static double time_limit(const struct job *job, const struct worker_status *status) {
    return MAX_OF(job->subject->timeout, status->loading ? LEAST_LOAD_SECONDS : 0);
}

/* Returns -1 until some thread has been in one call for too long. Then, of the threads that have
 * been stuck for at least half that long, it returns the one with the lowest inputs. */
static int find_stuck(const struct job *job, const struct worker_status *status, double interval,
                      struct pulse *pulses) {
    const double limit = time_limit(job, status);
    bool overdue = false;
    int stuck = -1;
    for (int i = 0; i < job->threads; i++) {
        take_pulse(&status->slots[i], interval, &pulses[i]);
        overdue = overdue || pulses[i].stalled > limit;
        if (pulses[i].stalled > limit / 2 &&
            (stuck < 0 || status->slots[i].range.first < status->slots[stuck].range.first)) {
            stuck = i;
        }
    }
    return overdue ? stuck : -1;
}

static void describe_stall(const struct job *job, struct worker_report *report) {
    const struct progress_signs *signs = &report->status.slots[report->suspect].signs;
    const double limit = time_limit(job, &report->status);
    if (signs->received) {
        report->ending = ENDED_ERROR;
        text_set(&report->how,
                 "short reply: the %s sent %zu of %zu bytes, and then nothing. Does it flush "
                 "its output?",
                 report_side(report), (size_t)signs->received, (size_t)signs->expected);
    } else if (report->status.loading) {
        report->ending = ENDED_REFUSED;
        text_set(&report->how, "the %s had not loaded after %g s; a longer --timeout gives it more",
                 report_side(report), limit);
    } else {
        report->ending = ENDED_HANG;
        text_set(&report->how, "made no progress for %g s", limit);
    }
}

static void describe_death(const struct job *job, int status, struct worker_report *report) {
    report->exited = WIFEXITED(status);
    report->ending = process_was_stopped(status) ? ENDED_STOPPED : ENDED_CRASH;
    text_set(&report->how, "%s", process_ending(status).text);
    for (int i = 0; i < job->threads; i++) {
        if (report->status.slots[i].beat % 2) {
            report->suspect = i;
        }
    }
}

static void watch_worker(const struct job *job, pid_t pid, struct worker_report *report) {
    /* A longer gap between two looks means that this process was suspended too. */
    static const double LONGEST_INTERVAL = 0.1;
    struct pulse *pulses = allocate((size_t)job->threads, sizeof *pulses);
    struct progress progress = progress_start(report->check.id);
    double last_look = process_clock();
    int status = 0;
    int stuck = -1;
    bool ended = false;
    while (!ended && stuck < 0 && !process_interrupted()) {
        ended = process_poll(pid, &status);
        const double interval = MIN_OF(process_clock() - last_look, LONGEST_INTERVAL);
        last_look = process_clock();
        stuck = ended ? -1 : find_stuck(job, &report->status, interval, pulses);
        progress_update(&progress, &report->status);
        if (job->look) {
            job->look(&report->status, job->context);
        }
    }
    kill(-pid, SIGKILL);
    if (!ended) {
        waitpid(pid, &status, 0);
    }
    process_remove_traces(pid);
    for (int i = 0; i < job->threads && job->subject->command.count && !job->subject->caller; i++) {
        process_remove_traces(report->status.slots[i].signs.task);
    }
    progress_clear(&progress);
    free(pulses);
    report->suspect = stuck;
    if (report->finished) {
        return;
    }
    if (process_interrupted()) {
        report->ending = ENDED_INTERRUPT;
    } else if (stuck >= 0) {
        describe_stall(job, report);
    } else {
        describe_death(job, status, report);
    }
}

struct worker_report *supervise(const struct job *job, const struct check *check) {
    struct worker_report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED) {
        perror("everyfloat: cannot share memory with a worker");
        exit(2);
    }
    report->check = *check;
    fflush(NULL);
    const pid_t supervisor = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        work(job, supervisor, report);
    }
    if (pid < 0) {
        report->ending = ENDED_STOPPED;
        text_set(&report->how, "could not be started: %s", strerror(errno));
    } else {
        setpgid(pid, pid);
        if (job->meanwhile) {
            job->meanwhile(job->context);
        }
        watch_worker(job, pid, report);
    }
    return report;
}

void supervisor_free(struct worker_report *report) {
    munmap(report, sizeof *report);
}
