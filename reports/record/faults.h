/* What an entry holds of wrong flags and of stochastic rounding. */
#ifndef REPORTS_RECORD_FAULTS_H
#define REPORTS_RECORD_FAULTS_H

#include "results/check.h"

/* Adds a pattern for each kind of fault to the entry's own, and the frequencies. */
void faults_write(json_t *entry, const struct check *check);

void faults_read(const json_t *entry, struct check *check);

/* Whether each such pattern of the new entry is just as it was in the old one. */
bool faults_are_no_worse(const json_t *old, const json_t *new);

#endif
