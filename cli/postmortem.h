/* Finds the input on which a subject crashed or hung. */
#ifndef CLI_POSTMORTEM_H
#define CLI_POSTMORTEM_H

#include "cli/supervisor.h"

/* Describes a worker's death, running the subject again in new workers to narrow it down. */
struct finding postmortem(const struct job *job, const struct remains *remains);

#endif
