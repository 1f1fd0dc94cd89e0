/* Code under test, behind one interface: operand arrays in, a result array out. */
#ifndef SUBJECTS_SUBJECT_H
#define SUBJECTS_SUBJECT_H

#include "base/process.h"
#include "oracle/operation/operation.h"
#include "subjects/adapter/atomic.h"
#include "subjects/compiled/linkage.h"

#include <locale.h>
#include <stdatomic.h>

/* The most elements in any call. */
enum { LARGEST_CALL = 1 << 24 };

/* Elements in a sweep's call to code in this process: the operands and results fit in L1. */
enum { CACHE_BATCH = 4096 };

enum { MOST_LANES = 1024 };

/* A subject's own OpenMP regions get this many threads, whatever the machine has. */
enum { OWN_THREADS = 4 };

enum outcome {
    OUTCOME_DONE,
    OUTCOME_ERROR,   /* The question cannot be answered, and no result so far can be trusted. */
    OUTCOME_REFUSED, /* The subject answered a call with an error of its own. */
    OUTCOME_STOPPED, /* Its process was killed from outside. */
    OUTCOME_FAULT,   /* The subject's own process or kernel crashed. */
    OUTCOME_ABSENT,  /* The device or instruction set is not there. */
};

/* How two 4-bit elements share a byte. In PACKING_HALVES, byte j of each group of `lanes` elements
 * has element j low, and element j + lanes / 2 high. */
enum packing { PACKING_NONE, PACKING_LOW_FIRST, PACKING_HIGH_FIRST, PACKING_HALVES };

struct subject;

/* What shows, from another process, that a call is getting on. */
struct progress_signs {
    _Atomic pid_t task;      /* The thread or the process that does the work. */
    _Atomic size_t received; /* Bytes of the reply so far, */
    _Atomic size_t expected; /* and of all of it. */
};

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
    bool has_threads; /* Its process gets OWN_THREADS, and not one. */
    struct progress_signs *signs;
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
    size_t batch_size;  /* Elements in each call of a sweep: a power of two. */
    bool array;         /* It sees whole arrays, so it gets the shape pass. */
    bool may_skip;      /* It could leave an output unwritten, so outputs are poisoned first. */
    bool takes_ranges;  /* It makes consecutive operands itself. */
    bool foreign;       /* It runs in another process or on a GPU, beyond the host environment. */
    bool shares_memory; /* Its process maps the port's arrays. */
    bool sealed;        /* Its digest covers all that its results can depend on. */
    size_t lanes;       /* If not 0, each call's length must be a multiple of this. */
    enum packing packing;
    struct subject *reference; /* The user's code that says what is right, or NULL for MPFR. */
    double timeout;
    size_t longest_call; /* If it is too slow for a batch: the most that it gets at once. Or 0. */
    struct word device;  /* Set by `load` for a GPU. */

    everyfloat_run *run;                    /* For code in this process. */
    everyfloat_device *probe;               /* For code on a GPU. */
    const struct everyfloat_atomic *atomic; /* For an atomic. */
    pid_t caller;                           /* For a function in the process that started us. */
    struct strings command; /* For another process. A callable's has just its task. */

    /* For an expression. */
    int object_fd;
    int watched_fd;   /* An atomic once more, built to announce its accesses. Or 0. */
    bool emulated;    /* It is CUDA's device code, built for the CPU. */
    uint64_t sources; /* A digest of its own code, if the spec wanted one. */
    struct linkage linkage;
    struct everyfloat_atomic own_atomic;
    void *object;      /* This and the rest are set by `load`. */
    json_t *bindings;  /* The file that each symbol came from. */
    bool has_own_libc; /* It is in a namespace of its own, with a copy of every library. */
    locale_t (*use_locale)(locale_t);
};

/* The indexes of a domain in each call of a sweep. Those of a block format are whole blocks. */
static inline size_t subject_batch(const struct subject *subject) {
    return subject->batch_size / MAX_OF(subject->op.block_size, 1);
}

/* The fewest elements, from n up, that it takes. */
static inline size_t subject_whole_lanes(const struct subject *subject, size_t n) {
    return subject->lanes ? (n + subject->lanes - 1) / subject->lanes * subject->lanes : n;
}

/* Whether a result that the format cannot hold is a wrong one, and not an error. So it is wherever
 * some inputs are unjudged. The subject then leaves that output as it was: see everyfloat_call. */
static inline bool subject_may_misfit(const struct operation *op) {
    return !format_has_nan(op->result);
}

/* Drives a subject through its `run`, after asking its `probe`, if any, for a GPU. */
extern const struct driver direct_driver;

/* A driver's `call` for a subject that has a `run`. */
enum outcome subject_call(struct port *port, const struct everyfloat_call *call,
                          struct message *error);

/* The outcome that an adapter's failure text stands for. */
enum outcome subject_outcome(const char *failure, struct message *error);

/* Closes its files, once it will not be loaded again. */
void subject_close(struct subject *subject);

void subject_free(struct subject *subject);

/* Set `subject`, `has_threads` and `signs` first. Close a port even if opening it fails. */
enum outcome port_open(struct port *port, struct message *error);

/* Where calls through the port report a result that does not fit. */
static inline uint64_t *port_misfit(const struct port *port) {
    return (uint64_t *)port->memory;
}

/* Where a Python reference tells whether its latest results were doubles. */
static inline uint64_t *port_gave_doubles(const struct port *port) {
    return port_misfit(port) + 1;
}

enum outcome port_close(struct port *port, struct message *error);

#endif
