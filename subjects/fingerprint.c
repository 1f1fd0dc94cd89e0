#include "subjects/fingerprint.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

uint64_t fingerprint_file(const char *path) {
    uint64_t digest = 0;
    add_file(&digest, path);
    return digest;
}

/* Runs a command, and adds the file whose absolute path ends each line of its output. */
static bool add_listed(uint64_t *digest, const struct strings *command, struct message *error) {
    struct printed listing =
        process_run(command, (const char *const[]){"EVERYFLOAT_LIST_MODULES=1", NULL}, error);
    struct strings lines = {0};
    strings_cut(&lines, listing.output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *address = strstr(lines.at[i], " (0x");
        if (address) {
            *address = '\0';
        }
        add_file(digest, lines.at[i] + strcspn(lines.at[i], "/"));
    }
    const int status = listing.status;
    strings_free(&lines);
    printed_free(&listing);
    if (status != -1 && process_was_stopped(status)) {
        return fail(error, "%s %s", command->at[0], process_ending(status).text);
    }
    return status != -1;
}

static bool add_libraries(uint64_t *digest, const char *path, struct message *error) {
    struct strings ldd = {0};
    strings_add(&ldd, "ldd");
    strings_add(&ldd, "%s", path);
    const bool added = add_listed(digest, &ldd, error);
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

/* nvcc's objects differ from one build to the next, so this is of the sources that it read. */
static uint64_t digest_preprocessed(const char *folder, const struct strings *command) {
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
    free(line);
    globfree(&found);
    return digest;
}

bool fingerprint_build(const struct build *build, const struct strings *command,
                       const struct linkage *linkage, uint64_t *digest, struct message *error) {
    if (compile_uses_nvcc(build->spec, build->op)) {
        *digest = digest_preprocessed(build->folder, command);
    } else if (compile_again(build, compile_digest_command, error)) {
        struct message object;
        text_set(&object, "%s/digest.o", build->folder);
        *digest = fingerprint_file(object.text);
    } else {
        return false;
    }
    for (size_t i = 0; i < linkage->files.count; i++) {
        add_file(digest, linkage->files.at[i]);
    }
    /* Flags that act only on the link, such as -Ofast, which adds code to set FTZ. */
    for (size_t i = 0; i < build->spec->cflags.count; i++) {
        const char *flag = build->spec->cflags.at[i];
        const bool is_path =
            strchr(flag, '/') || !strncmp(flag, "-I", 2) || !strncmp(flag, "-L", 2);
        add_bytes(digest, flag, flag[0] == '-' && !is_path ? strlen(flag) : 0);
    }
    return true;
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

static bool add_subject(uint64_t *digest, const struct subject *subject, struct message *error) {
    const struct strings *command = &subject->command;
    add_arguments(digest, command);
    if (subject->shares_memory) {
        return add_listed(digest, command, error);
    }
    if (command->count) {
        return add_program(digest, command->at[0], error);
    }
    if (subject->object_fd > 0) {
        const struct word object = text_word("/proc/%d/fd/%d", (int)getpid(), subject->object_fd);
        return add_libraries(digest, object.text, error);
    }
    return add_file(digest, "/proc/self/exe") || fail(error, "cannot read this program's own file");
}

bool fingerprint_subject(const struct subject *subject, struct word *digest,
                         struct message *error) {
    uint64_t sum = subject->sources;
    const bool made = add_subject(&sum, subject, error);
    *digest = text_word("%016" PRIx64, sum);
    return made;
}
