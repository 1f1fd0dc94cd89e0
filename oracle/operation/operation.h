/* The operations: a function, on formats, under a name such as f16_add. */
#ifndef ORACLE_OPERATION_OPERATION_H
#define ORACLE_OPERATION_OPERATION_H

#include "oracle/format/format.h"

enum { MAX_OPERANDS = 3 };

enum operation_kind {
    OPERATION_CONVERT,
    OPERATION_ARITHMETIC,
    OPERATION_MATH,    /* Its error is measured, in ulps. */
    OPERATION_COMPARE, /* Its result is a bool. */
    OPERATION_AXPY,    /* a * x + y, where only x has the source format. */
    OPERATION_ATOMIC_ADD,
};

struct operation {
    enum operation_kind kind;
    int operands;
    const struct format *source;
    const struct format *result;
    const struct function *function;
};

/* The operands of one case, as bits. Those that the operation lacks are 0. */
struct input {
    uint64_t x[MAX_OPERANDS];
};

/* Reads a name such as f32_to_bf16. */
bool operation_find(const char *name, struct operation *op);

/* The same, with an error that suggests the nearest operation. */
bool operation_parse(const char *name, struct operation *op, struct message *error);

struct operation operation_convert(const struct format *source, const struct format *result);

struct word operation_name(const struct operation *op);

/* Whether it has a product that a contract may round before the sum. */
static inline bool operation_fuses(const struct operation *op) {
    return op->operands == 3;
}

/* Which operand is called x. It is the one that a range bounds. */
static inline int operation_lead(const struct operation *op) {
    return op->kind == OPERATION_AXPY;
}

static inline const struct format *operand_format(const struct operation *op, int i) {
    return op->kind == OPERATION_AXPY && i != 1 ? op->result : op->source;
}

/* 'x', 'y' and 'z', or for axpy 'a', 'x' and 'y'. */
static inline char operand_name(const struct operation *op, int i) {
    return (op->kind == OPERATION_AXPY ? "axy" : "xyz")[i];
}

/* Orders inputs by their first operand's bits, then the next one's. */
int input_compare(const struct input *a, const struct input *b);

#endif
