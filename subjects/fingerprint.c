#include "subjects/fingerprint.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_bytes(uint64_t *digest, const char *bytes, size_t n) {
    for (size_t at = 0; at < n; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, MIN_OF(sizeof word, n - at));
        *digest = bits_random(*digest ^ word, n - at);
    }
}

/* False if the path is not that of a file. */
static bool add_file(uint64_t *digest, const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char buffer[1 << 16];
    for (size_t n = 0; file && (n = fread(buffer, 1, sizeof buffer, file));) {
        add_bytes(digest, buffer, n);
    }
    return file && fclose(file) == 0;
}

/* Runs a command, and adds the file whose absolute path ends each line of its output. */
static bool add_listed(uint64_t *digest, const struct strings *command, const char *variable,
                       struct message *error) {
    const int listing = memfd_create("listing", MFD_CLOEXEC);
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    const pid_t pid =
        process_start(command, (int[]){nothing, listing, nothing, -1}, variable, error);
    close(nothing);
    FILE *file = fdopen(listing, "r");
    if (pid > 0 && waitpid(pid, NULL, 0) == pid && fseek(file, 0, SEEK_SET) == 0) {
        char *line = NULL;
        for (size_t room = 0; getline(&line, &room, file) > 0;) {
            char *address = strstr(line, " (0x");
            *(address ? address : line + strcspn(line, "\n")) = '\0';
            add_file(digest, line + strcspn(line, "/"));
        }
        free(line);
    }
    fclose(file);
    return pid > 0;
}

static bool add_libraries(uint64_t *digest, const char *path, struct message *error) {
    struct strings ldd = {0};
    strings_add(&ldd, "ldd");
    strings_add(&ldd, "%s", path);
    const bool added = add_listed(digest, &ldd, NULL, error);
    strings_free(&ldd);
    return added;
}

static bool add_binary(uint64_t *digest, const char *path, struct message *error) {
    return (add_file(digest, path) || fail(error, "cannot read '%s'", path)) &&
           add_libraries(digest, path, error);
}

static void add_arguments(uint64_t *digest, const struct strings *command) {
    for (size_t i = 1; i < command->count; i++) {
        add_bytes(digest, command->at[i], strlen(command->at[i]));
        add_file(digest, command->at[i]);
    }
}

uint64_t fingerprint_sources(const char *folder, const struct strings *command) {
    uint64_t digest = 0;
    struct message pattern;
    glob_t found = {0};
    char *line = NULL;
    size_t room = 0;
    add_arguments(&digest, command);
    text_set(&pattern, "%s/*.cpp[14].ii", folder);
    for (size_t i = 0, n = glob(pattern.text, 0, NULL, &found) ? 0 : found.gl_pathc; i < n; i++) {
        FILE *file = fopen(found.gl_pathv[i], "re");
        for (ssize_t length = 0; file && (length = getline(&line, &room, file)) > 0;) {
            add_bytes(&digest, line, strstr(line, folder) ? 0 : (size_t)length);
        }
        if (file) {
            fclose(file);
        }
    }
    digest = found.gl_pathc ? digest : 0;
    free(line);
    globfree(&found);
    return digest;
}

static bool add_program(uint64_t *digest, const char *name, struct message *error) {
    struct message path;
    text_set(&path, "%s", name);
    for (const char *folder = process_variable("PATH", ""); !strchr(name, '/') && *folder;) {
        const size_t length = strcspn(folder, ":");
        text_set(&path, "%.*s/%s", (int)length, folder, name);
        folder = access(path.text, X_OK) == 0 ? "" : folder + length + (folder[length] != '\0');
    }
    return add_binary(digest, path.text, error);
}

bool fingerprint_subject(const struct subject *subject, struct word *digest,
                         struct message *error) {
    const struct strings *command = &subject->command;
    uint64_t sum = subject->sources;
    add_arguments(&sum, command);
    const bool made =
        subject->shares_memory ? add_listed(&sum, command, "EVERYFLOAT_LIST_MODULES=1", error)
        : command->count       ? add_program(&sum, command->at[0], error)
        : subject->object_fd > 0
            ? (subject->sources ? add_libraries : add_binary)(
                  &sum, text_word("/proc/%d/fd/%d", (int)getpid(), subject->object_fd).text, error)
            : add_file(&sum, "/proc/self/exe") ||
                  fail(error, "cannot read this program's own file");
    *digest = text_word("%016" PRIx64, sum);
    return made;
}
