/* Builds a user's expression into a shared object in the supervisor, and loads it in the worker. */
#include "base/embedded.h"
#include "subjects/adapter/atomic.h"
#include "subjects/compile_command.h"
#include "subjects/fingerprint.h"
#include "subjects/scratch.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* RTLD_DEEPBIND makes the subject use its own libraries before ours. ASan refuses it. */
#ifdef EVERYFLOAT_SANITIZED
enum { BINDING = 0 };
#else
enum { BINDING = RTLD_DEEPBIND };
#endif

static enum outcome load(struct subject *subject, struct message *error) {
    const struct word path = text_word("/proc/self/fd/%d", subject->object_fd);
    void *object = dlopen(path.text, RTLD_NOW | RTLD_LOCAL | BINDING);
    if (!object) {
        text_set(error, "cannot load the compiled expression: %s", dlerror());
        return OUTCOME_ERROR;
    }
    const struct everyfloat_atomic *(*atomic)(void) = NULL;
    *(void **)&atomic = dlsym(object, "everyfloat_subject_atomic");
    *(void **)&subject->run = dlsym(object, "everyfloat_subject_run");
    *(void **)&subject->probe = dlsym(object, "everyfloat_subject_device");
    subject->atomic = atomic ? atomic() : NULL;
    if (!subject->atomic && !subject->run) {
        text_set(error, "the compiled expression exports nothing; check the flags");
        return OUTCOME_ERROR;
    }
    return direct_driver.load(subject, error);
}

static const struct driver compiled_driver = {.load = load, .call = subject_call};

/* CUDA's atomics take unsigned long long, which is not the type that <stdint.h> names. */
static const char *operand_type(const struct spec *spec, const struct operation *op) {
    const bool cuda_atomic = spec->language == LANGUAGE_CUDA && op->kind == OPERATION_ATOMIC_ADD;
    return spec->source_type                                 ? spec->source_type
           : cuda_atomic && op->source == format_find("u64") ? "unsigned long long"
                                                             : op->source->c_type;
}

static const char *result_type(const struct spec *spec, const struct operation *op) {
    return spec->result_type ? spec->result_type : op->result->c_type;
}

/* The user's headers come first, and by <>, so that none is mistaken for a file of ours. */
static bool write_adapter(const struct spec *spec, const struct operation *op,
                          const struct scratch *scratch, struct message *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = text_stream(&text, &size);
    fputs("#include <stddef.h>\n#include <stdint.h>\n", file);
    for (size_t i = 0; i < spec->includes.count; i++) {
        fprintf(file, "#line 1 \"--include\"\n#include <%s>\n", spec->includes.at[i]);
    }
    fprintf(file, "#line 1 \"--type\"\ntypedef %s everyfloat_x;\ntypedef %s everyfloat_out;\n",
            operand_type(spec, op), result_type(spec, op));
    fclose(file);
    const bool written = scratch_write(scratch, compile_source_name(spec, op), text,
                                       "#include \"expression.h\"", error);
    free(text);
    return written;
}

static bool write_sources(const struct spec *spec, const struct operation *op,
                          const struct scratch *scratch, struct message *error) {
    /* On the host these stand for the CUDA Toolkit's headers; emulation.hpp has what they hold. */
    static const char *const stand_ins[] = {
        "cuda.h",      "cuda_runtime.h",     "cuda_runtime_api.h",        "cuda_fp16.h",
        "cuda_bf16.h", "device_functions.h", "device_launch_parameters.h"};
    bool ok = mkdirat(scratch->fd, "cuda", 0700) == 0 ||
              fail(error, "cannot write in '%s': %s", scratch->path, strerror(errno));
    for (size_t i = 0; ok && i < COUNT_OF(stand_ins); i++) {
        ok = scratch_write(scratch, text_word("cuda/%s", stand_ins[i]).text, "", "", error);
    }
    for (const struct embedded_file *file = embedded_adapters; ok && file->name; file++) {
        ok = scratch_write(scratch, file->name, "", file->text, error);
    }
    return ok && write_adapter(spec, op, scratch, error) &&
           scratch_write(scratch, "everyfloat-expression", "#line 1 \"--expr\"\n", spec->text,
                         error);
}

/* Runs the compiler once. If it ran and failed, `*log` is what it said, to be freed. */
static bool run_compiler(const struct spec *spec, const struct operation *op,
                         const struct scratch *scratch, bool returns_void, char **log,
                         struct message *error) {
    struct strings argv = {0};
    struct strings variable = {0};
    strings_add(&variable, "TMPDIR=%s", scratch->path);
    const int fd = openat(scratch->fd, "log", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const pid_t pid = compile_command(spec, op, scratch->path, returns_void, &argv, error)
                          ? process_start(&argv, (int[]){-1, fd, fd, -1}, variable.at[0], error)
                          : -1;
    int status = -1;
    while (pid > 0 && !process_poll(pid, &status)) {
        if (process_interrupted()) {
            kill(pid, SIGTERM);
        }
    }
    if (pid > 0 && status != 0) {
        enum { LONGEST_LOG = 1 << 16 };
        *log = allocate(LONGEST_LOG + 1, 1);
        if (pread(fd, *log, LONGEST_LOG, 0) <= 0) {
            snprintf(*log, LONGEST_LOG, "%s %s\n", argv.at[0], process_ending(status).text);
        }
    }
    close(fd);
    strings_free(&variable);
    strings_free(&argv);
    return status == 0;
}

static void give_hint(const struct spec *spec, const struct operation *op, const char *log,
                      struct message *error) {
    static const struct {
        const char *symptom;
        const char *hint;
    } hints[] = {
        {"--type has the wrong size", "a --type must have the size of its format"},
        {"No such file", "name a header's folder with --cflags -IFOLDER; C++ needs --lang c++"},
        {"file not found", "name a header's folder with --cflags -IFOLDER; C++ needs --lang c++"},
        {"implicit declaration", "name the header that declares it with --include"},
        {"undefined reference", "name the source, object or library that defines it with --link"},
        {"recompile with -fPIC", "an object or archive for --link must be built with -fPIC"},
        {"__device__ function", "device code runs only with --device cuda"},
    };
    text_set(error, "the expression does not compile\nhint: ");
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strstr(log, hints[i].symptom)) {
            text_add(error, "%s", hints[i].hint);
            return;
        }
    }
    if (!strstr(log, "--expr") && !strstr(log, "everyfloat: ")) {
        text_add(error, "%s",
                 compile_emulates(spec, op) ? "this is the host's compiler, with a part of CUDA "
                                              "emulated; --device cuda uses nvcc"
                                            : "the fault is in a header or the flags; it is built "
                                              "as a shared object, and C++ needs --lang c++");
        return;
    }
    const char *x = operand_type(spec, op);
    const char *const names[] = {"x", "x, y", "x, y, z"};
    const char *const arrays[] = {"*x", "*x, *y", "*x, *y, *z"};
    const bool atomic = op->kind == OPERATION_ATOMIC_ADD;
    if (op->kind == OPERATION_AXPY) {
        text_add(error, "add `float a` times `%s *x` to `float *y`, for `size_t n` elements", x);
    } else if (spec->array) {
        text_add(error, "fill `%s *out` from `%s %s` for `size_t n` elements",
                 result_type(spec, op), x, arrays[op->operands - 1]);
    } else {
        text_add(error,
                 "from %s`%s %s`, give the %s as an object of %zu bytes or an integer that holds "
                 "its bits",
                 atomic ? "the pointer `p` and " : "", x, names[atomic ? 0 : op->operands - 1],
                 op->result->name, op->result->size);
    }
    text_add(error, ". --type %s=TYPE changes a type%s", op->source->name,
             spec->language == LANGUAGE_C ? ", and C++ needs --lang c++" : "");
}

static bool build_object(const struct spec *spec, const struct operation *op,
                         const struct scratch *scratch, struct message *error) {
    char *log = NULL;
    char *void_log = NULL;
    const bool built = run_compiler(spec, op, scratch, false, &log, error) ||
                       (log && op->kind == OPERATION_ATOMIC_ADD && !process_interrupted() &&
                        run_compiler(spec, op, scratch, true, &void_log, error));
    if (!built && log && !process_interrupted()) {
        const char *apt = void_log && !strstr(void_log, "it is not void") ? void_log : log;
        fputs(apt, stderr);
        give_hint(spec, op, apt, error);
    }
    free(log);
    free(void_log);
    return built;
}

bool compile_subject(const struct spec *spec, struct subject *subject, char **build,
                     struct message *error) {
    subject->driver = &compiled_driver;
    subject->batch = spec->on_gpu ? EVERYFLOAT_DEVICE_BATCH : CACHE_BATCH;
    subject->array = spec->array || subject->op.kind == OPERATION_AXPY;
    subject->may_skip = spec->array;
    subject->foreign = spec->on_gpu;
    subject->takes_ranges = spec->on_gpu && !subject->array;

    struct strings shown = {0};
    struct scratch scratch;
    const bool built = scratch_make(&scratch, error) &&
                       compile_users_part(spec, &subject->op, &shown, error) &&
                       write_sources(spec, &subject->op, &scratch, error) &&
                       build_object(spec, &subject->op, &scratch, error);
    /* The open file outlives its folder, so nothing is left behind however the run ends. */
    subject->object_fd = built ? openat(scratch.fd, "subject.so", O_RDONLY | O_CLOEXEC) : -1;
    if (built && spec->language == LANGUAGE_CUDA && !compile_emulates(spec, &subject->op)) {
        subject->sources = fingerprint_sources(scratch.path, &shown);
    }
    scratch_remove(&scratch);
    *build = strings_quoted(&shown);
    strings_free(&shown);
    return built && (subject->object_fd >= 0 || fail(error, "the compiler wrote no shared object"));
}
