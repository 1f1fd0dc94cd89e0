/* A user's description of their code, as the command line gives it. */
#ifndef SUBJECTS_SPEC_H
#define SUBJECTS_SPEC_H

#include "subjects/subject.h"

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA };

struct spec {
    const char *text;   /* The expression, the command or the file. */
    const char *option; /* That gave it: "--expr". */
    const char *setup;  /* A statement to run first, or NULL. */
    struct strings includes;
    struct strings links;
    struct strings cflags;
    struct strings imports;
    const char *source_type; /* NULL for the format's usual type. */
    const char *result_type;
    const char *scales_type; /* For those of a block format. */
    enum language language;
    bool array;
    bool on_gpu;
    bool emulated; /* It is CUDA's device code, built for the CPU. */
    bool is_reference;
    size_t lanes;
    enum packing packing;
    bool has_branches; /* It is one of several checks, for the branches of CUDA code. */
    bool wants_digest; /* The check is split or saved. */
    int arch;          /* As __CUDA_ARCH__ has it; 0 for the default. */
};

/* Sets up a subject whose `op` is set. */
typedef bool subject_maker(const struct spec *spec, struct subject *subject, struct message *error);

subject_maker expression_subject, exec_subject, python_subject, callable_subject, file_subject;

/* The caller frees each. */
struct compiled {
    struct word compiler;        /* Its name and version. */
    uint64_t object;             /* A digest of what was built. */
    bool is_device_only;         /* It failed to build for the host, as it calls device code. */
    char *command;               /* The user's part of it. */
    struct strings builtins;     /* Math functions that the compiler replaced by code of its own. */
    struct strings vector_forms; /* Functions of the system's vector library that it calls. */
};

/* Compiles an expression's subject. If the code is at fault, the compiler's message has gone to
 * standard error and `error` is a hint. */
bool compile_subject(const struct spec *spec, struct subject *subject, struct compiled *compiled,
                     struct message *error);

#endif
