#include "subjects/compiled/scratch.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool scratch_make(struct scratch *scratch, struct message *error) {
    const char *parent = process_variable("TMPDIR", "/tmp");
    struct strings name = {0};
    strings_add(&name, "%s/everyfloat-XXXXXX", parent);
    *scratch = (struct scratch){.fd = -1};
    if (mkdtemp(name.at[0])) {
        scratch->path = realpath(name.at[0], NULL);
    }
    if (scratch->path) {
        scratch->fd = open(scratch->path, O_DIRECTORY | O_CLOEXEC);
    }
    const int cause = errno;
    strings_free(&name);
    if (scratch->fd < 0) {
        return fail(error, "cannot make a temporary folder in '%s': %s", parent, strerror(cause));
    }
    return true;
}

bool scratch_write(const struct scratch *scratch, const char *name, const char *head,
                   const char *text, struct message *error) {
    const int fd = openat(scratch->fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd >= 0) {
        const bool written = dprintf(fd, "%s%s\n", head, text) >= 0;
        const bool closed = close(fd) == 0;
        if (written && closed) {
            return true;
        }
    }
    return fail(error, "cannot write in '%s': %s", scratch->path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void scratch_remove(struct scratch *scratch) {
    if (scratch->fd >= 0) {
        close(scratch->fd);
    }
    if (scratch->path) {
        nftw(scratch->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    free(scratch->path);
}
