/* How a check is run, whatever its operation and its subject. */
#ifndef REQUEST_SETTINGS_H
#define REQUEST_SETTINGS_H

#include "request/options.h"
#include "results/check.h"
#include "sweeps/engine.h"

enum effort { EFFORT_NORMAL, EFFORT_QUICK, EFFORT_FULL };

enum device { DEVICE_ANY, DEVICE_CPU, DEVICE_CUDA };

enum memory_space { MEMORY_BOTH, MEMORY_GLOBAL, MEMORY_SHARED };

enum { MOST_SHARDS = 1 << 20 };

/* In the order of the enum. */
extern const char *const effort_names[];

struct settings {
    enum effort effort;
    enum device device;
    enum host_env host_env;
    enum memory_space memory;
    enum oracle_choice oracle;
    enum shapes shapes;
    struct share shard;
    bool saves; /* Progress is saved, for --resume. */
    int threads;
    uint64_t seed;
    double timeout;
};

bool settings_read(const struct options *options, struct settings *settings, struct message *error);

/* Those that the parts of a split check must share, besides the seed, as options. */
struct word settings_shared(const struct settings *settings);

#endif
