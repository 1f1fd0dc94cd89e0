/* Carries a cause from the parts of a check to the whole, without the subject. A part that keeps
 * one contract keeps another too, if the two agree on every input of its range. */
#ifndef RUNNER_AGREEMENT_H
#define RUNNER_AGREEMENT_H

#include "reports/record/merge.h"

merge_diagnosis agreement_diagnose;

#endif
