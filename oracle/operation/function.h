/* What operations compute, as a table: each function by MPFR, and again on vectors of doubles. */
#ifndef ORACLE_OPERATION_FUNCTION_H
#define ORACLE_OPERATION_FUNCTION_H

#include "oracle/fast/doubles.h"
#include "oracle/operation/contract.h"

#include <mpfr.h>

/* How a function rounds to a whole number: in one mode, or as the contract does. */
enum whole { WHOLE_NONE, WHOLE_BY_CONTRACT, WHOLE_IN_MODE };

/* What an atomic does to its cell. */
enum update { UPDATE_NONE, UPDATE_ADD, UPDATE_MIN, UPDATE_MAX, UPDATE_EXCHANGE };

struct function {
    const char *name;
    enum operation_kind kind;
    int operands;
    doubles_function *doubles; /* Without it, MPFR decides every input. */
    /* At most one of the next six is set. */
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*ternary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    unsigned relations; /* Those of x to y (or to 0) for which a comparison holds. */
    enum whole whole;
    bool steps; /* It is the float next to x, in the direction of y. */

    const struct signature *signature; /* NULL for x, y and z, all of one format. */
    enum update update;
    bool fuses;          /* It has a product that a contract may round before the sum. */
    bool activation;     /* C's Annex F does not cover it. */
    bool filtered;       /* `doubles` is only a filter. */
    bool exact_zero;     /* Where that filter gives 0, so does the function; */
    bool exact_infinity; /* and likewise for Inf. */
    bool sign_only;      /* It changes only a sign, so it signals nothing and quiets no NaN. */
};

/* A conversion's. Its name is followed by the result's. */
extern const struct function function_convert;

/* Scaled conversions, without a zero point and with one; and block operations, without a global
 * scale and with one. */
extern const struct function functions_scaled[2], functions_block[2];

/* A sum, and a dot product. */
extern const struct function functions_sum[2];

/* A bare signature's, for so many operands. */
const struct function *function_bare(int operands);

static inline enum rounding function_whole_mode(const struct function *f,
                                                const struct contract *c) {
    return f->whole == WHOLE_BY_CONTRACT ? c->round : (enum rounding)(f->whole - WHOLE_IN_MODE);
}

/* Whether an atomic moves its cell in just one direction, so that no update can be undone. */
static inline bool update_only_advances(const struct operation *op) {
    return op->function->update == UPDATE_MIN || op->function->update == UPDATE_MAX;
}

/* Whether it is an atomic that never rounds: an exchange, or any on integers. */
static inline bool operation_is_bitwise(const struct operation *op) {
    return op->kind == OPERATION_ATOMIC &&
           (!format_is_float(op->result) || op->function->update == UPDATE_EXCHANGE);
}

/* Row i of the table, or NULL past its end. */
const struct function *function_at(size_t i);

/* By name in either case, or by an alias such as mulAdd. NULL if there is none. */
const struct function *function_find(const char *name);

#endif
