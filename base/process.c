#include "base/process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const char *process_variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* This process's environment, with each NAME=VALUE of `variables` set. */
static struct strings environment_with(const char *const variables[]) {
    struct strings environment = {0};
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        for (const char *const *v = variables; *v; v++) {
            replaced |= strncmp(*entry, *v, strcspn(*v, "=") + 1) == 0;
        }
        if (!replaced) {
            strings_add(&environment, "%s", *entry);
        }
    }
    for (const char *const *v = variables; *v; v++) {
        strings_add(&environment, "%s", *v);
    }
    return environment;
}

pid_t process_start(const struct strings *argv, const int fds[4], const char *const variables[],
                    struct message *error) {
    if (!argv->count) {
        text_set(error, "the command is empty");
        return -1;
    }
    struct strings environment = environment_with(variables);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 4; i++) {
        if (fds[i] >= 0) {
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
        }
    }
    /* The child starts with no signal blocked, and with the default action for SIGPIPE. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    sigset_t broken_pipe = none;
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t pid = -1;
    const int code =
        posix_spawnp(&pid, argv->at[0], &actions, &attributes, argv->at, environment.at);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    strings_free(&environment);
    if (code) {
        text_set(error, "cannot start '%s': %s", argv->at[0], strerror(code));
        return -1;
    }
    return pid;
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

void process_hold_children(void) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, children would leave no status. */
    sigprocmask(SIG_BLOCK, &child, NULL);
}

void process_hold_signals(void) {
    sigset_t held;
    sigemptyset(&held);
    process_hold_children();
    signal(SIGXFSZ, SIG_IGN); /* A file that cannot grow is an error like a full disk. */
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        sigaction(interrupts[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) { /* An ignored signal, as under nohup, stays so. */
            sigaddset(&held, interrupts[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
}

bool process_interrupted(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        if (sigismember(&pending, interrupts[i])) {
            return true;
        }
    }
    return false;
}

bool process_poll(pid_t pid, int *status) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    if (waitpid(pid, status, WNOHANG) != 0) { /* Its signal may have gone to a wait for another. */
        return true;
    }
    sigtimedwait(&child, NULL, &(struct timespec){.tv_nsec = 50000000});
    return waitpid(pid, status, WNOHANG) != 0;
}

/* Returns all that was written to a file, and closes it. */
static char *take_text(int fd) {
    const size_t size = (size_t)MAX_OF(lseek(fd, 0, SEEK_END), 0);
    char *text = allocate(size + 1, 1);
    if (pread(fd, text, size, 0) < 0) {
        text[0] = '\0';
    }
    close(fd);
    return text;
}

struct printed process_run(const struct strings *argv, const char *const variables[],
                           struct message *error) {
    const int fds[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), memfd_create("output", MFD_CLOEXEC),
                       memfd_create("errors", MFD_CLOEXEC), -1};
    const pid_t pid = process_start(argv, fds, variables, error);
    int status = -1;
    while (pid > 0 && !process_poll(pid, &status)) {
        if (process_interrupted()) {
            kill(pid, SIGTERM);
        }
    }
    close(fds[0]);
    return (struct printed){status, take_text(fds[1]), take_text(fds[2])};
}

void printed_free(struct printed *printed) {
    free(printed->output);
    free(printed->errors);
    *printed = (struct printed){0};
}

bool process_was_stopped(int status) {
    static const int own_faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
    if (!WIFSIGNALED(status)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(own_faults); i++) {
        if (WTERMSIG(status) == own_faults[i]) {
            return false;
        }
    }
    return true;
}

struct activity process_activity(pid_t task) {
    struct activity activity = {'?', 0};
    struct message line = {{0}};
    FILE *file = fopen(text_word("/proc/%d/stat", (int)task).text, "re");
    if (!file) {
        return activity;
    }
    /* The second field is a name in brackets, and may hold anything. */
    const char *rest = fgets(line.text, sizeof line.text, file) ? strrchr(line.text, ')') : NULL;
    double user = 0;
    double system = 0;
    if (rest && sscanf(rest, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lf %lf",
                       &activity.state, &user, &system) == 3) {
        activity.seconds = (user + system) / (double)sysconf(_SC_CLK_TCK);
    }
    fclose(file);
    return activity;
}

void process_remove_traces(pid_t pid) {
    unlink(text_word("/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)pid, (int)getuid()).text);
}

struct word process_ending(int status) {
    if (WIFSIGNALED(status)) {
        const int number = WTERMSIG(status);
        return text_word("was killed by signal %d (%s)", number, strsignal(number));
    }
    return text_word("exited with status %d", WEXITSTATUS(status));
}

double process_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
