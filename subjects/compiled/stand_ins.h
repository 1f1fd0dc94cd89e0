/* Compilers replace calls such as sqrtf(x) with code of their own: a stand-in. A stand-in must not
 * hide a function that the user supplies. One for a function of the C library is reported. */
#ifndef SUBJECTS_COMPILED_STAND_INS_H
#define SUBJECTS_COMPILED_STAND_INS_H

#include "subjects/compiled/compile_command.h"

/* Builds the object again, if need be, so that it calls every function that the user supplies,
 * and reads its linkage. `compiled` gets the names of the stand-ins that remain. */
bool stand_ins_remove(struct build *build, struct linkage *linkage, struct compiled *compiled,
                      struct message *error);

#endif
