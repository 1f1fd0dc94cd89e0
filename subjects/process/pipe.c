#include "subjects/process/pipe.h"

#include "subjects/framing.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEADER = 8, PIPE_BATCH = 1 << 16, PIPE_SIZE = 1 << 20 };

struct request {
    char tag[4];
    uint32_t n;
    uint64_t out_at; /* Offsets into the shared memory; not sent without it. */
    uint64_t x_at[MAX_OPERANDS];
};

enum { PARTS = 1 + MAX_OPERANDS };

/* A header and the arrays after it, and how much of them has moved. */
struct transfer {
    struct iovec parts[PARTS];
    size_t moved;
};

static size_t transfer_left(const struct transfer *t) {
    size_t total = 0;
    for (size_t i = 0; i < PARTS; i++) {
        total += t->parts[i].iov_len;
    }
    return total - t->moved;
}

static ssize_t transfer_move(struct transfer *t, int fd,
                             ssize_t (*move)(int, const struct iovec *, int)) {
    struct iovec rest[PARTS];
    int count = 0;
    for (size_t i = 0, skip = t->moved; i < PARTS; i++) {
        const struct iovec part = t->parts[i];
        if (skip < part.iov_len) {
            rest[count++] = (struct iovec){(char *)part.iov_base + skip, part.iov_len - skip};
        }
        skip -= MIN_OF(skip, part.iov_len);
    }
    const ssize_t n = move(fd, rest, count);
    t->moved += n > 0 ? (size_t)n : 0;
    return n;
}

static bool readable_within(int fd, double seconds) {
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(1000 * seconds)) > 0;
}

/* Appends to `text` whatever more arrives soon, as far as there is room. */
static size_t read_more(const struct port *port, char *text, size_t used, size_t room) {
    for (ssize_t n = 1; n > 0 && used < room && readable_within(port->replies, 0.1);) {
        n = read(port->replies, text + used, room - used);
        used += n > 0 ? (size_t)n : 0;
    }
    return used;
}

static enum outcome stray_output(const struct port *port, const char *bytes, size_t n,
                                 struct message *error) {
    struct word text = {{0}};
    memcpy(text.text, bytes, MIN_OF(n, sizeof text.text - 1));
    n = read_more(port, text.text, MIN_OF(n, sizeof text.text - 1), sizeof text.text - 1);
    text_set(error, "stray output where a reply should start: \"");
    for (size_t i = 0; i < MIN_OF(n, 48); i++) {
        const unsigned char c = (unsigned char)text.text[i];
        if (c == '\n') {
            text_add(error, "\\n");
        } else {
            text_add(error, isprint(c) ? "%c" : "\\x%02X", c);
        }
    }
    text_add(error, "\". Send messages to standard error, and exactly n results in each reply");
    return OUTCOME_ERROR;
}

/* The subject's own error: the rest of its output is the message. */
static enum outcome reported_error(const struct port *port, const struct transfer *reply,
                                   struct message *error) {
    enum { LONGEST = 1 << 16, ROOM = sizeof error->text - 32 };
    char *text = allocate(LONGEST + 1, 1);
    size_t n = MIN_OF(reply->moved - HEADER, LONGEST);
    memcpy(text, reply->parts[1].iov_base, n);
    n = read_more(port, text, n, LONGEST);
    if (n > 0 && text[n - 1] == '\n') {
        n--;
    }
    text[n] = '\0';
    /* A traceback ends with what matters most. */
    text_set(error, "the subject reports:\n%s%s", n > ROOM ? "..." : "",
             text + (n > ROOM ? n - ROOM : 0));
    free(text);
    return OUTCOME_REFUSED;
}

/* The status of a process that is expected to end, or -1 if it does not in time. */
static int reap(struct port *port, double seconds) {
    int status = -1;
    const double deadline = process_clock() + seconds;
    while (waitpid(port->pid, &status, WNOHANG) == 0 && process_clock() < deadline) {
        usleep(1000);
    }
    if (status != -1) {
        process_remove_traces(port->pid);
        port->pid = 0;
    }
    return status;
}

static enum outcome ended_early(struct port *port, const struct transfer *reply,
                                struct message *error) {
    const int status = port->pid > 0 ? reap(port, port->subject->timeout / 2) : -1;
    if (status != -1 && WIFSIGNALED(status)) {
        text_set(error, "%s", process_ending(status).text);
        return process_was_stopped(status) ? OUTCOME_STOPPED : OUTCOME_FAULT;
    }
    text_set(error, "%s: the subject %s after %zu of the %zu bytes of a reply",
             reply->moved ? "short reply" : "early exit",
             status == -1 ? "closed its output" : process_ending(status).text, reply->moved,
             reply->moved + transfer_left(reply));
    return OUTCOME_ERROR;
}

/* Writes and reads at once, so that a subject may answer before it has read the whole request. */
static enum outcome exchange(struct port *port, struct transfer *request, struct transfer *reply,
                             struct message *error) {
    const char *header = reply->parts[0].iov_base;
    while (transfer_left(reply)) {
        if (transfer_left(request) && transfer_move(request, port->requests, writev) < 0 &&
            errno == EPIPE) {
            request->moved += transfer_left(request); /* Its output will show why. */
        }
        struct pollfd fds[] = {{port->replies, POLLIN, 0},
                               {transfer_left(request) ? port->requests : -1, POLLOUT, 0}};
        poll(fds, 2, -1); /* Silence is the supervisor's to judge. */
        if (fds[0].revents && transfer_move(reply, port->replies, readv) == 0) {
            return ended_early(port, reply, error);
        }
        port->signs->received = reply->moved;
        const size_t seen = MIN_OF(reply->moved, HEADER);
        if (memcmp(header, "EFE1", MIN_OF(seen, 4)) == 0) {
            if (seen == HEADER) {
                return reported_error(port, reply, error);
            }
        } else if (memcmp(header, request->parts[0].iov_base, seen) != 0) {
            struct word start = {{0}};
            const size_t more = MIN_OF(reply->moved - seen, sizeof start.text - HEADER);
            memcpy(mempcpy(start.text, header, seen), reply->parts[1].iov_base, more);
            return stray_output(port, start.text, seen + more, error);
        }
    }
    if (transfer_left(request)) {
        text_set(error, "the subject replied in full before it had read its whole request");
        return OUTCOME_ERROR;
    }
    return OUTCOME_DONE;
}

enum outcome pipe_call(struct port *port, const struct everyfloat_call *call,
                       struct message *error) {
    const struct subject *subject = port->subject;
    const bool shared = subject->shares_memory;
    struct request head = {{'E', 'F', shared ? 'S' : 'B', '1'},
                           (uint32_t)call->n,
                           .out_at = (uint64_t)((char *)call->out - port->memory)};
    char echo[HEADER] = {0};
    const size_t n = shared ? 0 : call->n;
    const size_t results = subject->op.kind == OPERATION_SUM ? !shared : n;
    struct transfer request = {.parts = {{&head, shared ? sizeof head : HEADER}}};
    struct transfer reply = {
        .parts = {{echo, HEADER},
                  {call->out, framing_bytes(subject, subject->op.result, results)}}};
    for (int k = 0; k < subject->op.operands; k++) {
        head.x_at[k] = (uint64_t)((char *)call->x[k] - port->memory);
        const bool is_given_back =
            operand_role(&subject->op, k) == ROLE_SCALES && subject->op.narrows;
        struct transfer *carrier = is_given_back ? &reply : &request;
        carrier->parts[1 + k] = (struct iovec){call->x[k], framing_operand_bytes(subject, k, n)};
    }
    port->signs->task = subject->caller ? subject->caller : port->pid;
    port->signs->expected = transfer_left(&reply);
    const enum outcome outcome = exchange(port, &request, &reply, error);
    port->signs->received = 0;
    if (outcome != OUTCOME_DONE && port->pid > 0) {
        kill(port->pid, SIGKILL);
        reap(port, 1);
    }
    return outcome;
}

enum outcome pipe_greet(struct port *port, struct message *error) {
    const struct everyfloat_call empty = {port->out,
                                          .x = {port->x_end[0], port->x_end[1], port->x_end[2]}};
    return pipe_call(port, &empty, error);
}

static enum outcome pipe_open(struct port *port, struct message *error) {
    int in[2];
    int out[2];
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) {
        text_set(error, "cannot make a pipe: %s", strerror(errno));
        return OUTCOME_ERROR;
    }
    port->requests = in[1];
    port->replies = out[0];
    fcntl(in[1], F_SETFL, O_NONBLOCK);
    if (!port->subject->shares_memory) {
        fcntl(in[1], F_SETPIPE_SZ, PIPE_SIZE);
        fcntl(out[0], F_SETPIPE_SZ, PIPE_SIZE);
    }
    /* There is a process for each core already. So only one has threads, and those do not spin. */
    const struct word threads =
        text_word("OMP_NUM_THREADS=%d", port->has_threads ? OWN_THREADS : 1);
    port->pid =
        process_start(&port->subject->command, (int[]){in[0], out[1], -1, port->memory_fd},
                      (const char *const[]){threads.text, "OMP_WAIT_POLICY=passive", NULL}, error);
    close(in[0]);
    close(out[1]);
    return port->pid < 0 ? OUTCOME_ERROR : pipe_greet(port, error);
}

/* Bytes after the last reply mean that some reply was not what it seemed. */
enum outcome pipe_close(struct port *port, struct message *error) {
    enum outcome outcome = OUTCOME_DONE;
    close(port->requests);
    if (port->pid > 0) {
        char byte = 0;
        if (readable_within(port->replies, 1) && read(port->replies, &byte, 1) == 1) {
            outcome = stray_output(port, &byte, 1, error);
        }
        kill(port->pid, SIGKILL);
        reap(port, 1);
    }
    close(port->replies);
    return outcome;
}

static const struct driver pipe_driver = {
    .open = pipe_open, .call = pipe_call, .close = pipe_close};

bool pipe_command(struct subject *subject, const char *line, struct message *error) {
    subject->driver = &pipe_driver;
    subject->array = true;
    subject->foreign = true;
    return strings_split_command(&subject->command, line, error);
}

bool exec_subject(const struct spec *spec, struct subject *subject, struct message *error) {
    subject->batch_size = PIPE_BATCH;
    return pipe_command(subject, spec->text, error);
}
