#include "runner/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const effort_names[] = {"normal", "quick", "full", NULL};
const char *const memory_names[] = {"both", "global", "shared", NULL};

/* Leaves `*value` alone if the option was not given. */
static bool read_whole(const struct options *options, enum option_id id, uint64_t least,
                       uint64_t most, uint64_t *value, struct message *error) {
    const char *text = option(options, id);
    if (!text) {
        return true;
    }
    char *end = NULL;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    return (isdigit((unsigned char)text[0]) && !*end && *value >= least && *value <= most) ||
           fail(error, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                option_name(id), least, most, text);
}

static bool read_timeout(const struct options *options, double *seconds, struct message *error) {
    const char *text = option(options, OPTION_TIMEOUT);
    char *end = NULL;
    *seconds = strtod(text ? text : "30", &end);
    return ((!*end || !strcmp(end, "s")) && *seconds >= 0.01 && *seconds <= 1e6) ||
           fail(error, "--timeout takes seconds, from 0.01 to 1000000, not '%s'", text);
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
    return (!*end && number >= 1 && number <= count && count <= MOST_SHARDS) ||
           fail(error, "--shard takes I/N, with I from 1 to N and N at most %d, not '%s'",
                MOST_SHARDS, text);
}

bool settings_read(const struct options *options, struct settings *settings,
                   struct message *error) {
    static const char *const devices[] = {"cpu", "cuda", NULL};
    static const char *const tiers[] = {"auto", "direct", "audit", NULL};
    const int device = option_choice(options, OPTION_DEVICE, devices, error);
    const int env = option_choice(options, OPTION_HOST_ENV, host_env_names, error);
    const int tier = option_choice(options, OPTION_ORACLE, tiers, error);
    const int space = option_choice(options, OPTION_MEMORY, memory_names, error);
    const int tiny = option_choice(options, OPTION_TININESS,
                                   (const char *const[]){"after", "before", NULL}, error);
    if (tiny < 0 || device < 0 || env < 0 || tier < 0 || space < 0) {
        return false;
    }
    if (option(options, OPTION_QUICK) && option(options, OPTION_FULL)) {
        return fail(error, "--quick and --full cannot be used together");
    }
    *settings = (struct settings){
        .effort = option(options, OPTION_QUICK)  ? EFFORT_QUICK
                  : option(options, OPTION_FULL) ? EFFORT_FULL
                                                 : EFFORT_NORMAL,
        .device = option(options, OPTION_DEVICE) ? (enum device)(DEVICE_CPU + device) : DEVICE_ANY,
        .host_env = (enum host_env)env,
        .memory = (enum memory_space)space,
        .oracle = (enum oracle_choice)tier,
        .tiny_before = tiny == 1,
        .seed = 1,
    };
    uint64_t threads = usual_threads();
    const bool read = read_whole(options, OPTION_THREADS, 1, MAX_THREADS, &threads, error) &&
                      read_whole(options, OPTION_SEED, 0, INT64_MAX, &settings->seed, error) &&
                      read_timeout(options, &settings->timeout, error) &&
                      read_shard(options, &settings->shard, error);
    settings->threads = (int)threads;
    return read;
}

bool settings_contract(const struct options *options, const struct operation *op,
                       struct contract *c, struct message *error) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_rows[id].group == GROUP_CONTRACT && option(options, id) &&
            !contract_set(c, op, option_name(id), option(options, id), error)) {
            return false;
        }
    }
    return true;
}

bool settings_domain(const struct options *options, const struct settings *settings,
                     const struct operation *op, struct domain *domain, struct message *error) {
    const char *range = option(options, OPTION_RANGE);
    struct x_range x_range = x_range_whole(op->source);
    if (op->kind == OPERATION_ATOMIC_ADD) {
        return !range ||
               fail(error, "an atomic add, such as %s, takes no --range", operation_name(op).text);
    }
    if (range && !x_range_parse(op->source, range, &x_range, error)) {
        return fail(error, "bad --range for %s: %s", operation_name(op).text, error->text);
    }
    const enum density densities[] = {[EFFORT_NORMAL] = DENSITY_USUAL,
                                      [EFFORT_QUICK] = DENSITY_QUICK,
                                      [EFFORT_FULL] = range ? DENSITY_WALK : DENSITY_FULL};
    *domain = domain_make(op, x_range, densities[settings->effort], settings->seed);
    return true;
}
