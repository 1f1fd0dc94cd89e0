#include "subjects/library/library.h"

#include <assert.h>

struct library_entry *library_add(struct library *library, const char *operation,
                                  const char *variant) {
    assert(library->count < LIBRARY_ROOM);
    struct library_entry *entry = &library->at[library->count++];
    *entry = (struct library_entry){
        .id = text_word("%s/%s", operation, variant),
        .function = text_word("ef_%s", operation),
        .subject = {.driver = &direct_driver, .batch_size = CACHE_BATCH, .sealed = true},
    };
    operation_find(operation, &entry->subject.op);
    return entry;
}

/* Asking for a path runs CPUID, which is slow under a hypervisor, so each is asked for once: when
 * the registry is made, before there are threads. */
const ef_kernels *library_path(ef_path path) {
    static const ef_kernels *paths[EF_PATH_COUNT];
    for (int i = EF_PATH_COUNT - 1; !paths[EF_PATH_PORTABLE]; i--) {
        paths[i] = ef_path_kernels((ef_path)i);
    }
    return paths[path];
}

const char *library_path_variant(int path) {
    return path < 0 ? "array" : ef_path_name((ef_path)path);
}

void library_set_path(struct library_entry *entry, int path) {
    ef_path taken = path < 0 ? EF_PATH_COUNT - 1 : (ef_path)path;
    while (path < 0 && !library_path(taken)) {
        taken--;
    }
    entry->function = text_word("%s on %s", entry->function.text, ef_path_name(taken));
    entry->needs_full = entry->needs_full && path >= 0;
    entry->subject.array = true;
    entry->subject.may_skip = true;
    entry->absent = library_path(taken) ? NULL : "this CPU lacks the path";
}
