/* Block formats: a few elements that share one scale. */
#ifndef ORACLE_FORMAT_BLOCK_H
#define ORACLE_FORMAT_BLOCK_H

#include "oracle/format/format.h"

enum { LARGEST_BLOCK = 512 };

/* A code stands for its value, times 2^`unit`, times the scale, times any global scale. */
struct block_format {
    const char *name;
    const char *element;
    const char *scale;
    int size;
    int unit;
    /* The element that a block's maximum is scaled to. If that is negative, the maximum keeps its
     * sign. */
    double largest;
    bool is_offset;    /* A code is stored with its top bit flipped, as an unsigned number. */
    bool has_global;   /* The scale has an f32 scale of its own, for the whole tensor. */
    bool is_unrounded; /* The elements may be divided by the scale from before it was rounded. */
    double open_below; /* For a smaller maximum, a scale may also be as large as this one's. */
};

/* Row i of the table, or NULL past its end. */
const struct block_format *block_format_at(size_t i);

/* By name, in either case. NULL if there is none. */
const struct block_format *block_format_find(const char *name);

/* Whether its own scales are powers of two. */
bool block_is_mx(const struct block_format *block);

#endif
