#include "subjects/compiled/load.h"

#include "base/output.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>

bool load_has_sanitizer(void) {
    return dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
}

/* If this process already has a library of the name that a subject asks for, the loader reuses it.
 * That is wrong if the subject means another file, or if the oracle keeps its state there. */
static bool needs_own_libraries(const struct linkage *linkage) {
    const char *name = NULL;
    json_t *path = NULL;
    json_object_foreach(linkage->libraries, name, path) {
        void *ours = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
        struct link_map *loaded = NULL;
        if (!ours || dlinfo(ours, RTLD_DI_LINKMAP, &loaded) != 0) {
            continue;
        }
        const bool used_by_oracle = strstr(name, "libmpfr.") || strstr(name, "libgmp.");
        if (used_by_oracle || !output_same_file(loaded->l_name, text_of(path))) {
            return true;
        }
    }
    return false;
}

/* The file that a symbol was bound to. `first` is where the loader looked first. */
static const char *file_of(void *first, void *object, const char *name) {
    void *address = dlsym(first, name);
    if (!address) {
        address = dlsym(object, name);
    }
    Dl_info found = {0};
    return dladdr(address, &found) ? found.dli_fname : "";
}

static bool check_bindings(struct subject *subject, void *first, struct message *error) {
    const char *name = NULL;
    json_t *named = NULL;
    json_object_foreach(subject->linkage.imports, name, named) {
        const char *file = file_of(first, subject->object, name);
        /* A thread-local variable is in no file. */
        if (*text_of(named) && *file && !output_same_file(file, text_of(named))) {
            return fail(
                error,
                "%.200s would come from '%s', and not from '%s' as asked. The loader finds "
                "a library by its soname, so give that name to the file or to a link beside it",
                name, file, text_of(named));
        }
        set_text(subject->bindings, name, file);
    }
    return true;
}

static const struct everyfloat_atomic *atomic_of(void *object) {
    const struct everyfloat_atomic *(*atomic)(void) = NULL;
    *(void **)&atomic = dlsym(object, "everyfloat_subject_atomic");
    return atomic ? atomic() : NULL;
}

static void set_up(void *object) {
    void (*setup)(void) = NULL;
    *(void **)&setup = dlsym(object, "everyfloat_subject_setup");
    if (setup) {
        setup();
    }
}

/* The atomic as it was built to announce its accesses, or NULL if that cannot be loaded. */
static everyfloat_updater *load_watched(const struct subject *subject, int binding) {
    if (subject->watched_fd <= 0 || subject->has_own_libc) {
        return NULL;
    }
    void *object = dlopen(text_word("/proc/self/fd/%d", subject->watched_fd).text,
                          RTLD_NOW | RTLD_LOCAL | binding);
    if (!object) {
        return NULL;
    }
    if (object != subject->object) {
        set_up(object);
    }
    return atomic_of(object)->update;
}

static enum outcome load(struct subject *subject, struct message *error) {
    const struct word path = text_word("/proc/self/fd/%d", subject->object_fd);
    /* RTLD_DEEPBIND makes the subject use its own libraries before ours. ASan refuses it. */
    const int binding = load_has_sanitizer() ? 0 : RTLD_DEEPBIND;
    subject->has_own_libc = needs_own_libraries(&subject->linkage);
    void *object = subject->has_own_libc ? dlmopen(LM_ID_NEWLM, path.text, RTLD_NOW)
                                         : dlopen(path.text, RTLD_NOW | RTLD_LOCAL | binding);
    if (!object) {
        text_set(error, "cannot load the compiled expression: %s", dlerror());
        return OUTCOME_ERROR;
    }
    subject->object = object;
    subject->bindings = json_object();
    const bool own_libraries_first = binding == RTLD_DEEPBIND || subject->has_own_libc;
    if (!check_bindings(subject, own_libraries_first ? object : RTLD_DEFAULT, error)) {
        return OUTCOME_ERROR;
    }
    *(void **)&subject->run = dlsym(object, "everyfloat_subject_run");
    *(void **)&subject->probe = dlsym(object, "everyfloat_subject_device");
    *(void **)&subject->use_locale = subject->has_own_libc ? dlsym(object, "uselocale") : NULL;
    subject->atomic = atomic_of(object);
    if (!subject->atomic && !subject->run) {
        text_set(error, "the compiled expression exports nothing; check the flags");
        return OUTCOME_ERROR;
    }
    const enum outcome outcome = direct_driver.load(subject, error);
    if (outcome == OUTCOME_DONE) {
        set_up(object);
    }
    if (outcome == OUTCOME_DONE && subject->atomic) {
        subject->own_atomic = *subject->atomic;
        subject->own_atomic.watched = load_watched(subject, binding);
        subject->atomic = &subject->own_atomic;
    }
    return outcome;
}

/* A subject's own copy of the C library did not start this thread, so its <ctype.h> tables are not
 * set up here. Choosing a locale sets them up. */
static void enter_thread(const struct subject *subject) {
    if (subject->use_locale) {
        subject->use_locale(LC_GLOBAL_LOCALE);
    }
}

static enum outcome call(struct port *port, const struct everyfloat_call *arrays,
                         struct message *error) {
    enter_thread(port->subject);
    return subject_call(port, arrays, error);
}

/* A subject's own copy of the C library has its own output buffers, which ours never flushes. */
static enum outcome flush_output(struct port *port, struct message *error) {
    int (*flush)(FILE *) = NULL;
    *(void **)&flush = dlsym(port->subject->object, "fflush");
    (void)error;
    if (port->subject->has_own_libc && flush) {
        flush(NULL);
    }
    return OUTCOME_DONE;
}

const struct driver compiled_driver = {.load = load, .call = call, .close = flush_output};
