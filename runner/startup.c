#include "runner/startup.h"

#include "base/host.h"
#include "base/process.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LIBMVEC_SO
#define LIBMVEC_SO ""
#endif

/* It holds the user's LD_PRELOAD across the second start. */
static const char users_preload[] = "EVERYFLOAT_USERS_PRELOAD";

static cpu_set_t given_cores;

/* With OMP_PROC_BIND or OMP_PLACES, libgomp binds this thread to one core as it is loaded. */
static void note_cores(void) {
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = note_cores;

static void start_again(char **argv, const char *first) {
    struct strings values = {0};
    strings_add(&values, "%s %s %s %s", first, LIBM_SO, LIBMVEC_SO,
                process_variable("LD_PRELOAD", ""));
    /* A report must end the subject as a crash does. The worker frees nothing as it ends. */
    strings_add(&values, "abort_on_error=1:detect_leaks=0:verify_asan_link_order=0:%s",
                process_variable("ASAN_OPTIONS", ""));
    setenv(users_preload, process_variable("LD_PRELOAD", ""), true);
    setenv("LD_PRELOAD", values.at[0], true);
    setenv("ASAN_OPTIONS", values.at[1], true);
    strings_free(&values);
    execv("/proc/self/exe", argv);
}

void startup_settle(char **argv) {
    if (CPU_COUNT(&given_cores)) {
        sched_setaffinity(0, sizeof given_cores, &given_cores);
    }
    if (!getenv(users_preload) && process_variable("LD_PRELOAD", NULL)) {
        start_again(argv, "");
    }
    const char *preload = getenv(users_preload);
    if (preload) {
        setenv("LD_PRELOAD", preload, true);
        unsetenv(users_preload);
    }
    host_start();
}

void startup_with_sanitizer(char **argv, const char *runtime, struct message *error) {
    static const char tried[] = "EVERYFLOAT_TRIED_SANITIZER";
    if (getenv(tried)) {
        text_set(error, "the sanitizer's runtime, '%s', cannot be preloaded", runtime);
        return;
    }
    setenv(tried, "1", true);
    start_again(argv, runtime);
    text_set(error, "cannot start again with the sanitizer's runtime: %s", strerror(errno));
}
