/* The options' text, read into what a run needs. */
#ifndef RUNNER_SETTINGS_H
#define RUNNER_SETTINGS_H

#include "gpu_stress/stress.h"
#include "runner/options.h"

enum device { DEVICE_ANY, DEVICE_CPU, DEVICE_CUDA };

enum { MOST_SHARDS = 1 << 20 };

/* In the order of their enums, and ended by NULL. */
extern const char *const effort_names[], *const memory_names[];

struct settings {
    enum effort effort;
    enum device device;
    enum host_env host_env;
    enum memory_space memory;
    enum oracle_choice oracle;
    struct share shard;
    bool tiny_before;
    int threads;
    uint64_t seed;
    double timeout;
};

bool settings_read(const struct options *options, struct settings *settings, struct message *error);

/* Changes the parts of a contract for which there is an option. */
bool settings_contract(const struct options *options, const struct operation *op,
                       struct contract *contract, struct message *error);

/* The inputs that an operation is checked on. */
bool settings_domain(const struct options *options, const struct settings *settings,
                     const struct operation *op, struct domain *domain, struct message *error);

#endif
