/* What the program needs of MPI. The module exports one of these, as `everyfloat_mpi`. MPI ends the
 * job itself if a call fails. */
#ifndef RUNNER_MPI_MODULE_H
#define RUNNER_MPI_MODULE_H

#include <stddef.h>

struct mpi_module {
    void (*start)(int *rank, int *size);
    void (*send)(const char *text); /* To rank 0. */
    char *(*receive)(int rank, void *(*allocate)(size_t count, size_t size));
    void (*stop)(void);
};

#endif
