/* The operations: a function, on formats, under a name such as f16_add. */
#ifndef ORACLE_OPERATION_OPERATION_H
#define ORACLE_OPERATION_OPERATION_H

#include "oracle/format/block.h"

enum { MAX_OPERANDS = 3 };

enum operation_kind {
    OPERATION_CONVERT,
    OPERATION_ARITHMETIC,
    OPERATION_MATH,    /* Its error is measured, in ulps. */
    OPERATION_COMPARE, /* Its result is a bool. */
    OPERATION_ATOMIC,
    OPERATION_SCALED, /* A conversion under a scale, and for an integer a zero point. */
    OPERATION_BLOCK,  /* To or from a block format. */
    OPERATION_SUM,    /* A sum or a dot product: whole arrays give one result. */
    OPERATION_BARE,   /* Only a signature, such as f32:f32. The user's reference says what it is. */
};

enum operand_role {
    ROLE_ELEMENT,  /* It has a value for each result. */
    ROLE_CALL,     /* It has one value for all the results of a call, as axpy's `a` has. */
    ROLE_IN_OUT,   /* An array that the results replace. */
    ROLE_CELL,     /* Memory that threads update at once. */
    ROLE_CONSTANT, /* It has a few values, which the check lists. Each call has just one. */
    ROLE_SCALES,   /* An array with a value for each block. A quantiser writes it. */
};

struct operand {
    const char *name; /* In expressions and messages. */
    enum operand_role role;
    const char *format; /* NULL for the source format. A ROLE_CALL operand names its own. */
};

/* An operation's operands and result. The C and Python adapters are made from it. */
struct signature {
    struct operand operands[MAX_OPERANDS];
    const char *result; /* NULL for the source format. */
};

struct operation {
    enum operation_kind kind;
    int operands;
    const struct format *source;
    const struct format *result;
    const struct function *function;
    const struct signature *signature;
    const struct format *fixed[MAX_OPERANDS]; /* NULL for an operand of the source format. */
    int lead;     /* Which operand is called x. It is the one that a range bounds. */
    bool narrows; /* It quantises: a scale divides, and the result saturates. */
    const struct block_format *block; /* Then the source or the result is its stored code. */
    size_t block_size;
    bool is_pair; /* An atomic add to two packed values, each of which is atomic by itself. */
    bool is_stochastic;
    unsigned random_bits; /* If not 0, its second operand has so many. */
    bool has_reference;   /* The user's code gives the exact values, in place of MPFR. */
    /* Their format: the result's, or f64. It is NULL until that code has run. */
    const struct format *reference;
};

/* Where the operands of a scaled conversion, and of a block operation, are. */
enum { OPERAND_SCALE = 1, OPERAND_ZERO = 2 };
enum { OPERAND_SCALES = 1, OPERAND_GLOBAL = 2 };

/* The operands of one case, as bits. Those that the operation lacks are 0. */
struct input {
    uint64_t x[MAX_OPERANDS];
    uint64_t reference; /* What the user's reference gave for them, if there is one. */
};

/* Reads a name such as f32_to_bf16, or a signature such as bf16,bf16:f32. */
bool operation_find(const char *name, struct operation *op);

/* The same, with an error that suggests the nearest operation. */
bool operation_parse(const char *name, struct operation *op, struct message *error);

struct operation operation_convert(const struct format *source, const struct format *result);

/* What a sum of a format accumulates in and gives, unless its contract says otherwise. */
static inline const struct format *operation_sum_format(const struct format *source) {
    return format_in_table(source->width == 64 ? "f64" : "f32");
}

struct word operation_name(const struct operation *op);

static inline int operation_lead(const struct operation *op) {
    return op->lead;
}

static inline const struct format *operand_format(const struct operation *op, int i) {
    return i < MAX_OPERANDS && op->fixed[i] ? op->fixed[i] : op->source;
}

static inline const char *operand_name(const struct operation *op, int i) {
    return op->signature->operands[i].name;
}

static inline enum operand_role operand_role(const struct operation *op, int i) {
    return op->signature->operands[i].role;
}

/* How many operands, from the first, change from one result to the next. The last of them counts up
 * in a sweep. */
static inline int operation_varying(const struct operation *op) {
    return op->kind == OPERATION_SCALED || op->kind == OPERATION_BLOCK || op->is_stochastic
               ? 1
               : op->operands;
}

/* Whether any operand has this role. */
static inline bool operation_has(const struct operation *op, enum operand_role role) {
    for (int i = 0; i < op->operands; i++) {
        if (operand_role(op, i) == role) {
            return true;
        }
    }
    return false;
}

/* Whether its code is always an array function, called for one run of results at a time. */
static inline bool operation_takes_arrays(const struct operation *op) {
    return operation_has(op, ROLE_CALL) || operation_has(op, ROLE_IN_OUT) || op->block ||
           op->kind == OPERATION_SUM;
}

/* Whether messages give its operands' names beside their values. */
static inline bool operation_shows_names(const struct operation *op) {
    return op->operands > 1 && !operation_has(op, ROLE_CELL);
}

/* The bytes of an atomic's cell. */
static inline size_t operation_cell_size(const struct operation *op) {
    return op->is_pair ? 2 * op->source->size : op->source->size;
}

/* "two inputs: x and y". */
struct word operation_inputs_text(const struct operation *op);

/* Orders inputs by their first operand's bits, then the next one's. */
int input_compare(const struct input *a, const struct input *b);

#endif
