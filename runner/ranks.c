#include "runner/ranks.h"

#include "build_info.h"
#include "runner/agreement.h"
#include "runner/shards.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static long number_in(const char *variable, long otherwise) {
    const char *text = process_variable(variable, NULL);
    return text ? strtol(text, NULL, 10) : otherwise;
}

struct share ranks_expected(void) {
    static const struct {
        const char *rank;
        const char *size;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, /* Open MPI's mpirun. */
        {"PMI_RANK", "PMI_SIZE"},                         /* MPICH's mpirun, and srun with PMI. */
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},            /* srun with PMIx. */
    };
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const long rank = number_in(launchers[i].rank, -1);
        const long size = number_in(launchers[i].size, 1);
        if (rank >= 0 && size > 1) {
            return (struct share){(uint64_t)rank, (uint64_t)size};
        }
    }
    return (struct share){0, 1};
}

bool ranks_can_share(struct message *error) {
    const bool one_of_several =
        number_in("SLURM_STEP_NUM_TASKS", 1) > 1 || number_in("SLURM_PROCID", 0) > 0;
    if (one_of_several && ranks_expected().count == 1) {
        return fail(
            error,
            "Slurm started several tasks with no PMI, so each would run the whole check. Use "
            "srun --mpi=pmix, or give each task --shard $((SLURM_PROCID + 1))/$SLURM_NTASKS and a "
            "--json of its own");
    }
    return true;
}

/* The module is beside the program where it was built, or under the libraries once installed. */
static void *open_module(void) {
    char program[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0) {
        return NULL;
    }
    const char *folder = dirname(program);
    const char *const places[] = {".", BUILD_MODULES};
    void *module = NULL;
    for (size_t i = 0; !module && i < COUNT_OF(places); i++) {
        struct message path;
        text_set(&path, "%s/%s/everyfloat_mpi.so", folder, places[i]);
        if (access(path.text, F_OK) == 0) {
            module = dlopen(path.text, RTLD_NOW | RTLD_GLOBAL);
        }
    }
    return module;
}

bool ranks_start(struct ranks *ranks, struct message *error) {
    *ranks = (struct ranks){.own = {0, 1}};
    if (ranks_expected().count == 1) {
        return true;
    }
    dlerror(); /* Clears any earlier error. */
    void *module = open_module();
    ranks->mpi = module ? dlsym(module, "everyfloat_mpi") : NULL;
    if (!ranks->mpi) {
        const char *why = dlerror();
        return fail(error,
                    "cannot run under an MPI launcher: %s. --shard splits the work without MPI",
                    why ? why : "this program was built without MPI");
    }
    int rank = 0;
    int size = 0;
    ranks->mpi->start(&rank, &size);
    ranks->own = (struct share){(uint64_t)rank, (uint64_t)size};
    if (size <= 1) {
        return fail(error, "the launcher is not that of the MPI which this program was built with");
    }
    return true;
}

bool ranks_join(const struct ranks *ranks, struct share shard, json_t **entry,
                struct message *error) {
    if (!ranks->mpi) {
        /* Saving progress gives a check a "part" even when it is not split. That is dropped. */
        const json_t *part = json_object_get(*entry, "part");
        if (part && shard.count == 1) {
            json_t *whole = json_copy(*entry);
            json_object_del(whole, "part");
            json_decref(*entry);
            *entry = whole;
        }
        return true;
    }
    if (ranks->own.index != 0) {
        char *text = json_dumps(*entry, JSON_COMPACT);
        ranks->mpi->send(text);
        free(text);
        json_decref(*entry);
        *entry = NULL;
        return true;
    }
    json_t *entries = json_pack("[o]", *entry);
    json_t *sources = json_pack("[s]", "rank 0");
    for (int rank = 1; (uint64_t)rank < ranks->own.count; rank++) {
        char *text = ranks->mpi->receive(rank, allocate);
        json_array_append_new(entries, json_loads(text, 0, NULL));
        json_array_append_new(sources, json_sprintf("rank %d", rank));
        free(text);
    }
    *entry = merge_entries(entries, sources, split_name(shard, (struct share){0, 1}).text,
                           agreement_diagnose, error);
    json_decref(entries);
    json_decref(sources);
    return *entry != NULL;
}

void ranks_stop(const struct ranks *ranks) {
    if (ranks->mpi) {
        ranks->mpi->stop();
    }
}
