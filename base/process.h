/* Child processes, started from an argument vector and never through a shell. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/text.h"

#include <sys/types.h>

/* A growing, NULL-terminated list of strings that it owns. All zeros is an empty one. */
struct strings {
    char **at;
    size_t count;
};

__attribute__((format(printf, 2, 3))) void strings_add(struct strings *to, const char *format, ...);

/* Appends the words of `text`, split and unquoted as a shell would. It runs no command. */
bool strings_split(struct strings *to, const char *text, struct message *error);

/* The strings as one line that a shell reads back as the same words. Free it. */
char *strings_quoted(const struct strings *strings);

void strings_free(struct strings *strings);

/* An environment variable, or `otherwise` if it is unset or empty. */
const char *process_variable(const char *name, const char *otherwise);

/* Starts a program from PATH. Its descriptor i is fds[i], or is inherited if that is -1.
 * `variable`, if not NULL, is one NAME=VALUE that it gets. Returns -1 on failure. */
pid_t process_start(const struct strings *argv, const int fds[4], const char *variable,
                    struct message *error);

/* Holds back SIGINT, SIGTERM and SIGHUP, so that process_interrupted can be asked instead. */
void process_hold_signals(void);

bool process_interrupted(void);

/* Waits a moment for a child, once signals are held. Returns whether it has ended. */
bool process_poll(pid_t pid, int *status);

/* "was killed by signal 11 (Segmentation fault)" or "exited with status 3". */
struct word process_ending(int status);

/* Seconds on a clock that never goes back. */
double process_clock(void);

#endif
