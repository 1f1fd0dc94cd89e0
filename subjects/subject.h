/* Code under test, behind one interface: operand arrays in, a result array out. */
#ifndef SUBJECTS_SUBJECT_H
#define SUBJECTS_SUBJECT_H

#include "base/process.h"
#include "oracle/operation.h"
#include "subjects/adapter/atomic.h"

/* The most elements in any call. */
enum { LARGEST_CALL = 1 << 24 };

/* Elements in a sweep's call to code in this process: the operands and results fit in L1. */
enum { CACHE_BATCH = 4096 };

enum outcome {
    OUTCOME_DONE,
    OUTCOME_ERROR,  /* The question cannot be answered. */
    OUTCOME_FAULT,  /* The subject's own process or kernel crashed. */
    OUTCOME_ABSENT, /* The device or instruction set is not there. */
};

struct subject;

/* One thread's connection to a subject. Each array has room for LARGEST_CALL elements, with a
 * page to spare on each side; pages that are never touched cost nothing. */
struct port {
    const struct subject *subject;
    char *memory;
    size_t size;
    char *out;
    char *x[MAX_OPERANDS];
    char *x_end[MAX_OPERANDS]; /* The page from here cannot be read. */
    int memory_fd;
    int requests; /* The pipes to and from a process. */
    int replies;
    pid_t pid;
};

/* How a kind of subject is driven, in the worker. Only `call` is required. */
struct driver {
    enum outcome (*load)(struct subject *subject, struct message *error);
    enum outcome (*open)(struct port *port, struct message *error);
    enum outcome (*call)(struct port *port, const struct everyfloat_call *call,
                         struct message *error);
    enum outcome (*close)(struct port *port, struct message *error);
};

struct subject {
    const struct driver *driver;
    struct operation op;
    size_t batch;       /* Elements in each call of a sweep: a power of two. */
    bool array;         /* It sees whole arrays, so it gets the shape pass. */
    bool may_skip;      /* It could leave an output unwritten, so outputs are poisoned first. */
    bool takes_ranges;  /* It makes consecutive operands itself. */
    bool foreign;       /* It runs in another process or on a GPU, beyond the host environment. */
    bool shares_memory; /* Its process maps the port's arrays. */
    double timeout;
    struct word device; /* Set by `load` for a GPU. */

    everyfloat_run *run;                    /* For code in this process. */
    everyfloat_device *probe;               /* For code on a GPU. */
    const struct everyfloat_atomic *atomic; /* For an atomic add. */
    uint64_t sources;                       /* For one that nvcc built: a digest of what it read. */
    int object_fd;                          /* For an expression: its shared object. */
    struct strings command;                 /* For another process. */
};

/* Drives a subject through its `run`, after asking its `probe`, if any, for a GPU. */
extern const struct driver direct_driver;

/* A driver's `call` for a subject that has a `run`. */
enum outcome subject_call(struct port *port, const struct everyfloat_call *call,
                          struct message *error);

/* The outcome that an adapter's failure text stands for. */
enum outcome subject_outcome(const char *failure, struct message *error);

void subject_free(struct subject *subject);

/* Close a port even if opening it fails. */
enum outcome port_open(struct port *port, const struct subject *subject, struct message *error);

enum outcome port_close(struct port *port, struct message *error);

#endif
