/* The compiler's argument vector for an expression. */
#ifndef SUBJECTS_COMPILED_COMPILE_COMMAND_H
#define SUBJECTS_COMPILED_COMPILE_COMMAND_H

#include "subjects/spec.h"

enum { USUAL_ARCH = 900 };

/* The __CUDA_ARCH__ of emulated code. */
static inline int compile_arch(const struct spec *spec) {
    return spec->arch ? spec->arch : USUAL_ARCH;
}

/* The file in the temporary folder that is to hold the adapter. */
const char *compile_source_name(const struct spec *spec);

/* The variable that names the compiler: CC, CXX or CUDACXX. */
const char *compile_variable(const struct spec *spec);

/* The C types in which the expression takes x, takes an operand of another format, and gives a
 * result. */
const char *compile_operand_type(const struct spec *spec, const struct operation *op);
const char *compile_fixed_type(const struct spec *spec, const struct operation *op, int i);
const char *compile_result_type(const struct spec *spec, const struct operation *op);

/* The user's part of the command: their compiler, flags and files. */
bool compile_users_part(const struct spec *spec, struct strings *argv, struct message *error);

/* One run of the compiler, in a temporary folder. */
struct build {
    const struct spec *spec;
    const struct operation *op;
    const char *folder;
    bool returns_void;
    bool is_watched;        /* Its code announces each access to memory: see gpu_stress/watch.h. */
    bool gives_doubles;     /* It is a reference, and its value is cast to a double. */
    struct strings runtime; /* Flags that link Clang's sanitizer runtime. */
    struct strings called;  /* Functions that it must call, and not replace by code of its own. */
};

/* The whole command, which writes subject.so in the folder and prints the files that it links. */
bool compile_command(const struct build *build, struct strings *argv, struct message *error);

/* A command that writes the code of the sources to digest.o, without what differs from one build
 * or one folder to the next: paths, debugging data and instruments. */
bool compile_digest_command(const struct build *build, struct strings *argv, struct message *error);

/* A command that prints the user's CUDA code as it is after preprocessing. An `arch` of 0 stands
 * for the host's side. */
bool compile_preprocess_command(const struct build *build, struct strings *argv,
                                struct message *error);

typedef bool compile_writer(const struct build *build, struct strings *argv, struct message *error);

/* Runs one of those commands, and leaves it in `argv`. */
struct printed compile_run(const struct build *build, compile_writer *write, struct strings *argv,
                           struct message *error);

/* The same, for a build that has worked before. */
bool compile_again(const struct build *build, compile_writer *write, struct message *error);

/* Clang leaves a sanitizer's runtime for a program to link, where GCC links it to a shared object.
 * This asks for it. False if the compiler is not Clang. */
bool compile_add_runtime(struct build *build);

/* The line of its --version that names the compiler, or nothing. */
struct word compile_version(const struct spec *spec);

/* Whether nvcc builds it. */
bool compile_uses_nvcc(const struct spec *spec);

#endif
