/* Builds a user's expression into a shared object, in the supervisor. */
#include "subjects/compiled/compile_error.h"
#include "subjects/compiled/load.h"
#include "subjects/compiled/sources.h"
#include "subjects/compiled/stand_ins.h"
#include "subjects/fingerprint.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_signature(FILE *file, const struct spec *spec, const struct operation *op) {
    static const char *const roles[] = {
        [ROLE_ELEMENT] = "ELEMENT", [ROLE_CALL] = "CALL",         [ROLE_IN_OUT] = "IN_OUT",
        [ROLE_CELL] = "CELL",       [ROLE_CONSTANT] = "CONSTANT", [ROLE_SCALES] = "SCALES"};
    fputs("#define EVERYFLOAT_EACH(DO)", file);
    for (int i = 0; i < op->operands; i++) {
        fprintf(file, " DO(%s, %d, %s, %s)", operand_name(op, i), i,
                op->fixed[i] ? compile_fixed_type(spec, op, i) : "everyfloat_x",
                roles[operand_role(op, i)]);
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
    fputs("#include \"atomic.h\"\n", file); /* Before the user's macros can reach it. */
    for (size_t i = 0; i < spec->includes.count; i++) {
        fprintf(file, "#line 1 \"--include\"\n#include <%s>\n", spec->includes.at[i]);
    }
    fprintf(file, "#line 1 \"--type\"\ntypedef %s everyfloat_x;\ntypedef %s everyfloat_out;\n",
            compile_operand_type(spec, op), compile_result_type(spec, op));
    print_signature(file, spec, op);
    fclose(file);
    const bool written =
        scratch_write(scratch, compile_source_name(spec), text, "#include \"expression.h\"", error);
    free(text);
    return written;
}

/* The sources that depend on what the expression gives. */
static bool write_expression(const struct build *build, const struct scratch *scratch,
                             struct message *error) {
    const struct spec *spec = build->spec;
    struct strings text = {0};
    strings_add(&text, build->gives_doubles ? "(double)(%s\n)" : "%s", spec->text);
    const bool written =
        write_adapter(spec, build->op, scratch, error) &&
        scratch_write(scratch, "everyfloat-expression",
                      text_word("#line 1 \"%s\"\n", spec->option).text, text.at[0], error);
    strings_free(&text);
    return written;
}

/* Builds it for the first time, and finds the files that the user named. If it turns out to be a
 * reference that gives exact values, this fails quietly, and sets `gives_doubles`. */
static bool build_object(struct build *build, struct linkage *linkage, struct compiled *compiled,
                         struct message *error) {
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
    } else if (log.status > 0 && !build->gives_doubles &&
               strstr(log.errors, "it gives exact values")) {
        build->gives_doubles = true;
        error->text[0] = '\0';
    } else if (log.status > 0 && build->spec->has_branches && compile_uses_nvcc(build->spec) &&
               strstr(log.errors, "calling a __device__ function")) {
        compiled->is_device_only = true;
    } else if (log.status > 0 && !process_interrupted() && !process_was_stopped(log.status)) {
        compile_error(build, log.errors, error);
    }
    const bool built = log.status == 0;
    printed_free(&log);
    strings_free(&argv);
    return built;
}

/* CUDA has math functions of its own, so only those with one right answer can be emulated. */
static bool check_emulated_math(const struct linkage *linkage, struct message *error) {
    static const char *const exact[] = {
        "sqrt",      "fma",   "floor",  "ceil",      "trunc",     "round", "rint",
        "nearbyint", "lrint", "llrint", "lround",    "llround",   "fabs",  "copysign",
        "fmin",      "fmax",  "fdim",   "ldexp",     "scalbn",    "frexp", "modf",
        "ilogb",     "logb",  "fmod",   "remainder", "nextafter", "nan"};
    const char *name = NULL;
    json_t *library = NULL;
    json_object_foreach(linkage->imports, name, library) {
        bool is_known = !linkage_is_math(name);
        for (size_t i = 0; i < COUNT_OF(exact); i++) {
            is_known = is_known || !strcmp(name, exact[i]) ||
                       !strcmp(name, text_word("%sf", exact[i]).text);
        }
        if (!is_known) {
            return fail(error,
                        "CUDA's %s cannot be emulated\nhint: --device cuda runs it on a GPU, and "
                        "--device cpu checks the host's side",
                        name);
        }
    }
    return true;
}

/* Builds an atomic again, to announce its accesses. Without that, real threads still check it. */
static int open_watched(struct build *build, const struct scratch *scratch) {
    struct message unused;
    build->is_watched = true;
    unlinkat(scratch->fd, "subject.so", 0);
    return compile_again(build, compile_command, &unused)
               ? openat(scratch->fd, "subject.so", O_RDONLY | O_CLOEXEC)
               : 0;
}

bool compile_subject(const struct spec *spec, struct subject *subject, struct compiled *compiled,
                     struct message *error) {
    struct strings shown = {0};
    struct scratch scratch;
    bool built = scratch_make(&scratch, error);
    struct spec own = *spec;
    const bool is_cpu_atomic = operation_has(&subject->op, ROLE_CELL) && !spec->on_gpu;
    struct build build = {&own, &subject->op, scratch.path,
                          .is_watched = is_cpu_atomic && spec->emulated};
    built = built && compile_users_part(spec, &shown, error) &&
            sources_write(spec, &scratch, error) && write_expression(&build, &scratch, error) &&
            build_object(&build, &subject->linkage, compiled, error);
    if (build.gives_doubles) {
        subject->op.result = format_find("f64");
        own.result_type = NULL;
        built = write_expression(&build, &scratch, error) &&
                build_object(&build, &subject->linkage, compiled, error);
    }
    built = built && stand_ins_remove(&build, &subject->linkage, compiled, error);
    built = built && (!spec->emulated || check_emulated_math(&subject->linkage, error));
    if (built && spec->wants_digest) {
        built = fingerprint_build(&build, &shown, &subject->linkage, &subject->sources, error);
    }
    /* The open file outlives its folder, so nothing is left behind however the run ends. */
    subject->object_fd = built ? openat(scratch.fd, "subject.so", O_RDONLY | O_CLOEXEC) : -1;
    if (built && spec->has_branches) {
        compiled->object = fingerprint_file(text_word("/proc/self/fd/%d", subject->object_fd).text);
    }
    if (built && is_cpu_atomic) {
        subject->watched_fd = build.is_watched ? fcntl(subject->object_fd, F_DUPFD_CLOEXEC, 3)
                                               : open_watched(&build, &scratch);
    }
    subject->sealed = subject->linkage.sealed;
    scratch_remove(&scratch);
    compiled->compiler = compile_version(spec);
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
    subject->emulated = spec->emulated;
    subject->takes_ranges = spec->on_gpu && !subject->array;
    return true;
}
