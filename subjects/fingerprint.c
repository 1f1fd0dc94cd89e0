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

/* Adds a file's bytes. False if the path is not a regular file that can be opened. */
static bool add_file(uint64_t *digest, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    char buffer[1 << 16];
    size_t n = 0;
    while ((n = fread(buffer, 1, sizeof buffer, file)) > 0) {
        add_bytes(digest, buffer, n);
    }
    return fclose(file) == 0;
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
    if (!add_file(digest, path)) {
        return fail(error, "cannot read '%s'", path);
    }
    return add_libraries(digest, path, error);
}

static void add_arguments(uint64_t *digest, const struct strings *command) {
    for (size_t i = 1; i < command->count; i++) {
        add_bytes(digest, command->at[i], strlen(command->at[i]));
        add_file(digest, command->at[i]);
    }
}

/* Adds a file's lines, except those that name the temporary folder, which differs in each build. */
static void add_lines_without(uint64_t *digest, const char *path, const char *folder) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char *line = NULL;
    size_t room = 0;
    ssize_t length = 0;
    while ((length = getline(&line, &room, file)) > 0) {
        if (!strstr(line, folder)) {
            add_bytes(digest, line, (size_t)length);
        }
    }
    free(line);
    fclose(file);
}

/* nvcc's objects differ from one build to the next, so this digests its preprocessed sources. */
static uint64_t digest_preprocessed(const char *folder, const struct strings *command) {
    uint64_t digest = 0;
    add_arguments(&digest, command);
    struct message pattern;
    text_set(&pattern, "%s/*.cpp[14].ii", folder);
    glob_t found = {0};
    if (glob(pattern.text, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            add_lines_without(&digest, found.gl_pathv[i], folder);
        }
    }
    globfree(&found);
    return digest;
}

bool fingerprint_build(const struct build *build, const struct strings *command,
                       const struct linkage *linkage, uint64_t *digest, struct message *error) {
    if (compile_uses_nvcc(build->spec)) {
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
    /* The flags count too, since some act only on the link: -Ofast adds code that sets FTZ. Paths
     * are left out, so that the digest is the same in any folder. */
    for (size_t i = 0; i < build->spec->cflags.count; i++) {
        const char *flag = build->spec->cflags.at[i];
        const bool is_path =
            strchr(flag, '/') || !strncmp(flag, "-I", 2) || !strncmp(flag, "-L", 2);
        if (flag[0] == '-' && !is_path) {
            add_bytes(digest, flag, strlen(flag));
        }
    }
    return true;
}

/* The file that a command's name stands for. If no folder of PATH has it, the last place tried. */
static struct message find_program(const char *name) {
    struct message path;
    text_set(&path, "%s", name);
    if (strchr(name, '/')) {
        return path;
    }
    for (const char *folder = process_variable("PATH", ""); *folder;) {
        const size_t length = strcspn(folder, ":");
        text_set(&path, "%.*s/%s", (int)length, folder, name);
        if (access(path.text, X_OK) == 0) {
            break;
        }
        folder += length;
        if (*folder == ':') {
            folder++;
        }
    }
    return path;
}

static bool add_subject(uint64_t *digest, const struct subject *subject, struct message *error) {
    const struct strings *command = &subject->command;
    if (subject->caller) {
        return fail(error, "a callable cannot be split or resumed");
    }
    add_arguments(digest, command);
    if (subject->shares_memory) { /* The Python adapter, which can list its modules. */
        return add_listed(digest, command, error);
    }
    if (command->count) {
        return add_binary(digest, find_program(command->at[0]).text, error);
    }
    if (subject->object_fd > 0) {
        const struct word object = text_word("/proc/%d/fd/%d", (int)getpid(), subject->object_fd);
        return add_libraries(digest, object.text, error);
    }
    if (!add_file(digest, "/proc/self/exe")) {
        return fail(error, "cannot read this program's own file");
    }
    return true;
}

bool fingerprint_subject(const struct subject *subject, struct word *digest,
                         struct message *error) {
    uint64_t sum = subject->sources;
    bool made = add_subject(&sum, subject, error);
    if (made && subject->reference) {
        sum = bits_random(sum, subject->reference->sources);
        made = add_subject(&sum, subject->reference, error);
    }
    *digest = text_word("%016" PRIx64, sum);
    return made;
}
