/* The exact tier's part for scaled conversions. */
#ifndef ORACLE_FAST_SCALED_H
#define ORACLE_FAST_SCALED_H

#include "oracle/fast/rounder.h"
#include "oracle/operation/batch.h"

/* The values that direct_value gives, for at most ROUNDER_PIECE inputs. `f32` rounds to nearest. */
void scaled_values(const struct operation *op, const struct contract *c, const struct rounder *f32,
                   const double *const operands[], size_t n, double *values);

/* Rounds each value to a whole number, and adds its zero point. */
void scaled_add_zero(enum rounding mode, const double *zeros, size_t n, double *values);

/* Gives every input of a batch one answer. */
void scaled_fill(struct batch *batch, struct expected expected);

#endif
