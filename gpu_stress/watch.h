/* Shows the harness each access that a subject makes to memory.
 *
 * The subject is compiled with -fsanitize=thread, which puts a call before each access, but it is
 * linked to watch.c and not to the sanitizer. The emulated CUDA primitives call in here too. */
#ifndef GPU_STRESS_WATCH_H
#define GPU_STRESS_WATCH_H

#include "subjects/adapter/atomic.h"

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_SWAP, ACCESS_UPDATE };

struct access {
    enum access_kind kind;
    const unsigned char *address;
    size_t size;
    bool is_atomic;
    bool needs_alignment; /* A memcpy, for one, does not. */
};

/* What the emulated CUDA primitives were asked to do. */
struct emulation_report {
    unsigned used;  /* A bit for each of EVERYFLOAT_PRIMITIVES that ran. */
    bool has_warps; /* It asked for its place in a block, or called a warp intrinsic. */
    bool has_work;  /* Something was more than the expression handing its cell to a primitive. */
};

/* One thread's view of a subject. */
struct watch {
    void (*before)(struct watch *watch, struct access access); /* It may be NULL. */
    struct warps *warps; /* The block that this thread is running, or NULL for a lone lane. */
    const void *cell;    /* Of the update in hand. */
    size_t cell_size;
    struct emulation_report emulation;
    bool in_primitive; /* An emulated primitive counts as one access, whatever it takes. */
};

/* Sets the calling thread's watch. With NULL, accesses go by unseen. */
void watch_set(struct watch *watch);

/* Adds what one watch saw to a total. */
void emulation_report_add(struct emulation_report *total, const struct emulation_report *part);

#endif
