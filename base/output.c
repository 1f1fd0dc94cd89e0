#include "base/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct path {
    char text[2 * PATH_MAX + 32];
};

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Where a path leads, through every link, even if no file is there yet. */
static struct path resolved(const char *path) {
    enum { MOST_LINKS = 40 };
    struct path at;
    snprintf(at.text, PATH_MAX, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        struct path for_dirname = at; /* dirname and basename may change their argument. */
        struct path for_basename = at;
        struct path target = {{0}};
        char folder[PATH_MAX];
        if (!realpath(dirname(for_dirname.text), folder)) {
            break;
        }
        const bool is_link = readlink(at.text, target.text, PATH_MAX) > 0;
        const char *name = is_link ? target.text : basename(for_basename.text);
        snprintf(at.text, sizeof at.text, "%s/%.*s", name[0] == '/' ? "" : folder, PATH_MAX, name);
        if (!is_link) {
            break;
        }
    }
    return at;
}

FILE *output_stream(const char *path) {
    if (strcmp(path, "-") == 0) {
        return stdout;
    }
    struct stat named;
    if (strcmp(path, "/dev/null") == 0 || stat(path, &named) != 0) {
        return NULL;
    }
    FILE *const streams[] = {stdout, stderr};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        struct stat open;
        if (fstat(fileno(streams[i]), &open) == 0 && same_inode(&named, &open)) {
            return streams[i];
        }
    }
    return NULL;
}

/* Whether the path is a stream, a pipe, a device, or a descriptor that the caller opened for us.
 * Those cannot be replaced by renaming a new file. */
static bool is_written_in_place(const char *path) {
    const bool is_descriptor = !strncmp(path, "/dev/fd/", strlen("/dev/fd/")) ||
                               !strncmp(path, "/proc/self/fd/", strlen("/proc/self/fd/"));
    if (is_descriptor || output_stream(path)) {
        return true;
    }
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool output_replaces(const char *path) {
    return !is_written_in_place(path) && access(path, F_OK) == 0;
}

bool output_same_file(const char *a, const char *b) {
    struct stat x;
    struct stat y;
    if (stat(a, &x) == 0 && stat(b, &y) == 0) {
        return S_ISREG(x.st_mode) && same_inode(&x, &y);
    }
    return strcmp(resolved(a).text, resolved(b).text) == 0;
}

static bool cannot_write(const char *path, struct message *error) {
    return fail(error, "cannot write '%s': %s", path, strerror(errno));
}

/* A file is written under this name beside its target, and then renamed. */
static struct path temporary_for(const struct path *target) {
    struct path temporary;
    snprintf(temporary.text, sizeof temporary.text, "%.*s.%d.tmp", PATH_MAX, target->text,
             (int)getpid());
    return temporary;
}

bool output_writable(const char *path, struct message *error) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (output_stream(path)) {
        return true;
    }
    if ((exists && S_ISDIR(status.st_mode)) || path[strlen(path) - 1] == '/') {
        return fail(error, "cannot write '%s': it is a folder", path);
    }
    if ((exists || is_written_in_place(path)) && access(path, W_OK) != 0) {
        return cannot_write(path, error);
    }
    if (is_written_in_place(path)) {
        return true;
    }
    const struct path target = resolved(path);
    const struct path temporary = temporary_for(&target);
    FILE *file = fopen(temporary.text, "wxe");
    if (!file) {
        return cannot_write(path, error);
    }
    fclose(file);
    unlink(temporary.text);
    return true;
}

static bool write_all(FILE *file, const char *text, size_t size) {
    return fwrite(text, 1, size, file) == size && fflush(file) == 0;
}

static bool append(const char *path, const char *text, size_t size) {
    if (output_stream(path)) {
        return write_all(output_stream(path), text, size);
    }
    FILE *file = fopen(path, "ae");
    if (!file) {
        return false;
    }
    const bool written = write_all(file, text, size);
    const bool closed = fclose(file) == 0;
    return written && closed;
}

/* Gives a new file the owner and the mode of the one that it is to replace. */
static bool inherit(int fd, const char *old) {
    struct stat status;
    if (stat(old, &status) != 0) {
        return true;
    }
    const bool same_group = fchown(fd, (uid_t)-1, status.st_gid) == 0;
    if (fchown(fd, status.st_uid, (gid_t)-1) != 0) {
        errno = 0; /* Only root may give a file away. */
    }
    /* The old group's rights must not pass to another group. */
    return fchmod(fd, status.st_mode & (same_group ? 0777 : 0707)) == 0;
}

static bool replace(const char *path, const char *text, size_t size) {
    const struct path target = resolved(path);
    const struct path temporary = temporary_for(&target);
    FILE *file = fopen(temporary.text, "wxe");
    if (!file) {
        return false;
    }
    /* A full disk may be reported only by fsync or fclose. */
    const bool written = inherit(fileno(file), target.text) && write_all(file, text, size) &&
                         fsync(fileno(file)) == 0;
    const bool closed = fclose(file) == 0;
    if (written && closed && rename(temporary.text, target.text) == 0) {
        return true;
    }
    const int cause = errno;
    unlink(temporary.text);
    errno = cause;
    return false;
}

bool output_write(const char *path, void (*print)(FILE *file, const void *what), const void *what,
                  struct message *error) {
    /* The whole text is made first, so that running out of memory leaves no part of it behind. */
    char *text = NULL;
    size_t size = 0;
    FILE *memory = text_stream(&text, &size);
    print(memory, what);
    fclose(memory);
    const bool written =
        is_written_in_place(path) ? append(path, text, size) : replace(path, text, size);
    if (!written) {
        cannot_write(strcmp(path, "-") == 0 ? "standard output" : path, error);
    }
    free(text);
    return written;
}
