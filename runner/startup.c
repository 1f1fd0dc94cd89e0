#include "runner/startup.h"

#include "base/host.h"
#include "base/process.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LIBMVEC_SO
#define LIBMVEC_SO ""
#endif

/* The variable that carries the user's LD_PRELOAD into the restarted program. */
static const char users_preload[] = "EVERYFLOAT_USERS_PRELOAD";

static cpu_set_t given_cores;
static char first_folder[PATH_MAX];

/* With OMP_PROC_BIND or OMP_PLACES, libgomp binds this thread to one core as it is loaded. This
 * runs before any library's constructor, so that startup_settle can undo that. */
static void note_cores(void) {
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = note_cores;

/* Replaces this process, preloading `first`, the system's math libraries, and then the user's. */
static void start_again(char **argv, const char *first) {
    struct strings preload = {0};
    struct strings asan_options = {0};
    strings_add(&preload, "%s %s %s %s", first, LIBM_SO, LIBMVEC_SO,
                process_variable("LD_PRELOAD", ""));
    /* An ASan report must end the subject as a crash does. Leaks are not reported, since the worker
     * frees nothing as it ends. */
    strings_add(&asan_options, "abort_on_error=1:detect_leaks=0:verify_asan_link_order=0:%s",
                process_variable("ASAN_OPTIONS", ""));
    setenv(users_preload, process_variable("LD_PRELOAD", ""), true);
    setenv("LD_PRELOAD", preload.at[0], true);
    setenv("ASAN_OPTIONS", asan_options.at[0], true);
    strings_free(&preload);
    strings_free(&asan_options);
    if (!first_folder[0] || chdir(first_folder) == 0) {
        execv("/proc/self/exe", argv);
    }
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

const char *startup_path(const char *path, struct strings *kept) {
    const bool is_relative = path[0] != '/' && strcmp(path, "-") != 0 && first_folder[0];
    strings_add(kept, "%s%s%s", is_relative ? first_folder : "", is_relative ? "/" : "", path);
    return kept->at[kept->count - 1];
}

bool startup_move(const char *folder, struct message *error) {
    if (!getcwd(first_folder, sizeof first_folder) || chdir(folder) != 0) {
        return fail(error, "cannot work in '%s': %s", folder, strerror(errno));
    }
    return true;
}
