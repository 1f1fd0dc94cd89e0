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
    if (spec->source_type) {
        return spec->source_type;
    }
    const bool cuda_atomic = spec->language == LANGUAGE_CUDA && operation_has(op, ROLE_CELL);
    return cuda_atomic && op->source == format_find("u64") ? "unsigned long long"
                                                           : op->source->c_type;
}

static const char *result_type(const struct spec *spec, const struct operation *op) {
    return spec->result_type ? spec->result_type : op->result->c_type;
}

static void print_signature(FILE *file, const struct operation *op) {
    static const char *const roles[] = {[ROLE_ELEMENT] = "ELEMENT",
                                        [ROLE_CALL] = "CALL",
                                        [ROLE_IN_OUT] = "IN_OUT",
                                        [ROLE_CELL] = "CELL"};
    fputs("#define EVERYFLOAT_EACH(DO)", file);
    for (int i = 0; i < op->operands; i++) {
        fprintf(file, " DO(%s, %d, %s, %s)", operand_name(op, i), i,
                op->fixed[i] ? op->fixed[i]->c_type : "everyfloat_x", roles[operand_role(op, i)]);
    }
    fputc('\n', file);
}

/* Our functions come before the user's headers, out of reach of their macros. Those headers are
 * included by <>, so that none is mistaken for a file of ours. */
static bool write_adapter(const struct spec *spec, const struct operation *op,
                          const struct scratch *scratch, struct message *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = text_stream(&text, &size);
    fprintf(file, "#include \"%s\"\n", spec->on_gpu ? "cuda_sweep.cuh" : "call.h");
    for (size_t i = 0; i < spec->includes.count; i++) {
        fprintf(file, "#line 1 \"--include\"\n#include <%s>\n", spec->includes.at[i]);
    }
    fprintf(file, "#line 1 \"--type\"\ntypedef %s everyfloat_x;\ntypedef %s everyfloat_out;\n",
            operand_type(spec, op), result_type(spec, op));
    print_signature(file, op);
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
    if (mkdirat(scratch->fd, "cuda", 0700) != 0) {
        return fail(error, "cannot write in '%s': %s", scratch->path, strerror(errno));
    }
    bool ok = true;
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

/* "`float a`, `uint16_t *x`": the operands, as the expression sees them. */
static struct message declarations(const struct spec *spec, const struct operation *op) {
    struct message text = {{0}};
    for (int i = 0; i < op->operands; i++) {
        const bool is_array = spec->array && operand_role(op, i) != ROLE_CALL;
        text_add(&text, "%s`%s %s%s`", i ? ", " : "",
                 op->fixed[i] ? op->fixed[i]->c_type : operand_type(spec, op), is_array ? "*" : "",
                 operand_name(op, i));
    }
    return text;
}

/* Adds what the expression is given, and what it has to do. */
static void describe_expression(const struct spec *spec, const struct operation *op,
                                struct message *hint) {
    const bool atomic = operation_has(op, ROLE_CELL);
    struct message given = declarations(spec, op);
    if (atomic) {
        text_set(&given, "the pointer `p` and `%s x`", operand_type(spec, op));
    }
    if (operation_has(op, ROLE_IN_OUT)) {
        text_add(hint, "from %s, update the last in place, for `size_t n` elements", given.text);
    } else if (spec->array) {
        text_add(hint, "fill `%s *out` from %s for `size_t n` elements", result_type(spec, op),
                 given.text);
    } else if (!atomic && !format_is_float(op->result)) {
        text_add(hint, "from %s, give an integer", given.text);
    } else {
        text_add(hint,
                 "from %s, give the %s as an object of %zu bytes or an integer that holds its bits",
                 given.text, op->result->name, op->result->size);
    }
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
    describe_expression(spec, op, error);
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
    if (log.status > 0 && operation_has(build->op, ROLE_CELL) && !process_interrupted()) {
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
    subject->array = spec->array;
    const bool fills_output = spec->array && !operation_has(&subject->op, ROLE_IN_OUT);
    subject->may_skip = fills_output || subject_may_misfit(&subject->op);
    subject->foreign = spec->on_gpu;
    subject->takes_ranges = spec->on_gpu && !subject->array;
    return true;
}
