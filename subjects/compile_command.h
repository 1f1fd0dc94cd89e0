/* The compiler's argument vector for an expression. */
#ifndef SUBJECTS_COMPILE_COMMAND_H
#define SUBJECTS_COMPILE_COMMAND_H

#include "subjects/spec.h"

/* Whether CUDA code is compiled for the host, against emulated primitives. */
bool compile_emulates(const struct spec *spec, const struct operation *op);

/* The file in the temporary folder that is to hold the adapter. */
const char *compile_source_name(const struct spec *spec, const struct operation *op);

/* The variable that names the compiler: CC, CXX or CUDACXX. */
const char *compile_variable(const struct spec *spec, const struct operation *op);

/* The user's part of the command: their compiler, flags and files. */
bool compile_users_part(const struct spec *spec, const struct operation *op, struct strings *argv,
                        struct message *error);

/* The whole command, which writes subject.so in `folder`. */
bool compile_command(const struct spec *spec, const struct operation *op, const char *folder,
                     bool returns_void, struct strings *argv, struct message *error);

#endif
