#include "base/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is written beside its target and renamed. A pipe or a device is written in place. */
struct destination {
    bool in_place;
    char target[PATH_MAX];
    char temporary[PATH_MAX + 32];
};

static struct destination destination(const char *path) {
    struct destination d = {0};
    struct stat status;
    d.in_place = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (d.in_place || !realpath(path, d.target)) {
        snprintf(d.target, sizeof d.target, "%s", path);
    }
    snprintf(d.temporary, sizeof d.temporary, "%s.%d.tmp", d.target, (int)getpid());
    return d;
}

static bool cannot_write(const char *path, struct message *error) {
    return fail(error, "cannot write '%s': %s", path, strerror(errno));
}

bool output_writable(const char *path, struct message *error) {
    struct stat status;
    if (strcmp(path, "-") == 0) {
        return true;
    }
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return fail(error, "cannot write '%s': it is a folder", path);
    }
    const struct destination d = destination(path);
    if (d.in_place) {
        return access(path, W_OK) == 0 || cannot_write(path, error);
    }
    FILE *file = fopen(d.temporary, "wxe");
    return (file && fclose(file) == 0 && unlink(d.temporary) == 0) || cannot_write(path, error);
}

bool output_write(const char *path, void (*print)(FILE *file, const void *what), const void *what,
                  struct message *error) {
    if (strcmp(path, "-") == 0) {
        print(stdout, what);
        return (fflush(stdout) == 0 && !ferror(stdout)) || cannot_write("standard output", error);
    }
    const struct destination d = destination(path);
    FILE *file = d.in_place ? fopen(d.target, "we") : fopen(d.temporary, "wxe");
    if (!file) {
        return cannot_write(path, error);
    }
    print(file, what);
    /* A full disk may show only when the data reaches it. */
    bool written =
        (fflush(file) == 0 && !ferror(file) && (d.in_place || fsync(fileno(file)) == 0)) ||
        cannot_write(path, error);
    written = (fclose(file) == 0 || cannot_write(path, error)) && written &&
              (d.in_place || rename(d.temporary, d.target) == 0 || cannot_write(path, error));
    if (!written) {
        unlink(d.temporary);
    }
    return written;
}

size_t output_escaped(FILE *file, const char *text) {
    size_t bytes = 0;
    for (const char *c = text; *c; c++) {
        const bool control = (unsigned char)*c < ' ' && !strchr("\t\n\r", *c);
        const bool excluded = !strncmp(c, "\xEF\xBF\xBE", 3) || !strncmp(c, "\xEF\xBF\xBF", 3);
        const char *entity = *c == '<'             ? "&lt;"
                             : *c == '>'           ? "&gt;"
                             : *c == '&'           ? "&amp;"
                             : *c == '"'           ? "&quot;"
                             : control || excluded ? "&#xFFFD;"
                                                   : NULL;
        fputs(entity ? entity : (char[]){*c, '\0'}, file);
        bytes += entity ? strlen(entity) : 1;
        c += excluded ? 2 : 0;
    }
    return bytes;
}
