#include "reports/record.h"

#include "reports/json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t record_count(const struct record *record, enum status status) {
    size_t n = 0;
    for (size_t i = 0; i < record->count; i++) {
        n += record->checks[i].status == status;
    }
    return n;
}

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

bool record_writable(const char *path, struct message *error) {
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

static bool dump(const struct record *record, FILE *file) {
    json_t *json = record_json(record);
    const bool written = json_dumpf(json, file, JSON_INDENT(1) | JSON_REAL_PRECISION(4)) == 0 &&
                         fputc('\n', file) != EOF && fflush(file) == 0;
    json_decref(json);
    return written;
}

bool record_write(const struct record *record, const char *path, struct message *error) {
    if (strcmp(path, "-") == 0) {
        return dump(record, stdout) || cannot_write("standard output", error);
    }
    const struct destination d = destination(path);
    FILE *file = d.in_place ? fopen(d.target, "we") : fopen(d.temporary, "wxe");
    if (!file) {
        return cannot_write(path, error);
    }
    const bool written = dump(record, file);
    if (fclose(file) == 0 && written && (d.in_place || rename(d.temporary, d.target) == 0)) {
        return true;
    }
    cannot_write(path, error);
    unlink(d.temporary);
    return false;
}
