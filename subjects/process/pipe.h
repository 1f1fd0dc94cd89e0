/* Drives a subject in another process, over the protocol in docs/protocol.md. */
#ifndef SUBJECTS_PROCESS_PIPE_H
#define SUBJECTS_PROCESS_PIPE_H

#include "subjects/spec.h"

/* Makes the subject one that starts this command for each port. */
bool pipe_command(struct subject *subject, const char *line, struct message *error);

/* The first request, which is empty, and gives where each operand's array ends. */
enum outcome pipe_greet(struct port *port, struct message *error);

/* A driver's `call` and `close`. */
enum outcome pipe_call(struct port *port, const struct everyfloat_call *call,
                       struct message *error);
enum outcome pipe_close(struct port *port, struct message *error);

#endif
