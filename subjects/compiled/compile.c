/* Builds a user's expression into a shared object, in the supervisor. */
#include "base/embedded.h"
#include "subjects/compiled/compile_command.h"
#include "subjects/compiled/load.h"
#include "subjects/compiled/scratch.h"
#include "subjects/compiled/stand_ins.h"
#include "subjects/fingerprint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
        {"a _Float16 is no bf16",
         "that type holds an f16; --type bf16=TYPE names the type that holds a bf16"},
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
    } else if (!atomic && !format_is_float(op->result)) {
        text_add(error, "from `%s %s`, give an integer", x, names[op->operands - 1]);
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

/* Builds it for the first time, and finds the files that the user named. */
static bool build_object(struct build *build, struct linkage *linkage, struct message *error) {
    struct strings argv = {0};
    struct printed log = compile_run(build, compile_command, &argv, error);
    const bool lacks_runtime =
        log.status > 0 && (strstr(log.errors, "__asan_") || strstr(log.errors, "__ubsan_"));
    if (lacks_runtime && compile_add_runtime(build)) {
        printed_free(&log);
        strings_free(&argv);
        log = compile_run(build, compile_command, &argv, error);
    }
    if (log.status > 0 && build->op->kind == OPERATION_ATOMIC_ADD && !process_interrupted()) {
        build->returns_void = true;
        strings_free(&argv);
        struct printed void_log = compile_run(build, compile_command, &argv, error);
        const bool is_void = void_log.status >= 0 && !strstr(void_log.errors, "it is not void");
        printed_free(is_void ? &log : &void_log);
        log = is_void ? void_log : log;
    }
    if (log.status == 0) {
        linkage_find_files(linkage, &argv, log.output);
    } else if (log.status > 0 && !process_interrupted() && !process_was_stopped(log.status)) {
        enum { LONGEST_LOG = 1 << 16 };
        fputs(text_cut(log.errors, MIN_OF(strlen(log.errors), LONGEST_LOG)), stderr);
        give_hint(build->spec, build->op, log.errors, error);
    }
    const bool built = log.status == 0;
    printed_free(&log);
    strings_free(&argv);
    return built;
}

bool compile_subject(const struct spec *spec, struct subject *subject, struct compiled *compiled,
                     struct message *error) {
    struct strings shown = {0};
    struct scratch scratch;
    bool built = scratch_make(&scratch, error);
    struct build build = {spec, &subject->op, .folder = scratch.path};
    built = built && compile_users_part(spec, &subject->op, &shown, error) &&
            write_sources(spec, &subject->op, &scratch, error) &&
            build_object(&build, &subject->linkage, error) &&
            stand_ins_remove(&build, &subject->linkage, compiled, error);
    if (built && spec->wants_digest) {
        built = fingerprint_build(&build, &shown, &subject->linkage, &subject->sources, error);
    }
    /* The open file outlives its folder, so nothing is left behind however the run ends. */
    subject->object_fd = built ? openat(scratch.fd, "subject.so", O_RDONLY | O_CLOEXEC) : -1;
    subject->sealed = subject->linkage.sealed;
    scratch_remove(&scratch);
    compiled->command = strings_quoted(&shown);
    strings_free(&shown);
    strings_free(&build.called);
    strings_free(&build.runtime);
    return built;
}

bool expression_subject(const struct spec *spec, struct subject *subject, struct message *error) {
    (void)error;
    subject->driver = &compiled_driver;
    subject->batch_size = spec->on_gpu ? EVERYFLOAT_DEVICE_BATCH : CACHE_BATCH;
    subject->array = spec->array || subject->op.kind == OPERATION_AXPY;
    subject->may_skip = spec->array || subject_may_misfit(&subject->op);
    subject->foreign = spec->on_gpu;
    subject->takes_ranges = spec->on_gpu && !subject->array;
    return true;
}
