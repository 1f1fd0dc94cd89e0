/* Child processes, started from an argument vector and never through a shell. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/strings.h"

#include <sys/types.h>

/* An environment variable, or `otherwise` if it is unset or empty. */
const char *process_variable(const char *name, const char *otherwise);

/* Starts a program from PATH. Its descriptor i is fds[i], or is inherited if that is -1.
 * It also gets `variables`, each a NAME=VALUE, up to a NULL. Returns -1 on failure. */
pid_t process_start(const struct strings *argv, const int fds[4], const char *const variables[],
                    struct message *error);

struct printed {
    int status; /* As from waitpid, or -1 if it could not be started. */
    char *output;
    char *errors;
};

/* Runs a program to its end, or until we are interrupted, and keeps what it prints. */
struct printed process_run(const struct strings *argv, const char *const variables[],
                           struct message *error);

void printed_free(struct printed *printed);

/* Blocks SIGCHLD, SIGINT, SIGTERM and SIGHUP. The caller then polls process_interrupted. */
void process_hold_signals(void);

/* Blocks only SIGCHLD, which is all that process_poll needs. */
void process_hold_children(void);

/* Whether a blocked SIGINT, SIGTERM or SIGHUP is pending. */
bool process_interrupted(void);

/* Waits up to 50 ms for a child, and returns whether it has ended. SIGCHLD must be blocked. */
bool process_poll(pid_t pid, int *status);

/* Whether a process ended by a signal that came from outside, and not from a fault of its own. */
bool process_was_stopped(int status);

struct activity {
    char state;     /* As ps shows it: R is running or runnable, T is suspended, and so on. */
    double seconds; /* The CPU time of its whole process. */
};

/* What a process or a thread is doing. */
struct activity process_activity(pid_t task);

/* Removes the file that LLVM's and Intel's OpenMP leave in /dev/shm when a process is killed. */
void process_remove_traces(pid_t pid);

/* "was killed by signal 11 (Segmentation fault)" or "exited with status 3". */
struct word process_ending(int status);

/* Seconds on a clock that never goes back. */
double process_clock(void);

#endif
