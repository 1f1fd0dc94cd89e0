/* Python subjects: an expression in interpreters that we start, or a function in the one that
 * started us. The package's _server.py serves both. */
#include "base/embedded.h"
#include "subjects/framing.h"
#include "subjects/process/caller.h"
#include "subjects/process/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* As _server.py's Format. */
static json_t *format_json(const struct subject *subject, const struct format *f,
                           const char *type) {
    return json_pack(
        "{ss si si sb sb sb sb ss ss so}", "name", f->name, "width", f->width, "size", (int)f->size,
        "is_float", format_is_float(f), "is_signed", f->is_signed, "has_nan", format_has_nan(f),
        "is_packed", framing_packs(subject, f), "own_dtype", format_own_dtype(f), "bits_dtype",
        framing_packs(subject, f) ? "uint8" : f->dtype, "type", json_text(type ? type : ""));
}

/* As _server.py's Task. */
static json_t *task_json(const struct spec *spec, const struct subject *subject) {
    static const char *const roles[] = {
        [ROLE_ELEMENT] = "element", [ROLE_CALL] = "call",         [ROLE_IN_OUT] = "in-out",
        [ROLE_CELL] = "cell",       [ROLE_CONSTANT] = "constant", [ROLE_SCALES] = "scales"};
    const struct operation *op = &subject->op;
    json_t *operands = json_array();
    for (int i = 0; i < op->operands; i++) {
        json_array_append_new(operands,
                              json_pack("[sss]", operand_name(op, i), roles[operand_role(op, i)],
                                        op->fixed[i] ? op->fixed[i]->dtype : ""));
    }
    return json_pack(
        "{so so so ss sb so? si sb sb}", "source",
        format_json(subject, op->source, spec->source_type), "result",
        format_json(subject, op->result, spec->result_type), "operands", operands, "option",
        spec->option, "is_reference", spec->is_reference, "scales",
        op->block ? format_json(subject, op->fixed[OPERAND_SCALES], spec->scales_type) : NULL,
        "block", (int)op->block_size, "narrows", op->narrows, "sums", op->kind == OPERATION_SUM);
}

static void share_memory(struct subject *subject) {
    subject->shares_memory = subject->array = subject->foreign = true;
    subject->batch_size = 1 << 18;
    subject->may_skip = subject_may_misfit(&subject->op);
}

bool python_subject(const struct spec *spec, struct subject *subject, struct message *error) {
    struct strings *argv = &subject->command;
    share_memory(subject);
    if (!pipe_command(subject, process_variable("PYTHON", "python3"), error)) {
        return false;
    }
    json_t *task = task_json(spec, subject);
    char *task_text = json_dumps(task, JSON_COMPACT);
    strings_add(argv, "-c");
    strings_add(argv, "%s", embedded_text(embedded_adapters, "_server.py"));
    strings_add(argv, "%s", task_text);
    strings_add(argv, "%s", spec->text);
    strings_add(argv, "%s", spec->setup ? spec->setup : "");
    strings_add_all(argv, &spec->imports);
    free(task_text);
    json_decref(task);
    return true;
}

/* Sends the caller the task, with a connection of the port's own and its memory. */
static bool send_port(const struct port *port, int connection) {
    const int fds[] = {connection, port->memory_fd};
    const char *task = port->subject->command.at[0];
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof fds)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)task, strlen(task)},
                             .msg_iovlen = 1,
                             .msg_control = room,
                             .msg_controllen = sizeof room};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_len = CMSG_LEN(sizeof fds);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), fds, sizeof fds);
    return sendmsg(caller_socket(), &message, MSG_NOSIGNAL) >= 0;
}

static enum outcome callable_open(struct port *port, struct message *error) {
    int ends[2] = {-1, -1};
    const bool is_sent =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 && send_port(port, ends[1]);
    if (!is_sent) {
        text_set(error, "cannot reach the calling process: %s", strerror(errno));
    }
    close(ends[1]);
    port->replies = ends[0];
    port->requests = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
    return is_sent ? pipe_greet(port, error) : OUTCOME_ERROR;
}

bool callable_subject(const struct spec *spec, struct subject *subject, struct message *error) {
    static const struct driver driver = {
        .open = callable_open, .call = pipe_call, .close = pipe_close};
    if (caller_socket() < 0) {
        return fail(error,
                    "only everyfloat.check, in Python, can give a callable; here use --python");
    }
    share_memory(subject);
    subject->driver = &driver;
    subject->caller = getppid();
    subject->device = text_word("%s", spec->is_reference ? "" : caller_device());
    json_t *task = task_json(spec, subject);
    char *task_text = json_dumps(task, JSON_COMPACT);
    strings_add(&subject->command, "%s", task_text);
    free(task_text);
    json_decref(task);
    return true;
}
