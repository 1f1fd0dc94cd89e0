#include "subjects/compiled/compile_command.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static const struct toolchain *toolchain(const struct spec *spec) {
    return &toolchains[spec->emulated ? LANGUAGE_CXX : spec->language];
}

bool compile_uses_nvcc(const struct spec *spec) {
    return toolchain(spec) == &toolchains[LANGUAGE_CUDA];
}

const char *compile_source_name(const struct spec *spec) {
    return toolchain(spec)->source;
}

const char *compile_variable(const struct spec *spec) {
    return toolchain(spec)->variable;
}

/* CUDA's atomics take unsigned long long, which is not the type that <stdint.h> names. */
const char *compile_operand_type(const struct spec *spec, const struct operation *op) {
    if (spec->source_type) {
        return spec->source_type;
    }
    if (op->is_pair) {
        return "uint32_t";
    }
    const bool cuda_atomic = spec->language == LANGUAGE_CUDA && operation_has(op, ROLE_CELL);
    return cuda_atomic && op->source == format_find("u64") ? "unsigned long long"
                                                           : op->source->c_type;
}

const char *compile_fixed_type(const struct spec *spec, const struct operation *op, int i) {
    const bool is_named = operand_role(op, i) == ROLE_SCALES && spec->scales_type;
    return is_named ? spec->scales_type : op->fixed[i]->c_type;
}

const char *compile_result_type(const struct spec *spec, const struct operation *op) {
    if (operation_has(op, ROLE_CELL)) {
        return compile_operand_type(spec, op);
    }
    return spec->result_type ? spec->result_type : op->result->c_type;
}

static void add_pair(struct strings *argv, const char *option, const char *value) {
    strings_add(argv, "%s", option);
    strings_add(argv, "%s", value);
}

static bool add_compiler(const struct spec *spec, struct strings *argv, struct message *error) {
    const struct toolchain *tools = toolchain(spec);
    return strings_split_command(argv, process_variable(tools->variable, tools->compiler), error) &&
           strings_split(argv, "-O2", error);
}

bool compile_users_part(const struct spec *spec, struct strings *argv, struct message *error) {
    const bool added = add_compiler(spec, argv, error);
    strings_add_all(argv, &spec->links);
    strings_add_all(argv, &spec->cflags);
    return added;
}

static void add_source(const struct build *build, const char *path, struct strings *argv) {
    const char *ending = strrchr(path, '.');
    if (build->spec->emulated && ending && !strcmp(ending, ".cu")) {
        add_pair(argv, "-x", "c++");
        strings_add(argv, "%s", path);
        add_pair(argv, "-x", "none");
    } else {
        strings_add(argv, "%s", path);
    }
}

/* nvcc splits an option's value at spaces, unless it is in quotes. */
static void add_search_folder(const struct build *build, const char *folder, struct strings *argv) {
    strings_cut(argv, "-Xlinker -rpath -Xlinker", " ");
    strings_add(argv, compile_uses_nvcc(build->spec) ? "\"%s\"" : "%s", folder);
}

/* A shared library is found again at run time in the folder where it was linked. */
static bool add_link(const struct build *build, const char *file, struct strings *argv,
                     struct message *error) {
    if (file[0] == '-') {
        strings_add(argv, "%s", file);
        return true;
    }
    const char *slash = strrchr(file, '/');
    char *parent = slash ? strndup(file, (size_t)(slash - file) + 1) : strdup(".");
    char *folder = parent ? realpath(parent, NULL) : NULL;
    const bool found = folder && access(file, F_OK) == 0;
    if (found) {
        struct strings path = {0};
        strings_add(&path, "%s/%s", folder, slash ? slash + 1 : file);
        add_source(build, path.at[0], argv);
        strings_free(&path);
        add_search_folder(build, folder, argv);
    } else {
        text_set(error, "cannot link '%s': %s", file, strerror(errno));
    }
    free(parent);
    free(folder);
    return found;
}

/* The libraries in LD_PRELOAD come before all others, as they would in the user's program. */
static bool add_preloaded(const struct build *build, struct strings *argv, struct message *error) {
    struct strings names = {0};
    bool added = true;
    strings_cut(&names, process_variable("LD_PRELOAD", ""), ": ");
    for (size_t i = 0; added && i < names.count; i++) {
        void *library = dlopen(names.at[i], RTLD_LAZY | RTLD_NOLOAD);
        struct link_map *loaded = NULL;
        if (!library || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0 ||
            dlsym(library, "__asan_init")) {
            continue;
        }
        strings_cut(argv, "-Xlinker --push-state -Xlinker --no-as-needed", " ");
        added = add_link(build, loaded->l_name, argv, error);
        add_pair(argv, "-Xlinker", "--pop-state");
    }
    strings_free(&names);
    return added;
}

static void add_definitions(const struct build *build, struct strings *argv) {
    const struct spec *spec = build->spec;
    const struct operation *op = build->op;
    if (spec->is_reference && !build->gives_doubles) {
        strings_add(argv, "-DEVERYFLOAT_FLOAT_IS_EXACT=%d",
                    strcmp(op->result->c_type, "float") != 0);
    }
    if (operation_has(op, ROLE_CELL)) {
        strings_add(argv, "-DEVERYFLOAT_ATOMIC");
    } else {
        strings_add(argv, "-DEVERYFLOAT_%s", spec->array ? "ARRAY" : "SCALAR");
    }
    if (!operation_has(op, ROLE_IN_OUT)) {
        strings_add(argv, "-DEVERYFLOAT_HAS_OUT");
    }
    strings_add(argv, "-DEVERYFLOAT_OPERANDS=%d", op->operands);
    strings_add(argv, "-DEVERYFLOAT_VARYING=%d",
                op->random_bits ? op->operands : operation_varying(op));
    strings_add(argv, "-DEVERYFLOAT_SUMS=%d", op->kind == OPERATION_SUM);
    strings_add(argv, "-DEVERYFLOAT_BLOCK=%zu", op->block_size);
    strings_add(argv, "-DEVERYFLOAT_X_BITS=uint%zu_t", 8 * operation_cell_size(op));
    strings_add(argv, "-DEVERYFLOAT_OUT_BITS=uint%zu_t", 8 * op->result->size << op->is_pair);
    if (!format_is_float(op->result)) {
        strings_add(argv, "-DEVERYFLOAT_SIGNED=%d", op->result->is_signed);
        strings_add(argv, "-DEVERYFLOAT_WIDTH=%d",
                    op->result == &format_bool ? 8 : op->result->width);
    } else if (op->result == format_find("bf16") && !spec->result_type) {
        strings_add(argv, "-DEVERYFLOAT_NOT_F16");
    }
    strings_add(argv, "-DEVERYFLOAT_MAY_MISFIT=%d", subject_may_misfit(op));
    strings_add(argv, "-DEVERYFLOAT_VOID=%d", build->returns_void);
    if (spec->emulated) {
        strings_add(argv, "-D__CUDA_ARCH__=%d", compile_arch(spec));
        strings_add(argv, "-fno-strict-aliasing"); /* CUDA code puns freely. */
        strings_add(argv, "-ffp-contract=off");
    } else if (spec->on_gpu) {
        strings_add(argv, "-DEVERYFLOAT_CUDA");
        strings_add(argv, "-arch=%s",
                    spec->arch ? text_word("sm_%d", spec->arch / 10).text : "native");
    }
}

static bool matches_any(const char *word, const char *const patterns[]) {
    for (; *patterns; patterns++) {
        if (fnmatch(*patterns, word, 0) == 0) {
            return true;
        }
    }
    return false;
}

/* Adds the user's flags, less those that only nvcc takes if this is not for nvcc. Flags that change
 * device arithmetic are left out only for the preprocessor: an emulation cannot follow them, so
 * its build must fail. */
static void add_cflags(const struct spec *spec, bool only_preprocesses, struct strings *argv) {
    static const char *const harmless[] = {"-forward-unknown-*",
                                           "--generate-code*",
                                           "-gencode*",
                                           "-arch*",
                                           "--gpu-architecture*",
                                           "-Xcompiler*",
                                           "-Xptxas*",
                                           "--expt-*",
                                           "--extended-lambda",
                                           "-lineinfo",
                                           "-rdc*",
                                           "-ccbin*",
                                           NULL};
    static const char *const take_a_word[] = {
        "--generate-code", "-gencode", "-arch",  "--gpu-architecture",
        "-Xcompiler",      "-Xptxas",  "-ccbin", NULL};
    static const char *const arithmetic[] = {"-*use_fast_math", "-ftz=*",     "--ftz=*", "-*fmad=*",
                                             "-prec-*=*",       "--prec-*=*", NULL};
    for (size_t i = 0; i < spec->cflags.count; i++) {
        const char *flag = spec->cflags.at[i];
        if (spec->emulated && matches_any(flag, harmless)) {
            i += matches_any(flag, take_a_word);
        } else if (!only_preprocesses || !matches_any(flag, arithmetic)) {
            strings_add(argv, "%s", flag);
        }
    }
}

/* The start of both commands, up to the adapter's source. */
static bool add_adapter(const struct build *build, struct strings *argv, struct message *error) {
    const struct spec *spec = build->spec;
    if (!add_compiler(spec, argv, error)) {
        return false;
    }
    add_definitions(build, argv);
    if (spec->emulated) {
        strings_add(argv, "-I%s/cuda", build->folder);
        strings_add(argv, "-include");
        strings_add(argv, "%s/emulation.hpp", build->folder);
    }
    const bool nvcc = compile_uses_nvcc(spec);
    if (nvcc) {
        strings_add(argv, "--keep"); /* Its digest is of the files that it keeps. */
        add_pair(argv, "--keep-dir", build->folder);
    }
    for (size_t i = 0; i < build->called.count; i++) {
        strings_add(argv, "%s-fno-builtin-%s", nvcc ? "-Xcompiler=" : "", build->called.at[i]);
    }
    if (build->called.count && !nvcc) {
        strings_add(argv, "-include");
        strings_add(argv, "%s/called.h", build->folder);
    }
    strings_add(argv, "-I.");
    strings_add(argv, "%s/%s", build->folder, compile_source_name(spec));
    return true;
}

bool compile_command(const struct build *build, struct strings *argv, struct message *error) {
    const struct spec *spec = build->spec;
    if (!add_adapter(build, argv, error) || !add_preloaded(build, argv, error)) {
        return false;
    }
    for (size_t i = 0; i < spec->links.count; i++) {
        if (!add_link(build, spec->links.at[i], argv, error)) {
            return false;
        }
    }
    add_cflags(spec, false, argv);
    strings_add_all(argv, &build->runtime);
    if (build->is_watched) {
        /* The driver does not see this sanitizer's flag, so it does not link its runtime. The
         * program has the functions that the code will call. */
        strings_cut(argv, "-Xpreprocessor -fsanitize=thread -fno-lto -Xlinker --wrap=memcpy", " ");
    } else {
        strings_cut(argv, "-Xlinker --no-undefined", " ");
    }
    /* Flags that swap a function for its vector form would otherwise check that form against
     * itself. */
    if (spec->is_reference && !spec->array && !compile_uses_nvcc(spec)) {
        strings_cut(argv, "-O2 -fno-fast-math -fno-tree-vectorize", " ");
    }
    for (size_t i = 0, n = argv->count; i < n; i++) { /* So that -lNAME is found at run time too. */
        if (!strncmp(argv->at[i], "-L", 2) && (argv->at[i][2] || i + 1 < n)) {
            add_search_folder(build, argv->at[i][2] ? argv->at[i] + 2 : argv->at[i + 1], argv);
        }
    }
    strings_add(argv, "-o");
    strings_add(argv, "%s/subject.so", build->folder);
    strings_cut(argv, toolchain(spec)->flags, " ");
    /* Its references bind to its own definitions. */
    strings_cut(argv,
                "-shared -lm -Xlinker -Bsymbolic "
                "-Xlinker --disable-new-dtags -Xlinker --trace",
                " ");
    return true;
}

bool compile_preprocess_command(const struct build *build, struct strings *argv,
                                struct message *error) {
    const struct spec *spec = build->spec;
    if (!add_compiler(spec, argv, error)) {
        return false;
    }
    strings_cut(argv, "-E -P -I. -include", " ");
    strings_add(argv, "%s/emulation_macros.h", build->folder);
    strings_add(argv, "-I%s/cuda", build->folder);
    if (spec->arch) {
        strings_add(argv, "-D__CUDA_ARCH__=%d", spec->arch);
    }
    strings_add(argv, "%s/users.cpp", build->folder);
    for (size_t i = 0; i < spec->links.count; i++) {
        if (fnmatch("*.cu", spec->links.at[i], 0) == 0) {
            add_source(build, spec->links.at[i], argv);
        }
    }
    add_cflags(spec, true, argv);
    return true;
}

bool compile_digest_command(const struct build *build, struct strings *argv,
                            struct message *error) {
    /* clang-format off */
    static const char *const left_out[] = {
        "-l?*", "*.so", "*.so.*", "*.a", "*.o", "-Wl,*", "-s", "-pthread", "-shared-libsan",
        "-*coverage*", "-fprofile-arcs", "-fprofile-*generate*", "-*sanitize*", NULL};
    /* clang-format on */
    const struct spec *spec = build->spec;
    if (!add_adapter(build, argv, error)) {
        return false;
    }
    for (size_t i = 0; i < spec->links.count; i++) {
        if (!matches_any(spec->links.at[i], left_out)) {
            add_source(build, spec->links.at[i], argv);
        }
    }
    for (size_t i = 0; i < spec->cflags.count; i++) {
        const char *flag = spec->cflags.at[i];
        if (!strcmp(flag, "-Xlinker") || !strcmp(flag, "-l")) {
            i++; /* The next word goes with it. */
        } else if (!matches_any(flag, left_out)) {
            strings_add(argv, "%s", flag);
        }
    }
    strings_add(argv, "-o");
    strings_add(argv, "%s/digest.o", build->folder);
    strings_cut(argv, toolchain(spec)->flags, " ");
    strings_cut(argv, "-r -nostdlib -g0 -fno-lto -w -U__FILE__ -D__FILE__=\"\" -Xlinker -x", " ");
    return true;
}

/* C++'s std::floor and the like name the builtin itself, which -fno-builtin leaves alone. So while
 * <cmath> is read, each such name stands for a call. */
static void write_called(const struct build *build) {
    struct strings path = {0};
    strings_add(&path, "%s/called.h", build->folder);
    FILE *file = fopen(path.at[0], "we");
    strings_free(&path);
    if (!file) {
        return; /* The compiler will say that it is missing. */
    }
    fputs("#ifdef __cplusplus\n#pragma GCC system_header\n", file);
    for (size_t i = 0; i < build->called.count; i++) {
        if (linkage_is_math(build->called.at[i])) {
            const char *name = build->called.at[i];
            fprintf(file,
                    "#define __builtin_%s(...) (__builtin_is_constant_evaluated() ? "
                    "__builtin_%s(__VA_ARGS__) : ::%s(__VA_ARGS__))\n",
                    name, name, name);
        }
    }
    fputs("#include <cmath>\n", file);
    for (size_t i = 0; i < build->called.count; i++) {
        fprintf(file, "#undef __builtin_%s\n", build->called.at[i]);
    }
    fputs("#endif\n", file);
    fclose(file);
}

struct printed compile_run(const struct build *build, compile_writer *write, struct strings *argv,
                           struct message *error) {
    write_called(build);
    if (!write(build, argv, error)) {
        return (struct printed){.status = -1};
    }
    struct strings folder = {0};
    strings_add(&folder, "TMPDIR=%s", build->folder);
    const struct printed log =
        process_run(argv, (const char *const[]){folder.at[0], "LD_PRELOAD=", NULL}, error);
    strings_free(&folder);
    if (log.status > 0) {
        text_set(error, "%s %s\n%s", argv->at[0], process_ending(log.status).text, log.errors);
    }
    return log;
}

bool compile_again(const struct build *build, compile_writer *write, struct message *error) {
    struct strings argv = {0};
    struct printed log = compile_run(build, write, &argv, error);
    const bool built = log.status == 0;
    printed_free(&log);
    strings_free(&argv);
    return built;
}

bool compile_add_runtime(struct build *build) {
    struct strings argv = {0};
    struct message unused;
    add_compiler(build->spec, &argv, &unused);
    strings_add(&argv, "-print-runtime-dir");
    struct printed folder = process_run(&argv, (const char *const[]){"LD_PRELOAD=", NULL}, &unused);
    const bool known = folder.status == 0;
    if (known) {
        strings_add(&build->runtime, "-shared-libsan");
        strings_add(&build->runtime, "-L%.*s", (int)strcspn(folder.output, "\n"), folder.output);
    }
    printed_free(&folder);
    strings_free(&argv);
    return known;
}

struct word compile_version(const struct spec *spec) {
    struct strings argv = {0};
    struct message unused;
    add_compiler(spec, &argv, &unused);
    strings_add(&argv, "--version");
    struct printed said = process_run(&argv, (const char *const[]){"LD_PRELOAD=", NULL}, &unused);
    const char *release = strstr(said.output, "Cuda compilation tools");
    const char *line = release ? release : said.output;
    const struct word version =
        text_word("%.*s", said.status == 0 ? (int)strcspn(line, "\n") : 0, line);
    printed_free(&said);
    strings_free(&argv);
    return version;
}
