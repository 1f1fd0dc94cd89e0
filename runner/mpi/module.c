#include "module.h"

#include <mpi.h>
#include <string.h>
#include <unistd.h>

static void start(int *rank, int *size) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

/* MPI's own waits spin, which would take a core from a rank that still has work. */
static void nap(void) {
    usleep(200);
}

static void send_text(const char *text) {
    MPI_Request request;
    MPI_Isend(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    for (;;) {
        int sent = 0;
        MPI_Request_get_status(request, &sent, MPI_STATUS_IGNORE);
        if (sent) {
            break;
        }
        nap();
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static char *receive_text(int rank, void *(*allocate)(size_t count, size_t size)) {
    MPI_Status status;
    for (;;) {
        int arrived = 0;
        MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &arrived, &status);
        if (arrived) {
            break;
        }
        nap();
    }
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    char *text = allocate((size_t)length, 1);
    MPI_Recv(text, length, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return text;
}

static void stop(void) {
    MPI_Finalize();
}

const struct mpi_module everyfloat_mpi = {
    .start = start, .send = send_text, .receive = receive_text, .stop = stop};
