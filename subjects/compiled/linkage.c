#include "subjects/compiled/linkage.h"

#include <dlfcn.h>
#include <elf.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>

static const char *const plain_tools[] = {"LD_PRELOAD=", "LC_ALL=C", NULL};

enum file_kind { FILE_OTHER, FILE_STATIC, FILE_SHARED };

static enum file_kind kind_of(const char *path) {
    Elf64_Ehdr header = {0};
    FILE *file = fopen(path, "re");
    if (!file) {
        return FILE_OTHER;
    }
    const bool read = fread(&header, sizeof header, 1, file) == 1;
    fclose(file);
    if (read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        return header.e_type == ET_DYN ? FILE_SHARED : FILE_STATIC;
    }
    const bool archive = !memcmp(&header, "!<arch>", 7) || !memcmp(&header, "!<thin>", 7);
    return archive ? FILE_STATIC : FILE_OTHER;
}

/* Skips what is neither an object nor a library, such as the system's libm.so, a linker script. */
static void add_file(struct linkage *linkage, const char *path) {
    if (kind_of(path) != FILE_OTHER && !strings_hold(&linkage->files, path)) {
        strings_add(&linkage->files, "%s", path);
    }
}

/* Whether a path could be the file for -lNAME or -l:FILE. */
static bool is_library_named(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    if (name[0] == ':') {
        return strcmp(file, name + 1) == 0;
    }
    return !strcmp(file, text_word("lib%s.so", name).text) ||
           !strcmp(file, text_word("lib%s.a", name).text);
}

void linkage_find_files(struct linkage *linkage, const struct strings *command, const char *trace) {
    struct strings traced = {0};
    strings_cut(&traced, trace, "\n");
    for (size_t i = 1; i + 1 < command->count; i++) {
        const char *word = command->at[i];
        if (strncmp(word, "-l", 2) == 0) {
            const char *name = word[2] ? word + 2 : command->at[i + 1]; /* -lNAME or -l NAME */
            for (size_t k = 0; k < traced.count; k++) {
                if (is_library_named(traced.at[k], name)) {
                    add_file(linkage, traced.at[k]);
                }
            }
        }
        /* Some linkers trace an archive only if they take a member from it. */
        if (strings_hold(&traced, word) || fnmatch("*.a", word, 0) == 0) {
            add_file(linkage, word);
        }
    }
    strings_free(&traced);
}

/* Runs a tool on a file, and appends the lines that it prints. */
static bool read_lines(const char *command, const char *path, struct strings *lines,
                       struct message *error) {
    struct strings argv = {0};
    strings_cut(&argv, command, " ");
    strings_add(&argv, "%s", path);
    struct printed printed = process_run(&argv, plain_tools, error);
    const int status = printed.status;
    if (status > 0) {
        text_set(error, "%s cannot read '%s': %s", argv.at[0], path, printed.errors);
    }
    strings_cut(lines, printed.output, "\n");
    printed_free(&printed);
    strings_free(&argv);
    return status == 0;
}

struct symbols {
    struct strings defined;
    struct strings needed;
};

/* Naming the target spares nm from loading its plug-ins, which only objects with LTO need. */
static const char object_symbols[] = "nm -P";
static const char linked_symbols[] = "nm -P --target=elf64-little";
static const char dynamic_symbols[] = "nm -PD --target=elf64-little";

static bool read_symbols(const char *path, const char *command, struct symbols *symbols,
                         struct message *error) {
    struct strings lines = {0};
    const bool read = read_lines(command, path, &lines, error);
    for (size_t i = 0; i < lines.count; i++) {
        char *name = lines.at[i];
        const char *gap = strchr(name, ' ');
        const char type = (char)(gap ? gap[1] : '?');
        name[strcspn(name, "@ ")] = '\0'; /* A version follows the @. */
        if (type == 'U') {
            strings_add(&symbols->needed, "%s", name);
        } else if (type && strchr("TtWiDBRV", type)) {
            strings_add(&symbols->defined, "%s", name);
        }
    }
    strings_free(&lines);
    return read;
}

static void symbols_free(struct symbols *symbols) {
    strings_free(&symbols->defined);
    strings_free(&symbols->needed);
}

/* Whether a system library has a symbol. A lookup in libm also finds the symbols of libc. */
static bool system_has(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) {
        return false;
    }
    const bool found = dlsym(handle, name) != NULL;
    dlclose(handle);
    return found;
}

bool linkage_is_math(const char *name) {
    return system_has(LIBM_SO, name) && !system_has(LIBC_SO, name);
}

static bool reads_only_its_arguments(const char *name) {
    static const char *const patterns[] = {"mem*",           "__mem*_chk",    "__stack_chk_fail",
                                           "_ZGV[a-e]*",     "GOMP_*",        "omp_*",
                                           "__tls_get_addr", "__assert_fail", "abort",
                                           "malloc",         "calloc",        "free"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], name, 0) == 0) {
            return true;
        }
    }
    return linkage_is_math(name);
}

/* Notes each function of the C library that a file of the user's defines too. */
static void note_supplied(struct linkage *linkage, const struct symbols *symbols) {
    for (size_t i = 0; i < symbols->defined.count; i++) {
        const char *name = symbols->defined.at[i];
        if (name[0] != '_' && system_has(LIBM_SO, name) &&
            !strings_hold(&linkage->supplied, name)) {
            strings_add(&linkage->supplied, "%s", name);
        }
    }
}

/* Credits a shared library with each import that it is the first to define. What the library calls
 * in turn may unseal the subject. */
static void note_shared_library(struct linkage *linkage, const struct symbols *symbols,
                                const char *library) {
    for (size_t i = 0; i < symbols->defined.count; i++) {
        const char *name = symbols->defined.at[i];
        const bool unclaimed =
            json_object_get(linkage->imports, name) && !*get_text(linkage->imports, name);
        if (unclaimed) {
            json_object_set_new(linkage->imports, name, json_string_nocheck(library));
        }
    }
    for (size_t i = 0; linkage->sealed && i < symbols->needed.count; i++) {
        linkage->sealed = reads_only_its_arguments(symbols->needed.at[i]);
    }
}

/* ldd prints "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)" for one that is needed by its path. */
static bool read_libraries(struct linkage *linkage, const char *object, struct message *error) {
    struct strings lines = {0};
    const bool read = read_lines("ldd", object, &lines, error);
    for (size_t i = 0; i < lines.count; i++) {
        char *name = lines.at[i] + strspn(lines.at[i], "\t ");
        char *address = strstr(name, " (0x");
        char *arrow = strstr(name, " => ");
        if (!address) {
            continue;
        }
        *address = '\0';
        if (arrow) {
            *arrow = '\0';
        }
        json_object_set_new_nocheck(linkage->libraries, name,
                                    json_string_nocheck(arrow ? arrow + strlen(" => ") : name));
    }
    strings_free(&lines);
    return read;
}

static bool add_file_symbols(struct linkage *linkage, const char *path, struct message *error) {
    const bool shared = kind_of(path) == FILE_SHARED;
    struct symbols symbols = {0};
    const bool read =
        read_symbols(path, shared ? dynamic_symbols : object_symbols, &symbols, error);
    note_supplied(linkage, &symbols);
    if (shared) {
        note_shared_library(linkage, &symbols, path);
    }
    symbols_free(&symbols);
    return read;
}

bool linkage_read(struct linkage *linkage, const char *object, struct message *error) {
    json_decref(linkage->imports);
    json_decref(linkage->libraries);
    linkage->imports = json_object();
    linkage->libraries = json_object();
    linkage->sealed = true;

    struct symbols own = {0};
    bool read = read_symbols(object, linked_symbols, &own, error);
    if (read && !own.defined.count) { /* It was linked with -s. */
        read = read_symbols(object, dynamic_symbols, &own, error);
    }
    for (size_t i = 0; i < own.needed.count; i++) {
        json_object_set_new(linkage->imports, own.needed.at[i], json_string(""));
    }
    note_supplied(linkage, &own);
    for (size_t i = 0; read && i < linkage->files.count; i++) {
        read = add_file_symbols(linkage, linkage->files.at[i], error);
    }
    bool only_system_code = !linkage->files.count;
    for (size_t i = 0; i < own.needed.count; i++) {
        const char *name = own.needed.at[i];
        if (!*get_text(linkage->imports, name) && !reads_only_its_arguments(name)) {
            linkage->sealed = false;
            only_system_code = false;
        }
    }
    symbols_free(&own);
    if (read && !only_system_code) {
        read = read_libraries(linkage, object, error);
    }
    return read;
}

const char *linkage_sanitizer(const struct linkage *linkage) {
    const char *name = NULL;
    json_t *path = NULL;
    json_object_foreach(linkage->libraries, name, path) {
        if (strstr(name, "libasan.") || strstr(name, "libclang_rt.asan")) {
            return text_of(path);
        }
    }
    return NULL;
}

void linkage_free(struct linkage *linkage) {
    strings_free(&linkage->files);
    strings_free(&linkage->supplied);
    json_decref(linkage->imports);
    json_decref(linkage->libraries);
    *linkage = (struct linkage){0};
}
