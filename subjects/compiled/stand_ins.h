/* Compilers replace calls such as sqrtf(x) by code of their own. That must not hide a function
 * which the user supplies, nor pass in silence for the C library's. */
#ifndef SUBJECTS_COMPILED_STAND_INS_H
#define SUBJECTS_COMPILED_STAND_INS_H

#include "subjects/compiled/compile_command.h"

/* Builds the object again, if need be, so that it calls every function that the user supplies,
 * and reads its linkage. `compiled` gets what stands in for the C library's. */
bool stand_ins_remove(struct build *build, struct linkage *linkage, struct compiled *compiled,
                      struct message *error);

#endif
