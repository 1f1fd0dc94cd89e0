#include "subjects/compile_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct toolchain {
    const char *variable;
    const char *compiler;
    const char *source;
    const char *flags; /* After the user's, so that these hold. */
} toolchains[] = {
    [LANGUAGE_C] = {"CC", "cc", "adapter.c",
                    "-fPIC -fvisibility=hidden -frandom-seed=1 -Wno-error "
                    "-Werror=implicit-function-declaration "
                    "-Werror=incompatible-pointer-types -Werror=int-conversion"},
    [LANGUAGE_CXX] = {"CXX", "c++", "adapter.cpp",
                      "-fPIC -fvisibility=hidden -frandom-seed=1 -Wno-error"},
    [LANGUAGE_CUDA] = {"CUDACXX", "nvcc", "adapter.cu", "-Xcompiler -fPIC,-fvisibility=hidden"},
};

bool compile_emulates(const struct spec *spec, const struct operation *op) {
    return spec->language == LANGUAGE_CUDA && !spec->on_gpu && op->kind == OPERATION_ATOMIC_ADD;
}

static const struct toolchain *toolchain(const struct spec *spec, const struct operation *op) {
    return &toolchains[compile_emulates(spec, op) ? LANGUAGE_CXX : spec->language];
}

const char *compile_source_name(const struct spec *spec, const struct operation *op) {
    return toolchain(spec, op)->source;
}

const char *compile_variable(const struct spec *spec, const struct operation *op) {
    return toolchain(spec, op)->variable;
}

static void add_pair(struct strings *argv, const char *option, const char *value) {
    strings_add(argv, "%s", option);
    strings_add(argv, "%s", value);
}

static bool add_compiler(const struct spec *spec, const struct operation *op, struct strings *argv,
                         struct message *error) {
    const struct toolchain *tools = toolchain(spec, op);
    return strings_split(argv, process_variable(tools->variable, tools->compiler), error) &&
           strings_split(argv, "-O2", error);
}

static void add_all(struct strings *argv, const struct strings *words) {
    for (size_t i = 0; i < words->count; i++) {
        strings_add(argv, "%s", words->at[i]);
    }
}

bool compile_users_part(const struct spec *spec, const struct operation *op, struct strings *argv,
                        struct message *error) {
    const bool added = add_compiler(spec, op, argv, error);
    add_all(argv, &spec->links);
    add_all(argv, &spec->cflags);
    return added;
}

/* A shared library is found again at run time in the folder where it was linked. */
static bool add_link(struct strings *argv, const char *file, bool emulated, struct message *error) {
    if (file[0] == '-') {
        strings_add(argv, "%s", file);
        return true;
    }
    const char *slash = strrchr(file, '/');
    char *parent = slash ? strndup(file, (size_t)(slash - file) + 1) : strdup(".");
    char *folder = parent ? realpath(parent, NULL) : NULL;
    char *target = realpath(file, NULL);
    const bool found = folder && target;
    if (found) {
        const char *name = slash ? slash + 1 : file;
        const bool cuda = emulated && strrchr(name, '.') && !strcmp(strrchr(name, '.'), ".cu");
        strings_split(argv, cuda ? "-x c++" : "", error);
        strings_add(argv, "%s/%s", folder, name);
        strings_split(argv, cuda ? "-x none" : "", error);
        add_pair(argv, "-Xlinker", "-rpath");
        add_pair(argv, "-Xlinker", folder);
    } else {
        text_set(error, "cannot link '%s': %s", file, strerror(errno));
    }
    free(parent);
    free(folder);
    free(target);
    return found;
}

static void add_definitions(const struct spec *spec, const struct operation *op, bool returns_void,
                            struct strings *argv) {
    const bool atomic = op->kind == OPERATION_ATOMIC_ADD;
    strings_add(argv, "-DEVERYFLOAT_%s",
                atomic                       ? "ATOMIC"
                : op->kind == OPERATION_AXPY ? "AXPY"
                : spec->array                ? "ARRAY"
                                             : "SCALAR");
    strings_add(argv, "-DEVERYFLOAT_OPERANDS=%d", op->operands);
    strings_add(argv, "-DEVERYFLOAT_X_BITS=uint%zu_t", 8 * op->source->size);
    strings_add(argv, "-DEVERYFLOAT_OUT_BITS=uint%zu_t", 8 * op->result->size);
    strings_add(argv, "-DEVERYFLOAT_VOID=%d", returns_void);
    if (compile_emulates(spec, op)) {
        strings_add(argv, "-D__CUDA_ARCH__=%d", spec->arch ? spec->arch : 900);
        strings_add(argv, "-fno-strict-aliasing"); /* CUDA code puns freely. */
    } else if (spec->on_gpu) {
        strings_add(argv, "-DEVERYFLOAT_CUDA");
        strings_add(argv, "-arch=%s",
                    spec->arch ? text_word("sm_%d", spec->arch / 10).text : "native");
    }
}

bool compile_command(const struct spec *spec, const struct operation *op, const char *folder,
                     bool returns_void, struct strings *argv, struct message *error) {
    const bool emulated = compile_emulates(spec, op);
    if (!add_compiler(spec, op, argv, error)) {
        return false;
    }
    add_definitions(spec, op, returns_void, argv);
    if (emulated) {
        strings_add(argv, "-I%s/cuda", folder);
        strings_add(argv, "-include");
        strings_add(argv, "%s/emulation.hpp", folder);
    }
    /* The object must not depend on the folder's name, so that the same code has the same digest.
     */
    if (toolchain(spec, op) != &toolchains[LANGUAGE_CUDA]) {
        strings_add(argv, "-ffile-prefix-map=%s=.", folder);
    } else {
        strings_add(argv, "--keep"); /* nvcc's does, so its digest is of the files that it keeps. */
        add_pair(argv, "--keep-dir", folder);
    }
    strings_add(argv, "-I.");
    strings_add(argv, "%s/%s", folder, compile_source_name(spec, op));
    for (size_t i = 0; i < spec->links.count; i++) {
        if (!add_link(argv, spec->links.at[i], emulated, error)) {
            return false;
        }
    }
    add_all(argv, &spec->cflags);
    for (size_t i = 0, n = argv->count; i < n; i++) { /* So that -lNAME is found at run time too. */
        if (!strncmp(argv->at[i], "-L", 2) && (argv->at[i][2] || i + 1 < n)) {
            add_pair(argv, "-Xlinker", "-rpath");
            add_pair(argv, "-Xlinker", argv->at[i][2] ? argv->at[i] + 2 : argv->at[i + 1]);
        }
    }
    strings_add(argv, "-o");
    strings_add(argv, "%s/subject.so", folder);
    /* Its references bind to its own definitions, and one that has none is a build error. */
    return strings_split(argv, toolchain(spec, op)->flags, error) &&
           strings_split(argv,
                         "-shared -lm -Xlinker -Bsymbolic -Xlinker --no-undefined "
                         "-Xlinker --disable-new-dtags",
                         error);
}
