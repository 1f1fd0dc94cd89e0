#include "cli/settings.h"

#include "base/names.h"
#include "oracle/value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

bool settings_read(const struct options *options, struct settings *settings,
                   struct message *error) {
    static const char *const devices[] = {"cpu", "cuda", NULL};
    static const char *const tiers[] = {"auto", "direct", NULL};
    static const char *const spaces[] = {"both", "global", "shared", NULL};
    const int device = option_choice(options, OPTION_DEVICE, devices, error);
    const int env = option_choice(options, OPTION_HOST_ENV, host_env_names, error);
    const int tier = option_choice(options, OPTION_ORACLE, tiers, error);
    const int space = option_choice(options, OPTION_MEMORY, spaces, error);
    if (device < 0 || env < 0 || tier < 0 || space < 0) {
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
        .direct = tier == 1,
        .seed = 1,
    };
    uint64_t threads = usual_threads();
    const bool read = read_whole(options, OPTION_THREADS, 1, MAX_THREADS, &threads, error) &&
                      read_whole(options, OPTION_SEED, 0, INT64_MAX, &settings->seed, error) &&
                      read_timeout(options, &settings->timeout, error);
    settings->threads = (int)threads;
    return read;
}

static bool read_nan(const struct options *options, const struct operation *op, struct contract *c,
                     struct message *error) {
    const char *text = option(options, OPTION_NAN);
    if (strncasecmp(text, "0x", 2) != 0) {
        const int rule = option_choice(options, OPTION_NAN, nan_names, error);
        if (rule < 0) {
            text_add(error, ", or bits such as %s",
                     value_hex(op->result, format_sign(op->result) - 1).text);
        }
        c->nan = (enum nan_rule)MAX_OF(rule, 0);
        return rule >= 0;
    }
    c->nan = NAN_PATTERN;
    return value_parse_bits(op->result, text, &c->nan_bits, error);
}

bool settings_contract(const struct options *options, const struct operation *op,
                       struct contract *c, struct message *error) {
    const int round = option_choice(options, OPTION_ROUND, rounding_names, error);
    const int overflow = option_choice(options, OPTION_OVERFLOW, overflow_names, error);
    const int flush = option_choice(options, OPTION_FLUSH, flush_names, error);
    if (round < 0 || overflow < 0 || flush < 0 ||
        (option(options, OPTION_NAN) && !read_nan(options, op, c, error))) {
        return false;
    }
    c->round = option(options, OPTION_ROUND) ? (enum rounding)round : c->round;
    c->overflow = option(options, OPTION_OVERFLOW) ? (enum overflow)overflow : c->overflow;
    c->flush = option(options, OPTION_FLUSH) ? (enum flush)flush : c->flush;
    if (option(options, OPTION_VIA)) {
        c->via = format_parse(option(options, OPTION_VIA), error);
        if (!c->via || !(format_is_float(c->via) || fail(error, "--via takes a float format"))) {
            return false;
        }
    }
    c->unfused = c->unfused || option(options, OPTION_UNFUSED);
    if (c->unfused && !operation_fuses(op)) {
        return fail(error, "--unfused goes with fma or axpy");
    }
    if (op->kind == OPERATION_COMPARE &&
        (round || overflow || option(options, OPTION_NAN) || c->via)) {
        return fail(error, "a comparison is exact, and its only contract option is --flush");
    }
    if (op->kind != OPERATION_ATOMIC_ADD) {
        return c->nan != NAN_PAYLOAD || op->kind == OPERATION_CONVERT ||
               fail(error, "--nan payload goes with a conversion");
    }
    if (!format_is_float(op->result) &&
        (round || overflow || flush || option(options, OPTION_NAN) || c->via)) {
        return fail(error, "integer adds wrap, and take no contract options");
    }
    return (!c->via && c->nan <= NAN_QUIET) ||
           fail(error, "an atomic add takes no --via, and only any or quiet for --nan");
}

bool settings_domain(const struct options *options, const struct settings *settings,
                     const struct operation *op, struct domain *domain, struct message *error) {
    const char *range = option(options, OPTION_RANGE);
    struct span span = span_whole(op->source);
    if (op->kind == OPERATION_ATOMIC_ADD) {
        return !range ||
               fail(error, "an atomic add, such as %s, takes no --range", operation_name(op).text);
    }
    if (range && !span_parse(op->source, range, &span, error)) {
        return fail(error, "bad --range for %s: %s", operation_name(op).text, error->text);
    }
    const enum density densities[] = {[EFFORT_NORMAL] = DENSITY_USUAL,
                                      [EFFORT_QUICK] = DENSITY_QUICK,
                                      [EFFORT_FULL] = range ? DENSITY_WALK : DENSITY_FULL};
    *domain = domain_make(op, span, densities[settings->effort], settings->seed);
    return true;
}
