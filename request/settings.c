#include "request/settings.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

const char *const effort_names[] = {"normal", "quick", "full"};
static const char *const memory_names[] = {"both", "global", "shared", NULL};
static const char *const oracle_names[] = {"auto", "direct", "audit", NULL};

static bool read_timeout(const struct options *options, double *seconds, struct message *error) {
    const char *text = option(options, OPTION_TIMEOUT);
    char *end = NULL;
    *seconds = strtod(text ? text : "30", &end);
    const bool is_seconds = !*end || !strcmp(end, "s");
    if (!is_seconds || !(*seconds >= 0.01 && *seconds <= 1e6)) {
        return fail(error, "--timeout takes seconds, from 0.01 to 1000000, not '%s'", text);
    }
    return true;
}

/* OMP_NUM_THREADS, or else the cores that this process may use. */
static uint64_t usual_threads(void) {
    cpu_set_t cores;
    const long asked = strtol(process_variable("OMP_NUM_THREADS", "0"), NULL, 10);
    const long usable =
        sched_getaffinity(0, sizeof cores, &cores) ? MAX_THREADS : CPU_COUNT(&cores);
    return (uint64_t)MIN_OF(asked > 0 ? asked : usable, MAX_THREADS);
}

static bool read_shard(const struct options *options, struct share *shard, struct message *error) {
    const char *text = option(options, OPTION_SHARD);
    char *end = NULL;
    const uint64_t number = strtoull(text ? text : "1/1", &end, 10);
    const uint64_t count =
        *end == '/' && isdigit((unsigned char)end[1]) ? strtoull(end + 1, &end, 10) : 0;
    *shard = (struct share){number - 1, count};
    if (*end || number < 1 || number > count || count > MOST_SHARDS) {
        return fail(error, "--shard takes I/N, with I from 1 to N and N at most %d, not '%s'",
                    MOST_SHARDS, text);
    }
    return true;
}

static bool read_effort(const struct options *options, enum effort *effort, struct message *error) {
    if (option(options, OPTION_QUICK) && option(options, OPTION_FULL)) {
        return fail(error, "--quick and --full cannot be used together");
    }
    if (option(options, OPTION_QUICK)) {
        *effort = EFFORT_QUICK;
    } else if (option(options, OPTION_FULL)) {
        *effort = EFFORT_FULL;
    }
    return true;
}

bool settings_read(const struct options *options, struct settings *settings,
                   struct message *error) {
    enum { CPU, CUDA };
    static const char *const devices[] = {[CPU] = "cpu", [CUDA] = "cuda", NULL};
    const int device = option_choice(options, OPTION_DEVICE, devices, error);
    const int env = option_choice(options, OPTION_HOST_ENV, host_env_names, error);
    const int oracle = option_choice(options, OPTION_ORACLE, oracle_names, error);
    const int memory = option_choice(options, OPTION_MEMORY, memory_names, error);
    const int shapes = option_choice(options, OPTION_SHAPES, shapes_names, error);
    if (shapes < 0 || device < 0 || env < 0 || oracle < 0 || memory < 0) {
        return false;
    }
    *settings = (struct settings){
        .host_env = (enum host_env)env,
        .memory = (enum memory_space)memory,
        .oracle = (enum oracle_choice)oracle,
        .shapes = option(options, OPTION_SHAPES) ? (enum shapes)shapes : SHAPES_BY_COST,
        .saves = option(options, OPTION_RESUME) != NULL,
        .seed = 1,
    };
    if (option(options, OPTION_DEVICE)) {
        settings->device = device == CUDA ? DEVICE_CUDA : DEVICE_CPU;
    }
    uint64_t threads = usual_threads();
    const bool read = read_effort(options, &settings->effort, error) &&
                      option_whole(options, OPTION_THREADS, 1, MAX_THREADS, &threads, error) &&
                      option_whole(options, OPTION_SEED, 0, INT64_MAX, &settings->seed, error) &&
                      read_timeout(options, &settings->timeout, error) &&
                      read_shard(options, &settings->shard, error);
    settings->threads = (int)threads;
    return read;
}

struct word settings_shared(const struct settings *settings) {
    struct message text;
    text_set(&text, "--oracle %s", oracle_names[settings->oracle]);
    if (settings->effort != EFFORT_NORMAL) {
        text_add(&text, " --%s", effort_names[settings->effort]);
    }
    if (settings->shapes != SHAPES_BY_COST) {
        text_add(&text, " --shapes %s", shapes_names[settings->shapes]);
    }
    if (settings->memory != MEMORY_BOTH) {
        text_add(&text, " --memory %s", memory_names[settings->memory]);
    }
    if (settings->host_env != HOST_OWN) {
        text_add(&text, " --host-env %s", host_env_names[settings->host_env]);
    }
    return text_word("%s", text.text);
}
