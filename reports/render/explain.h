/* How one input rounds, as labelled rows on standard output. */
#ifndef REPORTS_RENDER_EXPLAIN_H
#define REPORTS_RENDER_EXPLAIN_H

#include "oracle/operation/contract.h"
#include "results/tally.h"

__attribute__((format(printf, 2, 3))) void explain_row(const char *label, const char *format, ...);

void explain_format(const struct format *f);

/* An operand's bits, fields and exact value. `typed` is its text, if that had to be rounded. */
void explain_operand(const char *label, const struct format *f, uint64_t bits, const char *typed);

/* The neighbours, the midpoint, the round and sticky bits, and the result in every mode. */
void explain_rounding(const struct operation *op, const struct contract *c, struct input input);

/* A result beside the right one. Returns whether it is accepted. */
bool explain_verdict(const struct operation *op, const struct contract *c, const char *label,
                     const struct example *example);

#endif
