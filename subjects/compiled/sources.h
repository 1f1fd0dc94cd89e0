/* The files of ours that every build of an expression needs. */
#ifndef SUBJECTS_COMPILED_SOURCES_H
#define SUBJECTS_COMPILED_SOURCES_H

#include "subjects/compiled/scratch.h"
#include "subjects/spec.h"

bool sources_write(const struct spec *spec, const struct scratch *scratch, struct message *error);

#endif
