#include "subjects/spec.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum outcome subject_outcome(const char *failure, struct message *error) {
    if (!failure) {
        return OUTCOME_DONE;
    }
    if (failure[0] == '!' || failure[0] == '-') {
        text_set(error, "%s", failure + 1);
        return failure[0] == '!' ? OUTCOME_FAULT : OUTCOME_ABSENT;
    }
    text_set(error, "%s", failure);
    return OUTCOME_ERROR;
}

static enum outcome direct_load(struct subject *subject, struct message *error) {
    struct word *device = &subject->device;
    return subject_outcome(
        subject->probe ? subject->probe(device->text, sizeof device->text) : NULL, error);
}

enum outcome subject_call(struct port *port, const struct everyfloat_call *call,
                          struct message *error) {
    const char *failure = port->subject->run(call);
    if (!failure && *call->misfit && !subject_may_misfit(&port->subject->op)) {
        failure = "the expression gave an integer with bits set beyond the result's size. If only "
                  "the low bits are meant, cast it to an unsigned type of that size";
    }
    return subject_outcome(failure, error);
}

const struct driver direct_driver = {.load = direct_load, .call = subject_call};

/* A file of results has no code to run. */
bool file_subject(const struct spec *spec, struct subject *subject, struct message *error) {
    (void)spec;
    (void)error;
    subject->driver = &direct_driver;
    subject->foreign = true;
    return true;
}

void subject_close(struct subject *subject) {
    if (subject->object_fd > 0) {
        close(subject->object_fd);
    }
    if (subject->watched_fd > 0) {
        close(subject->watched_fd);
    }
    subject->object_fd = subject->watched_fd = 0;
}

void subject_free(struct subject *subject) {
    strings_free(&subject->command);
    linkage_free(&subject->linkage);
    subject_close(subject);
}

static bool map_arrays(struct port *port) {
    const struct subject *subject = port->subject;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t out_size =
        LARGEST_CALL * sizeof(double) + 2 * page; /* A reference may give those. */
    size_t starts[MAX_OPERANDS + 1] = {out_size};
    for (int k = 0; k < subject->op.operands; k++) {
        starts[k + 1] = starts[k] + LARGEST_CALL * operand_format(&subject->op, k)->size + 3 * page;
    }
    port->size = starts[subject->op.operands];
    if (subject->shares_memory) {
        port->memory_fd = memfd_create("everyfloat", MFD_CLOEXEC);
        if (port->memory_fd < 0 || ftruncate(port->memory_fd, (off_t)port->size) != 0) {
            return false;
        }
    }
    const int flags = subject->shares_memory ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    char *memory =
        mmap(NULL, port->size, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, port->memory_fd, 0);
    if (memory == MAP_FAILED) {
        return false;
    }
    port->memory = memory;
    port->out = memory + page;
    for (int k = 0; k < subject->op.operands; k++) {
        port->x[k] = memory + starts[k] + page;
        port->x_end[k] = memory + starts[k + 1] - page;
        if (mprotect(port->x_end[k], page, PROT_NONE) != 0) {
            return false;
        }
    }
    return true;
}

enum outcome port_open(struct port *port, struct message *error) {
    const struct subject *subject = port->subject;
    port->memory_fd = port->requests = port->replies = -1;
    if (!map_arrays(port)) {
        text_set(error, "cannot map memory for the subject: %s", strerror(errno));
        return OUTCOME_ERROR;
    }
    return subject->driver->open ? subject->driver->open(port, error) : OUTCOME_DONE;
}

enum outcome port_close(struct port *port, struct message *error) {
    const struct driver *driver = port->subject->driver;
    const enum outcome outcome = driver->close ? driver->close(port, error) : OUTCOME_DONE;
    if (port->memory) {
        munmap(port->memory, port->size);
    }
    if (port->memory_fd >= 0) {
        close(port->memory_fd);
    }
    return outcome;
}
