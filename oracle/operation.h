/* The operations: what is computed, on which formats, under which name. */
#ifndef ORACLE_OPERATION_H
#define ORACLE_OPERATION_H

#include "oracle/format.h"

enum { MAX_OPERANDS = 2 };

enum operation_kind { OPERATION_CONVERT, OPERATION_ATOMIC_ADD };

struct operation {
    enum operation_kind kind;
    int operands;
    const struct format *source; /* Of every operand. */
    const struct format *result;
};

/* The operands of one case, as bits. */
struct input {
    uint64_t x[MAX_OPERANDS];
};

/* Reads a name such as f32_to_bf16. */
bool operation_find(const char *name, struct operation *op);

/* The same, with an error that suggests the nearest operation. */
bool operation_parse(const char *name, struct operation *op, struct message *error);

struct word operation_name(const struct operation *op);

/* Orders inputs by their first operand's bits, then the next one's. */
int input_compare(const struct input *a, const struct input *b);

#endif
