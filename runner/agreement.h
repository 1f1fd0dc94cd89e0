/* Finds one cause for a whole check from its parts, without running the subject. If a part is known
 * to keep one contract, it also keeps any other that agrees with it on every input of the part. */
#ifndef RUNNER_AGREEMENT_H
#define RUNNER_AGREEMENT_H

#include "reports/record/merge.h"

merge_diagnosis agreement_diagnose;

#endif
