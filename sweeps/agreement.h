/* Carries a cause from the parts of a check to the whole, without the subject. A part that keeps
 * one contract keeps another too, if the two agree on every input of its range. */
#ifndef SWEEPS_AGREEMENT_H
#define SWEEPS_AGREEMENT_H

#include "reports/merge.h"

merge_diagnosis agreement_diagnose;

#endif
