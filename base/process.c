#include "base/process.h"

#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wordexp.h>

void strings_add(struct strings *to, const char *format, ...) {
    char **at = allocate(to->count + 2, sizeof *at);
    for (size_t i = 0; i < to->count; i++) {
        at[i] = to->at[i];
    }
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    at[to->count] = allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(at[to->count], size, format, arguments);
    va_end(arguments);
    free(to->at);
    *to = (struct strings){at, to->count + 1};
}

bool strings_split(struct strings *to, const char *text, struct message *error) {
    char *line = allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++) {
        line[i] = (char)(text[i] == '\n' || text[i] == '\r' ? ' ' : text[i]);
    }
    wordexp_t words;
    const bool split = wordexp(line, &words, WRDE_NOCMD) == 0;
    free(line);
    if (!split) {
        return fail(error,
                    "cannot split '%s' into words: no shell runs it, so close every quote, and "
                    "put quotes around any of | & ; < > ( ) { } `",
                    text);
    }
    for (size_t i = 0; i < words.we_wordc; i++) {
        strings_add(to, "%s", words.we_wordv[i]);
    }
    wordfree(&words);
    return true;
}

char *strings_quoted(const struct strings *strings) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@";
    size_t size = 1;
    for (size_t i = 0; i < strings->count; i++) {
        size += 4 * strlen(strings->at[i]) + 3;
    }
    char *line = allocate(size, 1);
    char *end = line;
    for (size_t i = 0; i < strings->count; i++) {
        const char *word = strings->at[i];
        const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
        end = stpcpy(stpcpy(end, i ? " " : ""), quote);
        for (; *word; word++) {
            end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
        }
        end = stpcpy(end, quote);
    }
    return line;
}

void strings_free(struct strings *strings) {
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->at[i]);
    }
    free(strings->at);
    *strings = (struct strings){0};
}

const char *process_variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

pid_t process_start(const struct strings *argv, const int fds[4], const char *variable,
                    struct message *error) {
    if (!argv->count) {
        text_set(error, "the command is empty");
        return -1;
    }
    struct strings environment = {0};
    for (char **entry = environ; *entry; entry++) {
        if (!variable || strncmp(*entry, variable, strcspn(variable, "=") + 1) != 0) {
            strings_add(&environment, "%s", *entry);
        }
    }
    if (variable) {
        strings_add(&environment, "%s", variable);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 4; i++) {
        if (fds[i] >= 0) {
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
        }
    }
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t pid = -1;
    const int code =
        posix_spawnp(&pid, argv->at[0], &actions, &attributes, argv->at, environment.at);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    strings_free(&environment);
    if (code) {
        text_set(error, "cannot start '%s': %s", argv->at[0], strerror(code));
    }
    return code ? -1 : pid;
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

void process_hold_signals(void) {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    signal(SIGXFSZ, SIG_IGN); /* A file that cannot grow is an error like a full disk. */
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, children would leave no status. */
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        sigaction(interrupts[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) { /* As under nohup. */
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
    sigtimedwait(&child, NULL, &(struct timespec){.tv_nsec = 50000000});
    return waitpid(pid, status, WNOHANG) != 0;
}

struct word process_ending(int status) {
    return WIFSIGNALED(status) ? text_word("was killed by signal %d (%s)", WTERMSIG(status),
                                           strsignal(WTERMSIG(status)))
                               : text_word("exited with status %d", WEXITSTATUS(status));
}

double process_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
